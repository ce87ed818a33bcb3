#pragma once

#include <span>
#include <vector>

#include "hamiltonian/kohn_sham.hpp"

// Expectation values. All are collective, and the same on every rank. `weights` are the occupations of the rank's
// states times their k-points' weights.

namespace cuttle {

/// <psi|H|psi>, as [block][state].
std::vector<double> expectation_values(const Hamiltonian& hamiltonian, const States& states);

/// The integrals of the electrons' current density j.
struct Current {
  std::vector<Vec3> of_spin;
  /// Of each component's size, for the sum over spins.
  Vec3 absolute;
};
Current current(KohnSham& model, const States& states, accel::View<const double> weights);

Vec3 ion_dipole(const System& system);
/// The ions' energy in the static electric field. As in Octopus it is not in the total energy, though the forces have
/// its slope.
double ions_field_energy(const System& system);
/// Of ions and electrons together.
Vec3 dipole(const KohnSham& model, const Density& density);

}  // namespace cuttle
