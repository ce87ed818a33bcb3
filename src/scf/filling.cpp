#include "scf/filling.hpp"

#include <algorithm>
#include <numeric>

namespace cuttle {
namespace {

/// In Ha. It is about the rise of a level by an electron of its own, so the electrons settle without overshooting.
constexpr double first_window = 0.054;
constexpr double window_narrowing = 2.5;
/// Levels this close, in Ha, count as one shell. Sharing among them costs less than about 1e-4 Ha.
constexpr double narrow_shell = 0.004;
/// The levels are trusted to narrow the window once the density's error is below this.
constexpr double rough_convergence = 1e-3;
/// An SCF has stalled if its error has not halved in this many iterations.
constexpr int stall_iterations = 8;

/// Spinors share one window between both spins. It must be narrower than an atom's exchange splitting, or it would undo
/// the moment.
double opening_window(const System& system) {
  const bool may_be_magnetic = system.electrons.spinors == 2 && !system.nonmagnetic;
  return may_be_magnetic ? first_window / (window_narrowing * window_narrowing) : first_window;
}

bool is_fraction(double occupation, double capacity) { return occupation > 0 && occupation < capacity; }

bool is_single_atom(const System& system) {
  return system.structure.atoms.size() == 1 && system.species_of(0).is_pseudopotential() &&
         system.kpoints.size() == 1 && !system.is_periodic();
}

}  // namespace

int fillable_states(const System& system, bool may_add) {
  const Electrons& electrons = system.electrons;
  if (!may_add || !electrons.fixed.empty()) return electrons.states;
  int spare = 0;
  if (system.interacting && !electrons.is_smeared() && system.kpoints.size() == 1) {
    // Two more complete a p shell. Atoms from scandium on have a d shell near it, and from lanthanum on an f shell.
    const int element = is_single_atom(system) ? system.species_of(0).atomic_number() : 0;
    spare = element >= 57 ? 12 : element >= 21 ? 5 : 2;
    spare *= electrons.spinors;
  }
  // Enough for a threefold level to share with the one above it, as exact exchange begins.
  if (system.functional.is_hybrid() && system.is_periodic()) spare = std::max(spare, 2);
  if (system.interacting && electrons.spins == 2) {
    // The atoms' own moments bound that of the whole. Bonds quench most of them, so a large system gets only a part.
    const double moment = std::abs(std::reduce(system.moments.begin(), system.moments.end()));
    const int for_moment =
        std::min(static_cast<int>(std::ceil(moment / 2)), std::max(8, electrons.fewest_states() / 3));
    const int for_tail = electrons.is_smeared() ? 2 + electrons.fewest_states() / 8 : 0;
    spare = std::max({spare, for_moment + for_tail, 1});
  }
  if (electrons.spinors == 2 && !system.nonmagnetic && electrons.is_smeared())
    spare = 4 + electrons.fewest_states() / 8;
  return std::max(electrons.states, electrons.fewest_states() + spare);
}

double spin_moment(const System& system, std::span<const double> occupations) {
  const std::vector<double> weighted = system.weighted({occupations.begin(), occupations.end()});
  const std::size_t states = occupations.size() / system.blocks();
  double moment = 0;
  for (std::size_t n = 0; n < weighted.size() && system.electrons.spins == 2; ++n)
    moment += n / states % 2 == 0 ? weighted[n] : -weighted[n];
  // Rounding must not show as a moment of -0.
  return std::abs(moment) < 1e-9 ? 0 : moment;
}

Filling::Filling(const System& system, int states) : system_(system), electrons_(system.electrons) {
  electrons_.states = states;
  const bool is_hybrid_molecule = system.functional.is_hybrid() && !system.is_periodic();
  const bool is_spherical_atom = is_single_atom(system) && !system.functional.is_meta_gga();
  if (is_aufbau() && system.interacting && (is_spherical_atom || is_hybrid_molecule)) window_ = opening_window(system);
}

void Filling::keep_atoms_moment(double moment) {
  // The only atom that has less than Hund's rule gives for Madelung's order of the shells.
  constexpr int palladium = 46;
  if (!is_single_atom(system_) || electrons_.spins == 1 || system_.species_of(0).atomic_number() == palladium) return;
  const double up = (electrons_.count + moment) / 2, whole = 2 * std::round(up) - electrons_.count;
  const bool fits = electrons_.count + std::abs(whole) <= 2 * states() && std::abs(whole) <= electrons_.count;
  if (fits && std::abs(whole - moment) < 0.1) least_moment_ = whole;
}

double Filling::shell_width() const { return at_narrowest_ ? window_ : narrow_shell; }

double Filling::damping() const { return window_ > 0 ? std::min(1.0, window_ / first_window) : 1; }

Electrons Filling::windowed() const {
  Electrons electrons = electrons_;
  if (window_ > 0) electrons.smearing = {Smearing::Function::linear, window_};
  return electrons;
}

Occupations Filling::without_window(Occupations occupations, std::span<const double> eigenvalues) const {
  if (!is_aufbau()) return occupations;
  Electrons fixed = electrons_;
  fixed.fixed = std::move(occupations.values);
  return fixed.fill(eigenvalues, system_.kpoints.weights());
}

Occupations Filling::fill(std::span<const double> eigenvalues) const {
  const std::vector<double> weights = system_.kpoints.weights();
  if (window_ == 0) return electrons_.fill(eigenvalues, weights);
  if (electrons_.spins == 1) return without_window(windowed().fill(eigenvalues, weights), eigenvalues);
  const double of_levels = spin_moment(system_, electrons_.fill(eigenvalues, weights).values);
  return fill(eigenvalues,
              held_moment_.value_or(std::abs(of_levels) < std::abs(least_moment_) ? least_moment_ : of_levels));
}

Occupations Filling::fill(std::span<const double> eigenvalues, double moment) const {
  Occupations both{std::vector<double>(eigenvalues.size())};
  for (int spin = 0; spin < 2; ++spin) {
    // One spin is filled as an unpolarised system with twice its electrons.
    Electrons twice = windowed();
    twice.spins = 1;
    twice.count += spin == 0 ? moment : -moment;
    if (twice.count < 1e-9) continue;
    const auto place = [&](std::size_t n) { return n + (n / states() + spin) * states(); };
    std::vector<double> levels(eigenvalues.size() / 2);
    for (std::size_t n = 0; n < levels.size(); ++n) levels[n] = eigenvalues[place(n)];
    const Occupations own = twice.fill(levels, system_.kpoints.weights());
    for (std::size_t n = 0; n < levels.size(); ++n) both.values[place(n)] = own.values[n] / 2;
    both.fermi_energy = own.fermi_energy;
    both.entropy += own.entropy / 2;
    both.minus_ts += own.minus_ts / 2;
  }
  return without_window(std::move(both), eigenvalues);
}

bool Filling::shares(const Occupations& occupations) const {
  return window_ > 0 &&
         std::ranges::any_of(occupations.values, [&](double f) { return is_fraction(f, electrons_.capacity()); });
}

double Filling::spread(std::span<const double> eigenvalues, const Occupations& occupations) const {
  const std::size_t together = states();
  double widest = 0;
  for (std::size_t first = 0; first < eigenvalues.size(); first += together) {
    std::vector<double> shared;
    for (std::size_t n = first; n < first + together; ++n)
      if (is_fraction(occupations.values[n], electrons_.capacity())) shared.push_back(eigenvalues[n]);
    if (!shared.empty()) widest = std::max(widest, std::ranges::max(shared) - std::ranges::min(shared));
  }
  return widest;
}

void Filling::forget_progress() {
  best_error_ = std::numeric_limits<double>::infinity();
  idle_iterations_ = 0;
}

bool Filling::adapt(std::span<const double> eigenvalues, const Occupations& occupations, double error) {
  if (!is_aufbau() || !system_.interacting || system_.kpoints.size() > 1 || system_.functional.is_hybrid())
    return false;
  if (window_ > 0 && !held_moment_) held_moment_ = spin_moment(system_, occupations.values);
  if (error < best_error_ / 2) {
    best_error_ = error;
    idle_iterations_ = 0;
  }
  const bool stalled = ++idle_iterations_ > stall_iterations;
  const bool is_narrowed = window_ > 0 && window_ * std::sqrt(window_narrowing) < opening_window(system_);
  const Occupations before = fill(eigenvalues);
  if (window_ > 0 && error < rough_convergence && spread(eigenvalues, occupations) > shell_width()) {
    window_ /= window_narrowing;
  } else if (is_narrowed && idle_iterations_ > 2 * stall_iterations) {
    window_ = std::min(first_window, window_ * window_narrowing);
    at_narrowest_ = true;
  } else if (stalled && window_ == 0) {
    window_ = opening_window(system_);
  } else {
    return false;
  }
  forget_progress();
  return fill(eigenvalues).values != before.values;
}

}  // namespace cuttle
