#pragma once

#include <span>

#include "grid/field.hpp"
#include "hamiltonian/system.hpp"

namespace cuttle {

/// Whether two levels of a block that are nearer than `width` hold different numbers of electrons. Both arrays are
/// [block][state]. The eigenvalues may go on beyond the occupations, for empty states.
bool fills_a_level_unequally(long blocks, std::span<const double> eigenvalues, std::span<const double> occupations,
                             double width);

/// A weak potential that differs along x, y and z from the middle of the atoms. It turns the orbitals of a degenerate
/// level along the axes. There the grid's symmetry holds them, while at other angles it turns them too slowly for an
/// SCF to converge.
Field aligning_potential(accel::Context& context, const Mesh& mesh, const System& system);

}  // namespace cuttle
