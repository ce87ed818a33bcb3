#pragma once

#include <cmath>
#include <optional>

#include "basic/vec3.hpp"

namespace cuttle {

/// Compares a propagation's change of energy with the work of the electric field. An exact exponential keeps the norm
/// at any time step, so that a self-consistent potential which runs away shows only here.
class EnergyBalance {
 public:
  explicit EnergyBalance(double electrons) : electrons_(electrons) {}

  /// Takes every step's uniform electric field, the ions' dipole, and the dipole of ions and electrons together.
  void add_step(Vec3 field, Vec3 ion_dipole, Vec3 dipole);
  /// Something else has done work in this step, so the balance begins again with the next energy.
  void disturb() { start_.reset(); }
  /// Takes the total energy of the last step, which has only the electrons' share of the field's potential.
  void add_energy(double total);

  /// The energy that the field does not account for.
  double drift() const { return drift_; }
  bool is_inexact() const { return std::abs(drift_) > 1e-4 * electrons_ + 0.01 * most_work_; }
  bool is_running_away() const { return drift_ > 0.01 * electrons_ + 0.1 * most_work_; }

 private:
  double electrons_;
  Vec3 field_, ion_dipole_, dipole_;
  std::optional<double> start_;
  double work_ = 0, most_work_ = 0, drift_ = 0;
};

}  // namespace cuttle
