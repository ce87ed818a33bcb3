#include "basic/host_resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "basic/text_file.hpp"

namespace cuttle {

namespace {

/// The word at `index` on a file's first line, if the file is there and the word is a number.
std::optional<long> number_in_file(const std::filesystem::path& file, std::size_t index = 0) {
  std::ifstream stream(file);
  std::string line;
  std::getline(stream, line);
  const auto words = split_words(line);
  return index < words.size() ? to_integer(words[index]) : std::nullopt;
}

/// The number on the line that starts with the word `key`.
std::optional<long> number_after_key(const std::filesystem::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const auto words = split_words(line);
    if (words.size() > 1 && words[0] == key) return to_integer(words[1]);
  }
  return std::nullopt;
}

/// The folders of this process's control group and of all above it, in version 2 and in version 1's `controller`.
/// A container sees only some of them.
std::vector<std::filesystem::path> control_groups(const std::filesystem::path& root, const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(stream, id, ':') && std::getline(stream, controllers, ':') && std::getline(stream, group);) {
    if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller));
    for (const auto& name : std::filesystem::path(group).relative_path()) folders.push_back(folders.back() / name);
  }
  return folders;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::size_t peak_resident_bytes(const std::filesystem::path& root) {
  return 1024 * number_after_key(root / "proc/self/status", "VmHWM:").value_or(0);
}

std::size_t available_host_bytes(const std::filesystem::path& root) {
  const auto kibibytes = number_after_key(root / "proc/meminfo", "MemAvailable:");
  long available = kibibytes ? 1024 * *kibibytes : std::numeric_limits<long>::max();
  struct Names {
    const char *limit, *usage, *active_files, *inactive_files;
  };
  constexpr Names version2{"memory.max", "memory.current", "active_file", "inactive_file"};
  constexpr Names version1{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file",
                           "total_inactive_file"};
  for (const auto& group : control_groups(root, "memory")) {
    for (const Names& names : {version2, version1}) {
      const auto limit = number_in_file(group / names.limit);
      if (!limit) continue;
      // Cached files count as used, but make way.
      long used = number_in_file(group / names.usage).value_or(0);
      for (const char* cache : {names.active_files, names.inactive_files})
        used -= number_after_key(group / "memory.stat", cache).value_or(0);
      available = std::min(available, *limit - std::max(used, 0L));
    }
  }
  return std::max(available, 0L);
}

double cpu_quota(const std::filesystem::path& root) {
  double cores = 0;
  const auto limit_to = [&](std::optional<long> time, std::optional<long> period) {
    if (!time || !period || *time <= 0 || *period <= 0) return;
    const double limit = static_cast<double>(*time) / static_cast<double>(*period);
    if (cores == 0 || limit < cores) cores = limit;
  };
  for (const auto& group : control_groups(root, "cpu")) {
    limit_to(number_in_file(group / "cpu.max", 0), number_in_file(group / "cpu.max", 1));
    limit_to(number_in_file(group / "cpu.cfs_quota_us"), number_in_file(group / "cpu.cfs_period_us"));
  }
  return cores;
}

}  // namespace cuttle
