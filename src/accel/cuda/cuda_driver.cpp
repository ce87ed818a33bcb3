// Finds the CUDA devices. The module links libcuda, so without a driver it is not even loaded.

#include <fmt/core.h>

#include <cuttle/error.hpp>
#include <string>
#include <vector>

#include "accel/cuda/cuda_device.hpp"
#include "accel/cuda/nvrtc_compiler.hpp"

namespace cuttle::accel {

namespace {

std::string cuda_problem(CUdevice device, int driver_version) {
  constexpr int toolkit = CUDA_VERSION / 1000, oldest_architecture = toolkit >= 13 ? 75 : 50;
  if (driver_version / 1000 < toolkit) {
    return fmt::format("the driver is for CUDA {}, and this build needs {}: update it, or build with an older toolkit",
                       driver_version / 1000, toolkit);
  }
  if (const int architecture = cuda_architecture(device); architecture < oldest_architecture) {
    return fmt::format("CUDA {} cannot compile for sm_{}: build with an older toolkit", toolkit, architecture);
  }
  if (cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED) {
    return "its compute mode is 'prohibited'";
  }
  try {
    require_nvrtc();
  } catch (const ResourceError& error) {
    return error.what();
  }
  return "";
}

DeviceInfo describe_cuda_device(int index, int driver_version) {
  CUdevice device = 0;
  check_cu(cuDeviceGet(&device, index), "find a device");
  DeviceInfo info;
  info.backend = Backend::cuda;
  info.index = index;
  info.gpu = true;
  info.platform_name = "CUDA";
  info.driver = fmt::format("{}.{}", driver_version / 1000, driver_version % 1000 / 10);
  char name[256] = {};
  check_cu(cuDeviceGetName(name, sizeof name - 1, device), "name a device");
  info.name = name;
  CUuuid uuid{};  // unlike the PCI address, it tells the instances of a partitioned GPU apart
  check_cu(cuDeviceGetUuid_v2(&uuid, device), "identify a device");
  info.id = format_uuid(reinterpret_cast<const unsigned char*>(uuid.bytes));
  check_cu(cuDeviceTotalMem(&info.memory_bytes, device), "tell a device's memory");
  info.compute_units = cuda_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info.problem = cuda_problem(device, driver_version);
  return info;
}

std::vector<DeviceInfo> list_cuda_devices() {
  const CUresult started = cuInit(0);
  if (started == CUDA_ERROR_NO_DEVICE) return {};
  check_cu(started, "start its driver");
  int count = 0, driver_version = 0;
  check_cu(cuDriverGetVersion(&driver_version), "tell its driver's version");
  check_cu(cuDeviceGetCount(&count), "count the devices");
  std::vector<DeviceInfo> devices;
  devices.reserve(count);
  for (int index = 0; index < count; ++index) devices.push_back(describe_cuda_device(index, driver_version));
  return devices;
}

}  // namespace

void fail_cuda_call(CUresult result, const char* action) {
  const char *name = nullptr, *text = nullptr;
  cuGetErrorName(result, &name);
  cuGetErrorString(result, &text);
  throw ResourceError(fmt::format("CUDA cannot {}: {} ({})", action, text != nullptr ? text : "unknown error",
                                  name != nullptr ? name : std::to_string(result)));
}

int cuda_attribute(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  check_cu(cuDeviceGetAttribute(&value, attribute, device), "query a device");
  return value;
}

int cuda_architecture(CUdevice device) {
  return 10 * cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         cuda_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

extern "C" const Driver* cuttle_driver() {
  static constexpr Driver driver{list_cuda_devices, open_cuda};
  return &driver;
}

}  // namespace cuttle::accel
