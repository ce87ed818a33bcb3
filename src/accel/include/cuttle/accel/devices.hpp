#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cuttle::accel {

enum class Backend { host, cuda, opencl };

/// `any` is only for requests: the GPUs if there are some, else every device.
enum class DeviceType { gpu, cpu, accelerator, any };

/// What new buffers hold. NaN makes a read of unwritten memory show in the results.
enum class Fill { none, zero, nan };

/// "host", "cuda" or "opencl".
const char* to_string(Backend backend);

struct DeviceInfo {
  Backend backend = Backend::host;
  int platform = 0;  ///< OpenCL's platform index.
  int index = 0;     ///< Within the platform.
  std::string platform_name, name, driver;
  /// Tells physical devices on one machine apart: a UUID or PCI address where the driver has one.
  std::string id;
  bool gpu = false, cpu = false, accelerator = false;  ///< A simulator may claim all three.
  std::size_t memory_bytes = 0;
  int compute_units = 0;
  std::string problem;  ///< Why the device cannot be used; empty if it can.
};

/// Which device to take and how to run it. An empty optional is a variable that the user did not set.
struct Options {
  std::optional<bool> disable;            ///< DisableAccel
  std::optional<Backend> backend;         ///< AccelBackend. Empty: CUDA if it can serve, else OpenCL.
  std::optional<int> platform_index;      ///< AccelPlatform as a number.
  std::string platform_name;              ///< AccelPlatform as a name: part of the platform's name or vendor.
  std::optional<DeviceType> device_type;  ///< AccelDevice as a type. Empty: gpu, or any if first_device is set.
  std::optional<int> first_device;        ///< AccelDevice as a number.
  std::optional<bool> allow_host;         ///< AllowCPUonly
  int node_rank = 0;                      ///< This process takes device (first_device + node_rank) mod count.
  Fill fill = Fill::none;                 ///< InitializeGPUBuffers
  /// Folder of compiled kernels. Empty: $CUTTLE_CACHE_DIR, else $XDG_CACHE_HOME/cuttle, else ~/.cache/cuttle.
  std::string cache_folder;
  /// Gets each distinct notice once. Empty: they go to standard error.
  std::function<void(const std::string&)> on_notice;
  /// Called with a source's name before it is compiled, which may take seconds. Not called for cached kernels.
  std::function<void(const std::string&)> on_compile;
};

/// Every CUDA and OpenCL device of this machine, usable or not.
std::vector<DeviceInfo> list_devices();

/// The usable devices among which `options` choose, all of one back end. Empty if there are none.
std::vector<DeviceInfo> matching_devices(const Options& options);

}  // namespace cuttle::accel
