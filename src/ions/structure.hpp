#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "basic/vec3.hpp"

namespace cuttle {

class Input;

struct Atom {
  /// Index into Structure::species.
  int species = 0;
  Vec3 position, velocity;
  /// False if the input holds the atom in place, in dynamics and in relaxation.
  bool moves = true;
  /// Where the input gives it: the row of the block, or the line of Structure::file.
  int origin = 0;
};

/// The atoms and, for a crystal, the cell. Positions are as the input gives them: they are not folded into the cell.
struct Structure {
  /// Names in order of first appearance: as the Species block spells them, or else the element's symbol.
  std::vector<std::string> species;
  std::vector<Atom> atoms;
  std::optional<Basis> cell;
  /// The variable that gives the atoms, and the file that it names, if any.
  std::string variable, file;
  /// Whether any species is a user-defined potential, whose shape may be anything.
  bool has_formulas = false;

  std::vector<Vec3> positions() const;
};

/// Whether the input gives any atoms.
bool has_structure(const Input& input);

/// Reads the cell and the atoms, at rest. Refuses unknown species and two atoms on one spot.
Structure read_structure(const Input& input);

/// Sets the velocities from Velocities, a file of them, or RandomVelocityTemp. Takes the mass of each atom.
void read_velocities(const Input& input, std::span<const double> masses, Structure& structure);

/// For each atom and axis, whether a relaxation must leave that coordinate alone (GOConstrains, and Atom::moves).
std::vector<std::array<bool, 3>> read_constraints(const Input& input, const Structure& structure);

/// Throws an InputError at the first atom for which `inside` is false.
void require_atoms_inside(const Input& input, const Structure& structure, const std::function<bool(Vec3)>& inside);

}  // namespace cuttle
