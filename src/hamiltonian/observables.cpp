#include "hamiltonian/observables.hpp"

#include "grid/field_ops.hpp"
#include "states/batch_ops.hpp"

namespace cuttle {

std::vector<double> expectation_values(const Hamiltonian& hamiltonian, const States& states) {
  accel::Context& context = hamiltonian.runtime().context;
  const auto phase = hamiltonian.runtime().profiler.phase("energy");
  StateDots dots(context, hamiltonian.domain(), states.mine());
  for (const Batch& psi : states.batches()) {
    const Scratch h_psi(context, psi);
    hamiltonian.apply(Update{}, psi, h_psi);
    dots.take(psi, h_psi);
  }
  return states.collect(dots.values());
}

Current current(KohnSham& model, const States& states, accel::View<const double> weights) {
  const Runtime& runtime = model.runtime();
  accel::Context& context = runtime.context;
  const auto phase = runtime.profiler.phase("current");
  const int spins = model.system().electrons.spins;
  const double volume_element = model.mesh().volume_element();
  Current current{std::vector<Vec3>(spins), {}};
  const Field density = model.hamiltonian().current_density(states, weights);
  const Mesh& mesh = model.mesh();
  for (int axis = 0; axis < 3; ++axis) {
    const ConstField j{density.sub(axis * spins * mesh.size(), spins * mesh.size()), mesh, spins};
    for (int spin = 0; spin < spins; ++spin)
      current.of_spin[spin][axis] = dot_products(context, {{j.component(spin), {}}}, volume_element)[0];
    current.absolute[axis] = absolute_difference(context, sum_of_components(context, j), {}, volume_element);
  }
  if (model.system().symmetries.in_use())
    for (Vec3& total : current.of_spin) total = model.system().symmetries.symmetrize(total);
  return current;
}

double ions_field_energy(const System& system) { return -dot(system.static_field, ion_dipole(system)); }

Vec3 ion_dipole(const System& system) {
  Vec3 sum;
  for (const Atom& atom : system.structure.atoms) sum += system.species[atom.species].valence() * atom.position;
  return sum;
}

Vec3 dipole(const KohnSham& model, const Density& density) {
  accel::Context& context = model.runtime().context;
  const std::vector<double> moments = Multipoles(context, model.mesh())(sum_of_components(context, density.n));
  return ion_dipole(model.system()) - Vec3{moments[1], moments[2], moments[3]};
}

}  // namespace cuttle
