#pragma once

#include <string>
#include <vector>

#include "basic/communicator.hpp"
#include "basic/log.hpp"

namespace cuttle {

/// What decides the thread counts on one node. Cores are the logical CPUs of the operating system.
struct NodeCores {
  /// The cores that each rank of the node may run on.
  std::vector<std::vector<int>> allowed;
  /// Each rank's OMP_NUM_THREADS, or 0.
  std::vector<int> requested;
  /// The cores' worth of time that the ranks' control group gets; 0 if there is no limit.
  double quota = 0;
  /// The cores that mpirun could have given them; 0 without mpirun.
  int launcher_cores = 0;
};

struct ThreadPlan {
  /// For each rank of the node.
  std::vector<int> threads;
  std::vector<std::string> warnings;
};

/// A request wins. Otherwise each core, and the quota, is divided among the ranks that may use it.
ThreadPlan plan_threads(const NodeCores& node);

/// Sets this rank's number of OpenMP threads and returns it. The warnings of all nodes go to every rank's log.
/// Collective. Call it before making an accel::Context.
int set_up_threads(const Communicator& world, Log& log);

}  // namespace cuttle
