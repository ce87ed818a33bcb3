#include "main/energy_balance.hpp"

#include <algorithm>

namespace cuttle {

void EnergyBalance::add_step(Vec3 field, Vec3 ion_dipole, Vec3 dipole) {
  if (start_) work_ += dot(field + field_, dipole - dipole_) / 2;
  most_work_ = std::max(most_work_, std::abs(work_));
  field_ = field;
  ion_dipole_ = ion_dipole;
  dipole_ = dipole;
}

void EnergyBalance::add_energy(double total) {
  const double constant = total - dot(field_, ion_dipole_ - dipole_) - work_;
  if (!start_) start_ = constant;
  drift_ = constant - *start_;
}

}  // namespace cuttle
