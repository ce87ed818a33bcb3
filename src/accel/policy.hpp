#pragma once

#include <cuttle/accel/devices.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cuttle::accel {

/// What detection found.
struct Inventory {
  std::vector<DeviceInfo> devices;
  /// Why a back end has no devices, if it was tried and has none.
  std::string cuda_problem, opencl_problem;
  /// GPUs that the operating system shows but no back end does, each with the reason.
  std::vector<std::string> unreachable_gpus;
};

struct Choice {
  enum class Outcome {
    as_asked,
    notice,   ///< The run goes on, and the user should know how.
    warning,  ///< The host stands in, because AllowCPUonly lets it.
    refusal
  };
  Outcome outcome = Outcome::as_asked;
  std::string message;
  std::optional<DeviceInfo> device;  ///< Empty for the host.
};

/// The usable devices that the options ask for, all of one back end and platform.
std::vector<DeviceInfo> candidates(const Options& options, const Inventory& inventory);

/// The whole policy, for one process.
Choice choose_device(const Options& options, const Inventory& inventory);

/// The choice when an accelerator should have been used and cannot be.
Choice without_accelerator(const Options& options, const std::string& cause);

/// Where one rank runs.
struct Placement {
  int rank;
  std::string host;
  Backend backend;
  int device;  ///< Its index within its platform; -1 for the host back end.
  std::string name, id;
};

/// The groups of ranks that use one physical accelerator.
std::vector<std::vector<int>> sharing_ranks(const std::vector<Placement>& placements);

}  // namespace cuttle::accel
