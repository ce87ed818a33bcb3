#include "td/time_function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "basic/input.hpp"
#include "basic/text_file.hpp"

namespace cuttle {
namespace {

/// The natural cubic spline through samples at increasing times, and zero outside them.
class SampledEnvelope {
 public:
  SampledEnvelope(std::vector<double> times, std::vector<double> values)
      : t_(std::move(times)), f_(std::move(values)), curvature_(t_.size()) {
    const std::size_t last = t_.size() - 1;
    std::vector<double> upper(t_.size());
    for (std::size_t i = 1; i < last; ++i) {
      const double before = t_[i] - t_[i - 1], after = t_[i + 1] - t_[i];
      const double pivot = 2 * (before + after) - before * upper[i - 1];
      const double bend = (f_[i + 1] - f_[i]) / after - (f_[i] - f_[i - 1]) / before;
      upper[i] = after / pivot;
      curvature_[i] = (6 * bend - before * curvature_[i - 1]) / pivot;
    }
    for (std::size_t i = last - 1; i > 0; --i) curvature_[i] -= upper[i] * curvature_[i + 1];
  }

  double operator()(double t) const {
    if (t < t_.front() || t > t_.back()) return 0;
    const auto i = std::upper_bound(t_.begin(), t_.end() - 1, t) - t_.begin() - 1;
    const double h = t_[i + 1] - t_[i], b = (t - t_[i]) / h, a = 1 - b;
    return a * f_[i] + b * f_[i + 1] +
           h * h / 6 * ((a * a * a - a) * curvature_[i] + (b * b * b - b) * curvature_[i + 1]);
  }

 private:
  std::vector<double> t_, f_, curvature_;
};

SampledEnvelope read_envelope_file(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  std::vector<double> times, values;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    const std::vector<std::string_view> words = split_words(line.substr(0, line.find('#')));
    if (words.empty()) continue;
    const std::optional<double> time = to_real(words[0]), value = words.size() > 1 ? to_real(words[1]) : std::nullopt;
    if (!time || !value) throw InputError(fmt::format("{}:{}: expected a time and a value", path.string(), number));
    if (!times.empty() && *time <= times.back()) {
      throw InputError(fmt::format("{}:{}: the times must increase", path.string(), number));
    }
    times.push_back(*time);
    values.push_back(*value);
  }
  if (times.size() < 2) throw InputError(path.string() + ": needs at least two rows of time and value");
  return {std::move(times), std::move(values)};
}

TimeFunction formula_envelope(const Block& block, int row) {
  return [block, row, formula = block.formula(row, 2, {"t"})](double t) {
    const double value = formula({&t, 1}).real();
    if (!std::isfinite(value)) block.fail(row, fmt::format("the formula is not finite at t = {:g}", t));
    return value;
  };
}

TimeFunction pulse_envelope(const Block& block, int row, const std::string& kind) {
  const double amplitude = block.real(row, 2), tau = block.real(row, 3), t0 = block.real(row, 4);
  if (kind == "tdf_trapezoidal") {
    const double ramp = block.real(row, 5);
    if (tau < 0 || ramp < 0) block.fail(row, "the durations of the plateau and the ramp cannot be negative");
    return [=](double t) {
      const double beyond = std::abs(t - t0) - tau / 2;
      return beyond <= 0 ? amplitude : beyond < ramp ? amplitude * (1 - beyond / ramp) : 0;
    };
  }
  if (tau <= 0) block.fail(row, "the width of the pulse, in column 4, must be positive");
  if (kind == "tdf_gaussian") return [=](double t) { return amplitude * std::exp(-0.5 * std::pow((t - t0) / tau, 2)); };
  return [=](double t) { return std::abs(t - t0) <= tau ? -amplitude * std::cos(pi / 2 * (t - t0) / tau) : 0; };
}

TimeFunction envelope_in_row(const Block& block, int row) {
  const std::string kind = block.option(row, 1, "TDFunctions");
  const int columns = kind == "tdf_trapezoidal" ? 6 : kind == "tdf_gaussian" || kind == "tdf_cosinoidal" ? 5 : 3;
  if (block.columns(row) < columns) {
    block.fail(row, fmt::format("{} needs {} columns; see `cuttle variables TDFunctions`", kind, columns));
  }
  if (kind == "tdf_cw") return [amplitude = block.real(row, 2)](double) { return amplitude; };
  if (kind == "tdf_from_expr") return formula_envelope(block, row);
  if (kind != "tdf_from_file") return pulse_envelope(block, row, kind);
  const std::filesystem::path path = block.path(row, 2);
  try {
    return read_envelope_file(path);
  } catch (const InputError& error) {
    block.fail(row, error.what());
  }
}

}  // namespace

std::optional<TimeFunction> read_time_function(const Input& input, const std::string& name) {
  const std::optional<Block> block = input.block("TDFunctions");
  std::optional<TimeFunction> function;
  for (int row = 0; block && row < block->rows(); ++row) {
    if (block->text(row, 0) != name) continue;
    if (function) block->fail(row, fmt::format("a second function is called \"{}\"", name));
    function = envelope_in_row(*block, row);
  }
  return function;
}

}  // namespace cuttle
