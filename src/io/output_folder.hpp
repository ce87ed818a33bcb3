#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "basic/units.hpp"

namespace cuttle {

/// Where a run's files go, and in which units. Every writer takes atomic units and is called by one rank only.
/// A failed write is a ResourceError with the path. A number that is not finite is a NumericalError, and is not
/// written.
class OutputFolder {
 public:
  explicit OutputFolder(OutputUnits units = {}, std::filesystem::path root = {})
      : units_(units), root_(std::move(root)) {}

  const OutputUnits& units() const { return units_; }
  std::filesystem::path path(const std::filesystem::path& name) const { return root_ / name; }

  /// Replaces the file atomically, and makes the folders above it.
  void write(const std::filesystem::path& name, std::string_view text);
  /// Whether there was such a file.
  bool remove(const std::filesystem::path& name);
  /// Counts a file that was written in another way.
  void record(const std::filesystem::path& name) { written_.insert(name.string()); }

  /// The names of the files written, sorted.
  std::vector<std::string> files() const { return {written_.begin(), written_.end()}; }
  /// The same for people: a line for each top folder, such as "static/: convergence, info", cut short if long.
  std::vector<std::string> summary() const;

 private:
  OutputUnits units_;
  std::filesystem::path root_;
  std::set<std::string> written_;
};

}  // namespace cuttle
