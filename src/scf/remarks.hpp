#pragma once

#include <span>

#include "hamiltonian/system.hpp"

// The signs that a ground state is not what its user takes it for. Each is a warning in the log, given only once.

namespace cuttle {

/// An empty level below a filled one, a metal without smearing, a smearing that is cut short, and Occupations that
/// break the symmetry in use. The eigenvalues may have more states in each block than the occupations. Those are empty.
void remark_on_levels(Log& log, const System& system, std::span<const double> eigenvalues,
                      const Occupations& occupations);

/// Warns if the input's number of states cuts an open shell. Takes the same.
void remark_on_state_count(Log& log, const System& system, std::span<const double> eigenvalues,
                           const Occupations& occupations);

/// A state of another moment that is or may be lower. `above` is how far it lies above, before its orbitals relax.
/// `from_free_atoms` says that the input did not choose the first moments.
void remark_on_spin_state(Log& log, const System& system, double moment, double other_moment, double above,
                          bool from_free_atoms);

/// An SCF that has stopped at this error in the density, in electrons, for lack of states.
void remark_on_stall(Log& log, const System& system, const Occupations& occupations, double error);

/// A net force on an isolated system.
void remark_on_forces(Log& log, const System& system, std::span<const Vec3> forces);

}  // namespace cuttle
