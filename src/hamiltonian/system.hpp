#pragma once

#include <vector>

#include "basic/input.hpp"
#include "grid/box.hpp"
#include "hamiltonian/functional.hpp"
#include "hamiltonian/occupations.hpp"
#include "ions/kpoints.hpp"
#include "ions/species.hpp"
#include "ions/structure.hpp"
#include "ions/symmetry.hpp"

namespace cuttle {

/// What the input says of the physical system and its grid. Nothing in it grows with the number of points.
struct System {
  Structure structure;
  std::vector<Species> species;
  Box box;
  MeshPlan plan;
  Symmetries symmetries;
  KPoints kpoints;
  Electrons electrons;
  /// For each atom, the spin moment to start from.
  std::vector<double> moments;
  /// False for independent particles.
  bool interacting = true;
  Functional functional;
  Vec3 static_field;
  bool force_complex = false;

  const Species& species_of(std::size_t atom) const { return species[structure.atoms[atom].species]; }
  std::vector<double> charges() const;
  std::vector<double> masses() const;

  bool is_periodic() const { return structure.cell.has_value(); }
  long blocks() const { return static_cast<long>(kpoints.size()) * electrons.spins; }
  /// Whether the stationary states are complex.
  bool is_complex() const { return force_complex || !kpoints.is_gamma(); }
  /// Multiplies an array over [block][state] by the weights of the k-points.
  std::vector<double> weighted(std::vector<double> occupations) const;
};

System read_system(const Input& input, Log& log);

}  // namespace cuttle
