#include "hamiltonian/system.hpp"

#include <fmt/format.h>

#include <numeric>

#include "hamiltonian/static_field.hpp"

namespace cuttle {
namespace {

/// The functional of the first pseudopotential that names one.
std::vector<int> pseudopotentials_functional(const std::vector<Species>& all, Log& log) {
  const Species* first = nullptr;
  for (const Species& species : all) {
    if (species.functional().empty()) continue;
    if (first == nullptr) first = &species;
    if (species.functional() != first->functional())
      log.warning(fmt::format("the pseudopotentials of {} and {} were made with different functionals.", first->name(),
                              species.name()));
  }
  return first != nullptr ? first->functional() : std::vector<int>{};
}

}  // namespace

std::vector<double> System::charges() const {
  std::vector<double> values;
  for (const Atom& atom : structure.atoms) values.push_back(species[atom.species].valence());
  return values;
}

std::vector<double> System::masses() const {
  std::vector<double> values;
  for (const Atom& atom : structure.atoms) values.push_back(species[atom.species].mass());
  return values;
}

std::vector<double> System::weighted(std::vector<double> occupations) const {
  const std::size_t each = occupations.size() / kpoints.points.size();
  for (std::size_t n = 0; n < occupations.size(); ++n) occupations[n] *= kpoints.points[n / each].weight;
  return occupations;
}

System read_system(const Input& input, Log& log) {
  System system;
  system.structure = read_structure(input);
  system.box = read_box(input, system.structure.positions(), system.structure.cell);
  system.plan = plan_mesh(input, system.box);
  require_atoms_inside(input, system.structure, [&](Vec3 r) { return system.box.contains(r); });

  const Basis& steps = system.plan.steps;
  for (const std::string& name : system.structure.species)
    system.species.push_back(
        read_species(input, name, std::max({norm(steps[0]), norm(steps[1]), norm(steps[2])}), log));

  const std::vector<double> charges = system.charges();
  std::vector<int> elements;
  for (const Atom& atom : system.structure.atoms) elements.push_back(system.species[atom.species].atomic_number());
  system.moments = read_initial_moments(input, charges, elements);
  system.symmetries = Symmetries(input, system.structure, system.plan.extent, laplacian_arms(steps), system.moments);
  system.kpoints = read_kpoints(input, system.structure.cell, system.symmetries);
  system.electrons = read_electrons(input, std::reduce(charges.begin(), charges.end()), system.kpoints.weights());

  const std::string level = input.option("TheoryLevel");
  system.interacting = level != "independent_particles";
  if (system.interacting)
    system.functional = Functional::from_input(input, pseudopotentials_functional(system.species, log), log);
  system.static_field = read_static_electric_field(input, system.is_periodic());
  system.force_complex = input.logical("ForceComplex");
  return system;
}

}  // namespace cuttle
