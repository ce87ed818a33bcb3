#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "basic/input.hpp"
#include "basic/log.hpp"
#include "hamiltonian/system.hpp"

// From Octopus's variables to a System, and to each of its parts. Every mistake is an InputError with its line.

namespace cuttle {

System read_system(const Input& input, Log& log);
/// The same with other atoms or another cell than the input's.
System read_system(const Input& input, Structure structure, Log& log);
/// The system that was read from this input, with its atoms and cell moved. It keeps its species and, along periodic
/// axes, its number of points, unless the cell changes beyond a strain. The minimum box, the symmetry and the k-points
/// are found anew.
System moved_system(const Input& input, System system, std::span<const Vec3> positions, const Cell& cell);

/// Reads a row that ends with a vector, from this column on. It must have at least `needed` components, and the rest
/// are zero.
Vec3 read_vector(const Block& block, int row, int needed, int first_column = 0);
/// Why a uniform field or a kick cannot have this direction, which must be along the open axes. Empty if it can.
std::string why_not_open(const Cell& cell, Vec3 direction);
/// Reads a variable that is one number for all axes, or a block with one for each. It is zero along those that a
/// model lacks.
Vec3 read_per_axis(const Input& input, std::string_view name);
/// Reads Dimensions, PeriodicDimensions and the lattice. What the input leaves out is taken from a coordinate file,
/// which `file_variable` names.
Cell read_cell(const Input& input, const std::optional<Basis>& file_lattice = {}, int file_periodic_axes = 0,
               const char* file_variable = "XYZCoordinates");
/// PeriodicDimensions, or else what the structure file says.
int read_periodic_axes(const Input& input);
/// Reads BoxShape and the sizes that go with it.
Box read_box(const Input& input, std::span<const Vec3> atoms, const Cell& cell);
/// Reads Spacing or GridPoints, and DerivativesOrder.
MeshPlan read_mesh_plan(const Input& input, const Box& box);

/// Whether the input gives any atoms.
bool has_structure(const Input& input);

/// Reads the cell and the atoms, at rest. Refuses unknown species and two atoms on one spot.
Structure read_structure(const Input& input);

/// Refuses a temperature so low that it was surely multiplied by the unit `kelvin`, which turns it into an energy.
void require_plain_kelvins(const Input& input, const char* variable, double kelvins);

/// Sets the velocities from Velocities, a file of them, or RandomVelocityTemp. Takes the mass of each atom.
void read_velocities(const Input& input, std::span<const double> masses, Structure& structure);

/// For each atom and axis, whether a relaxation must leave that coordinate alone (GOConstrains, and the atoms' own
/// flags).
std::vector<FixedAxes> read_constraints(const Input& input, const Structure& structure);

/// Throws an InputError at the first atom that why_misplaced objects to.
void require_atoms_inside(const Input& input, const System& system);

/// Why an atom cannot be at this place in the box. Empty if it can.
std::string why_misplaced(const Box& box, const Species& species, Vec3 position);

/// The row of the Species block with this name, or else with this name in another letter case.
std::optional<int> find_species_row(const Block& block, std::string_view name);

struct SpeciesOnGrid {
  Species species;
  /// Set if the grid is too coarse for it.
  std::optional<double> advised_spacing;
};

/// The species of this name: from the Species block, else from PseudopotentialSet, filtered for the grid as
/// FilterPotentials says. Logs one line about it, and warns if the grid is too coarse. Throws InputError.
SpeciesOnGrid read_species(const Input& input, std::string_view name, const MeshPlan& plan, Log& log);

/// `moments` (which may be empty) are those of the atoms. A molecule gets the identity alone. So does a crystal with a
/// user-defined potential, or a large one that makes no use of symmetry.
Symmetries read_symmetries(const Input& input, const Structure& structure, const MeshPlan& plan,
                           std::span<const double> moments = {}, std::span<const Vec3> spins = {});
/// A molecule gets the zone centre. The grid is reduced only if KPointsUseSymmetries says so.
KPoints read_kpoints(const Input& input, const Cell& cell, const Symmetries& symmetries, bool has_time_reversal = true);
/// If KPointsGrid has a shift and an odd axis, a sentence with the rows that give the k-points of the releases which
/// counted that shift from the zone centre. Otherwise empty. It is for a checkpoint whose k-points differ.
std::string former_kpoint_shifts(const Input& input);

/// Takes the sum of the ions' charges, and the weights of the listed k-points.
Electrons read_electrons(const Input& input, double valence_charge, std::span<const double> k_weights);

/// For each atom, the up less the down electrons of the first density (GuessMagnetDensity), at most its valence charge
/// in size. Takes that charge and the atomic number (0 if none) of each atom. All zero if the spin is not polarised.
std::vector<double> read_initial_moments(const Input& input, std::span<const double> charges,
                                         std::span<const int> atomic_numbers);
/// The moment of a free atom by Hund's rule. A model has the atomic number 0.
double hund_moment(int atomic_number, double charge);

/// XCFunctional if it is set; else `pseudopotential_ids`; if those are empty, the LDA of the Dimensions. Warns if the
/// choice differs from the pseudopotentials', or has no energy.
Functional read_functional(const Input& input, const std::vector<int>& pseudopotential_ids, Log& log,
                           double electrons = 0);

/// StaticElectricField, or zero. It must lie along the open axes.
Vec3 read_static_electric_field(const Input& input, const Cell& cell);

}  // namespace cuttle
