#include "scf/open_shell.hpp"

#include <numeric>

namespace cuttle {

bool fills_a_level_unequally(long blocks, std::span<const double> eigenvalues, std::span<const double> occupations,
                             double width) {
  constexpr double least_difference = 1e-4;
  const long levels = std::ssize(eigenvalues) / blocks, states = std::ssize(occupations) / blocks;
  for (long block = 0; block < blocks; ++block) {
    const auto occupation = [&](long state) { return state < states ? occupations[block * states + state] : 0; };
    for (long state = 1; state < levels; ++state)
      if (eigenvalues[block * levels + state] - eigenvalues[block * levels + state - 1] < width &&
          std::abs(occupation(state) - occupation(state - 1)) > least_difference)
        return true;
  }
  return false;
}

Field aligning_potential(accel::Context& context, const Mesh& mesh, const System& system) {
  // It splits a p shell by about a third of this, in Ha.
  constexpr double strength = 0.01;
  const std::vector<Vec3> atoms = system.structure.positions();
  const Vec3 middle = std::accumulate(atoms.begin(), atoms.end(), Vec3{}) / static_cast<double>(atoms.size());
  std::vector<double> values(mesh.size());
  for (long point = 0; point < mesh.size(); ++point) {
    const Vec3 d = mesh.position(point) - middle;
    values[point] = strength * (d.x * d.x - d.z * d.z) / (1 + dot(d, d));
  }
  return {context, mesh, 1, values, "aligning potential"};
}

}  // namespace cuttle
