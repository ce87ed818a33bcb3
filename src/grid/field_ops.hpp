#pragma once

#include <cuttle/accel/context.hpp>
#include <vector>

#include "grid/mesh.hpp"

// Small operations on fields in a context's memory. Those that return numbers wait for the device once. Their sums
// repeat bit for bit on one device, with any number of threads.

namespace cuttle {

struct ScaledField {
  double factor;
  accel::View<const double> field;
};
/// result = the sum of one to four terms, each of the result's size. The result may be one of them.
void linear_combination(accel::Context& context, const std::vector<ScaledField>& terms, accel::View<double> result);

struct FieldPair {
  accel::View<const double> a, b;
};
/// For each pair, `weight` times the sum of a b. An empty b stands for 1. With the volume element as the weight,
/// these are integrals.
std::vector<double> dot_products(accel::Context& context, const std::vector<FieldPair>& pairs, double weight = 1);

/// `weight` times the sum of |a - b|. An empty b stands for 0.
double absolute_difference(accel::Context& context, accel::View<const double> a, accel::View<const double> b,
                           double weight = 1);

/// The moments of densities about the origin.
class Multipoles {
 public:
  /// The mesh must outlive it.
  Multipoles(accel::Context& context, const Mesh& mesh, int lmax = 1);

  /// (lmax + 1)^2
  int count() const { return (lmax_ + 1) * (lmax_ + 1); }
  /// For each of the fields in `density`, `count()` integrals, as in Octopus's multipoles file: of n; of n x, n y and
  /// n z; and from l = 2 on of n r^l Y_lm, for m = -l ... l. The Y_lm are real and orthonormal, with sines for m < 0
  /// and the sign (-1)^m.
  std::vector<double> operator()(accel::View<const double> density) const;

 private:
  accel::Context& context_;
  const Mesh& mesh_;
  int lmax_;
  accel::Buffer<int> cells_;
  accel::Buffer<double> frame_;
};

}  // namespace cuttle
