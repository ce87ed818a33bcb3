#pragma once

#include "ions/radial.hpp"
#include "ions/species.hpp"

namespace cuttle {

/// Takes from f(r) r^l Y_lm the short waves that a grid of this spacing cannot hold, and that would make the energy
/// depend on where an atom lies between the points. `core_radius` is where the function becomes negligible.
RadialFunction filter_radial(const RadialFunction& f, int l, double core_radius, PotentialFilter filter,
                             double spacing);

}  // namespace cuttle
