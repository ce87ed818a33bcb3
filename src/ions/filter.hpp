#pragma once

#include "ions/radial.hpp"
#include "ions/species.hpp"

namespace cuttle {

/// Takes from f(r) r^l Y_lm the short waves that a grid of this spacing cannot hold, and that would make the energy
/// depend on where an atom lies between the points. `core_radius` is where the function becomes negligible.
RadialFunction filter_radial(const RadialFunction& f, int l, double core_radius, PotentialFilter filter,
                             double spacing);

/// The same for a core density. It enters the energy through products with itself and with its gradient, which have
/// shorter waves than it has, so the mask method keeps less of its spectrum.
RadialFunction filter_core_density(const RadialFunction& f, double core_radius, PotentialFilter filter, double spacing);

}  // namespace cuttle
