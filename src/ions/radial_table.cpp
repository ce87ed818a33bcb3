#include "ions/radial_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <vector>

namespace cuttle {
namespace {

/// The polynomial through the six points nearest to x, by Neville's scheme.
double local_polynomial(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  const long count = std::min<long>(6, std::ssize(xs));
  const long above = std::upper_bound(xs.begin(), xs.end(), x) - xs.begin();
  const long first = std::clamp<long>(above - count / 2, 0, std::ssize(xs) - count);
  std::array<double, 6> p{};
  std::copy_n(ys.begin() + first, count, p.begin());
  for (long span = 1; span < count; ++span) {
    for (long i = 0; i + span < count; ++i) {
      const double left = xs[first + i], right = xs[first + i + span];
      p[i] = ((right - x) * p[i] + (x - left) * p[i + 1]) / (right - left);
    }
  }
  return p[0];
}

}  // namespace

RadialFunction interpolate_table(std::span<const double> r, std::span<const double> values, int power,
                                 double max_radius) {
  std::size_t used = values.size();
  while (used > 0 && values[used - 1] == 0) --used;
  if (used == 0) return {};
  used = std::min(used + 1, values.size());

  // Points that crowd the origin are left out: dividing by r^power would blow up their rounding errors.
  constexpr double least_gap = 0.004;
  std::vector<double> xs, ys;
  for (std::size_t i = 0; i < used; ++i) {
    if (r[i] < (xs.empty() ? 0 : xs.back()) + least_gap) continue;
    xs.push_back(r[i]);
    ys.push_back(values[i] / whole_power(r[i], power));
  }
  if (xs.empty()) return {};
  const std::size_t mirrored = std::min<std::size_t>(3, xs.size());
  for (std::size_t i = 0; i < mirrored; ++i) {
    const double x = xs[2 * i], y = ys[2 * i];
    xs.insert(xs.begin(), -x);
    ys.insert(ys.begin(), y);
  }
  return RadialFunction::sample([&](double x) { return local_polynomial(xs, ys, x); }, std::min(xs.back(), max_radius));
}

double last_radius_above(const RadialFunction& f, int l, double level) {
  for (int i = static_cast<int>(f.radius() * 100); i > 0; --i) {
    const double r = 0.01 * i;
    if (std::abs(whole_power(r, l) * f.value(r)) > level) return r;
  }
  return 0;
}

double smooth_step_down(double r, double begin, double end) {
  if (r <= begin) return 1;
  if (r >= end) return 0;
  const double t = (end - r) / (end - begin);
  return t * t * t * (10 + t * (6 * t - 15));
}

RadialFunction fade_out(const RadialFunction& f, double end, double width) {
  end = std::min(end, f.radius());
  return RadialFunction::sample([&](double r) { return f.value(r) * smooth_step_down(r, end - width, end); }, end);
}

}  // namespace cuttle
