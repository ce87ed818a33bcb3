#pragma once

#include <cuttle/accel/configure.hpp>
#include <cuttle/accel/context.hpp>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "accel/exchange.hpp"
#include "accel/policy.hpp"

namespace cuttle {
class Communicator;
class Input;
class Log;
}  // namespace cuttle

namespace cuttle::accel {

struct OpenContext {
  std::unique_ptr<Context> context;
  std::vector<Placement> ranks;  ///< Of all ranks, on every rank.
  /// CUDA's FFT and BLAS libraries are slow to start, so they do that on a thread of their own. It is only waited for.
  std::future<void> warming = {};
  /// By how much the process has grown while it was opened.
  double host_bytes = 0;
};

/// Collective. Gives each rank the device that the options ask for, and logs the table of rank, host and device. All
/// ranks get the same back end, or all throw the same ResourceError. `log` also gets the context's later notices, so it
/// must outlive the context.
OpenContext open_context(Options options, const Communicator& world, Log& log);

/// The part of that which needs no other rank. It runs on a thread of its own, as CUDA takes 0.2 s to start.
class Opening {
 public:
  /// Collective. The options' node_rank is set here. `with_math` starts CUDA's FFT and BLAS libraries too.
  Opening(Options options, const Communicator& world, Log& log, bool with_math = true);
  /// Collective, and called once. As open_context.
  OpenContext finish(const Communicator& world, Log& log);

 private:
  struct Start {
    Choice choice;
    /// Only a CUDA device is opened ahead.
    OpenContext opened;
  };

  Options options_;
  std::size_t resident_before_;
  std::future<Start> start_;
};

/// Says that the process will not overlap transfers with kernels, which lets CUDA start sooner. It changes the
/// environment, so it is for a program that has not yet opened a device.
void expect_one_queue();

/// From CudaAwareMPI, or else the build's default.
DeviceMpi read_device_mpi(const Input& input);

/// The text of `cuttle devices`.
std::string devices_report();
/// Such as "host, cuda, opencl". Loads none of them.
std::string built_backends();

}  // namespace cuttle::accel
