#include "hamiltonian/kohn_sham.hpp"

#include <numeric>

#include "grid/field_ops.hpp"
#include "hamiltonian/local_ions.hpp"

namespace cuttle {

KohnSham::KohnSham(const Runtime& runtime, System system, Mesh mesh)
    : runtime_(runtime),
      system_(std::move(system)),
      mesh_(std::move(mesh)),
      domain_(mesh_, runtime.ranks.domains.size(), runtime.ranks.domains.rank()),
      hamiltonian_(runtime, domain_, system_),
      density_sum_(runtime, domain_, system_),
      hartree_(runtime.context, mesh_.size(), "Hartree potential"),
      xc_potential_(spin_field("exchange-correlation potential")),
      interaction_(spin_field("interaction potential")) {
  for (auto* field : {&hartree_, &xc_potential_, &interaction_}) runtime.context.zero(*field);
  if (system_.interacting || system_.is_periodic()) {
    const auto phase = runtime.profiler.phase("set-up: Poisson");
    poisson_.emplace(runtime.context, mesh_, runtime.exchange, runtime.ranks.world, &runtime.log);
  }
  if (system_.interacting)
    xc_.emplace(runtime.context, mesh_, system_.electrons.spins, system_.functional, runtime.exchange,
                runtime.ranks.world, &runtime.log);
  place_ions();
}

accel::Buffer<double> KohnSham::spin_field(std::string_view name) const {
  return {runtime_.context, static_cast<std::size_t>(system_.electrons.spins * mesh_.size()), name};
}

void KohnSham::place_ions() {
  const auto phase = runtime_.profiler.phase("ions");
  ions_ = ion_interaction(system_.structure.positions(), system_.charges(), system_.structure.cell);
  ionic_ = local_potential(runtime_, mesh_, system_, poisson());
  core_ = cuttle::core_density(runtime_, mesh_, system_);
}

void KohnSham::move_ions(std::span<const Vec3> positions) {
  if (std::ranges::equal(positions, system_.structure.positions())) return;
  const auto phase = runtime_.profiler.phase("ions");
  for (std::size_t atom = 0; atom < positions.size(); ++atom) system_.structure.atoms[atom].position = positions[atom];
  hamiltonian_.follow_ions();
  place_ions();
}

accel::Buffer<double> KohnSham::total_density(accel::View<const double> density) const {
  accel::Buffer<double> total(runtime_.context, mesh_.size(), "total density");
  std::vector<ScaledField> spins(system_.electrons.spins);
  for (int spin = 0; spin < system_.electrons.spins; ++spin) spins[spin] = {1, of_spin(density, spin)};
  linear_combination(runtime_.context, spins, total);
  return total;
}

void KohnSham::set_density(accel::View<const double> density) {
  if (!system_.interacting) return;
  {
    const auto phase = runtime_.profiler.phase("Poisson");
    poisson_->solve(system_.electrons.spins == 1 ? density : total_density(density).view(), hartree_);
  }
  const auto phase = runtime_.profiler.phase("exchange-correlation");
  xc_->potential(density, core_, xc_potential_);
  for (int spin = 0; spin < system_.electrons.spins; ++spin)
    linear_combination(runtime_.context, {{1, hartree_}, {1, of_spin(xc_potential_, spin)}},
                       of_spin(interaction_, spin));
}

void KohnSham::set_potential(accel::View<const double> interaction, accel::View<const double> external) {
  const accel::View<double> potential = hamiltonian_.potential();
  for (int spin = 0; spin < system_.electrons.spins; ++spin) {
    std::vector<ScaledField> terms{{1, ionic_}, {1, of_spin(interaction, spin)}};
    if (!external.empty()) terms.push_back({1, external});
    linear_combination(runtime_.context, terms, of_spin(potential, spin));
  }
}

double KohnSham::potential_energy(accel::View<const double> density, accel::View<const double> potential) const {
  std::vector<FieldPair> pairs(system_.electrons.spins);
  for (int spin = 0; spin < system_.electrons.spins; ++spin)
    pairs[spin] = {of_spin(density, spin), of_spin(potential, potential.size() == density.size() ? spin : 0)};
  const std::vector<double> integrals = dot_products(runtime_.context, pairs, mesh_.volume_element());
  return std::reduce(integrals.begin(), integrals.end());
}

Energy KohnSham::energy(accel::View<const double> density, double eigenvalue_sum) const {
  Energy energy{.eigenvalues = eigenvalue_sum, .ion_ion = ions_.energy};
  if (!system_.interacting) return energy;
  const XcEnergy xc = xc_->energy();
  energy.exchange = xc.exchange;
  energy.correlation = xc.correlation;
  energy.hartree = potential_energy(density, hartree_) / 2;
  energy.n_vxc = potential_energy(density, xc_potential_);
  energy.double_counting = 2 * energy.hartree + energy.n_vxc;
  return energy;
}

}  // namespace cuttle
