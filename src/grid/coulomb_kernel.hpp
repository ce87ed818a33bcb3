#pragma once

#include <vector>

#include "basic/communicator.hpp"
#include "grid/mesh.hpp"

namespace cuttle {

/// The Fourier coefficients of 1/r on a periodic grid that holds a mesh's bounding box in its corner. Convolving with
/// them gives a finite mesh the potential in free space, and a periodic one 4 pi / G^2.
class CoulombKernel {
 public:
  /// The size of that grid. All solvers use it, because the potential of a rough density depends on it a little.
  static Int3 period_for(const Mesh& mesh);
  /// How many frequencies are stored along each axis: those up to period / 2 of x, and of y and z where the kernel is
  /// even in each.
  static Int3 stored_extent(const Mesh& mesh, Int3 period);

  /// For these frequencies of x. A finite mesh needs even periods.
  CoulombKernel(const Mesh& mesh, Int3 period, Range x_frequencies);

  Int3 extent() const { return extent_; }
  /// The coefficients along z. A frequency k past the extent is found at period - k.
  const double* line(long kx, int ky) const { return &values_[offset(kx, ky < extent_[1] ? ky : period_[1] - ky)]; }

 private:
  long offset(long kx, int ky) const { return ((kx - x_frequencies_.begin) * extent_[1] + ky) * extent_[2]; }
  void fill_periodic(const Mesh& mesh);
  void fill_long_range(Vec3 spacing, double alpha);
  void add_short_range(Vec3 spacing, double alpha);

  Int3 period_, extent_;
  Range x_frequencies_;
  std::vector<double> values_;
};

}  // namespace cuttle
