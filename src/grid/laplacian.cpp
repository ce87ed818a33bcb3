#include "grid/laplacian.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace cuttle {
namespace {

constexpr std::array<Int3, 10> lattice_diagonals{{{1, 1, 0},
                                                  {1, -1, 0},
                                                  {0, 1, 1},
                                                  {0, 1, -1},
                                                  {1, 0, 1},
                                                  {1, 0, -1},
                                                  {1, 1, 1},
                                                  {1, 1, -1},
                                                  {1, -1, 1},
                                                  {1, -1, -1}}};

/// What a second difference along d holds of the mixed derivatives yz, zx and xy.
Vec3 mixed_part(Int3 d) { return to_vec3({d[1] * d[2], d[2] * d[0], d[0] * d[1]}); }

/// The diagonals supply the mixed derivatives, and the axes the rest. Empty if these diagonals cannot.
std::vector<Arm> arms_with(const Basis& steps, const std::array<Int3, 3>& diagonals) {
  const Basis parts{mixed_part(diagonals[0]), mixed_part(diagonals[1]), mixed_part(diagonals[2])};
  if (determinant(parts) == 0) return {};
  const Basis g = dual(steps);
  const Vec3 weights = project(dual(parts), {dot(g[1], g[2]), dot(g[2], g[0]), dot(g[0], g[1])});
  std::vector<Arm> arms{{{1, 0, 0}, dot(g[0], g[0])}, {{0, 1, 0}, dot(g[1], g[1])}, {{0, 0, 1}, dot(g[2], g[2])}};
  const double negligible = 1e-12 * std::min({arms[0].weight, arms[1].weight, arms[2].weight});
  for (int i = 0; i < 3; ++i) {
    if (std::abs(weights[i]) <= negligible) continue;
    for (int axis = 0; axis < 3; ++axis) arms[axis].weight -= weights[i] * std::abs(diagonals[i][axis]);
    arms.push_back({diagonals[i], weights[i]});
  }
  return arms;
}

/// The size of the leading error: long arms and cancelling weights both add to it.
double truncation_error(const Basis& steps, const std::vector<Arm>& arms) {
  double sum = 0;
  for (const Arm& arm : arms) sum += std::abs(arm.weight) * std::pow(norm(combine(steps, to_vec3(arm.direction))), 4);
  return sum;
}

}  // namespace

std::vector<Arm> laplacian_arms(const Basis& steps) {
  std::vector<Arm> best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < lattice_diagonals.size(); ++k)
    for (std::size_t j = 0; j < k; ++j)
      for (std::size_t i = 0; i < j; ++i) {
        const auto arms = arms_with(steps, {lattice_diagonals[i], lattice_diagonals[j], lattice_diagonals[k]});
        const double error = truncation_error(steps, arms);
        if (arms.empty() || error >= least * (1 - 1e-9)) continue;
        least = error;
        best = arms;
      }
  return best;
}

bool resists_all_waves(const Basis& steps) {
  const std::vector<Arm> arms = laplacian_arms(steps);
  const Basis g = dual(steps);
  // A wave whose sign alternates along some axes, against the longest plane wave with the same values at the points.
  for (int pattern = 1; pattern < 8; ++pattern) {
    const Vec3 alternates = to_vec3({pattern & 1, pattern >> 1 & 1, pattern >> 2});
    double stiffness = 0, exact = std::numeric_limits<double>::infinity();
    for (const Arm& arm : arms)
      if (std::lround(dot(alternates, to_vec3(arm.direction))) % 2 != 0) stiffness += arm.weight;
    for (int n = 0; n < 125; ++n) {
      const Vec3 k = combine(g, alternates + 2 * to_vec3({n % 5 - 2, n / 5 % 5 - 2, n / 25 - 2}));
      exact = std::min(exact, dot(k, k));
    }
    if (stiffness < 0.25 * exact) return false;
  }
  return true;
}

}  // namespace cuttle
