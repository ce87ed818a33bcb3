#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "grid/mesh.hpp"

namespace cuttle::test {

/// An ellipsoid that reaches `radii` steps from the origin.
inline Mesh ellipsoid_mesh(Vec3 spacing, Int3 radii, int order = 4) {
  const Basis steps{Vec3{spacing.x, 0, 0}, Vec3{0, spacing.y, 0}, Vec3{0, 0, spacing.z}};
  return Mesh::finite(steps, {-radii[0], -radii[1], -radii[2]}, {2 * radii[0] + 1, 2 * radii[1] + 1, 2 * radii[2] + 1},
                      order, [&](Vec3 r) {
                        return norm({r.x / (radii[0] * spacing.x), r.y / (radii[1] * spacing.y),
                                     r.z / (radii[2] * spacing.z)}) <= 1 + 1e-9;
                      });
}

inline constexpr Basis skewed_cell{Vec3{4, 0.3, 0}, Vec3{1.5, 3.5, 0.2}, Vec3{-0.8, 1, 5}};

inline std::vector<double> sample_field(const Mesh& mesh, const std::function<double(Vec3)>& function) {
  std::vector<double> field(mesh.size());
  for (long point = 0; point < mesh.size(); ++point) field[point] = function(mesh.position(point));
  return field;
}

/// Infinite if the sizes differ or a number is NaN.
inline double largest_deviation(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    largest = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

}  // namespace cuttle::test
