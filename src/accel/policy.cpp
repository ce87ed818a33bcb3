#include "accel/policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "basic/text_file.hpp"

namespace cuttle::accel {

namespace {

bool on_platform(const DeviceInfo& device, const Options& options) {
  if (device.backend != Backend::opencl) return true;
  if (options.platform_index) return device.platform == *options.platform_index;
  const std::string wanted = to_lower(options.platform_name), name = to_lower(device.platform_name);
  const auto has = [&](const std::string& part) { return name.find(part) != std::string::npos; };
  // "ati" is in every "Corporation", and AMD has taken over ATI's platform.
  if (wanted == "amd" || wanted == "ati") return has("amd") || has("advanced micro") || name.starts_with("ati ");
  return has(wanted);
}

/// The devices, usable or not, of the back ends and platforms that the options allow.
std::vector<DeviceInfo> devices_in_reach(const Options& options, const Inventory& inventory) {
  std::vector<DeviceInfo> devices = inventory.devices;
  std::erase_if(devices, [&](const DeviceInfo& device) {
    return options.backend.value_or(device.backend) != device.backend || !on_platform(device, options);
  });
  return devices;
}

bool names_platform(const Options& options) { return options.platform_index || !options.platform_name.empty(); }

DeviceType wanted_type(const Options& options, const Inventory& inventory) {
  const DeviceType type = options.device_type.value_or(options.first_device ? DeviceType::any : DeviceType::gpu);
  if (type != DeviceType::any) return type;
  // A broken GPU counts, or a CPU device would quietly take its place.
  const bool unreachable = !inventory.unreachable_gpus.empty() && !names_platform(options);
  const bool gpu = unreachable || std::ranges::any_of(devices_in_reach(options, inventory), &DeviceInfo::gpu);
  return gpu ? DeviceType::gpu : DeviceType::any;
}

std::vector<DeviceInfo> devices_of_type(const Options& options, const Inventory& inventory) {
  const DeviceType type = wanted_type(options, inventory);
  std::vector<DeviceInfo> devices = devices_in_reach(options, inventory);
  std::erase_if(devices, [&](const DeviceInfo& device) {
    return (type == DeviceType::gpu && !device.gpu) || (type == DeviceType::cpu && !device.cpu) ||
           (type == DeviceType::accelerator && !device.accelerator);
  });
  return devices;
}

bool asks_for_accelerator(const Options& options) {
  return options.backend || names_platform(options) || options.device_type || options.first_device ||
         options.disable == false || options.allow_host == false;
}

/// Why a device that the options would take cannot be used. Empty if there is no such device.
std::string broken_device(const Options& options, const Inventory& inventory) {
  for (const DeviceInfo& device : devices_of_type(options, inventory)) {
    if (device.problem.empty()) continue;
    return fmt::format("{} cannot be used through {}: {}", device.name, to_string(device.backend), device.problem);
  }
  const bool wants_gpu = wanted_type(options, inventory) == DeviceType::gpu;
  return wants_gpu && !inventory.unreachable_gpus.empty() ? inventory.unreachable_gpus.front() : "";
}

std::string missing_device(const Options& options, const Inventory& inventory) {
  const DeviceType type = wanted_type(options, inventory);
  const bool cuda = options.backend == Backend::cuda;
  if (cuda && (type == DeviceType::cpu || type == DeviceType::accelerator)) {
    return "CUDA has only GPUs, and AccelDevice asks for another type";
  }
  if (cuda) return "there is no CUDA device: " + inventory.cuda_problem;
  const char* const kind = type == DeviceType::gpu           ? "GPU"
                           : type == DeviceType::cpu         ? "CPU device"
                           : type == DeviceType::accelerator ? "device of type accelerator"
                                                             : "device";
  if (names_platform(options)) {
    const std::string platform =
        options.platform_index ? std::to_string(*options.platform_index) : options.platform_name;
    const bool exists = !devices_in_reach(options, inventory).empty();
    return exists ? fmt::format("OpenCL platform {} has no {} (AccelDevice sets the type)", platform, kind)
                  : fmt::format("there is no OpenCL platform {} with a device", platform);
  }
  if (type == DeviceType::gpu && !options.backend) return "neither CUDA nor OpenCL finds a GPU";
  return fmt::format("OpenCL finds no {} ({})", kind,
                     inventory.opencl_problem.empty() ? "AccelDevice sets the type" : inventory.opencl_problem);
}

}  // namespace

std::vector<DeviceInfo> candidates(const Options& options, const Inventory& inventory) {
  if (options.disable == true) return {};
  std::vector<DeviceInfo> devices = devices_of_type(options, inventory);
  std::erase_if(devices, [](const DeviceInfo& device) { return !device.problem.empty(); });
  if (devices.empty()) return {};
  // Two platforms may show the same hardware, so only the first that can serve counts. CUDA comes before them all.
  const auto place = [](const DeviceInfo& device) { return std::pair(device.backend, device.platform); };
  const auto best = place(*std::ranges::min_element(devices, {}, place));
  std::erase_if(devices, [&](const DeviceInfo& device) { return place(device) != best; });
  return devices;
}

Choice without_accelerator(const Options& options, const std::string& cause) {
  if (options.allow_host == true) {
    return {Choice::Outcome::warning, cause + ". Running on the host, as AllowCPUonly = yes allows.", {}};
  }
  return {Choice::Outcome::refusal,
          fmt::format("no accelerator: {}. To run on the host instead, set DisableAccel = yes or AllowCPUonly = yes.",
                      cause),
          {}};
}

Choice choose_device(const Options& options, const Inventory& inventory) {
  if (options.disable == true || options.backend == Backend::host) return {};
  const std::string broken = broken_device(options, inventory);
  if (const std::vector<DeviceInfo> devices = candidates(options, inventory); !devices.empty()) {
    const long count = static_cast<long>(devices.size());
    const long position = (static_cast<long>(options.first_device.value_or(0)) + options.node_rank) % count;
    return {broken.empty() ? Choice::Outcome::as_asked : Choice::Outcome::notice, broken.empty() ? "" : broken + ".",
            devices[(position + count) % count]};
  }
  if (!broken.empty()) return without_accelerator(options, broken);
  if (asks_for_accelerator(options)) return without_accelerator(options, missing_device(options, inventory));
  return {Choice::Outcome::notice, "no GPU was found, so this run uses the host.", {}};
}

std::vector<std::vector<int>> sharing_ranks(const std::vector<Placement>& placements) {
  std::map<std::pair<std::string, std::string>, std::vector<int>> users;
  for (const Placement& placement : placements) {
    if (placement.backend != Backend::host) users[{placement.host, placement.id}].push_back(placement.rank);
  }
  std::vector<std::vector<int>> groups;
  for (const auto& [device, ranks] : users) {
    if (ranks.size() > 1) groups.push_back(ranks);
  }
  std::ranges::sort(groups);
  return groups;
}

}  // namespace cuttle::accel
