#include "main/program/pseudos.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "basic/text_file.hpp"
#include "cuttle/error.hpp"
#include "hamiltonian/functional.hpp"
#include "io/file.hpp"
#include "ions/gth.hpp"
#include "ions/pseudo_sets.hpp"
#include "main/program/bundle.hpp"

namespace cuttle {
namespace {

namespace fs = std::filesystem;

/// The contents of the files to install, by names without any folder.
using SetFiles = std::map<std::string, std::string>;

bool holds_potentials(const PseudoSet& set, const fs::path& path) {
  return set.gth_name.empty() ? element_of_set_file(path).has_value() : path.filename() == gth_library_file;
}

/// What goes with the potentials.
bool is_companion(const fs::path& path) {
  const std::string name = path.filename().string();
  return name == "set_defaults" || name == "COPYING" || name == "LICENSE";
}

/// A source may hold several sets, as Octopus's does. Then the set is in the folder of its name.
SetFiles fetch_set(const PseudoSet& set, const std::string& source) {
  std::map<fs::path, SetFiles> by_folder;
  std::set<fs::path> candidates;
  const auto wanted = [&](const fs::path& path) { return holds_potentials(set, path) || is_companion(path); };
  for (BundledFile& file : read_bundle(source, wanted)) {
    if (holds_potentials(set, file.path)) candidates.insert(file.path.parent_path());
    by_folder[file.path.parent_path()][file.path.filename().string()] = std::move(file.bytes);
  }
  if (candidates.empty())
    throw InputError(fmt::format("{} has no file of {}, such as {}.", source, set.name,
                                 set.gth_name.empty() ? "O.upf or O.psp8" : gth_library_file));
  if (candidates.size() == 1) return by_folder[*candidates.begin()];
  for (const fs::path& folder : candidates)
    if (("/" + folder.string()).ends_with(fmt::format("/{}", set.folder))) return by_folder[folder];
  throw InputError(fmt::format("{} has potentials in several folders, such as {} and {}. Give the one with {}.", source,
                               candidates.begin()->string(), candidates.rbegin()->string(), set.name));
}

/// Throws InputError unless a run can read the file, and it is what its name and the set say.
void check_set_file(const PseudoSet& set, const std::string& name, const std::string& bytes) {
  if (!set.gth_name.empty()) {
    const std::optional<GthLibrary> library = GthLibrary::parse(bytes, name);
    if (!library || library->elements_with(set.gth_name).empty())
      throw InputError(fmt::format("{} has no potential {} in CP2K's format.", name, set.gth_name));
    for (const Element& element : library->elements_with(set.gth_name)) library->potential(element, set.gth_name);
    return;
  }
  const Pseudopotential ion = parse_pseudopotential(bytes, name);
  if (ion.atomic_number != 0 && ion.atomic_number != element_of_set_file(name).value_or(Element{}).atomic_number)
    throw InputError(fmt::format("{} is a potential for atomic number {}.", name, ion.atomic_number));
  if (set.functional.empty() || ion.functional.empty()) return;
  if (!std::ranges::is_permutation(ion.functional, set.functional))
    throw InputError(fmt::format("{} is for {}, but {} is for {}.", name, functional_names(ion.functional), set.name,
                                 functional_names(set.functional)));
  const bool relativistic = set.name.ends_with("_fr");
  // Up to beryllium a relativistic potential may have no p projectors to split.
  if (relativistic ? ion.spin_orbit.empty() && ion.atomic_number > 4 : !ion.spin_orbit.empty())
    throw InputError(fmt::format("{} is {}fully relativistic, unlike {}.", name, relativistic ? "not " : "", set.name));
}

void check_set(const PseudoSet& set, SetFiles& files, bool skip_bad, Log& log) {
  std::vector<std::string> faults;
  long sound = 0;
  for (auto file = files.begin(); file != files.end();) {
    try {
      if (!is_companion(file->first)) {
        check_set_file(set, file->first, file->second);
        ++sound;
      }
      ++file;
    } catch (const InputError& error) {
      faults.emplace_back(error.what());
      file = files.erase(file);
    }
  }
  constexpr std::size_t most_named = 5;
  if (sound == 0 || (!faults.empty() && !skip_bad))
    throw InputError(fmt::format("nothing was installed, because {} file(s) failed the checks:\n  {}{}", faults.size(),
                                 fmt::join(std::span(faults).first(std::min(faults.size(), most_named)), "\n  "),
                                 sound > 0 ? "\nAdd --skip-bad to install the others." : ""));
  for (const std::string& fault : faults) log.warning("left out: " + fault);
}

/// Adds to the file of one element what the folder has besides.
void keep_other_elements(const fs::path& folder, SetFiles& files) {
  const int element = element_of_set_file(files.begin()->first).value_or(Element{}).atomic_number;
  const auto is_other = [&](const fs::path& path) {
    return element_of_set_file(path).value_or(Element{}).atomic_number != element;
  };
  for (BundledFile& file : read_bundle(folder.string(), is_other))
    files[file.path.filename().string()] = std::move(file.bytes);
}

/// A folder that is removed, with all that is left in it, at the end of the scope.
struct Staging {
  fs::path path;
  ~Staging() {
    std::error_code gone;
    fs::remove_all(path, gone);
  }
};

/// The files go into a new folder, which then takes the place of the old one. A failed write leaves that as it was.
void replace_folder(const fs::path& folder, const SetFiles& files) {
  const Staging staging{folder.parent_path() / fmt::format(".installing-{}", getpid())};
  for (const auto& [name, bytes] : files) {
    File file(staging.path / "new" / name, File::Mode::create);
    file.write(0, bytes);
    file.close();
  }
  if (fs::exists(fs::symlink_status(folder))) rename_file(folder, staging.path / "old");
  rename_file(staging.path / "new", folder);
}

}  // namespace

void list_pseudo_sets(Log& log) {
  log.info(fmt::format("{:18} built in", "hgh_lda"));
  for (const PseudoSet& set : pseudo_sets()) {
    std::string_view label = set.name;
    for (const fs::path& folder : folders_of(set))
      if (const long count = count_elements(set, folder); count > 0)
        log.info(fmt::format("{:18} {} ({} element{})", std::exchange(label, ""), folder.string(), count,
                             count == 1 ? "" : "s"));
    if (!label.empty()) log.info(fmt::format("{:18} not found", label));
  }
  log.info(
      fmt::format("\n`cuttle pseudos install SET` puts a set into {}.\nThe folders of CUTTLE_PSEUDO_PATH come first.",
                  user_pseudo_folder().value_or("your data folder").string()));
}

void install_pseudo_set(const InstallRequest& request, Log& log) {
  const std::string name = to_lower(request.set);
  if (name == "hgh_lda")
    return log.info("hgh_lda is built in. Please cite: " + std::string(find_pseudo_set("hgh_lda_sc")->citation));
  const PseudoSet* set = find_pseudo_set(name);
  if (set == nullptr) throw InputError(fmt::format("there is no set '{}'. `cuttle pseudos` lists them.", request.set));
  const std::optional<fs::path> tree = user_pseudo_folder();
  if (!tree) throw ResourceError("there is no data folder to install into. Set HOME or XDG_DATA_HOME.");
  const std::string source = request.source.empty() ? std::string(set->url) : request.source;
  if (source.empty())
    throw InputError(
        fmt::format("{0} is not published as one archive. Get its UPF files from "
                    "http://www.quantum-simulation.org/potentials, and run `cuttle pseudos install {0} FOLDER`.",
                    set->name));

  log.info(fmt::format("Reading {}", source));
  SetFiles files = fetch_set(*set, source);
  check_set(*set, files, request.skip_bad, log);
  const fs::path folder = *tree / set->folder;
  // One element's file joins the set. Anything more is a new edition of it.
  const long before = count_elements(*set, folder);
  if (before > 0 && set->gth_name.empty() && files.size() == 1) {
    keep_other_elements(folder, files);
  } else if (before > 0) {
    log.info(fmt::format("Replacing the {} element(s) that were installed", before));
  }
  replace_folder(folder, files);
  log.info(fmt::format("Installed {} element(s) in {}\nUse them with PseudopotentialSet = {}\nPlease cite: {}",
                       count_elements(*set, folder), folder.string(), set->name, set->citation));
  for (const fs::path& earlier : folders_of(*set)) {
    if (earlier == folder) break;
    if (count_elements(*set, earlier) > 0)
      log.notice(fmt::format("runs look in {} first, because of CUTTLE_PSEUDO_PATH.", earlier.string()));
  }
}

}  // namespace cuttle
