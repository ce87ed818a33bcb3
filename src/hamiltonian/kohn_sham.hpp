#pragma once

#include <optional>
#include <span>

#include "grid/poisson.hpp"
#include "hamiltonian/density.hpp"
#include "hamiltonian/hamiltonian.hpp"
#include "hamiltonian/xc.hpp"
#include "ions/ewald.hpp"

namespace cuttle {

/// The terms of the total energy.
struct Energy {
  double eigenvalues = 0, hartree = 0, exchange = 0, correlation = 0, ion_ion = 0;
  /// The integral of the density times the exchange-correlation potential in the eigenvalues.
  double n_vxc = 0;
  /// The same with the whole Hartree and exchange-correlation potential.
  double double_counting = 0;

  double total() const { return eigenvalues - double_counting + hartree + exchange + correlation + ion_ion; }
};

/// A system on its mesh: the potentials of its ions and of a density, and the Hamiltonian that they make. Fields are
/// whole on every rank, and all calls that compute are collective.
class KohnSham {
 public:
  /// The runtime must outlive it.
  KohnSham(const Runtime& runtime, System system, Mesh mesh);
  KohnSham(const KohnSham&) = delete;
  KohnSham& operator=(const KohnSham&) = delete;

  const Runtime& runtime() const { return runtime_; }
  const System& system() const { return system_; }
  const Mesh& mesh() const { return mesh_; }
  const Domain& domain() const { return domain_; }
  Hamiltonian& hamiltonian() { return hamiltonian_; }
  DensitySum& density_sum() { return density_sum_; }
  /// Null for independent particles in a finite box.
  Poisson* poisson() { return poisson_ ? &*poisson_ : nullptr; }

  /// An uninitialised field for each spin.
  accel::Buffer<double> spin_field(std::string_view name) const;
  /// One spin's part of such a field.
  template <class Field>
  auto of_spin(Field& field, int spin) const {
    return field.sub(spin * mesh_.size(), mesh_.size());
  }

  /// The Hamiltonian's local potential follows at the next set_potential.
  void move_ions(std::span<const Vec3> positions);
  const IonInteraction& ions() const { return ions_; }
  accel::View<const double> ionic_potential() const { return ionic_; }
  accel::View<const double> core_density() const { return core_; }

  /// Finds the three potentials below. It does not change the Hamiltonian.
  void set_density(accel::View<const double> density);
  accel::View<const double> hartree_potential() const { return hartree_; }
  accel::View<const double> xc_potential() const { return xc_potential_; }
  /// Their sum, for each spin.
  accel::View<const double> interaction() const { return interaction_; }

  /// Gives the Hamiltonian the ions' potential, an interaction for each spin, and one more field if there is one.
  void set_potential(accel::View<const double> interaction, accel::View<const double> external = {});

  /// For the density that set_density last got, and the sum of eigenvalues in its potential.
  Energy energy(accel::View<const double> density, double eigenvalue_sum) const;
  /// The integral of a density times a potential, which is one for all spins or one for each.
  double potential_energy(accel::View<const double> density, accel::View<const double> potential) const;
  /// The sum over spins.
  accel::Buffer<double> total_density(accel::View<const double> density) const;

 private:
  void place_ions();

  const Runtime& runtime_;
  System system_;
  Mesh mesh_;
  Domain domain_;
  std::optional<Poisson> poisson_;
  std::optional<ExchangeCorrelation> xc_;
  Hamiltonian hamiltonian_;
  DensitySum density_sum_;
  IonInteraction ions_;
  accel::Buffer<double> ionic_, core_, hartree_, xc_potential_, interaction_;
};

}  // namespace cuttle
