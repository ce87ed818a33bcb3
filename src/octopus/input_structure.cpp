// The atoms, with their velocities and constraints.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "basic/input.hpp"
#include "basic/text_file.hpp"
#include "basic/units.hpp"
#include "grid/point_bins.hpp"
#include "ions/elements.hpp"
#include "octopus/input_atom_file.hpp"
#include "octopus/input_system.hpp"

namespace cuttle {
namespace {

/// A name and a vector for each atom, from a block or from a file.
/// The rows and the lattice are in atomic units. For a block, a row's `line` is its index.
struct AtomTable : AtomList {
  std::string variable, file;
};

const std::initializer_list<const char*> atom_sources{"Coordinates",    "ReducedCoordinates", "StructureFile",
                                                      "XYZCoordinates", "XSFCoordinates",     "PDBCoordinates"};

bool names_a_file(const std::string& variable) {
  return variable == "StructureFile" || variable.starts_with("XYZ") || variable.starts_with("XSF") ||
         variable.starts_with("PDB");
}

[[noreturn]] void fail_at_atom(const Input& input, const std::string& variable, const std::string& file, int origin,
                               const std::string& cause) {
  if (const auto block = file.empty() ? input.block(variable) : std::nullopt) block->fail(origin, cause);
  throw InputError(origin > 0 ? fmt::format("{}:{}: {}", file, origin, cause) : fmt::format("{}: {}", file, cause));
}

/// The one of these variables that is set, or the empty string.
std::string only_source(const Input& input, std::initializer_list<const char*> variables) {
  std::string found;
  for (const char* variable : variables) {
    if (!input.is_set(variable)) continue;
    if (!found.empty()) input.fail(variable, fmt::format("{} is set too. Keep only one of them", found));
    found = variable;
  }
  return found;
}

/// If `with_flag`, the rows of a block may end with whether the atom moves.
AtomTable read_atom_table(const Input& input, const std::string& variable, bool with_flag = false) {
  const int dimensions = static_cast<int>(input.integer("Dimensions"));
  AtomTable table{{}, variable, {}};
  if (names_a_file(variable)) {
    table = {read_atom_file(input, variable), variable, input.path(variable).string()};
    for (const AtomRow& row : table.rows)
      for (int axis = dimensions; axis < 3; ++axis)
        if (row.vector[axis] != 0)
          fail_at_atom(input, variable, table.file, row.line,
                       fmt::format("{} must be zero, since Dimensions = {}", "xyz"[axis], dimensions));
  } else if (const auto block = input.block(variable)) {
    if (block->rows() > max_atoms) input.fail(variable, fmt::format("there are over {} atoms, the limit", max_atoms));
    for (int row = 0; row < block->rows(); ++row) {
      const int numbers = block->columns(row) - 1;
      if (numbers != dimensions && !(with_flag && numbers == dimensions + 1))
        block->fail(row, fmt::format("expected a species in quotes and {}{}, but the row has {} columns",
                                     std::array{"one number", "two numbers", "three numbers"}[dimensions - 1],
                                     with_flag ? ", then perhaps yes or no" : "", block->columns(row)));
      Vec3 vector;
      for (int axis = 0; axis < dimensions; ++axis) vector[axis] = block->real(row, 1 + axis);
      table.rows.push_back({block->text(row, 0), vector, row});
    }
  }
  return table;
}

/// A table that must list the structure's atoms again, in order.
AtomTable read_matching_table(const Input& input, const std::string& variable, const Structure& structure) {
  AtomTable table = read_atom_table(input, variable);
  if (table.rows.size() != structure.atoms.size())
    input.fail(variable, fmt::format("wrong atom count: it lists {} atoms, but the system has {}", table.rows.size(),
                                     structure.atoms.size()));
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const std::string& name = structure.species[structure.atoms[i].species];
    if (to_lower(table.rows[i].label) != to_lower(name))
      fail_at_atom(input, variable, table.file, table.rows[i].line,
                   fmt::format("atom {} is {}, not {}. Keep the order of the coordinates", i + 1, name,
                               table.rows[i].label.substr(0, 40)));
  }
  return table;
}

struct DeclaredSpecies {
  std::string name;
  /// False for a formula with no valence, which is only an external potential and may sit on an atom.
  bool charged = true;
  bool is_formula = false;
};

/// The rows of the Species block, by lower-case name.
std::map<std::string, DeclaredSpecies> declared_species(const Input& input) {
  std::map<std::string, DeclaredSpecies> declared;
  const auto block = input.block("Species");
  for (int row = 0; block && row < block->rows(); ++row) {
    DeclaredSpecies species{block->text(row, 0)};
    if (block->option(row, 1) != "species_pseudo") {
      species.is_formula = true;
      species.charged = false;
      for (int key = 2; key + 1 < block->columns(row); key += 2)
        if (block->option(row, key) == "valence") species.charged = block->real(row, key + 1) != 0;
    }
    declared.emplace(to_lower(species.name), species);
  }
  return declared;
}

void refuse_shared_spots(const Input& input, const Structure& structure, const std::vector<bool>& charged) {
  std::vector<Vec3> positions;
  std::vector<int> numbers;
  for (int i = 0; i < std::ssize(structure.atoms); ++i) {
    if (!charged[structure.atoms[i].species]) continue;
    positions.push_back(structure.atoms[i].position);
    numbers.push_back(i);
  }
  const PointBins bins(positions, 0.01, structure.cell);
  for (int i = 0; i < std::ssize(positions); ++i)
    bins.for_each_near(positions[i], [&](int j, Vec3) {
      if (j <= i) return;
      const bool image = norm(positions[j] - positions[i]) > 0.02;
      fail_at_atom(input, structure.variable, structure.file, structure.atoms[numbers[j]].origin,
                   fmt::format("atom {} is on the same spot as {}atom {}", numbers[j] + 1,
                               image ? "a periodic image of " : "", numbers[i] + 1));
    });
}

}  // namespace

bool has_structure(const Input& input) {
  return std::ranges::any_of(atom_sources, [&](const char* variable) { return input.is_set(variable); });
}

int read_periodic_axes(const Input& input) {
  const std::string variable = only_source(input, {"StructureFile", "XSFCoordinates"});
  if (variable.empty() || input.is_set("PeriodicDimensions"))
    return static_cast<int>(input.integer("PeriodicDimensions"));
  return periodic_axes_of_file(input, variable, read_atom_file(input, variable));
}

Structure read_structure(const Input& input) {
  const std::string variable = only_source(input, atom_sources);
  if (variable.empty())
    input.fail("Coordinates",
               "there are no atoms. Give this block, ReducedCoordinates, XYZCoordinates or StructureFile");
  AtomTable table = read_atom_table(input, variable, true);
  const Cell cell = table.file.empty() ? read_cell(input) : read_cell_of_file(input, variable, table);
  if (table.skew_constraint && input.option("CalculationMode") == "go")
    fail_at_atom(input, variable, table.file, *table.skew_constraint,
                 "these flags free the atom along skewed lattice vectors, but a relaxation can hold it only along x, y "
                 "and z. Make them all T or all F, or use GOConstrains");
  const bool reduced = variable == "ReducedCoordinates";
  if (reduced && !cell.is_periodic())
    input.fail(variable, "they need a crystal. Set PeriodicDimensions = 3, or use Coordinates");
  if (table.rows.empty()) input.fail(variable, table.file.empty() ? "the block has no atoms" : "the file has no atoms");

  Structure structure{{}, {}, cell, variable, table.file};
  for (const std::string& text : table.warnings) structure.warnings.push_back(fmt::format("{} {}", table.file, text));
  const auto block = table.file.empty() ? input.block(variable) : std::nullopt;
  const auto declared = declared_species(input);
  std::map<std::string, int> indices;
  std::vector<bool> charged;
  for (const AtomRow& row : table.rows) {
    const auto fail = [&](const std::string& cause) { fail_at_atom(input, variable, table.file, row.line, cause); };
    const auto [entry, is_new] = indices.try_emplace(to_lower(row.label), indices.size());
    if (is_new) {
      DeclaredSpecies species;
      if (declared.contains(entry->first)) {
        species = declared.at(entry->first);
      } else if (const auto element = find_element(row.label)) {
        species.name = element->symbol;
      } else {
        fail(fmt::format("unknown element '{}': it is neither a chemical symbol nor a row of the Species block",
                         row.label.substr(0, 40)));
      }
      structure.species.push_back(species.name);
      structure.has_formulas |= species.is_formula;
      charged.push_back(species.charged);
    }
    const Vec3 position = reduced ? combine(cell.edges, row.vector) : row.vector;
    if (!(norm(position) <= 1e6)) fail("the atom is further from the origin than the limit of 1e6 bohr");
    const int flag = cell.dimensions + 1;
    const bool moves = block ? block->columns(row.line) <= flag || block->logical(row.line, flag)
                             : row.held != FixedAxes{true, true, true};
    structure.atoms.push_back({entry->second, position, {}, moves, row.line, row.held});
  }
  refuse_shared_spots(input, structure, charged);
  return structure;
}

void require_plain_kelvins(const Input& input, const char* variable, double kelvins) {
  constexpr double hottest_meant = 10'000;
  if (kelvins > 0 && kelvins < hottest_meant * units::kelvin)
    input.fail(variable,
               fmt::format("the temperature is {:.2g} K. It is given in kelvins, so write {:.6g} without `*kelvin`",
                           kelvins, kelvins / units::kelvin));
}

void read_velocities(const Input& input, std::span<const double> masses, Structure& structure) {
  const std::string variable = only_source(input, {"Velocities", "XYZVelocities"});
  if (const double kelvins = input.real("RandomVelocityTemp"); kelvins > 0) {
    if (!variable.empty()) input.fail(variable, "RandomVelocityTemp is set too. Keep only one of them");
    require_plain_kelvins(input, "RandomVelocityTemp", kelvins);
    draw_velocities(kelvins * units::kelvin, input.integer("RandomVelocitySeed"), masses, structure);
  } else if (!variable.empty()) {
    const AtomTable table = read_matching_table(input, variable, structure);
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      if (!(norm(table.rows[i].vector) < units::speed_of_light))
        fail_at_atom(input, variable, table.file, table.rows[i].line, "the atom is faster than light");
      if (structure.atoms[i].moves) structure.atoms[i].velocity = table.rows[i].vector;
    }
  }
}

std::vector<FixedAxes> read_constraints(const Input& input, const Structure& structure) {
  const std::string variable = only_source(input, {"GOConstrains", "XYZGOConstrains"});
  const AtomTable table = variable.empty() ? AtomTable{} : read_matching_table(input, variable, structure);
  std::vector<FixedAxes> fixed(structure.atoms.size());
  for (std::size_t i = 0; i < fixed.size(); ++i)
    for (int axis = 0; axis < 3; ++axis)
      fixed[i][axis] = !structure.atoms[i].moves || structure.atoms[i].fixed[axis] ||
                       (!variable.empty() && table.rows[i].vector[axis] != 0);
  return fixed;
}

void require_atoms_inside(const Input& input, const System& system) {
  const Structure& structure = system.structure;
  for (std::size_t i = 0; i < structure.atoms.size(); ++i) {
    const Atom& atom = structure.atoms[i];
    const std::string cause = why_misplaced(system.box, system.species_of(i), atom.position);
    if (cause.empty()) continue;
    fail_at_atom(
        input, structure.variable, structure.file, atom.origin,
        fmt::format("atom {} ({}) at ({:.4g}, {:.4g}, {:.4g}) bohr {}. Enlarge the box, or centre the atoms on it",
                    i + 1, structure.species[atom.species], atom.position.x, atom.position.y, atom.position.z, cause));
  }
}

}  // namespace cuttle
