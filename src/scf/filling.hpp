#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "hamiltonian/system.hpp"

namespace cuttle {

/// The states of each block that may get electrons. If `may_add`, they include spare ones beyond those that the
/// electrons need at the least: for the moment of a magnet, and for the rest of an open shell.
int fillable_states(const System& system, bool may_add);

/// The up less the down electrons.
double spin_moment(const System& system, std::span<const double> occupations);

/// Fills the levels in each iteration of an SCF, as Electrons::fill does but for open shells.
///
/// Without smearing, filling one of several nearly degenerate levels lifts it above the others, and the electrons jump
/// to and fro for ever. The ground state is then an ensemble. To find it, the levels within a window round the highest
/// occupied one share their electrons, and the window narrows until those that share are nearly degenerate. That is
/// done for a single atom from the start, and for a molecule once its SCF has stalled.
///
/// Exact exchange lowers a filled level instead, and an ensemble's electrons would repel themselves. So a hybrid shares
/// only in its first iterations, and a meta-GGA only if it stalls.
class Filling {
 public:
  /// The system must outlive it.
  Filling(const System& system, int states);

  /// In each block. The arrays below are [block][state] with this many states.
  int states() const { return electrons_.states; }
  /// Whether the occupations are those of the lowest levels, without smearing or an Occupations block.
  bool is_aufbau() const { return electrons_.fixed.empty() && !electrons_.is_smeared(); }
  /// Whether they were found with a window, and some are fractions.
  bool shares(const Occupations& occupations) const;

  /// How far apart the levels that share may be, in Ha.
  double shell_width() const;
  /// A narrower window makes the density answer more strongly. The mixing must be smaller by this factor.
  double damping() const;

  Occupations fill(std::span<const double> eigenvalues) const;
  /// With a Fermi energy for each spin, which give this moment.
  Occupations fill(std::span<const double> eigenvalues, double moment) const;

  /// Takes the outcome of an iteration, with its error in the density for each electron. Returns whether it has changed
  /// the window, after which the earlier iterations are no guide.
  bool adapt(std::span<const double> eigenvalues, const Occupations& occupations, double error);
  /// Starts to watch for a stall anew, as when the atoms have moved.
  void forget_progress();
  /// In Ha. Zero is none.
  double window() const { return window_; }
  void set_window(double width) { window_ = width; }
  /// While there is a window, the moment is this. Without one given, the levels decide it.
  void hold_moment(std::optional<double> moment) { held_moment_ = moment; }
  /// A single atom then gets no less than this first moment, if whole electrons can have it. The levels alone would
  /// give nickel or platinum none.
  void keep_atoms_moment(double moment);

 private:
  /// The electrons, with the window as their smearing if there is one.
  Electrons windowed() const;
  /// A window is no temperature: this takes its entropy and Fermi energy out again.
  Occupations without_window(Occupations occupations, std::span<const double> eigenvalues) const;
  /// The largest distance between partly filled levels of one spin.
  double spread(std::span<const double> eigenvalues, const Occupations& occupations) const;

  const System& system_;
  Electrons electrons_;
  double window_ = 0;
  /// Whether a narrower window than this one has been tried, and stalled.
  bool at_narrowest_ = false;
  /// Each spin shares only its own electrons, since a window can be wider than the exchange splitting. The moment is
  /// held at that of the first iteration with a window, or the swings of the next ones could turn electrons over.
  std::optional<double> held_moment_;
  double least_moment_ = 0;
  double best_error_ = std::numeric_limits<double>::infinity();
  int idle_iterations_ = 0;
};

}  // namespace cuttle
