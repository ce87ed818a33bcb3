#pragma once

#include <array>

#include "basic/vec3.hpp"

namespace cuttle {

inline constexpr int max_angular_momentum = 4;

/// The real solid harmonics r^l Y_lm at x. The first 2l + 1 entries are set, for m = -l ... l.
/// The Y_lm are orthonormal on the unit sphere.
std::array<double, 2 * max_angular_momentum + 1> solid_harmonics(int l, Vec3 x);

/// Their gradients, in the same order.
std::array<Vec3, 2 * max_angular_momentum + 1> solid_harmonic_gradients(int l, Vec3 x);

}  // namespace cuttle
