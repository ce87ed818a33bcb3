// What exact exchange adds to an SCF.

#include "cuttle/error.hpp"
#include "hamiltonian/compressed_exchange.hpp"
#include "scf/scf.hpp"

namespace cuttle {
namespace {

/// A local potential stands in for exact exchange until the density's error is below this, or for so many iterations.
constexpr double error_for_exact_exchange = 0.03;
constexpr int iterations_without_exchange = 10;
/// In Ha. A crystal with a smaller gap than the first starts with the second as its window, which then halves in each
/// iteration until it is below the third.
constexpr double closed_gap = 0.01, first_crystal_window = 0.11, last_crystal_window = 0.02;
/// It has then settled once no occupation changes by this in an iteration, or at the latest in that iteration.
constexpr double settled_occupation = 0.02;
constexpr int last_iteration_of_settling = 20;

}  // namespace

// Exact exchange lowers the filled levels, and so keeps whichever are filled when it begins. The spin state, the
// direction of an open shell and the order of the bands must therefore be settled first.
void Scf::consider_exact_exchange() {
  // A shell can be aligned while the potential has the atoms' symmetry. Sharing its electrons keeps that, but given
  // occupations spoil it after the first iteration.
  const bool is_given_open = !filling_.is_aufbau() && splits_a_shell();
  const bool may_go_on = iterations_ - spin_changed_at_ < iterations_without_exchange;
  if (!is_given_open && changes_.rel_density >= error_for_exact_exchange && may_go_on) return;
  if (change_spin_state()) return;

  const bool is_open = is_given_open || filling_.shares(occupations_);
  filling_.set_window(0);
  if (is_open) align_open_shell();
  if (model_.system().is_periodic()) share_if_gapless();
  renew_exchange();
  model_.runtime().context.copy(output_.values(), fresh_input_.emplace(model_.new_density()).values());
}

// A local potential inverts the bands of germanium or indium arsenide. While the levels round the Fermi energy share
// their electrons, the exchange can put them in its own order.
void Scf::share_if_gapless() {
  if (!model_.system().electrons.fixed.empty()) return;
  filling_.set_window(closed_gap);
  const Occupations probe = filling_.fill(eigensolver_.eigenvalues(filling_.states()));
  bands_are_settling_ = filling_.shares(probe);
  filling_.set_window(bands_are_settling_ ? first_crystal_window : 0);
  if (!bands_are_settling_) return;
  model_.runtime().log.notice(
      "there is no gap before exact exchange is added. If it opens one, other bands may be filled in a state of about "
      "the same energy. A level that is split against the crystal's symmetry is the sign of a wrong one.");
  fill_states();
  sum_density(occupations_.values, output_);
}

// Pulay's mixing would find the saddle between two fillings as readily as either, so it waits for the end of this.
void Scf::settle_bands() {
  const std::vector<double> before = occupations_.values;
  filling_.set_window(filling_.window() / 2 < last_crystal_window ? 0 : filling_.window() / 2);
  fill_states();
  mixer_.reset();
  const auto has_stayed = [](double a, double b) { return std::abs(a - b) < settled_occupation; };
  const bool has_settled = std::ranges::equal(before, occupations_.values, has_stayed);
  bands_are_settling_ = filling_.window() > 0 || (!has_settled && iterations_ < last_iteration_of_settling);
}

void Scf::renew_exchange() {
  model_.read_states(solution_.states, occupations_.values, output_);
  if (!solution_.density.exchange) return;
  // The states' residuals then show whether the exchange has converged too.
  interaction_.potential.exchange = output_.exchange;
  model_.set_potential(interaction_.potential);
}

void Scf::mix_exchange() {
  using Part = CompressedExchange::Part;
  ExchangePointer& input = solution_.density.exchange;
  const std::vector<double>& weights = mixer_.weights();
  while (trial_exchanges_.size() >= weights.size()) trial_exchanges_.pop_front();
  const std::array step{Part{1 - mixer_.step(), input.get()}, Part{mixer_.step(), output_.exchange.get()}};
  trial_exchanges_.push_back(CompressedExchange::sum(step, solution_.states));
  std::vector<Part> parts(weights.size());
  for (std::size_t n = 0; n < weights.size(); ++n) parts[n] = {weights[n], trial_exchanges_[n].get()};
  try {
    input = CompressedExchange::sum(parts, solution_.states);
  } catch (const NumericalError&) {
    // The weights of a stalled SCF can be so large that the sum is no exchange at all.
    input = trial_exchanges_.back();
    mixer_.reset(filling_.damping());
  }
}

void Scf::count_exchange(Energy& energy) const {
  if (const ExchangePointer& input = solution_.density.exchange)
    energy.double_counting.add("exact_exchange", input->expectation(solution_.states, weights_) - 2 * input->energy());
}

}  // namespace cuttle
