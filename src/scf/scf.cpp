#include "scf/scf.hpp"

#include <fmt/format.h>

#include <numeric>

#include "cuttle/error.hpp"
#include "grid/field_ops.hpp"
#include "hamiltonian/compressed_exchange.hpp"
#include "scf/open_shell.hpp"
#include "scf/remarks.hpp"
#include "scf/screening.hpp"

namespace cuttle {
namespace {

/// By how much an iteration cuts the states' error. While the potential changes, they need only keep pace with it.
constexpr double reduction_in_scf = 5, reduction_in_fixed_potential = 100;
/// So many passes in one potential settle the directions of spins or of orbitals.
constexpr int passes_for_directions = 2;
/// Pulay's mixing takes the output to be linear in the input. While the density's error for each electron is above
/// this, that of a metal is not, and more than a few old iterations mislead.
constexpr double linear_regime = 0.01;
constexpr int nonlinear_history = 2;
/// The filter is made for the states that hold more electrons than this.
constexpr double filtered_occupation = 0.01;
/// A spare state that holds more than this is added to the system.
constexpr double counted_occupation = 1e-12;
/// After the first iteration, levels nearer than this, in Ha, may be degenerate.
constexpr double rough_degeneracy = 0.05;

bool within(const ScfMeasures& changes, const ScfMeasures& tolerances) {
  return std::ranges::all_of(
      std::array{&ScfMeasures::abs_energy, &ScfMeasures::rel_energy, &ScfMeasures::abs_density,
                 &ScfMeasures::rel_density, &ScfMeasures::abs_eigenvalues, &ScfMeasures::rel_eigenvalues},
      [&](auto measure) { return tolerances.*measure <= 0 || changes.*measure <= tolerances.*measure; });
}

double relative(double change, double value) { return change / std::max(std::abs(value), 1e-10); }

/// Screening acts on n, which comes first, and leaves a density's other slots alone.
Preconditioner on_first_slot(const Density& density, Preconditioner screening) {
  return [size = density.n.size(), screen = std::move(screening)](accel::View<double> residual) {
    screen(residual.sub(0, size));
  };
}

StateLayout scf_layout(const System& system, const ScfSettings& settings) {
  StateLayout layout = system.layout();
  layout.states = scf_states(system, settings);
  return layout;
}

}  // namespace

long scf_states(const System& system, const ScfSettings& settings) {
  const Electrons& electrons = system.electrons;
  const long fillable = fillable_states(system, settings.may_add_states);
  if (electrons.is_smeared() || (electrons.spins == 2 && electrons.fixed.empty()))
    return Eigensolver::subspace_size(fillable, fillable);
  // Otherwise it is known beforehand which states hold the electrons, but for the rest of an open shell.
  long needed = settings.eigen_tolerance > 0 ? electrons.states : 1;
  const std::vector<double> occupations = electrons.initial(system.kpoints.size());
  for (long n = 0; n < std::ssize(occupations); ++n)
    if (occupations[n] != 0) needed = std::max(needed, n % electrons.states + 1);
  return Eigensolver::subspace_size(fillable, needed);
}

Solution::Solution(KohnSham& model, const ScfSettings& settings)
    : states(Eigensolver::random_states(model.hamiltonian(), scf_layout(model.system(), settings))),
      density(model.guess_density()) {}

void move_with_density(KohnSham& model, std::span<const Vec3> positions, Density& density) {
  if (std::ranges::equal(positions, model.system().structure.positions())) return;
  const Density before = model.guess_density();
  model.move_ions(positions);
  const Density after = model.guess_density();
  linear_combination(model.runtime().context, {{1, density.values()}, {-1, before.values()}, {1, after.values()}},
                     density.values());
}

Scf::Scf(KohnSham& model, const ScfSettings& settings, Solution& solution)
    : model_(model),
      settings_(settings),
      solution_(solution),
      filling_(model.system(), fillable_states(model.system(), settings.may_add_states)),
      eigensolver_(model.hamiltonian(), solution.states),
      mixer_(model.runtime().context, static_cast<long>(solution.density.values().size()), settings.mixer,
             model.runtime().exchange, model.runtime().ranks.world),
      output_(model.new_density()) {}

bool Scf::converge(const std::function<bool(bool)>& go_on, Guess guess) {
  guess_ = guess;
  start();
  bool converged = false;
  do {
    converged = iterate();
  } while (go_on(converged) && !converged && iterations_ < settings_.max_iterations);
  finish(converged);
  return converged;
}

void Scf::start() {
  const bool is_first = iterations_ == 0;
  iterations_ = spin_changed_at_ = 0;
  fresh_input_.reset();
  output_.exchange = nullptr;
  left_behind_.reset();
  bands_are_settling_ = false;
  if (solution_.density.exchange) filling_.set_window(0);
  mixer_.reset(filling_.damping());
  filling_.forget_progress();
  filling_.hold_moment({});
  if (is_first) filling_.keep_atoms_moment(moment_of(solution_.density));
  use_density();
  guess_ == Guess::nearby ? eigensolver_.follow() : eigensolver_.start();
  // What is left of the random start tilts the moments of spinors, and little or nothing would turn them back.
  if (const System& system = model_.system(); is_first && system.electrons.spinors == 2 && !system.nonmagnetic) {
    const long filled = system.electrons.fewest_states();
    for (int pass = 0; pass < passes_for_directions; ++pass)
      eigensolver_.improve(filled, std::ranges::max(eigensolver_.eigenvalues(filled)), reduction_in_fixed_potential);
  }
  fill_states();
}

bool Scf::iterate() {
  if (iterations_++ > 0) {
    mix();
    use_density();
    // The potential of tau scales the kinetic energy, and so moves the top of the spectrum.
    if (solution_.density.slots().tau) eigensolver_.follow();
  }
  const std::vector<double> levels = eigenvalues();
  double highest = std::ranges::min(levels);
  for (std::size_t n = 0; n < levels.size(); ++n)
    if (std::abs(counted_occupations_.values[n]) > filtered_occupation || settings_.eigen_tolerance > 0)
      highest = std::max(highest, levels[n]);
  eigensolver_.improve(state_count(), highest,
                       model_.system().interacting ? reduction_in_scf : reduction_in_fixed_potential);
  const bool was_settling = bands_are_settling_;
  was_settling ? settle_bands() : fill_states();
  sum_density(occupations_.values, output_);
  const bool realigned = model_.system().functional.is_meta_gga() && !model_.reads_states() && splits_a_shell();
  if (realigned) align_open_shell();
  if (solution_.density.exchange) renew_exchange();
  measure_changes();
  if (model_.reads_states() && !solution_.density.exchange) {
    consider_exact_exchange();
    return false;
  }

  if (filling_.adapt(eigensolver_.eigenvalues(filling_.states()), occupations_, changes_.rel_density)) {
    model_.runtime().context.copy(solution_.density.values(), fresh_input_.emplace(model_.new_density()).values());
    return false;
  }
  return !realigned && !was_settling && within(changes_, settings_.tolerances) && states_converged() &&
         !change_spin_state();
}

bool Scf::splits_a_shell() const {
  const System& system = model_.system();
  if (iterations_ > 1 || guess_ == Guess::nearby || system.is_periodic() || system.electrons.is_smeared()) return false;
  const auto is_shared = [&](double f) { return f > 0 && f < system.electrons.capacity(); };
  return (filling_.is_aufbau() && std::ranges::any_of(occupations_.values, is_shared)) ||
         fills_a_level_unequally(system.blocks(), levels_with_guard(), occupations_.values, rough_degeneracy);
}

void Scf::align_open_shell() {
  model_.set_potential(interaction_.potential,
                       {aligning_potential(model_.runtime().context, model_.mesh(), model_.system())});
  const double highest = std::ranges::max(eigenvalues());
  for (int pass = 0; pass < passes_for_directions; ++pass)
    eigensolver_.improve(state_count(), highest, reduction_in_fixed_potential);
  fill_states();
  sum_density(occupations_.values, output_);
}

std::vector<double> Scf::levels_with_guard() const {
  return eigensolver_.eigenvalues(std::min<long>(filling_.states() + 1, solution_.states.size()));
}

void Scf::use_density() {
  interaction_ = {};  // so that the new one can have its memory
  interaction_ = model_.interaction(solution_.density);
  model_.set_potential(interaction_.potential);
}

void Scf::mix() {
  const auto phase = model_.runtime().profiler.phase("mixing");
  if (!output_.exchange) return mix_density();
  const bool is_fresh = fresh_input_.has_value();
  mixer_.keep_last(exchange_history - 1);
  mix_density();
  if (is_fresh) {
    solution_.density.exchange = output_.exchange;
  } else {
    mix_exchange();
  }
}

void Scf::mix_density() {
  const System& system = model_.system();
  accel::Context& context = model_.runtime().context;
  if (const std::optional<Density> next = std::exchange(fresh_input_, std::nullopt)) {
    mixer_.reset(filling_.damping());
    return context.copy(next->values(), solution_.density.values());
  }
  if (!system.interacting) return context.copy(output_.values(), solution_.density.values());
  if (system.electrons.is_smeared() && system.is_periodic()) {
    if (changes_.rel_density > linear_regime) mixer_.keep_last(nonlinear_history);
    Density at_fermi_level = model_.new_density();
    sum_density(fermi_level_weights(eigensolver_.eigenvalues(filling_.states()), occupations_, system.electrons),
                at_fermi_level);
    Field states(context, model_.mesh(), at_fermi_level.n.components(), "density of states");
    context.copy(at_fermi_level.n.view(), states.view());
    at_fermi_level = {};
    const MetalScreening metal(context, *model_.poisson(), std::move(states), model_.runtime().ranks.world);
    return mixer_.mix(solution_.density.values(), output_.values(), on_first_slot(output_, std::cref(metal)));
  }
  Preconditioner screening;
  if (system.is_periodic())
    screening = on_first_slot(output_, InsulatorScreening(context, *model_.poisson(), solution_.density.n));
  mixer_.mix(solution_.density.values(), output_.values(), screening);
}

int Scf::state_count() const {
  int count = model_.system().electrons.states;
  for (long n = 0; n < std::ssize(occupations_.values); ++n)
    if (std::abs(occupations_.values[n]) > counted_occupation)
      count = std::max(count, static_cast<int>(n % filling_.states()) + 1);
  // With smearing, a state that is all but empty shows that the tail is not cut short.
  const bool has_grown = count > model_.system().electrons.states;
  return has_grown && !filling_.is_aufbau() ? filling_.states() : count;
}

void Scf::fill_states() {
  counted_occupations_ = occupations_ = filling_.fill(eigensolver_.eigenvalues(filling_.states()));
  counted_occupations_.values.clear();
  const int count = state_count();
  for (auto block = occupations_.values.begin(); block != occupations_.values.end(); block += filling_.states())
    counted_occupations_.values.insert(counted_occupations_.values.end(), block, block + count);
  weights_ = eigensolver_.select(model_.system().weighted(occupations_.values));
}

void Scf::sum_density(std::span<const double> occupations, Density& density) const {
  const std::vector<double> weights =
      eigensolver_.select(model_.system().weighted({occupations.begin(), occupations.end()}));
  model_.density_sum().sum(solution_.states, accel::to_device(model_.runtime().context, weights, "occupations"),
                           density);
  if (model_.system().nonmagnetic) model_.runtime().context.zero(density.m.view());
}

double Scf::eigenvalue_sum(const Occupations& occupations) const {
  const std::vector<double> levels = eigensolver_.eigenvalues(filling_.states());
  return std::inner_product(levels.begin(), levels.end(), model_.system().weighted(occupations.values).begin(), 0.0);
}

void Scf::measure_changes() {
  const Energy before = energy_;
  energy_ = model_.energy(solution_.density, interaction_, eigenvalue_sum(occupations_));
  if (const ExchangePointer& input = solution_.density.exchange) {
    // A mixed exchange belongs to no states, so the output's energy takes the place of its own.
    energy_.terms.add("exchange", output_.exchange->energy() - input->energy());
    count_exchange(energy_);
  }
  changes_.abs_energy = std::abs(energy_.total() - before.total());
  changes_.rel_energy = relative(changes_.abs_energy, energy_.total());
  changes_.abs_density =
      absolute_difference(model_.runtime().context, output_.n, solution_.density.n, model_.mesh().volume_element());
  if (!output_.m.empty())
    changes_.abs_density +=
        absolute_difference(model_.runtime().context, output_.m, solution_.density.m, model_.mesh().volume_element());
  changes_.rel_density = relative(changes_.abs_density, model_.system().electrons.count);
  changes_.abs_eigenvalues = std::abs(energy_.eigenvalues - before.eigenvalues);
  changes_.rel_eigenvalues = relative(changes_.abs_eigenvalues, energy_.eigenvalues);
  // Ranks on unlike devices may differ in the last digit, and must take the same way.
  changes_ = model_.runtime().ranks.world.broadcast_value(changes_);
  if (!std::isfinite(energy_.total() + changes_.abs_density))
    throw NumericalError("The self-consistent field has diverged. Try a smaller Mixing, or smearing.");
}

bool Scf::states_converged() const {
  // A density that has stopped changing proves nothing if the states have merely stalled. Their mean residual, in Ha,
  // may be this many times the density's error, and need not go below what rounding allows.
  constexpr double residual_for_error = 10, rounding = 1e-10;
  const std::vector<double> residuals = eigensolver_.residuals(state_count());
  const std::vector<double> weights = model_.system().weighted(counted_occupations_.values);
  const double mean =
      std::inner_product(weights.begin(), weights.end(), residuals.begin(), 0.0) / model_.system().electrons.count;
  const double error = std::max(settings_.tolerances.rel_density, changes_.rel_density);
  if (mean > std::max(residual_for_error * error, rounding)) return false;
  return settings_.eigen_tolerance <= 0 || std::ranges::max(residuals) <= settings_.eigen_tolerance;
}

Energy Scf::energy_of(const Occupations& occupations, const Density& density,
                      const Interaction& its_interaction) const {
  Energy energy = model_.energy(density, its_interaction, eigenvalue_sum(occupations));
  // The eigenvalues are those of the input's potential, so that is the one to take out again.
  energy.double_counting = model_.double_counting(density, interaction_);
  count_exchange(energy);
  return energy;
}

void Scf::finish(bool converged) {
  // The host's arrays for the forces and the output should not come on top of the eigensolver's work space.
  if (guess_ == Guess::rough && !model_.runtime().context.is_gpu()) model_.runtime().context.trim();
  trial_exchanges_.clear();
  if (!output_.exchange) model_.read_states(solution_.states, occupations_.values, output_);
  Interaction of_output = model_.interaction(output_);
  energy_ = energy_of(occupations_, output_, of_output);
  interaction_ = std::move(of_output);
  model_.runtime().context.copy(output_.values(), solution_.density.values());
  solution_.density.exchange = output_.exchange;
  forces_ = model_.forces(electronic_state());

  Log& log = model_.runtime().log;
  if (const int added = state_count() - model_.system().electrons.states; added > 0) {
    log.notice(fmt::format(
        "the electrons need more states than the input gives, so there are now {} for each k-point and spin. A "
        "propagation takes them all. To keep the number fixed, set TotalStates.",
        state_count()));
    model_.set_state_count(state_count());
  }
  if (filling_.shares(occupations_))
    log.notice(
        fmt::format("the highest shell is open, so levels within {:.3f} Ha of each other share their electrons. To "
                    "fill single orbitals, give Occupations.",
                    filling_.shell_width()));
  remark_on_levels(log, model_.system(), levels_with_guard(), counted_occupations_);
  if (guess_ == Guess::nearby) return;
  if (!settings_.may_add_states) remark_on_state_count(log, model_.system(), levels_with_guard(), counted_occupations_);
  if (converged) {
    remark_on_forces(log, model_.system(), forces_);
  } else {
    remark_on_stall(log, model_.system(), counted_occupations_, changes_.abs_density);
  }
}

ElectronicState Scf::electronic_state() const {
  return {model_.hamiltonian(), solution_.states, weights_, solution_.density, interaction_};
}

}  // namespace cuttle
