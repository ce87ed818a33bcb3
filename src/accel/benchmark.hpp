#pragma once

#include <cuttle/accel/context.hpp>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "basic/log.hpp"

namespace cuttle {
class Communicator;
class Input;
}  // namespace cuttle

namespace cuttle::accel {

class Exchange;

/// A figure for the device and one for the host. Either may be missing.
struct Figures {
  std::optional<double> device = {}, host = {};

  std::optional<double>& of(const Context& context) { return context.backend() == Backend::host ? host : device; }
};

struct BenchmarkRow : Figures {
  std::string name, unit;
  /// What bounds the figure of the run's own back end, and what that is called.
  std::optional<double> limit;
  std::string limit_name;
  std::string note;
  /// Empty if the results were right.
  std::string failure;

  /// Runs a measurement. A cuttle::Error from it becomes the row's failure.
  void attempt(const std::function<void()>& measure);
  void set_limit(std::optional<double> value, const std::string& what);
};

struct BenchmarkSection {
  std::string title;
  std::deque<BenchmarkRow> rows;
};

/// The table of AccelBenchmark as it grows, and what its sections share.
class Benchmark {
 public:
  /// Seconds of trials for one figure.
  static constexpr double budget = 0.06;

  /// `context` is the run's own: a device, or the host.
  Benchmark(Context& context, Log& log) : context_(context), log_(log) {}

  Context& context() const { return context_; }
  bool has_device() const { return context_.backend() != Backend::host; }
  Context& host() { return has_device() ? host_ : context_; }
  /// The device, if there is one, and then the host.
  std::vector<Context*> sides();

  /// Calls `measure`, which adds rows, and prints them.
  void section(const std::string& title, const std::function<void()>& measure);
  /// The reference lasts as long as this object.
  BenchmarkRow& add(const std::string& name, const std::string& unit);
  /// A row with the figure that `measure` gives for each side.
  BenchmarkRow& compare(const std::string& name, const std::string& unit,
                        const std::function<std::optional<double>(Context&)>& measure);
  void advise(const std::string& text) { advice_.push_back(text); }

  /// The figure of the run's own back end, as a fraction of the row's limit.
  std::optional<double> share_of_limit(const BenchmarkRow& row) const;
  const std::deque<BenchmarkSection>& sections() const { return sections_; }
  const std::vector<std::string>& advice() const { return advice_; }
  /// One line for each row that failed.
  std::vector<std::string> failures() const;

  /// Found by the first sections, for the later ones: GB/s of a large copy, reads and writes both counted, and the
  /// GFLOP/s of the fastest product.
  Figures copy_rate, product_rate;

 private:
  void print(const BenchmarkSection& section) const;

  Context& context_;
  Context host_;
  Log& log_;
  std::deque<BenchmarkSection> sections_;
  std::vector<std::string> advice_;
};

/// A number in [-1, 1) that looks random, and depends only on `index`.
inline double test_value(unsigned long index) {
  index = (index + 1) * 0x9e3779b97f4a7c15UL;
  index = (index ^ index >> 31) * 0xbf58476d1ce4e5b9UL;
  return static_cast<double>(static_cast<long>(index ^ index >> 29) >> 11) * 0x1p-52;
}
/// test_value from `first` on.
void fill_with_test_values(std::span<double> values, unsigned long first);

/// Throws ResourceError unless error <= tolerance. NaN fails.
void require_right(const Context& context, double error, double tolerance);
/// The same for the distance between two arrays, relative to the norm of `expected`.
void require_right(const Context& context, std::span<const double> found, std::span<const double> expected,
                   double tolerance);

// The sections, in the order in which they use each other's figures. Only the last is collective.

void measure_transfers(Benchmark& benchmark);
void measure_launches(Benchmark& benchmark);
void measure_products(Benchmark& benchmark);
void measure_work_division(Benchmark& benchmark, const Input& input);
void measure_transforms(Benchmark& benchmark);
void measure_fft_ladder(Benchmark& benchmark);
/// `exchange` is the run's own, which tells whether MPI may be given device pointers.
void measure_exchange(Benchmark& benchmark, Exchange& exchange, const Communicator& world);

}  // namespace cuttle::accel
