#pragma once

#include <span>
#include <vector>

#include "grid/poisson.hpp"
#include "grid/runtime.hpp"
#include "hamiltonian/system.hpp"

// The fields that the ions bring, where they are now, and the forces that these fields pass back to them. The fields
// are whole, and every rank gets the same. All calls but coordinate_fields are collective.

namespace cuttle {

/// x, y and z of each point, as three fields.
accel::Buffer<double> coordinate_fields(accel::Context& context, const Mesh& mesh);

/// The local pseudopotentials, user-defined potentials and the static field. Only a crystal needs `poisson`.
accel::Buffer<double> local_potential(const Runtime& runtime, const Mesh& mesh, const System& system, Poisson* poisson);

/// Empty if no species has a core correction.
accel::Buffer<double> core_density(const Runtime& runtime, const Mesh& mesh, const System& system);

/// The sum of the free atoms' densities, for each spin, scaled to the number of electrons.
accel::Buffer<double> atomic_density(const Runtime& runtime, const Mesh& mesh, const System& system);

/// Minus the derivative of the integral of density times local_potential. `density` is summed over spins. Only a
/// crystal needs `hartree`, its Coulomb potential.
std::vector<Vec3> local_forces(const Runtime& runtime, const Mesh& mesh, const System& system,
                               accel::View<const double> density, accel::View<const double> hartree);

/// The same of the integral of core_density times `xc`, the mean over spins of the exchange-correlation potential.
std::vector<Vec3> core_forces(const Runtime& runtime, const Mesh& mesh, const System& system,
                              accel::View<const double> xc);

}  // namespace cuttle
