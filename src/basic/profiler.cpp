#include "basic/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

namespace cuttle {

Profiler::Scope::Scope(Profiler& profiler, int row) : profiler_(profiler), row_(row), outer_(profiler.current_) {
  profiler_.switch_to(row);
}

Profiler::Scope::~Scope() noexcept(false) { profiler_.switch_to(outer_); }

void Profiler::Scope::add(double bytes, double flops) const {
  profiler_.rows_[row_].bytes += bytes;
  profiler_.rows_[row_].flops += flops;
}

Profiler::Scope Profiler::phase(std::string_view name, double bytes, double flops) {
  auto row = std::find_if(rows_.begin(), rows_.end(), [&](const Row& known) { return known.name == name; });
  if (row == rows_.end()) row = rows_.insert(row, {std::string(name)});
  ++row->calls;
  row->bytes += bytes;
  row->flops += flops;
  return {*this, static_cast<int>(row - rows_.begin())};
}

void Profiler::switch_to(int row) {
  // Waiting can bring a device's error to light, which must not happen while another is in flight.
  if (wait_ && std::uncaught_exceptions() == 0) wait_();
  const Clock::time_point now = Clock::now();
  rows_[current_].seconds += std::chrono::duration<double>(now - switched_).count();
  switched_ = now;
  current_ = row;
}

double Profiler::total_seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

std::vector<Profiler::Row> Profiler::rows() const {
  std::vector<Row> rows = rows_;
  rows[current_].seconds += std::chrono::duration<double>(Clock::now() - switched_).count();
  std::rotate(rows.begin(), rows.begin() + 1, rows.end());
  std::stable_sort(rows.begin(), rows.end() - 1, [](const Row& a, const Row& b) { return a.seconds > b.seconds; });
  return rows;
}

std::string Profiler::table() const {
  const std::vector<Row> all = rows();
  double total = 0;
  std::size_t width = 5;
  for (const Row& row : all) {
    total += row.seconds;
    width = std::max(width, row.name.size());
  }
  // Unless the device is waited for, a phase's time is not that of its work, and a rate would mislead.
  const bool rates = static_cast<bool>(wait_);
  std::string text = fmt::format("{:<{}} {:>9} {:>11} {:>7}", "Phase", width, "Calls", "Time [s]", "Share");
  if (rates) text += fmt::format(" {:>9} {:>9}", "GB/s", "Gflop/s");
  for (const Row& row : all) {
    const auto rate = [&](double amount) {
      return amount > 0 && row.seconds > 0 ? fmt::format("{:.1f}", 1e-9 * amount / row.seconds) : "-";
    };
    text += fmt::format("\n{:<{}} {:>9} {:>11.3f} {:>6.1f}%", row.name, width,
                        row.calls > 0 ? std::to_string(row.calls) : "-", row.seconds,
                        total > 0 ? 100 * row.seconds / total : 0.0);
    if (rates) text += fmt::format(" {:>9} {:>9}", rate(row.bytes), rate(row.flops));
  }
  return text + fmt::format("\n{:<{}} {:>9} {:>11.3f}", "total", width, "", total);
}

}  // namespace cuttle
