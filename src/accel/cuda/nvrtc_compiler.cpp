#include "accel/cuda/nvrtc_compiler.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <cuttle/error.hpp>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

namespace cuttle::accel {

namespace {

std::string nvrtc_soname() { return fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000); }

/// The toolkit that the build found if it is still there, else whichever the loader finds.
void* nvrtc_library() {
  static void* const library = [] {
    void* found = dlopen((CUTTLE_CUDA_LIBRARY_DIR "/" + nvrtc_soname()).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (found == nullptr) found = dlopen(nvrtc_soname().c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (found == nullptr) {
      throw ResourceError(
          fmt::format("CUDA's compiler NVRTC cannot be loaded ({}): install the CUDA toolkit {}, or "
                      "add its libraries to LD_LIBRARY_PATH",
                      dlerror(), CUDA_VERSION / 1000));
    }
    return found;
  }();
  return library;
}

#define CUTTLE_NVRTC(function) reinterpret_cast<decltype(&(function))>(dlsym(nvrtc_library(), #function))

std::filesystem::path nvrtc_file() {
  std::error_code missing;
  std::filesystem::path path = std::filesystem::canonical(CUTTLE_CUDA_LIBRARY_DIR "/" + nvrtc_soname(), missing);
  if (!missing) return path;
  Dl_info loaded{};
  dladdr(dlsym(nvrtc_library(), "nvrtcVersion"), &loaded);
  return std::filesystem::canonical(loaded.dli_fname);
}

std::vector<std::string> nvrtc_options(int architecture) {
  return {fmt::format("--gpu-architecture=sm_{}", architecture), "--std=c++17", "--generate-line-info"};
}

}  // namespace

void require_nvrtc() { nvrtc_file(); }

std::string nvrtc_identity(int architecture) {
  // The file stands for the version, so that a run with a warm cache never loads these 100 MB.
  const std::filesystem::path file = nvrtc_file();
  std::string identity = fmt::format("{} of {} bytes", file.string(), std::filesystem::file_size(file));
  for (const std::string& option : nvrtc_options(architecture)) (identity += ' ') += option;
  return identity;
}

std::string cuda_text(const ProgramSpec& spec) {
  const std::string bounds = spec.min_groups() > 0 ? fmt::format("LANES, {}", spec.min_groups()) : "LANES";
  constexpr const char* prelude =
#include "accel/cuda/prelude.cl.inc"
      ;
  return spec.full_text(fmt::format("#define CUTTLE_BOUNDS {}\n{}", bounds, prelude), spec.source.text());
}

std::string compile_cubin(const ProgramSpec& spec, int architecture) {
  const auto check = [&](nvrtcResult result, const std::string& log = "") {
    if (result == NVRTC_SUCCESS) return;
    throw ResourceError(fmt::format("cannot compile {} for sm_{}: {}\n{}", spec.describe(), architecture,
                                    CUTTLE_NVRTC(nvrtcGetErrorString)(result), log));
  };
  nvrtcProgram program = nullptr;
  check(CUTTLE_NVRTC(nvrtcCreateProgram)(&program, cuda_text(spec).c_str(), "prelude.cl", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            CUTTLE_NVRTC(nvrtcDestroyProgram));

  const std::vector<std::string> options = nvrtc_options(architecture);
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  const nvrtcResult result = CUTTLE_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(words.size()), words.data());

  std::size_t size = 0;
  check(CUTTLE_NVRTC(nvrtcGetProgramLogSize)(program, &size));
  std::vector<char> log(size + 1);
  check(CUTTLE_NVRTC(nvrtcGetProgramLog)(program, log.data()));
  check(result, log.data());

  check(CUTTLE_NVRTC(nvrtcGetCUBINSize)(program, &size));
  std::string cubin(size, '\0');
  check(CUTTLE_NVRTC(nvrtcGetCUBIN)(program, cubin.data()));
  return cubin;
}

}  // namespace cuttle::accel
