#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>

#include "accel/startup.hpp"
#include "basic/mpi_session.hpp"
#include "basic/variables.hpp"
#include "main/check.hpp"
#include "main/program/exit_status.hpp"
#include "main/run.hpp"
#include "main/version.hpp"
#include "octopus/casida_files.hpp"
#include "octopus/dielectric_function.hpp"
#include "octopus/harmonic_spectrum.hpp"
#include "octopus/spectrum.hpp"

namespace cuttle {
namespace {

int run_calculation(const Arguments& arguments) {
  StopRequest stop;
  const MpiSession session;
  std::optional<FolderLock> lock;
  Results results;
  try {
    const Communicator world = session.world();
    return run(arguments, world, lock.emplace(".", world), stop, results);
  } catch (const FolderBusy& error) {
    return session.fail(error, {});  // results.yaml is the other run's
  } catch (const std::exception& error) {
    return session.fail(error, [&](const Failure& failure) {
      if (!lock) lock.emplace(".", Communicator());
      write_failure(results, failure);
    });
  }
}

int check_input(const Arguments& arguments) {
  const MpiSession session;
  try {
    return check(arguments, session.world());
  } catch (const std::exception& error) {
    return session.fail(error, {});
  }
}

/// Runs a subcommand that turns a run's files into others. It needs no input file, unless it names one.
template <class Utility>
void run_utility(const CLI::App& command, const Arguments& arguments, Utility utility) {
  Log log(stdout);
  const Input input = command.count("file") > 0 || std::filesystem::exists(arguments.file)
                          ? read_input(arguments, {}, log)
                          : Input::from_text("", overrides_of(arguments, {}, log));
  Log silent;
  input.audit(silent);
  OutputFolder folder(read_output_units(input));
  utility(input, folder, log);
}

void take_harmonic_options(CLI::App& command, HarmonicOptions& options) {
  const std::map<std::string, int> modes{{"dipole", 1}, {"acceleration", 2}, {"current", 3}};
  command.add_option("-m,--mode", options.mode, "The signal (default: each that the run wrote)")
      ->transform(CLI::CheckedTransformer(modes));
  auto* polarization = command.add_option("-p,--pol", options.polarization,
                                          "The component: an axis, circular, or along -x -y -z (default: all but v)");
  polarization->check(CLI::IsMember({"x", "y", "z", "+", "-", "v"}));
  command
      .add_flag_callback(
          "-a,--ar", [&] { options.polarization = "a"; }, "All the light that is sent towards -x -y -z")
      ->excludes(polarization);
  for (int axis = 0; axis < 3; ++axis)
    command.add_option(fmt::format("-{}", "xyz"[axis]), options.direction[axis], "A component of the direction")
        ->capture_default_str();
  command.add_option("-w,--freq", options.fundamental, "The laser's photon energy in hartree; lists the odd peaks too")
      ->check(CLI::PositiveNumber);
}

/// Replaces this process by the program of that name which lies beside it.
[[noreturn]] void hand_over(const char* name, char** arguments) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  execv(program.c_str(), arguments);
  throw ResourceError(
      fmt::format("cannot start {}: {}. Install it beside cuttle.", program.string(), std::strerror(errno)));
}

int command_line(CLI::App& app, int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "pseudos") hand_over("cuttle-pseudos", argv + 1);
  app.set_version_flag("--version", [] {
    return fmt::format("cuttle {} (commit {})\nback ends: {}", version().number, version().commit,
                       accel::built_backends());
  });
  Arguments arguments;
  const auto take_input = [&](CLI::App* command) {
    command->add_option("file", arguments.file, "The input file")->capture_default_str();
    command->add_option("--set", arguments.settings, "An assignment that wins over those in the file")
        ->type_name("Name=value")
        ->allow_extra_args(false);
    return command;
  };
  take_input(&app)->require_subcommand(0, 1);
  const auto* check =
      take_input(app.add_subcommand("check", "Check the input and estimate the memory, without computing"));
  const auto* spectra =
      take_input(app.add_subcommand("spectrum", "Turn a kicked run into its absorption cross-section"));
  auto* harmonics = take_input(app.add_subcommand("harmonic-spectrum", "Turn a driven run into the light it emits"));
  HarmonicOptions harmonic_options;
  take_harmonic_options(*harmonics, harmonic_options);
  const auto* dielectric = take_input(
      app.add_subcommand("dielectric-function", "Turn a crystal's response to a step in A into its epsilon"));
  const auto* lines = take_input(app.add_subcommand("casida-spectrum", "Broaden the excitations of a casida run"));
  const auto* devices = app.add_subcommand("devices", "List the accelerators, and why any cannot be used");
  const auto* pseudos = app.add_subcommand("pseudos", "List the sets of pseudopotentials, or install one");
  auto* variables = app.add_subcommand("variables", "List the input variables, or describe one");
  std::string name;
  variables->add_option("name", name, "The variable");
  const auto* markdown = variables->add_flag("--markdown")->description("Print the whole reference as Markdown");
  app.parse(argc, argv);

  if (*devices) {
    fmt::print("{}", accel::devices_report());
  } else if (*pseudos) {
    throw InputError("`cuttle pseudos` takes no input file and no --set.");
  } else if (*variables) {
    fmt::print("{}", *markdown ? variables_markdown() : name.empty() ? list_variables() : describe_variable(name));
  } else if (*spectra) {
    run_utility(*spectra, arguments, run_spectrum);
  } else if (*harmonics) {
    run_utility(*harmonics, arguments, [&](const Input& input, OutputFolder& folder, Log& log) {
      run_harmonic_spectrum(input, harmonic_options, folder, log);
    });
  } else if (*dielectric) {
    run_utility(*dielectric, arguments, run_dielectric_function);
  } else if (*lines) {
    run_utility(*lines, arguments, run_casida_spectrum);
  } else {
    return check->parsed() ? check_input(arguments) : run_calculation(arguments);
  }
  return 0;
}

}  // namespace
}  // namespace cuttle

int main(int argc, char** argv) {
  // Left to itself, glibc raises this limit and then keeps the freed fields of the set-up.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  CLI::App app{"Real-space DFT and TDDFT from Octopus's input files. Run it alone or under mpirun.", "cuttle"};
  return cuttle::exit_status_of(app, [&] { return cuttle::command_line(app, argc, argv); });
}
