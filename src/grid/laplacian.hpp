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
/// The three axes come first, in order, even if a weight is zero. A skewed mesh adds up to three diagonals, towards the
/// nearest points (Natan et al., Phys. Rev. B 78, 075109): of faces as a rule, but of the body in a body-centred cell.
/// With d the Cartesian vector of an arm, the sum of weight d d^T is the unit matrix, so the sum of
/// weight x d x (first difference along the arm) is a gradient that has the Laplacian's symmetry.
std::vector<Arm> laplacian_arms(const Basis& steps);

/// False if the steps are so skewed that this Laplacian gives a rapid wave far too little kinetic energy, which would
/// put false states among the true ones.
bool resists_all_waves(const Basis& steps);

}  // namespace cuttle
