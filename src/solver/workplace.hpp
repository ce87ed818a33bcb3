#pragma once

#include "accel/startup.hpp"
#include "solver/plan.hpp"

namespace cuttle {

/// How a system is laid out on the ranks. It fits their memory.
struct Plan {
  Split split;
  Mesh mesh;
  Footprint need;
};

/// Begins to open the devices that the input asks for. The profiler and the log must outlive them. Collective.
accel::Opening begin_opening(const Input& input, const Communicator& ranks, Profiler& profiler, Log& log);

/// The ranks of one communicator with their devices. It installs no handler and sets no number of threads. All calls
/// that do work are collective.
class Workplace {
 public:
  /// Opens the devices that the input asks for. The profiler and the log must outlive it.
  Workplace(const Input& input, const Communicator& ranks, Profiler& profiler, Log& log);
  Workplace(const Input& input, const Communicator& ranks, Profiler& profiler, Log& log, accel::Opening opening);
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;

  const Communicator& ranks() const { return ranks_; }
  Profiler& profiler() const { return profiler_; }
  Log& log() const { return log_; }
  const accel::OpenContext& opened() const { return opened_; }
  accel::Context& context() const { return *opened_.context; }
  accel::Exchange& exchange() { return exchange_; }
  const Machine& machine() const { return machine_; }

  /// Throws ResourceError, before anything large is allocated, if the task cannot fit. It makes the mesh unless it is
  /// given.
  Plan plan(const Input& input, const System& system, const Task& task, std::optional<Mesh> mesh = {}) const;

 private:
  /// This rank's share of a device and of the node.
  Footprint free_memory() const;

  Communicator ranks_;
  Profiler& profiler_;
  Log& log_;
  accel::OpenContext opened_;
  Machine machine_;
  accel::Exchange exchange_;
};

/// Leaves the process one thread if the system is a model so small that starting the others would take longer than
/// their work.
void spare_threads(const System& system, Log& log);

/// A system set up in a workplace, which must outlive it.
class Model {
 public:
  Model(Workplace& workplace, System system, Plan plan);

  KohnSham& kohn_sham() { return kohn_sham_; }
  Split split() const { return split_; }

 private:
  Split split_;
  Runtime runtime_;
  KohnSham kohn_sham_;
};

}  // namespace cuttle
