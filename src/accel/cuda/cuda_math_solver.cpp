#include <cusolverDn.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cuttle/error.hpp>
#include <string>
#include <vector>

#include "accel/cuda/cuda_math.hpp"

namespace cuttle::accel {
namespace {

void* open_cusolver() {
  const std::string name = fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen((CUTTLE_CUDA_LIBRARY_DIR "/" + name).c_str(), RTLD_LAZY);
  if (library == nullptr) throw ResourceError(fmt::format("cuSOLVER cannot be loaded ({})", dlerror()));
  return library;
}

void* cusolver_symbol(void* library, const char* name) {
  void* const symbol = dlsym(library, name);
  if (symbol == nullptr) throw ResourceError(fmt::format("cuSOLVER lacks {}", name));
  return symbol;
}

void check_cusolver(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw ResourceError(fmt::format("{} failed with cuSOLVER's status {}", call, static_cast<int>(status)));
}

cudaDataType cuda_type(Scalar scalar) {
  return with_type(scalar, []<class T>(T) { return routine_for<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F); });
}

}  // namespace

#define CUTTLE_CUSOLVER(name) reinterpret_cast<decltype(&(name))>(cusolver_symbol(library_->module, #name))

struct Cusolver::Library {
  void* module = open_cusolver();
  cusolverDnHandle_t handle = nullptr;
  cusolverDnParams_t parameters = nullptr;
};

Cusolver::Cusolver(Context& context) : context_(context), library_(std::make_unique<Library>()) {
  check_cusolver(CUTTLE_CUSOLVER(cusolverDnCreate)(&library_->handle), "cusolverDnCreate");
  check_cusolver(CUTTLE_CUSOLVER(cusolverDnCreateParams)(&library_->parameters), "cusolverDnCreateParams");
}

Cusolver::~Cusolver() {
  CUTTLE_CUSOLVER(cusolverDnDestroyParams)(library_->parameters);
  CUTTLE_CUSOLVER(cusolverDnDestroy)(library_->handle);
}

template <class Size, class Run, class... Arguments>
int Cusolver::run(const char* name, Size size, Run routine, Arguments... arguments) {
  check_cusolver(CUTTLE_CUSOLVER(cusolverDnSetStream)(library_->handle, stream_of(context_)), "cusolverDnSetStream");
  std::size_t device_bytes = 0, host_bytes = 0;
  check_cusolver(size(library_->handle, library_->parameters, arguments..., &device_bytes, &host_bytes), name);
  Buffer<std::byte> on_device(context_, std::max<std::size_t>(device_bytes, 1), "cuSOLVER's work space");
  std::vector<std::byte> on_host(host_bytes);
  Buffer<int> info(context_, 1, "cuSOLVER's status");
  context_.zero(info);
  check_cusolver(
      routine(library_->handle, library_->parameters, arguments..., context_.native_pointer(on_device.view()),
              device_bytes, on_host.data(), host_bytes, context_.native_pointer(info.view())),
      name);
  return to_host(context_, info)[0];
}

int Cusolver::factorise(Uplo uplo, long n, const Operand& a) {
  const cudaDataType type = cuda_type(a.scalar);
  return run("cusolverDnXpotrf", CUTTLE_CUSOLVER(cusolverDnXpotrf_bufferSize), CUTTLE_CUSOLVER(cusolverDnXpotrf),
             to_cublas(uplo), n, type, a.pointer(), a.ld, type);
}

int Cusolver::diagonalise(Uplo uplo, long n, const Operand& a, const Operand& values) {
  const cudaDataType type = cuda_type(a.scalar);
  return run("cusolverDnXsyevd", CUTTLE_CUSOLVER(cusolverDnXsyevd_bufferSize), CUTTLE_CUSOLVER(cusolverDnXsyevd),
             CUSOLVER_EIG_MODE_VECTOR, to_cublas(uplo), n, type, a.pointer(), a.ld, cuda_type(values.scalar),
             values.pointer(), type);
}

}  // namespace cuttle::accel
