#include "octopus/input_accuracy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "basic/units.hpp"
#include "ions/grid_choice.hpp"
#include "octopus/input_scf.hpp"
#include "octopus/input_species.hpp"
#include "octopus/input_system.hpp"

namespace cuttle {
namespace {

struct AccuracyLevel {
  GridTolerances grid;
  double k_distance;  ///< in 1 / angstrom
  double smearing;    ///< in eV
  double density_tolerance, force_tolerance;
};

/// docs/accuracy.md has what these were measured to give.
AccuracyLevel accuracy_level(const std::string& name) {
  if (name == "low")
    return {{.share = 1e-2, .spacing_per_radius = 0.2, .virial = 5e-4, .outside = 1e-2}, 0.35, 0.2, 1e-5, 2e-3};
  if (name == "high")
    return {{.share = 3e-4, .spacing_per_radius = 0.125, .virial = 1.25e-5, .outside = 1e-4}, 0.12, 0.05, 1e-7, 1e-4};
  return {{.share = 3e-3, .spacing_per_radius = 0.16, .virial = 6e-5, .outside = 2e-3}, 0.2, 0.1, 1e-6, 4e-4};
}

/// The input text of the choices.
class AccuracyChoices {
 public:
  explicit AccuracyChoices(const Input& given) : given_(given) {}

  bool has_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](std::string_view name) { return given_.is_set(name); });
  }
  void offer(std::string_view name, const auto& value) {
    if (given_.is_set(name)) return;
    text_ += fmt::format("{} = {}\n", name, value);
    summary_.push_back(fmt::format("{} = {}", name, value));
  }
  void offer_row(std::string_view name, std::span<const double> row) {
    if (given_.is_set(name)) return;
    text_ += fmt::format("%{}\n{:.6g}\n%\n", name, fmt::join(row, " | "));
    summary_.push_back(fmt::format("{} = {:.6g}", name, fmt::join(row, " | ")));
  }

  const Input& given() const { return given_; }
  Input input() const { return given_.with_defaults(text_, "chosen by Accuracy"); }
  const std::vector<std::string>& summary() const { return summary_; }

 private:
  const Input& given_;
  std::string text_;
  std::vector<std::string> summary_;
};

double up_to_half(double length) { return std::ceil(2 * length) / 2; }

/// Sizes the box, whatever its shape, so that each atom has this much room. Says whether it was left to do so.
bool choose_box(AccuracyChoices& choices, const Structure& structure, double room) {
  const Input& input = choices.given();
  const Cell& cell = structure.cell;
  if (!cell.is_open()) return false;
  const std::string shape = input.option("BoxShape", cell.is_periodic() ? "parallelepiped" : "minimum");
  const Vec3 centre = input.is_set("BoxCenter") ? read_per_axis(input, "BoxCenter") : Vec3{};
  const auto reach = [&](const auto& distance) {
    double furthest = 0;
    for (const Atom& atom : structure.atoms) furthest = std::max(furthest, distance(atom.position - centre));
    return up_to_half(furthest + room);
  };
  const auto along = [&](int axis) { return reach([&](Vec3 r) { return std::abs(r[axis]); }); };

  if (shape == "parallelepiped") {
    // A lattice gives the size along the open axes too, unless it has only the periodic ones.
    const bool sized = cell.is_periodic() && cell.edges[2] != Cell{}.edges[2];
    if (sized || input.is_set("Lsize")) return false;
    std::array<double, 3> half{};
    for (int axis = 0; axis < 3; ++axis) half[axis] = cell.is_open(axis) ? along(axis) : norm(cell.edges[axis]) / 2;
    choices.offer_row("Lsize", half);
    return true;
  }
  if (input.is_set("Radius") || shape == "user_defined") return false;
  if (shape == "cylinder") {
    choices.offer("Radius", reach([](Vec3 r) { return std::hypot(r.y, r.z); }));
    if (!cell.is_periodic()) choices.offer("Xlength", along(0));
  } else {
    choices.offer("Radius", shape == "sphere" ? reach([](Vec3 r) { return norm(r); }) : up_to_half(room));
  }
  return true;
}

void choose_mesh(AccuracyChoices& choices, const Structure& structure, const GridChoice& grid) {
  const Cell& cell = structure.cell;
  choices.offer("DerivativesOrder", grid.order);
  if (!cell.is_periodic() || choices.has_any({"GridPoints"})) {
    if (cell.is_open()) choices.offer("Spacing", grid.step);
  } else {
    const Vec3 steps = steps_dividing(structure, grid.step);
    choices.offer_row("Spacing", std::array{steps.x, steps.y, steps.z});
  }

  choices.offer("FilterPotentials", "filter_soft");
  const Input input = choices.input();
  if (!cell.is_periodic() || input.option("FilterPotentials") != "filter_soft") return;
  // Cells of nearly one size get one and the same potential, so that their energies can be compared closely.
  constexpr double most_slack = 1.25;
  const double resolved = resolution(read_mesh_plan(input, read_box(input, structure.positions(), cell)));
  choices.offer("FilterSpacing",
                fmt::format("{:.6g}", std::clamp(grid.filter_spacing, resolved, most_slack * resolved)));
}

void choose_kpoints(AccuracyChoices& choices, const Cell& cell, double distance) {
  if (choices.has_any({"KPoints", "KPointsReduced"})) return;
  const std::optional<Block> given = choices.given().block("KPointsGrid");
  std::array<double, 3> counts{1, 1, 1};
  for (int axis = 0; axis < cell.periodic_axes; ++axis)
    counts[axis] = given && given->rows() > 0 && axis < given->columns(0)
                       ? given->real(0, axis)
                       : std::ceil(2 * pi * norm(dual(cell.edges)[axis]) * units::angstrom / distance);
  choices.offer_row("KPointsGrid", counts);
  if (counts != std::array<double, 3>{1, 1, 1}) choices.offer("KPointsUseSymmetries", "yes");
}

/// Nobody knows beforehand whether a crystal is a metal. Gaussian smearing leaves a semiconductor almost alone.
void choose_occupations(AccuracyChoices& choices, double electrons, double width) {
  const Input& input = choices.given();
  const bool states_given = choices.has_any({"ExtraStates", "ExtraStatesInPercent", "TotalStates"});
  const bool none_spare = states_given && input.integer("ExtraStates") == 0 && input.integer("TotalStates") == 0 &&
                          input.real("ExtraStatesInPercent") == 0;
  if (none_spare || input.is_set("Occupations") || input.option("SmearingFunction", "") == "semiconducting") return;
  if (!input.is_set("SmearingFunction")) {
    choices.offer("SmearingFunction", "methfessel_paxton");
    choices.offer("SmearingMPOrder", 0);
  }
  choices.offer("Smearing", fmt::format("{}*eV", width));
  if (states_given) return;
  // A magnet's majority spin fills more than half the electrons' worth of states.
  const std::string spin = input.option("SpinComponents");
  const double fewest = 4, share = input.integer("SpinComponents") == 1 ? 0.2 : 0.5;
  choices.offer("ExtraStates", std::max(fewest, std::ceil(share * electrons / 2)) * (spin == "spinors" ? 2 : 1));
}

}  // namespace

Input with_accuracy(const Input& input, Log& log, const Structure* moved) {
  if (!input.is_set("Accuracy") && (input.is_set("Spacing") || input.is_set("GridPoints"))) return input;
  const std::string name = input.option("Accuracy", "normal");
  const AccuracyLevel level = accuracy_level(name);
  const Structure structure = moved != nullptr ? *moved : read_structure(input);
  const Cell& cell = structure.cell;

  std::vector<Pseudopotential> ions;
  for (const std::string& species : structure.species) {
    std::optional<Pseudopotential> ion = read_ion(input, species);
    if (!ion || cell.dimensions < 3)
      input.fail(input.is_set("Accuracy") ? "Accuracy" : "Spacing",
                 fmt::format("a grid can be chosen only for pseudopotentials in three dimensions, and so not for {}. "
                             "Set Spacing and the box's size, and no Accuracy",
                             species));
    ions.push_back(std::move(*ion));
  }
  const bool fills_hollows = !semilocal_functional(input, ions.front()).empty();
  const GridChoice grid = choose_grid(ions, cell, level.grid, fills_hollows);

  AccuracyChoices choices(input);
  // An anion's last electron is bound about half as strongly as an atom's.
  const double room = grid.room * (input.real("ExcessCharge") < 0 ? std::numbers::sqrt2 : 1);
  const bool box_chosen = choose_box(choices, structure, room);
  choose_mesh(choices, structure, grid);
  if (cell.is_periodic()) {
    double electrons = 0;
    for (const Atom& atom : structure.atoms) electrons += ions[atom.species].valence;
    choose_kpoints(choices, cell, level.k_distance);
    choose_occupations(choices, electrons, level.smearing);
  }
  choices.offer("ConvRelDens", fmt::format("{:g}", default_density_tolerance(input, level.density_tolerance)));
  const std::string mode = input.option("CalculationMode");
  if (mode == "go") {
    choices.offer("GOTolerance", level.force_tolerance);
    // Octopus's default, FIRE, needs several times as many steps.
    if (!choices.has_any({"GOStep", "GOFireMass", "GOFireIntegrator"})) choices.offer("GOMethod", "cg_bfgs");
  }

  log.info(fmt::format("Accuracy = {} chooses, in atomic units:\n  {}", name, fmt::join(choices.summary(), "\n  ")));
  const bool propagates = mode == "td" && input.option("TDDynamics") == "ehrenfest";
  if (box_chosen && !cell.is_periodic() && (propagates || mode == "unocc" || mode == "casida"))
    log.notice(
        "Accuracy sized the box for the ground state. Excited states reach further: set a larger one, in both "
        "runs, and see that the result stays.");
  return choices.input();
}

}  // namespace cuttle
