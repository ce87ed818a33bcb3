#include "accel/detection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cuttle/error.hpp>
#include <fstream>
#include <system_error>
#include <utility>

#include "accel/device.hpp"

namespace cuttle::accel {

namespace {

const Driver& driver_of(Backend backend) {
  return *reinterpret_cast<const Driver* (*)()>(module_symbol(to_string(backend), "cuttle_driver"))();
}

void probe_cuda(Inventory& inventory) {
  try {
    inventory.devices = driver_of(Backend::cuda).list();
    if (inventory.devices.empty()) inventory.cuda_problem = "the driver shows no GPU";
  } catch (const ResourceError& error) {
    const bool no_driver = std::string_view(error.what()).find("libcuda.so.1: cannot open") != std::string_view::npos;
    inventory.cuda_problem = no_driver ? "no driver (libcuda.so.1 is not installed)" : error.what();
    if (std::error_code ignored; std::filesystem::exists("/dev/nvidiactl", ignored)) {
      inventory.unreachable_gpus.push_back("there is an NVIDIA GPU, but CUDA is unusable: " + inventory.cuda_problem);
    }
  }
}

void probe_opencl(Inventory& inventory) {
  try {
    const std::vector<DeviceInfo> devices = driver_of(Backend::opencl).list();
    inventory.devices.insert(inventory.devices.end(), devices.begin(), devices.end());
    if (devices.empty()) inventory.opencl_problem = "no platform with a device is installed";
  } catch (const ResourceError& error) {
    inventory.opencl_problem = error.what();
  }
}

void probe_bus(Inventory& inventory) {
  for (const std::string& gpu : driverless_gpus("/sys/bus/pci/devices")) inventory.unreachable_gpus.push_back(gpu);
}

std::string type_names(const DeviceInfo& device) {
  const std::string names =
      std::string(device.gpu ? "gpu/" : "") + (device.cpu ? "cpu/" : "") + (device.accelerator ? "accelerator/" : "");
  return names.empty() ? "custom" : names.substr(0, names.size() - 1);
}

}  // namespace

std::vector<std::string> driverless_gpus(const std::filesystem::path& folder) {
  std::vector<std::string> gpus;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    unsigned vendor = 0, kind = 0;
    std::ifstream(entry.path() / "vendor") >> std::hex >> vendor;
    if (vendor != 0x10de && vendor != 0x1002) continue;
    std::ifstream(entry.path() / "class") >> std::hex >> kind;
    const bool nvidia = vendor == 0x10de && kind >> 16 == 0x03;                        // display controllers
    const bool amd = vendor == 0x1002 && (kind >> 8 == 0x0380 || kind >> 16 == 0x12);  // not those that drive a screen
    const std::string driver = std::filesystem::read_symlink(entry.path() / "driver", ignored).filename();
    if ((nvidia || amd) && (driver.empty() || driver == "nouveau")) {
      gpus.push_back(fmt::format("the {} GPU at PCI address {} has no driver for computing", nvidia ? "NVIDIA" : "AMD",
                                 entry.path().filename().string()));
    }
  }
  std::ranges::sort(gpus);
  return gpus;
}

Inventory detect(const Options& options) {
  Inventory inventory;
  if (options.disable == true || options.backend == Backend::host) return inventory;
  const bool gpu_will_do = options.device_type != DeviceType::cpu && options.device_type != DeviceType::accelerator;
  if (gpu_will_do && options.backend != Backend::opencl) probe_cuda(inventory);
  if (!candidates(options, inventory).empty()) return inventory;
  if (options.backend != Backend::cuda) probe_opencl(inventory);
  if (gpu_will_do) probe_bus(inventory);
  return inventory;
}

Inventory detect_all() {
  Inventory inventory;
  probe_cuda(inventory);
  probe_opencl(inventory);
  probe_bus(inventory);
  return inventory;
}

std::vector<DeviceInfo> list_devices() { return detect_all().devices; }
std::vector<DeviceInfo> matching_devices(const Options& options) { return candidates(options, detect(options)); }

std::string describe_devices(const Inventory& inventory) {
  const auto gib = [](const DeviceInfo& device) { return static_cast<double>(device.memory_bytes) / (1 << 30); };
  const DeviceInfo host = host_info();
  std::string text = fmt::format("host\n  {}: {} thread{}, {:.1f} GiB\n", host.name, host.compute_units,
                                 host.compute_units == 1 ? "" : "s", gib(host));
  for (const Backend backend : {Backend::cuda, Backend::opencl}) {
    const std::string& problem = backend == Backend::cuda ? inventory.cuda_problem : inventory.opencl_problem;
    if (!problem.empty()) text += fmt::format("{}\n  unusable: {}\n", to_string(backend), problem);
    int platform = -1;
    for (const DeviceInfo& device : inventory.devices) {
      if (device.backend != backend) continue;
      if (std::exchange(platform, device.platform) != device.platform) {
        text += backend == Backend::cuda ? "cuda\n"
                                         : fmt::format("opencl platform {}: {}\n", platform, device.platform_name);
      }
      text += fmt::format("  device {} ({}): {}\n    {} compute units, {:.1f} GiB, driver {}, id {}\n", device.index,
                          type_names(device), device.name, device.compute_units, gib(device), device.driver, device.id);
      if (!device.problem.empty()) text += fmt::format("    unusable: {}\n", device.problem);
    }
  }
  if (!inventory.unreachable_gpus.empty()) text += "other GPUs\n";
  for (const std::string& gpu : inventory.unreachable_gpus) text += fmt::format("  unusable: {}\n", gpu);
  return text;
}

std::shared_ptr<Device> open_device(const DeviceInfo& info, const Options& options) {
  if (info.backend == Backend::host) return open_host(options);
  if (!info.problem.empty()) throw ResourceError(fmt::format("{} cannot be used: {}", info.name, info.problem));
  return driver_of(info.backend).open(info, options);
}

std::shared_ptr<Device> open_chosen_device(const Options& options) {
  Choice choice = choose_device(options, detect(options));
  std::shared_ptr<Device> device;
  try {
    if (choice.device) device = open_device(*choice.device, options);
  } catch (const ResourceError& error) {
    choice = without_accelerator(options, error.what());
  }
  if (choice.outcome == Choice::Outcome::refusal) {
    throw ResourceError(choice.message + "\nThe devices of this machine:\n" + describe_devices(detect_all()));
  }
  if (!device) device = open_host(options);
  if (!choice.message.empty()) device->notice(choice.message);
  return device;
}

}  // namespace cuttle::accel
