#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "hamiltonian/kohn_sham.hpp"
#include "scf/eigensolver.hpp"
#include "scf/filling.hpp"
#include "scf/measures.hpp"
#include "scf/mixer.hpp"

namespace cuttle {

/// With exact exchange, the most iterations that are mixed. Each keeps an operator as large as the states.
inline constexpr int exchange_history = 6;

struct ScfSettings {
  ScfMeasures tolerances;
  long max_iterations = 200;
  /// If not zero, every state's residual must be below this.
  double eigen_tolerance = 0;
  MixerSettings mixer;
  /// Whether it may add states to a system that has no spare ones.
  bool may_add_states = false;
  /// Whether it may leave the spin state that it has found for a lower one. If not, it only warns of that.
  bool may_change_moment = false;
};

/// The states of each block that an SCF works with: the system's, spare ones and the eigensolver's guards.
long scf_states(const System& system, const ScfSettings& settings);

/// What an SCF starts from, and leaves its result in.
struct Solution {
  /// Random states, and the free atoms' densities.
  Solution(KohnSham& model, const ScfSettings& settings);

  States states;
  /// During an SCF, the input of its iteration. After it, the density of the states.
  Density density;
};

/// Moves the model's atoms, which take their own densities along.
void move_with_density(KohnSham& model, std::span<const Vec3> positions, Density& density);

/// The self-consistent field. All calls that compute are collective.
class Scf {
 public:
  /// What the solution holds at the start. `nearby` is a state close to the one that this SCF found last, as after a
  /// small move of the atoms. The SCF then keeps to its spin state, and spares its first passes and most remarks.
  enum class Guess : std::uint8_t { rough, nearby };

  /// The model and the solution must outlive it.
  Scf(KohnSham& model, const ScfSettings& settings, Solution& solution);

  /// Iterates from what the solution holds, and returns whether it has converged. It calls `go_on` after each
  /// iteration, with whether that was the last one needed, and stops early if that returns false.
  ///
  /// In every case it then makes the density, the energy and the forces those of the states, and gives the log its
  /// remarks on them. If electrons have gone into spare states, it adds those to the model's system.
  bool converge(const std::function<bool(bool converged)>& go_on, Guess guess = Guess::rough);

  const Eigensolver& eigensolver() const { return eigensolver_; }
  long iterations() const { return iterations_; }
  const ScfMeasures& changes() const { return changes_; }
  /// The system's states in each block, and the spare ones that hold electrons.
  int state_count() const;
  /// Of those states, as [block][state].
  std::vector<double> eigenvalues() const { return eigensolver_.eigenvalues(state_count()); }
  const Occupations& occupations() const { return counted_occupations_; }
  /// While it iterates, the Harris-Foulkes estimate.
  const Energy& energy() const { return energy_; }
  double free_energy() const { return energy_.total() + occupations_.minus_ts; }

  // These are for after `converge`.
  const Interaction& interaction() const { return interaction_; }
  /// It is valid until the next call of `converge`.
  ElectronicState electronic_state() const;
  const std::vector<Vec3>& forces() const { return forces_; }

 private:
  /// Other occupations of the present states.
  struct SpinState {
    double moment = 0, free_energy = 0;
    Density density;
  };

  void start();
  /// Whether it has converged.
  bool iterate();
  void finish(bool converged);

  /// Whether the first iteration has left a molecule's shell open.
  bool splits_a_shell() const;
  /// Turns that level's orbitals along the axes, and renews the output.
  void align_open_shell();
  /// Replaces the local stand-in by exact exchange, once the states are good enough for it.
  void consider_exact_exchange();
  /// Opens a wide window in a crystal that has no gap, and renews the output.
  void share_if_gapless();
  /// Fills the states with a narrower one.
  void settle_bands();
  /// Of the states that may be filled, and of the next.
  std::vector<double> levels_with_guard() const;
  /// Gives the output the exact exchange of the present states.
  void renew_exchange();
  /// Makes the Hamiltonian that of the solution's density.
  void use_density();
  void mix();
  void mix_density();
  /// With the weights that the density has just been given.
  void mix_exchange();
  void fill_states();
  /// Of the present states with these occupations.
  void sum_density(std::span<const double> occupations, Density& density) const;
  double eigenvalue_sum(const Occupations& occupations) const;
  void measure_changes();
  bool states_converged() const;
  /// The energy of the present states with these occupations, which give this density. Unlike the Harris-Foulkes
  /// estimate it is an upper bound.
  Energy energy_of(const Occupations& occupations, const Density& density, const Interaction& its_interaction) const;
  /// Makes the double counting of exact exchange what the present states have of the input's.
  void count_exchange(Energy& energy) const;
  /// Up less down, or for spinors the size of the moment.
  double moment_of(const Density& density) const;
  /// The occupations in which one electron has turned its spin over, if the present moment is trapped.
  std::vector<Occupations> with_turned_electron(double moment) const;
  SpinState spin_state_of(const Occupations& occupations) const;
  /// Returns whether it has found a lower one, and taken its density.
  bool change_spin_state();

  KohnSham& model_;
  ScfSettings settings_;
  Solution& solution_;
  Filling filling_;
  Eigensolver eigensolver_;
  Mixer mixer_;
  /// For each iteration that the mixer combines, the exact exchange that linear mixing would have tried next.
  std::deque<std::shared_ptr<const CompressedExchange>> trial_exchanges_;
  Density output_;
  Interaction interaction_;
  Guess guess_ = Guess::rough;
  long iterations_ = 0, spin_changed_at_ = 0;
  bool bands_are_settling_ = false;
  /// If there is one, the next iteration takes this density unmixed, and forgets the iterations before it.
  std::optional<Density> fresh_input_;
  /// The free energy of the last spin state that was left for another.
  std::optional<double> left_behind_;
  /// Of all states that may be filled, and of the first state_count().
  Occupations occupations_, counted_occupations_;
  /// The occupations of this rank's states times their k-points' weights.
  std::vector<double> weights_;
  Energy energy_;
  ScfMeasures changes_;
  std::vector<Vec3> forces_;
};

}  // namespace cuttle
