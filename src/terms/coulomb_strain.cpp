#include "terms/coulomb_strain.hpp"

#include <numeric>

#include "grid/coulomb_kernel.hpp"
#include "grid/fftw_plan.hpp"

namespace cuttle {
namespace {

/// On one thread of the host. For one transform that is faster than making a plan for a device or for many threads.
std::vector<Complex> half_spectrum(accel::Context& context, ConstField field, Int3 n) {
  std::vector<double> values = accel::to_host(context, field);
  values.resize(static_cast<std::size_t>(n[0]) * n[1] * n[2]);  // a sheet gains planes of zeros
  std::vector<Complex> waves((n[0] / 2 + 1L) * n[1] * n[2]);
  const FftwPlan plan(fftw_plan_dft_r2c_3d(n[2], n[1], n[0], values.data(),
                                           reinterpret_cast<fftw_complex*>(waves.data()), FFTW_ESTIMATE));
  fftw_execute(plan.get());
  return waves;
}

/// Waves that agree on the grid. The Coulomb kernel is that of the shortest G among them.
class Aliases {
 public:
  explicit Aliases(const Basis& zone) {
    for (int n = 0; n < std::ssize(shifts_); ++n) {
      const Vec3 shift = shifts_[n] = combine(zone, to_vec3({n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1}));
      if (shift != Vec3{}) surely_shortest_ = std::min(surely_shortest_, (1 - tie) * dot(shift, shift) / 4);
    }
  }

  /// G G^T / G^4. At the edge of the zone it is the mean over the equally short ones.
  Tensor kernel_slope(Vec3 wave) const {
    double least = dot(wave, wave);
    if (least < surely_shortest_) return 1 / (least * least) * outer(wave, wave);
    for (const Vec3 shift : shifts_) least = std::min(least, dot(wave + shift, wave + shift));
    Tensor sum;
    int count = 0;
    for (const Vec3 shift : shifts_) {
      if (dot(wave + shift, wave + shift) > (1 + tie) * least) continue;
      sum += outer(wave + shift, wave + shift);
      ++count;
    }
    return 1 / (count * least * least) * sum;
  }

 private:
  static constexpr double tie = 1e-9;
  std::array<Vec3, 27> shifts_;
  double surely_shortest_ = HUGE_VAL;
};

/// The like of kernel_slope for 4 pi (1 - cos(G_z reach) exp(-g reach)) / G^2, where g is the part of G in the plane.
Tensor sheet_slope(const Aliases& aliases, Vec3 wave, double reach) {
  if (wave.x == 0 && wave.y == 0) return {};
  const Tensor in_plane = aliases.kernel_slope({wave.x, wave.y, 0});
  const double g2 = 1 / (in_plane[0].x + in_plane[1].y), g = std::sqrt(g2), whole = g2 + wave.z * wave.z;
  const double at_cut = std::cos(wave.z * reach) * std::exp(-g * reach);
  return g2 * g2 / whole * ((1 - at_cut) / whole - at_cut * reach / (2 * g)) * in_plane;
}

}  // namespace

Tensor coulomb_strain_derivative(accel::Context& context, ConstField a, ConstField b) {
  const Mesh& mesh = a.mesh();
  const Int3 n = CoulombKernel::period_for(mesh, Images::periodic_axes);
  const std::vector<Complex> first = half_spectrum(context, a, n);
  const std::vector<Complex> other = b.empty() ? std::vector<Complex>() : half_spectrum(context, b, n);
  const std::vector<Complex>& second = b.empty() ? first : other;
  Basis zone = dual(mesh.steps());
  for (Vec3& edge : zone) edge = 2 * pi * edge;
  const Aliases aliases(zone);
  const auto turns = [&](int k, int axis) { return static_cast<double>(2 * k > n[axis] ? k - n[axis] : k) / n[axis]; };

  std::vector<Tensor> planes(n[2]);
#pragma omp parallel for schedule(dynamic)
  for (int z = 0; z < n[2]; ++z) {
    Tensor sum;
    for (int y = 0; y < n[1]; ++y)
      for (int x = y == 0 && z == 0 ? 1 : 0; 2 * x <= n[0]; ++x) {
        const long at = x + (n[0] / 2 + 1) * (y + static_cast<long>(n[1]) * z);
        // The spectrum of a real field leaves out the mirror images of most waves.
        const int copies = x == 0 || 2 * x == n[0] ? 1 : 2;
        const Vec3 wave = combine(zone, {turns(x, 0), turns(y, 1), turns(z, 2)});
        sum += copies * (std::conj(first[at]) * second[at]).real() *
               (mesh.is_periodic(2) ? aliases.kernel_slope(wave)
                                    : sheet_slope(aliases, wave, n[2] * mesh.steps()[2].z / 2));
      }
    planes[z] = sum;
  }
  return 8 * pi * mesh.volume_element() / (static_cast<double>(n[0]) * n[1] * n[2]) *
         std::accumulate(planes.begin(), planes.end(), Tensor{});
}

}  // namespace cuttle
