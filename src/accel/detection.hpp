#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "accel/policy.hpp"

namespace cuttle::accel {

class Device;

/// Looks only as far as the options need: OpenCL is left alone if CUDA serves them, and both if they disable it.
Inventory detect(const Options& options);
Inventory detect_all();

/// NVIDIA and AMD compute GPUs on the PCI bus, as `folder` (/sys/bus/pci/devices) shows it, that lack their driver.
std::vector<std::string> driverless_gpus(const std::filesystem::path& folder);

/// One line for each device, and for each back end that has none.
std::string describe_devices(const Inventory& inventory);

/// What Context(const Options&) opens.
std::shared_ptr<Device> open_chosen_device(const Options& options);

}  // namespace cuttle::accel
