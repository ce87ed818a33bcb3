#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

// What Linux gives this process. `root` is the folder that holds proc and sys.

namespace cuttle {

std::string host_name();

/// The most memory that this process has had resident.
std::size_t peak_resident_bytes(const std::filesystem::path& root = "/");

/// What the processes of this node together can still take without swapping or passing a control group's limit.
std::size_t available_host_bytes(const std::filesystem::path& root = "/");

/// The cores' worth of time that this process's control groups allow; 0 if there is no limit.
double cpu_quota(const std::filesystem::path& root = "/");

}  // namespace cuttle
