#include "io/output_folder.hpp"

#include <fmt/core.h>

#include <map>

#include "cuttle/error.hpp"
#include "io/file.hpp"
#include "io/text.hpp"

namespace cuttle {

void refuse_result(std::string_view where) {
  throw NumericalError(
      fmt::format("a result for {} is not a finite number, and was not written. The run is unstable.", where));
}

void OutputFolder::write(const std::filesystem::path& name, std::string_view text) {
  const Draft draft(path(name) += ".part");
  File file(draft.path(), File::Mode::create);
  file.write(0, text);
  file.close();
  rename_file(draft.path(), path(name));
  record(name);
}

bool OutputFolder::remove(const std::filesystem::path& name) {
  written_.erase(name.string());
  return remove_file(path(name));
}

std::vector<std::string> OutputFolder::summary() const {
  constexpr std::size_t width = 80;
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const std::string& name : written_) {
    const std::size_t slash = name.find('/', 1);
    const std::size_t start = slash == std::string::npos ? 0 : slash + 1;
    by_folder[start == 0 ? "./" : name.substr(0, start)].push_back(name.substr(start));
  }
  std::vector<std::string> lines;
  for (const auto& [folder, names] : by_folder) {
    std::string line = folder + ": " + names.front();
    std::size_t shown = 1;
    while (shown < names.size() && line.size() + names[shown].size() < width) line += ", " + names[shown++];
    lines.push_back(shown < names.size() ? fmt::format("{} and {} more", line, names.size() - shown) : line);
  }
  return lines;
}

}  // namespace cuttle
