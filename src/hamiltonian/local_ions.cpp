#include "hamiltonian/local_ions.hpp"

#include <fmt/format.h>

#include <cuttle/accel/host_dialect.hpp>
#include <numeric>

#include "grid/field_ops.hpp"
#include "grid/sphere.hpp"

namespace cuttle {
namespace {

struct CoulombHost {
#include "hamiltonian/coulomb.cl"
};

const accel::Source coulomb_source{
    "coulomb.cl",
#include "hamiltonian/coulomb.cl.inc"
};

constexpr double coulomb_alpha = 1 / (std::numbers::sqrt2 * ion_charge_width);

/// A radial function round one atom, with a factor.
struct AtomicTerm {
  const RadialFunction& f;
  double factor = 1;
};

/// The unit charge whose potential is erf(alpha r) / r, down to 1e-13 of its peak.
RadialFunction gaussian_charge() {
  const auto gaussian = [](double r) {
    return std::pow(coulomb_alpha * std::numbers::inv_sqrtpi, 3) * std::exp(-std::pow(coulomb_alpha * r, 2));
  };
  return RadialFunction::sample(gaussian, 5.5 / coulomb_alpha);
}

double pseudo_charge(const Species& species) { return species.is_pseudopotential() ? species.valence() : 0; }

/// `term` gives the AtomicTerm of an atom. Ranks and threads share the planes, so no sum depends on their number.
template <class Term>
std::vector<double> superpose(const Communicator& world, const Mesh& mesh, const System& system, Term term) {
  std::vector<double> field(mesh.size());
#pragma omp parallel
  for (std::size_t atom = 0; atom < system.structure.atoms.size(); ++atom) {
    const AtomicTerm here = term(atom);
    if (here.f.empty() || here.factor == 0) continue;
    for_each_point_near(
        mesh, system.structure.atoms[atom].position, here.f.radius(),
        [&](int point, Vec3 d) { field[point] += here.factor * here.f.value(norm(d)); },
        world.size() * omp_get_num_threads(), world.rank() + world.size() * omp_get_thread_num());
  }
  world.sum(field);
  return field;
}

/// Adds minus the derivative of the integral of `field` times the superposition, for this rank's share of the atoms.
template <class Term>
void add_pull(const Communicator& world, const Mesh& mesh, const System& system, std::span<const double> field,
              Term term, std::vector<Vec3>& forces) {
  const Range mine = world.share(std::ssize(forces));
#pragma omp parallel for schedule(dynamic)
  for (long atom = mine.begin; atom < mine.end; ++atom) {
    const AtomicTerm here = term(atom);
    if (here.f.empty()) continue;
    Vec3 sum;
    for_each_point_near(mesh, system.structure.atoms[atom].position, here.f.radius(),
                        [&](int point, Vec3 d) { sum += field[point] * here.f.derivative_over_r(norm(d)) * d; });
    forces[atom] += here.factor * mesh.volume_element() * sum;
  }
}

/// A user-defined species at a point. In a crystal it has images, as far as five cells each way.
double formula_potential(const System& system, std::size_t atom, Vec3 r) {
  const int reach = system.is_periodic() ? 5 : 0;
  const Basis cell = system.structure.cell.value_or(Basis{});
  const Vec3 offset = r - system.structure.atoms[atom].position;
  double sum = 0;
  for (int i = -reach; i <= reach; ++i)
    for (int j = -reach; j <= reach; ++j)
      for (int k = -reach; k <= reach; ++k)
        sum += system.species_of(atom).potential(offset + combine(cell, to_vec3({i, j, k})));
  return sum;
}

void add_formulas(const Mesh& mesh, const System& system, std::vector<double>& potential) {
  for (std::size_t atom = 0; atom < system.structure.atoms.size(); ++atom) {
    if (system.species_of(atom).is_pseudopotential()) continue;
#pragma omp parallel for
    for (long point = 0; point < mesh.size(); ++point)
      potential[point] += formula_potential(system, atom, mesh.position(point));
    const auto bad = std::ranges::find_if(potential, [](double v) { return !std::isfinite(v); });
    if (bad == potential.end()) continue;
    const Vec3 r = mesh.position(bad - potential.begin());
    throw InputError(
        fmt::format("The potential_formula of species \"{}\" is not finite at the grid point ({:g}, {:g}, {:g}). "
                    "Soften it, or move the atom off the point.",
                    system.species_of(atom).name(), r.x, r.y, r.z));
  }
}

Vec3 formula_force(const Mesh& mesh, const System& system, std::size_t atom, std::span<const double> density) {
  constexpr double step = 1e-4;
  Vec3 force;
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 shift;
    shift[axis] = step;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long point = 0; point < mesh.size(); ++point) {
      const Vec3 r = mesh.position(point);
      sum += density[point] * (formula_potential(system, atom, r + shift) - formula_potential(system, atom, r - shift));
    }
    force[axis] = sum * mesh.volume_element() / (2 * step);
  }
  return force;
}

/// The `ions` of coulomb.cl.
accel::Buffer<double> ion_table(accel::Context& context, const System& system, Range atoms) {
  std::vector<double> table;
  for (long atom = atoms.begin; atom < atoms.end; ++atom) {
    const Vec3 r = system.structure.atoms[atom].position;
    table.insert(table.end(), {r.x, r.y, r.z, pseudo_charge(system.species_of(atom))});
  }
  return accel::to_device(context, table, "ions");
}

void add_coulomb_forces(const Runtime& runtime, const Mesh& mesh, const System& system,
                        accel::View<const double> density, std::vector<Vec3>& forces) {
  constexpr int parts = 32;
  accel::Context& context = runtime.context;
  const Range mine = runtime.ranks.world.share(std::ssize(forces));
  const auto r = coordinate_fields(context, mesh), ions = ion_table(context, system, mine);
  accel::Buffer<double> partial(context, 3 * parts * mine.size(), "forces");
  accel::Kernel(context, coulomb_source, "coulomb_forces", &CoulombHost::coulomb_forces)(
      accel::groups(parts * mine.size()), mesh.size(), r, mine.size(), ions, coulomb_alpha, parts, density, partial);
  const std::vector<double> sums = accel::to_host(context, partial);
  for (int n = 0; n < std::ssize(sums); ++n)
    forces[mine.begin + n / (3 * parts)][n % 3] += mesh.volume_element() * sums[n];
}

std::vector<Vec3> summed_over(const Communicator& world, const std::vector<Vec3>& forces) {
  std::vector<double> values = flatten(forces);
  world.sum(values);
  return unflatten(values);
}

}  // namespace

accel::Buffer<double> coordinate_fields(accel::Context& context, const Mesh& mesh) {
  std::vector<double> fields(3 * mesh.size());
#pragma omp parallel for
  for (long point = 0; point < mesh.size(); ++point) {
    const Vec3 r = mesh.position(point);
    for (int axis = 0; axis < 3; ++axis) fields[axis * mesh.size() + point] = r[axis];
  }
  return accel::to_device(context, fields, "coordinates");
}

accel::Buffer<double> local_potential(const Runtime& runtime, const Mesh& mesh, const System& system,
                                      Poisson* poisson) {
  accel::Context& context = runtime.context;
  const Communicator& world = runtime.ranks.world;
  std::vector<double> near = superpose(
      world, mesh, system, [&](std::size_t atom) { return AtomicTerm{system.species_of(atom).short_range()}; });
  add_formulas(mesh, system, near);
  if (system.static_field != Vec3{})
    for (long point = 0; point < mesh.size(); ++point) near[point] += dot(system.static_field, mesh.position(point));
  auto potential = accel::to_device(context, near, "potential of the ions");

  accel::Buffer<double> far;
  if (mesh.is_periodic()) {
    const RadialFunction gaussian = gaussian_charge();
    const auto charge = [&](std::size_t atom) { return AtomicTerm{gaussian, -pseudo_charge(system.species_of(atom))}; };
    far = accel::to_device(context, superpose(world, mesh, system, charge), "charge of the ions");
    poisson->solve(far, far);
  } else {
    const Range mine = world.share(std::ssize(system.structure.atoms));
    const auto r = coordinate_fields(context, mesh), ions = ion_table(context, system, mine);
    far = {context, near.size(), "potential of the ions"};
    context.zero(far);
    accel::Kernel(context, coulomb_source, "add_coulomb", &CoulombHost::add_coulomb)(
        accel::items(mesh.size()), mesh.size(), r, mine.size(), ions, coulomb_alpha, far);
    runtime.exchange.sum(world, far);
  }
  linear_combination(context, {{1, potential}, {1, far}}, potential);
  return potential;
}

accel::Buffer<double> core_density(const Runtime& runtime, const Mesh& mesh, const System& system) {
  if (std::ranges::all_of(system.species, [](const Species& species) { return species.core_density().empty(); }))
    return {};
  const auto core = [&](std::size_t atom) { return AtomicTerm{system.species_of(atom).core_density()}; };
  return accel::to_device(runtime.context, superpose(runtime.ranks.world, mesh, system, core), "core density");
}

accel::Buffer<double> atomic_density(const Runtime& runtime, const Mesh& mesh, const System& system) {
  const int spins = system.electrons.spins;
  double spread_evenly = 0;
  for (const Atom& atom : system.structure.atoms)
    if (!system.species[atom.species].is_pseudopotential()) spread_evenly += system.species[atom.species].valence();

  std::vector<double> density;
  for (int spin = 0; spin < spins; ++spin) {
    const auto part = superpose(runtime.ranks.world, mesh, system, [&](std::size_t atom) {
      const Species& species = system.species_of(atom);
      const double polarisation = species.valence() > 0 ? system.moments[atom] / species.valence() : 0;
      return AtomicTerm{species.atomic_density(), (1 + (spin == 0 ? polarisation : -polarisation)) / spins};
    });
    density.insert(density.end(), part.begin(), part.end());
  }
  // The tiny term keeps the scale finite where no species brings an electron.
  const double even = (spread_evenly + 1e-30) / (mesh.volume_element() * density.size());
  const double charge = mesh.volume_element() * (std::reduce(density.begin(), density.end()) + even * density.size());
  for (double& value : density) value = (value + even) * system.electrons.count / charge;
  return accel::to_device(runtime.context, density, "density");
}

std::vector<Vec3> local_forces(const Runtime& runtime, const Mesh& mesh, const System& system,
                               accel::View<const double> density, accel::View<const double> hartree) {
  const Communicator& world = runtime.ranks.world;
  std::vector<Vec3> forces(system.structure.atoms.size());
  const std::vector<double> on_host = accel::to_host(runtime.context, density);
  add_pull(
      world, mesh, system, on_host, [&](long atom) { return AtomicTerm{system.species_of(atom).short_range()}; },
      forces);
  if (mesh.is_periodic()) {
    const RadialFunction gaussian = gaussian_charge();
    add_pull(
        world, mesh, system, accel::to_host(runtime.context, hartree),
        [&](long atom) {
          return AtomicTerm{gaussian, -pseudo_charge(system.species_of(atom))};
        },
        forces);
  } else {
    add_coulomb_forces(runtime, mesh, system, density, forces);
  }
  const Range mine = world.share(std::ssize(forces));
  for (long atom = mine.begin; atom < mine.end; ++atom)
    if (!system.species_of(atom).is_pseudopotential()) forces[atom] += formula_force(mesh, system, atom, on_host);
  return summed_over(world, forces);
}

std::vector<Vec3> core_forces(const Runtime& runtime, const Mesh& mesh, const System& system,
                              accel::View<const double> xc) {
  std::vector<Vec3> forces(system.structure.atoms.size());
  add_pull(
      runtime.ranks.world, mesh, system, accel::to_host(runtime.context, xc),
      [&](long atom) { return AtomicTerm{system.species_of(atom).core_density()}; }, forces);
  return summed_over(runtime.ranks.world, forces);
}

}  // namespace cuttle
