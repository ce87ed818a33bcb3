#pragma once

#include <algorithm>
#include <chrono>
#include <cuttle/accel/context.hpp>
#include <functional>
#include <limits>
#include <vector>

namespace cuttle::accel {

/// The wall time of `calls` calls and of the work that they queue.
inline double seconds_for(Context& context, const std::function<void()>& work, long calls = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < calls; ++i) work();
  context.finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The least time of one call, from about `budget` seconds of trials. A first call, not counted, pays for compiling
/// and planning. Short calls are timed in runs, so that they overlap as they do in a program.
inline double best_seconds(Context& context, const std::function<void()>& work, double budget) {
  seconds_for(context, work);
  double best = seconds_for(context, work);
  for (double spent = best; spent < budget;) {
    const long calls = std::clamp(static_cast<long>(budget / 8 / std::max(best, 1e-7)), 1L, 1000L);
    const double seconds = seconds_for(context, work, calls);
    best = std::min(best, seconds / static_cast<double>(calls));
    spent += seconds;
  }
  return best;
}

/// best_seconds for several ways of doing one job. They take turns, so that a clock that drifts favours none.
inline std::vector<double> best_seconds_in_turn(Context& context, const std::vector<std::function<void()>>& ways,
                                                double budget) {
  std::vector<double> best(ways.size(), std::numeric_limits<double>::infinity());
  for (int turn = 0; turn < (ways.size() > 1 ? 3 : 1); ++turn) {
    for (std::size_t i = 0; i < ways.size(); ++i) best[i] = std::min(best[i], best_seconds(context, ways[i], budget));
  }
  return best;
}

}  // namespace cuttle::accel
