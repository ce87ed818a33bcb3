#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "accel/device.hpp"

namespace cuttle::accel {

[[noreturn]] void fail_opencl_call(cl_int status, const char* action);
/// `action` completes "OpenCL cannot ...".
inline void check_cl(cl_int status, const char* action) {
  if (status != CL_SUCCESS) fail_opencl_call(status, action);
}

/// Owns one reference to an OpenCL object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;

/// Zero if the device does not answer.
template <class T>
T opencl_property(cl_device_id device, cl_device_info property) {
  T value{};
  return clGetDeviceInfo(device, property, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}
bool has_opencl_extension(cl_device_id device, const std::string& name);
cl_device_id find_opencl_device(const DeviceInfo& info);

std::shared_ptr<Device> open_opencl(const DeviceInfo& info, const Options& options);
std::unique_ptr<Program> build_opencl_program(Device& device, const ProgramSpec& spec);

}  // namespace cuttle::accel
