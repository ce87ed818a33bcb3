// The program behind `cuttle pseudos`. It is apart from the solver, so that a compute node needs none of the libraries
// that fetch and unpack.

#include <CLI/CLI.hpp>

#include "main/program/exit_status.hpp"
#include "main/program/pseudos.hpp"

int main(int argc, char** argv) {
  CLI::App app{"List the sets of pseudopotentials, or install one.", "cuttle pseudos"};
  return cuttle::exit_status_of(app, [&] {
    auto* install = app.add_subcommand("install", "Check a set and put it into your data folder");
    cuttle::InstallRequest wanted;
    install->add_option("set", wanted.set, "As in PseudopotentialSet")->required();
    install->add_option("source,--from", wanted.source, "An archive, folder or URL (default: the publisher's)");
    install->add_flag("--skip-bad", wanted.skip_bad, "Leave out the files that fail the checks");
    app.parse(argc, argv);
    cuttle::Log log(stdout);
    *install ? cuttle::install_pseudo_set(wanted, log) : cuttle::list_pseudo_sets(log);
    return 0;
  });
}
