// An SCF's search for a lower spin state than the one that its first moments have led to.

#include <fmt/format.h>

#include "grid/field_ops.hpp"
#include "scf/remarks.hpp"
#include "scf/scf.hpp"

namespace cuttle {
namespace {

/// Another spin state must be lower by this, in Ha, to be taken.
constexpr double spin_state_margin = 1e-4;
/// A number of electrons that is nearer than this to a whole one counts as whole.
constexpr double nearly_whole = 0.01;

/// The highest electron of spinors in each of the lowest two empty levels. One of them has the other spin as a rule.
std::vector<Occupations> with_promoted_electron(const Occupations& occupations) {
  const std::vector<double>& values = occupations.values;
  const auto filled = std::ranges::count_if(values, [](double f) { return f > 1 - nearly_whole; });
  if (filled == 0 || filled == std::ssize(values) || values[filled] > nearly_whole) return {};
  std::vector<Occupations> promoted;
  for (long empty = filled; empty < std::min(filled + 2, std::ssize(values)); ++empty) {
    std::vector<double>& other = promoted.emplace_back(occupations).values;
    std::swap(other[filled - 1], other[empty]);
  }
  return promoted;
}

}  // namespace

double Scf::moment_of(const Density& density) const {
  const auto sum = [&](ConstField field) {
    return dot_products(model_.runtime().context, {{field, {}}}, model_.mesh().volume_element())[0];
  };
  double moment = 0;
  if (density.n.components() == 2) moment = sum(density.n.component(0)) - sum(density.n.component(1));
  if (!density.m.empty())
    moment = norm({sum(density.m.component(0)), sum(density.m.component(1)), sum(density.m.component(2))});
  return model_.runtime().ranks.world.broadcast_value(moment);
}

std::vector<Occupations> Scf::with_turned_electron(double moment) const {
  const System& system = model_.system();
  const Electrons& electrons = system.electrons;
  if (electrons.spinors == 2) return moment > 1.5 ? with_promoted_electron(occupations_) : std::vector<Occupations>();
  // Any other moment moves freely, and so is not trapped.
  const double up = (electrons.count + moment) / 2;
  if (std::abs(up - std::round(up)) > nearly_whole) return {};
  std::vector<Occupations> neighbours;
  for (const double turned : {-1.0, 1.0}) {
    const double other = 2 * (std::round(up) + turned) - electrons.count;
    const bool has_room = std::abs(other) <= std::min(electrons.count, 2 * filling_.states() - electrons.count);
    const bool is_mirror_image = std::abs(other + moment) < 2 * nearly_whole;
    if (has_room && !is_mirror_image)
      neighbours.push_back(filling_.fill(eigensolver_.eigenvalues(filling_.states()), other));
  }
  return neighbours;
}

Scf::SpinState Scf::spin_state_of(const Occupations& occupations) const {
  SpinState state{0, 0, model_.new_density()};
  sum_density(occupations.values, state.density);
  state.density.is_guess = true;
  state.moment = state.density.m.empty() ? spin_moment(model_.system(), occupations.values) : moment_of(state.density);
  state.free_energy = model_.runtime().ranks.world.broadcast_value(
      energy_of(occupations, state.density, model_.interaction(state.density)).total() + occupations.minus_ts);
  return state;
}

bool Scf::change_spin_state() {
  const System& system = model_.system();
  const bool is_free = system.electrons.capacity() == 1 && system.electrons.fixed.empty() && !system.nonmagnetic;
  if (!is_free || !system.interacting || system.kpoints.size() > 1) return false;
  if (guess_ == Guess::nearby || solution_.density.exchange) return false;
  const double moment = output_.m.empty() ? spin_moment(system, occupations_.values) : moment_of(output_);
  std::optional<SpinState> other;
  for (const Occupations& occupations : with_turned_electron(moment))
    if (SpinState state = spin_state_of(occupations);
        std::abs(state.moment - moment) > 1 && (!other || state.free_energy < other->free_energy))
      other = std::move(state);
  if (!other) return false;

  const double energy = spin_state_of(occupations_).free_energy, above = other->free_energy - energy;
  const bool came_back = left_behind_ && energy > *left_behind_ - spin_state_margin;
  Log& log = model_.runtime().log;
  if (above > -spin_state_margin || came_back || !settings_.may_change_moment) {
    remark_on_spin_state(log, system, moment, other->moment, above, settings_.may_change_moment);
    return false;
  }
  log.notice(fmt::format("the SCF found a state with a moment of {:.0f}, and goes on to a lower one with {:.0f}.",
                         moment, other->moment));
  left_behind_ = energy;
  spin_changed_at_ = iterations_;
  filling_.hold_moment(other->moment);
  fresh_input_ = std::move(other->density);
  return true;
}

}  // namespace cuttle
