#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cuttle {

/// Wall time by phase. Time in a nested phase does not count for the outer one. For the main thread only.
///
///     const auto phase = profiler.phase("Poisson", bytes);
class Profiler {
 public:
  struct Row {
    std::string name;
    long calls = 0;
    double seconds = 0, bytes = 0, flops = 0;
  };

  class [[nodiscard]] Scope {
   public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() noexcept(false);
    /// For work that is known only after the phase has begun.
    void add(double bytes, double flops = 0) const;

   private:
    friend class Profiler;
    Scope(Profiler& profiler, int row);

    Profiler& profiler_;
    int row_, outer_;
  };

  /// `wait` blocks until the device is idle, and is called whenever a phase begins or ends. Give one only if
  /// ProfilingMode is on. Without it a phase costs two readings of the clock, and the device's time counts for
  /// whichever phase next waits for it. The empty function takes it away again; it must not outlive its device.
  void set_wait(std::function<void()> wait) { wait_ = std::move(wait); }

  Scope phase(std::string_view name, double bytes = 0, double flops = 0);

  /// Since the profiler was made.
  double total_seconds() const;
  /// Longest first. They add up to the total: a last row, "other", has the time outside all phases.
  std::vector<Row> rows() const;
  /// The rows as lines of text under a heading. With a `wait`, it has the rates of those with bytes or flops.
  std::string table() const;

 private:
  using Clock = std::chrono::steady_clock;

  void switch_to(int row);

  std::function<void()> wait_;
  std::vector<Row> rows_{{"other"}};
  int current_ = 0;
  Clock::time_point start_ = Clock::now(), switched_ = start_;
};

}  // namespace cuttle
