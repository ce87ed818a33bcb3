#include "scf/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "scf/open_shell.hpp"

namespace cuttle {
namespace {

/// An empty level must lie this far, in Ha, below a filled one to be named. Those of an open shell are nearer.
constexpr double least_inversion = 0.004;
/// Bands that come nearer than this, in Ha, touch.
constexpr double least_gap = 1e-4;
/// A smearing is cut short if the highest state holds more than this.
constexpr double negligible_occupation = 1e-4;
/// What relaxing the orbitals gains, in Ha, after one electron has turned over.
constexpr double usual_relaxation = 0.01;
/// In Ha/bohr, for one atom. The atoms' errors add up like random ones. It is five times the default GOTolerance.
constexpr double harmless_net_force = 0.005;
/// A spacing smaller by this factor cuts the forces' ripple severalfold.
constexpr double usual_refinement = 0.8;
/// Levels nearer than this, in Ha, are taken to be degenerate by symmetry.
constexpr double degenerate_levels = 1e-5;

/// A relaxation would otherwise repeat it with other figures at every geometry.
void warn_once(Log& log, const std::string& opening, const std::string& rest) {
  const auto has_opening = [&](const std::string& remark) { return remark.find(opening) != std::string::npos; };
  if (std::ranges::none_of(log.remarks(), has_opening)) log.warning(opening + rest);
}

/// The levels round the Fermi energy, at the k-points that have weight.
struct BandEdges {
  double highest_filled = -std::numeric_limits<double>::infinity();
  double lowest_empty = std::numeric_limits<double>::infinity();
  /// Whether a band holds other numbers of electrons at some k-points than at others, or a fraction of its room.
  bool partly_filled_band = false;
};

BandEdges band_edges(const System& system, std::span<const double> eigenvalues, std::span<const double> occupations) {
  const long levels = std::ssize(eigenvalues) / system.blocks(), states = std::ssize(occupations) / system.blocks();
  const Electrons& electrons = system.electrons;
  BandEdges edges;
  std::vector<double> band_filling(electrons.spins * states);
  for (long block = 0; block < system.blocks(); ++block) {
    const double weight = system.kpoints.points[block / electrons.spins].weight;
    if (weight == 0) continue;
    for (long state = 0; state < levels; ++state) {
      const double level = eigenvalues[block * levels + state];
      const double filled = state < states ? occupations[block * states + state] / electrons.capacity() : 0;
      if (filled > 0.5) edges.highest_filled = std::max(edges.highest_filled, level);
      if (filled <= 0.5) edges.lowest_empty = std::min(edges.lowest_empty, level);
      if (state < states) band_filling[block % electrons.spins * states + state] += weight * filled;
    }
  }
  edges.partly_filled_band = std::ranges::any_of(band_filling, [](double f) { return f > 1e-9 && f < 1 - 1e-9; });
  return edges;
}

double most_in_top_state(const System& system, std::span<const double> occupations) {
  const long states = std::ssize(occupations) / system.blocks();
  double most = 0;
  for (long block = 0; block < system.blocks(); ++block)
    if (system.kpoints.points[block / system.electrons.spins].weight > 0)
      most = std::max(most, std::abs(occupations[(block + 1) * states - 1]));
  return most;
}

}  // namespace

void remark_on_levels(Log& log, const System& system, std::span<const double> eigenvalues,
                      const Occupations& occupations) {
  const Electrons& electrons = system.electrons;
  if (!electrons.fixed.empty()) {
    if (system.symmetries.in_use() &&
        fills_a_level_unequally(system.blocks(), eigenvalues, occupations.values, degenerate_levels))
      log.warning(
          "Occupations fill a degenerate level unequally, which breaks the symmetry that this run uses. Set "
          "KPointsUseSymmetries = no and SymmetrizeDensity = no.");
    return;
  }
  const BandEdges edges = band_edges(system, eigenvalues, occupations.values);
  const double gap = edges.lowest_empty - edges.highest_filled;
  if (gap < -least_inversion)
    warn_once(log, "an empty level lies below a filled one",
              fmt::format(", by {:.3f} Ha, so this is not the ground state. Raise ExtraStates.", -gap));
  const auto is_partial = [&](double f) { return std::abs(f / electrons.capacity() - 0.5) < 0.45; };
  if (system.functional.is_hybrid() && !system.is_periodic() && std::ranges::any_of(occupations.values, is_partial))
    log.warning(
        "a state is partly filled. Exact exchange then leaves its electrons repelling themselves, which may raise the "
        "energy by electronvolts. Use SpinComponents = spin_polarized, and no smearing.");
  if (electrons.is_smeared()) {
    if (most_in_top_state(system, occupations.values) > negligible_occupation)
      log.warning("the highest state is partly occupied, so the smearing is cut short. Raise ExtraStates.");
  } else if (system.is_periodic() && (edges.partly_filled_band || gap < least_gap)) {
    log.warning(
        "this is a metal without smearing: it has no gap, so its SCF converges badly and its results depend much on "
        "the k-points. Set SmearingFunction = fermi_dirac, with Smearing and ExtraStates.");
  }
}

void remark_on_state_count(Log& log, const System& system, std::span<const double> eigenvalues,
                           const Occupations& occupations) {
  const Electrons& electrons = system.electrons;
  const long levels = std::ssize(eigenvalues) / system.blocks(),
             states = std::ssize(occupations.values) / system.blocks();
  if (!electrons.fixed.empty() || electrons.is_smeared() || !system.interacting || levels == states) return;
  // Exchange can make it pay to turn an electron over into a level that is this much higher, in Ha.
  const double reach = electrons.spins == 2 ? 0.05 : least_inversion;
  for (long block = 0; block < system.blocks(); ++block) {
    const bool is_full = occupations.values[(block + 1) * states - 1] > negligible_occupation;
    if (is_full && eigenvalues[block * levels + states] < occupations.fermi_energy + reach)
      return log.warning(fmt::format(
          "the {} states end within an open shell, so the electrons cannot fill it freely, and the moment may be too "
          "low. Raise ExtraStates or TotalStates, or leave both out.",
          states));
  }
}

void remark_on_spin_state(Log& log, const System& system, double moment, double other_moment, double above,
                          bool from_free_atoms) {
  const std::string remedy = "Compare the two by fixing each with Occupations.";
  if (above < 0)
    return warn_once(log, "a state of another spin is lower",
                     fmt::format(": a moment of {:.0f} lies at least {:.4f} Ha below this one of {:.0f}. {}",
                                 other_moment, -above, moment, remedy));
  if (system.is_periodic()) return;
  if (above < usual_relaxation)
    return warn_once(log, "a state of another spin may be lower",
                     fmt::format(": a moment of {:.0f} lies at most {:.4f} Ha above this one of {:.0f}. {}",
                                 other_moment, above, moment, remedy));
  // Turning one electron over cannot show a state in which whole atoms point opposite ways.
  const long magnetic = std::ranges::count_if(system.moments, [](double first) { return first != 0; });
  const double parallel = std::transform_reduce(system.moments.begin(), system.moments.end(), 0.0, std::plus(),
                                                [](double m) { return std::abs(m); });
  if (from_free_atoms && magnetic > 1 && std::abs(moment) > parallel - 0.5)
    log.warning(
        "every atom has kept the moment that it started with, all parallel. A state with opposed moments may be lower: "
        "try one with AtomsMagnetDirection.");
}

void remark_on_stall(Log& log, const System& system, const Occupations& occupations, double error) {
  // If the highest state is one of a degenerate level, which one it is changes at random, and its density with it.
  if (system.electrons.is_smeared() && error < 2 * most_in_top_state(system, occupations.values))
    log.warning("what the highest state holds is enough to keep the density from converging. Raise ExtraStates.");
  if (system.functional.is_meta_gga())
    log.warning(
        "a meta-GGA needs a finer grid and a larger box than a GGA to converge, and r2SCAN converges more easily than "
        "most others.");
  if (system.functional.is_hybrid() && !system.is_periodic() && system.electrons.spins == 2)
    log.warning(
        "an orbital of an open shell may be turning slowly on the grid, at almost no change of the energy. Lay the "
        "molecule's axis along x, y or z, with its atoms on a line of the grid, or set ConvRelDens = 1e-3.");
}

void remark_on_forces(Log& log, const System& system, std::span<const Vec3> forces) {
  // A potential given by a formula need not move with its atom, and may then push the whole system.
  if (system.is_periodic() || !std::ranges::all_of(system.species, &Species::is_pseudopotential)) return;
  const std::vector<double> charges = system.charges();
  const double net_charge = std::reduce(charges.begin(), charges.end()) - system.electrons.count;
  const double net = norm(std::accumulate(forces.begin(), forces.end(), Vec3{}) - net_charge * system.static_field);
  if (net <= harmless_net_force * std::sqrt(forces.size())) return;
  warn_once(log, "the forces on this isolated system add up to",
            fmt::format(" {:.3f} Ha/bohr where they should cancel, so each may be wrong by as much, and so may a "
                        "relaxed geometry. The grid is too coarse or the box too small: try Spacing = {:.2f} bohr.",
                        net, system.advised_spacing.value_or(usual_refinement * system.plan.largest_spacing())));
}

}  // namespace cuttle
