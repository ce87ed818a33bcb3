#pragma once

#include <span>

#include "ions/radial.hpp"

namespace cuttle {

/// No part of a pseudopotential reaches further than this, in bohr.
inline constexpr double max_pseudo_radius = 10;

/// r^n for a small n >= 0.
constexpr double whole_power(double r, int n) { return n == 0 ? 1 : r * whole_power(r, n - 1); }

/// The even function that is values[i] / r[i]^power on an increasing mesh. It ends with the values, at their trailing
/// zeros or at max_radius, whichever is first.
RadialFunction interpolate_table(std::span<const double> r, std::span<const double> values, int power,
                                 double max_radius = max_pseudo_radius);

/// The largest multiple of 0.01 bohr at which |r^l f(r)| is above the level; 0 if there is none.
double last_radius_above(const RadialFunction& f, int l, double level);

/// 1 up to `begin` and 0 from `end`, with continuous slope and curvature.
double smooth_step_down(double r, double begin, double end);

/// f, brought smoothly to zero over the given width. The result ends at `end`, or where f does if that is sooner.
RadialFunction fade_out(const RadialFunction& f, double end, double width);

}  // namespace cuttle
