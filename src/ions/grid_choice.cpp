#include "ions/grid_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "ions/grid_needs.hpp"

namespace cuttle {
namespace {

/// The largest spacing, in steps of 0.005 bohr, up to which the condition holds.
double largest_spacing_where(const auto& holds) {
  // The finest serves every published potential. Past the coarsest, the Gaussian charges of the ions and the bonds
  // between the atoms would set the limit, and not the atoms.
  constexpr int finest = 16, coarsest = 100;
  constexpr double per_bohr = 200;
  int n = finest;
  while (n < coarsest && holds((n + 1) / per_bohr)) ++n;
  return n / per_bohr;
}

/// A false pressure moves a solid's volume by the virial over 3 B V. Among the elements, B V is about 0.065 Ha for each
/// electron outside the noble gas before, up to four. A noble gas is softer still.
double bonding_electrons(int atomic_number) {
  int outside = atomic_number;
  for (const int noble : {2, 10, 18, 36, 54, 86})
    if (atomic_number >= noble) outside = atomic_number - noble;
  return std::clamp<double>(outside, 0.2, 4);
}

bool has_small_factors(long n) {
  for (const long prime : {2, 3, 5, 7, 11, 13})
    while (n % prime == 0) n /= prime;
  return n == 1;
}

/// The number of steps along this edge that puts every atom of the first species on the same place between points, as
/// far as those are a simple fraction of the edge apart. A symmetry operation must map points on points.
long symmetric_divisor(const Structure& structure, int axis) {
  constexpr double tolerance = 1e-4;
  long divisor = 1;
  const Atom& first = structure.atoms.front();
  for (const Atom& atom : structure.atoms) {
    if (atom.species != first.species) continue;
    const double fraction = dot(dual(structure.cell.edges)[axis], atom.position - first.position);
    for (const long denominator : {1, 2, 3, 4, 6})
      if (std::abs(std::remainder(fraction * denominator, 1)) < tolerance) {
        divisor = std::lcm(divisor, denominator);
        break;
      }
  }
  return divisor;
}

double resolution_of_steps(const Basis& steps) {
  // The shortest wave that looks constant on the grid. A sound grid's steps are short enough for it to be among these.
  const Basis g = dual(steps);
  double shortest = std::numeric_limits<double>::infinity();
  for (int n = 0; n < 125; ++n)
    if (const Vec3 m = to_vec3({n % 5 - 2, n / 5 % 5 - 2, n / 25 - 2}); m != Vec3{})
      shortest = std::min(shortest, norm(combine(g, m)));
  return 1 / shortest;
}

}  // namespace

double resolution(const MeshPlan& plan) { return resolution_of_steps(plan.steps); }

std::optional<double> judge_softening(const Pseudopotential& ion, double spacing) {
  // Past the first, a bond is off by over 0.01 angstrom.
  constexpr double tolerated_share = 0.03, advised_share = 0.003;
  const GridNeeds needs(ion);
  if (needs.share_filtered(spacing) <= tolerated_share) return std::nullopt;
  return largest_spacing_where([&](double finer) { return needs.share_filtered(finer) <= advised_share; });
}

GridChoice choose_grid(std::span<const Pseudopotential> ions, const Cell& cell, const GridTolerances& tolerances,
                       bool fills_hollows) {
  // The egg-box of a hollow that stays falls as the fourth power of the spacing, so this leaves a third of it.
  constexpr double hollow_refinement = 0.75;
  // Nothing strains a molecule's grid. Its bonds feel only the change in the error as an atom's surroundings change.
  constexpr double molecules_allowance = 16;
  // The filter ripples a few steps out, which must stop short of the next atom. No bond is shorter than carbon's
  // radius suggests, however small the atom's inner shells make its own.
  constexpr double least_atom_radius = 1.66;
  // A crystal's volume feels the ripples of all its neighbours, so it gains little from large atoms.
  const double most_atom_radius = cell.is_periodic() ? 1.9 : std::numeric_limits<double>::infinity();
  const std::vector<GridNeeds> needs(ions.begin(), ions.end());

  Basis unit_steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int axis = 0; axis < cell.periodic_axes; ++axis) unit_steps[axis] = cell.edges[axis] / norm(cell.edges[axis]);
  // A cell that is far from its reduced form may get the grid of that, which resolves no less than a cubic one.
  const double resolved = std::min(1.0, std::round(1000 * resolution_of_steps(unit_steps)) / 1000);
  const double per_step = resolved < 0.8 ? 1 : resolved;

  const auto step_for = [&](int order) {
    return largest_spacing_where([&](double step) {
      for (std::size_t n = 0; n < needs.size(); ++n) {
        const GridNeeds& atom = needs[n];
        const double spacing = step * per_step, hollow = atom.is_hollow() && !fills_hollows ? hollow_refinement : 1;
        const double virial = tolerances.virial * bonding_electrons(ions[n].atomic_number) *
                              (cell.is_periodic() ? 1 : molecules_allowance);
        if (atom.share_filtered(spacing / hollow) > tolerances.share ||
            spacing >
                tolerances.spacing_per_radius * std::clamp(atom.mean_radius(), least_atom_radius, most_atom_radius) ||
            atom.false_virial(step, spacing, order) > virial)
          return false;
      }
      return true;
    });
  };
  // A run takes as long as the points, times the degree of a polynomial, which goes as 1 / step, times the work at a
  // point: the stencil's, and about as much again as order 4 has for all the rest.
  const auto cost = [](const GridChoice& choice) { return (4 + choice.order) / std::pow(choice.step, 4); };
  std::vector<GridChoice> candidates;
  double room = 0;
  for (const GridNeeds& atom : needs) room = std::max(room, atom.radius_leaving(tolerances.outside));
  for (const int order : {4, 6, 8}) {
    const double step = step_for(order);
    candidates.push_back({step, step * per_step, order, room});
  }
  return std::ranges::min(candidates, {}, cost);
}

Vec3 steps_dividing(const Structure& structure, double longest) {
  // Symmetry saves more than so many points cost.
  constexpr double most_excess = 1.15;
  const Cell& cell = structure.cell;
  Vec3 steps{longest, longest, longest};
  for (int axis = 0; axis < cell.periodic_axes; ++axis) {
    const double length = norm(cell.edges[axis]), least = std::max(4.0, std::min(length / longest, 1e6));
    const auto first_multiple = [&](long divisor) {
      long n = divisor * std::lround(std::ceil(least / divisor));
      while (!has_small_factors(n)) n += divisor;
      return n;
    };
    // Symmetry may turn an edge into another of its length.
    long divisor = 1;
    for (int other = 0; other < cell.periodic_axes; ++other)
      if (std::abs(norm(cell.edges[other]) / length - 1) < 1e-4)
        divisor = std::lcm(divisor, symmetric_divisor(structure, other));
    const long symmetric = first_multiple(divisor);
    steps[axis] = length / (symmetric <= most_excess * least ? symmetric : first_multiple(1));
  }
  return steps;
}

}  // namespace cuttle
