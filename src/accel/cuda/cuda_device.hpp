#pragma once

#include <cuda.h>

#include <memory>

#include "accel/device.hpp"

namespace cuttle::accel {

[[noreturn]] void fail_cuda_call(CUresult result, const char* action);
/// `action` completes "CUDA cannot ...".
inline void check_cu(CUresult result, const char* action) {
  if (result != CUDA_SUCCESS) fail_cuda_call(result, action);
}

int cuda_attribute(CUdevice device, CUdevice_attribute attribute);
/// Such as 90.
int cuda_architecture(CUdevice device);

std::shared_ptr<Device> open_cuda(const DeviceInfo& info, const Options& options);
std::unique_ptr<Program> build_cuda_program(Device& device, const ProgramSpec& spec, int architecture);

inline CUdeviceptr cuda_address(const detail::Address& address) {
  return reinterpret_cast<CUdeviceptr>(address.base) + address.offset;
}

}  // namespace cuttle::accel
