#include "ions/vibrations.hpp"

#include <lapacke.h>

#include <algorithm>
#include <numeric>

#include "basic/units.hpp"
#include "cuttle/error.hpp"

namespace cuttle {
namespace {

/// Whether vectors with this sum of v v^T reach well into all three dimensions.
bool spans_space(const Tensor& sum) {
  // It is 1 for three orthogonal vectors. Much less would magnify the noise of the forces.
  constexpr double least_evenness = 0.4;
  const double mean = (sum[0].x + sum[1].y + sum[2].z) / 3;
  return determinant(sum.rows) > least_evenness * mean * mean * mean;
}

/// The fewest directions whose images under the rotations span space.
std::vector<Vec3> spanning_directions(std::span<const Tensor> rotations) {
  std::vector<Vec3> candidates{{1, 0, 0},  {0, 1, 0},  {0, 0, 1}, {1, 1, 0},  {1, 0, 1},  {0, 1, 1}, {1, -1, 0},
                               {1, 0, -1}, {0, 1, -1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}};
  std::vector<Tensor> sums;
  for (Vec3& direction : candidates) {
    direction = direction / norm(direction);
    Tensor& sum = sums.emplace_back();
    for (const Tensor& rotation : rotations) sum += outer(rotation * direction, rotation * direction);
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    if (spans_space(sums[i])) return {candidates[i]};
  for (std::size_t i = 0; i < sums.size(); ++i)
    for (std::size_t j = 0; j < i; ++j)
      if (spans_space(sums[i] + sums[j])) return {candidates[j], candidates[i]};
  return {candidates[0], candidates[1], candidates[2]};
}

/// u^T matrix u
double curvature_along(std::span<const double> matrix, std::span<const double> u) {
  double sum = 0;
  for (std::size_t i = 0; i < u.size(); ++i)
    sum += u[i] * std::inner_product(u.begin(), u.end(), &matrix[i * u.size()], 0.0);
  return sum;
}

/// A relaxation leaves a linear molecule slightly bent. Its turn about the axis is then as stiff as the bend itself,
/// while that of a molecule at a bent minimum costs nothing.
bool is_a_bend(std::span<const double> matrix, std::span<const double> turn, Vec3 axis) {
  std::vector<Vec3> bend = unflatten(turn);
  for (Vec3& move : bend) move = cross(axis, move);
  return curvature_along(matrix, turn) > std::abs(curvature_along(matrix, flatten(bend))) / 2;
}

/// Orthonormal translations and free rotations, in mass-weighted coordinates, as the dynamical matrix has them.
std::vector<std::vector<double>> rigid_motions(const Structure& structure, std::span<const double> masses,
                                               Vec3 static_field, std::span<const double> matrix) {
  // A molecule is linear if its atoms are nearer than the first to an axis, in bohr and in the mean. It may be if they
  // are nearer than the second.
  constexpr double linear_within = 0.01, nearly_linear_within = 0.2;
  const double total_mass = std::reduce(masses.begin(), masses.end());
  std::vector<std::vector<double>> motions;
  const auto add = [&](Vec3 translation, Vec3 rotation) {
    std::vector<Vec3> moves(masses.size());
    for (std::size_t atom = 0; atom < masses.size(); ++atom)
      moves[atom] =
          std::sqrt(masses[atom] / total_mass) * (translation + cross(rotation, structure.atoms[atom].position));
    std::vector<double> motion = flatten(moves);
    for (const std::vector<double>& other : motions) {
      const double overlap = std::inner_product(other.begin(), other.end(), motion.begin(), 0.0);
      for (std::size_t i = 0; i < motion.size(); ++i) motion[i] -= overlap * other[i];
    }
    const double length = std::sqrt(std::inner_product(motion.begin(), motion.end(), motion.begin(), 0.0));
    if (length < linear_within) return 0.0;
    for (double& value : motion) value /= length;
    motions.push_back(std::move(motion));
    return length;
  };
  for (const Vec3 axis : Tensor::unit().rows) add(axis, {});

  const int periodic = structure.cell.periodic_axes;
  if (static_field != Vec3{}) {
    if (periodic == 0) add({}, static_field / norm(static_field));
  } else if (periodic == 1) {
    add({}, {1, 0, 0});
  } else if (periodic == 0) {
    // The last axis runs along the molecule, so that all that is left of it is what bends a nearly linear one.
    const std::vector<Vec3> r = structure.positions();
    const Vec3 along = std::ranges::max(r, {}, [&](Vec3 other) { return norm(other - r[0]); }) - r[0];
    const Vec3 across = cross(along, std::abs(along.x) < norm(along) / 2 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
    for (const Vec3 axis : {across, cross(along, across)}) add({}, axis / norm(axis));
    const double off_axis = add({}, along / norm(along));
    if (off_axis > 0 && off_axis < nearly_linear_within && is_a_bend(matrix, motions.back(), along / norm(along)))
      motions.pop_back();
  }
  return motions;
}

/// Replaces a symmetric matrix by its eigenvectors, one after the other, and returns the rising eigenvalues.
std::vector<double> solve_symmetric(std::vector<double>& matrix, int size) {
  std::vector<double> values(size);
  if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', size, matrix.data(), size, values.data()) != 0)
    throw NumericalError("The dynamical matrix could not be diagonalised.");
  return values;
}

/// matrix = (1 - u u^T) matrix (1 - u u^T) + eigenvalue u u^T
void set_eigenvector(std::vector<double>& matrix, std::span<const double> u, double eigenvalue) {
  const std::size_t size = u.size();
  std::vector<double> image(size);
  for (std::size_t i = 0; i < size; ++i) image[i] = std::inner_product(u.begin(), u.end(), &matrix[i * size], 0.0);
  const double along = std::inner_product(u.begin(), u.end(), image.begin(), 0.0) + eigenvalue;
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < size; ++j)
      matrix[i * size + j] += along * u[i] * u[j] - u[i] * image[j] - image[i] * u[j];
}

}  // namespace

std::vector<Displacement> plan_displacements(std::span<const AtomSymmetry> symmetries, double length) {
  std::vector<Displacement> plan;
  std::vector<bool> covered(symmetries.front().image.size());
  for (int atom = 0; atom < std::ssize(covered); ++atom) {
    if (covered[atom]) continue;
    std::vector<Tensor> of_site;
    for (const AtomSymmetry& symmetry : symmetries) {
      covered[symmetry.image[atom]] = true;
      if (symmetry.image[atom] == atom) of_site.push_back(symmetry.rotation);
    }
    for (const Vec3 direction : spanning_directions(of_site)) {
      plan.push_back({atom, length * direction});
      const auto reverses = [&](const Tensor& rotation) { return norm(rotation * direction + direction) < 1e-3; };
      if (std::ranges::none_of(of_site, reverses)) plan.push_back({atom, -length * direction});
    }
  }
  return plan;
}

ForceConstants fit_force_constants(std::span<const DisplacementResponse> responses,
                                   std::span<const AtomSymmetry> symmetries, double charge) {
  // By least squares, the matrix that takes displacements u to changes y is (sum of y u^T) (sum of u u^T)^-1.
  const std::size_t atoms = symmetries.front().image.size(), size = 3 * atoms;
  std::vector<Tensor> u_u(atoms), dipole_u(atoms), force_u(atoms * atoms);
  for (const AtomSymmetry& symmetry : symmetries)
    for (const auto& [displacement, forces, dipole] : responses) {
      const std::size_t moved = symmetry.image[displacement.atom];
      const Vec3 u = symmetry.rotation * displacement.vector;
      u_u[moved] += outer(u, u);
      dipole_u[moved] += outer(symmetry.rotation * dipole, u);
      for (std::size_t atom = 0; atom < atoms; ++atom) {
        if (static_cast<int>(atom) == displacement.atom) continue;
        const Tensor part = outer(symmetry.rotation * forces[atom], u);
        force_u[moved * atoms + symmetry.image[atom]] += part;
        force_u[moved * atoms + moved] += -1 * part;
      }
    }

  ForceConstants constants{std::vector<double>(size * size), std::vector<Vec3>(size)};
  std::vector<double>& hessian = constants.hessian;
  Basis excess_charge = (-charge * Tensor::unit()).rows;
  for (std::size_t i = 0; i < size; ++i) {
    const Vec3 inverse = dual(u_u[i / 3].rows)[i % 3];
    excess_charge[i % 3] += constants.born_charges[i] = dipole_u[i / 3] * inverse;
    for (std::size_t j = 0; j < size; ++j)
      hessian[i * size + j] = -dot(force_u[i / 3 * atoms + j / 3].rows[j % 3], inverse);
  }
  for (std::size_t i = 0; i < size; ++i) constants.born_charges[i] -= excess_charge[i % 3] / atoms;

  const double largest = std::abs(std::ranges::max(hessian, {}, [](double entry) { return std::abs(entry); }));
  for (std::size_t i = 0; i < size && largest > 0; ++i)
    for (std::size_t j = 0; j < i; ++j) {
      double &lower = hessian[i * size + j], &upper = hessian[j * size + i];
      constants.asymmetry = std::max(constants.asymmetry, std::abs(lower - upper) / largest);
      lower = upper = (lower + upper) / 2;
    }
  return constants;
}

double NormalMode::intensity() const {
  // Avogadro's number / (12 epsilon_0 c^2), in km/mol for a derivative in e / sqrt(amu).
  constexpr double km_per_mol = 974.8801;
  return km_per_mol * units::amu * dot(dipole_derivative, dipole_derivative);
}

std::vector<NormalMode> normal_modes(const ForceConstants& constants, const Structure& structure,
                                     std::span<const double> masses, Vec3 static_field) {
  const int size = 3 * static_cast<int>(masses.size());
  std::vector<double> matrix = constants.hessian;
  double bound = 0;
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j) bound += std::abs(matrix[i * size + j] /= std::sqrt(masses[i / 3] * masses[j / 3]));
  // The rigid motions are put below all other eigenvalues, so that no soft mode can mix with them.
  const std::vector<std::vector<double>> rigid = rigid_motions(structure, masses, static_field, matrix);
  for (const std::vector<double>& motion : rigid) set_eigenvector(matrix, motion, -2 * bound);
  const std::vector<double> squares = solve_symmetric(matrix, size);

  std::vector<NormalMode> modes;
  modes.reserve(size);
  for (const std::vector<double>& motion : rigid) modes.push_back({0, unflatten(motion), {}, true});
  for (int n = static_cast<int>(rigid.size()); n < size; ++n) {
    const std::span<double> vector = std::span(matrix).subspan(n * size, size);
    if (std::ranges::max(vector, {}, [](double value) { return std::abs(value); }) < 0)
      for (double& value : vector) value = -value;
    Vec3 derivative;
    for (int i = 0; i < size; ++i) derivative += vector[i] / std::sqrt(masses[i / 3]) * constants.born_charges[i];
    modes.push_back({std::copysign(std::sqrt(std::abs(squares[n])), squares[n]), unflatten(vector), derivative});
  }
  std::ranges::stable_sort(modes, {}, &NormalMode::frequency);
  return modes;
}

}  // namespace cuttle
