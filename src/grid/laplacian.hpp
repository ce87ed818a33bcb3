#pragma once

#include <vector>

#include "basic/vec3.hpp"

namespace cuttle {

/// One line of the Laplacian's star.
struct Arm {
  /// In steps of the mesh. Each component is -1, 0 or 1, and the first that is not zero is 1.
  Int3 direction;
  double weight;
};

/// The Laplacian as the sum over arms of weight x (second difference along the direction, with unit step).
///
/// The three axes come first, in order, even if a weight is zero. A skewed mesh adds up to three face diagonals, the
/// shorter one of each plane (Natan et al., Phys. Rev. B 78, 075109). With d the Cartesian vector of an arm, the sum of
/// weight d d^T is the unit matrix, so the sum of weight x d x (first difference along the arm) is a gradient that has
/// the Laplacian's symmetry.
std::vector<Arm> laplacian_arms(const Basis& steps);

}  // namespace cuttle
