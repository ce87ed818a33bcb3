// heat FILE [Name=value]...
// Solves du/dt = D laplacian(u) on a periodic square by FFT, and compares with the exact spreading of a Gaussian.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cuttle/accel/configure.hpp>
#include <cuttle/accel/fft.hpp>
#include <cuttle/accel/host_dialect.hpp>
#include <cuttle/error.hpp>
#include <numbers>
#include <numeric>
#include <vector>

namespace {

namespace accel = cuttle::accel;

struct HeatOnHost {
#include "heat.cl"
};
const accel::Source heat_source{
    "heat.cl",
#include "heat.cl.inc"
};

double positive(const cuttle::Input& input, const char* name) {
  const double value = input.real(name);
  if (value <= 0) input.fail(name, "it must be positive");
  return value;
}

/// Along one axis: a Gaussian that had height 1 and the variance `initial`, with its periodic images.
double spread_gaussian(double x, double side, double initial, double variance) {
  double sum = 0;
  for (int image = -10; image <= 10; ++image) sum += std::exp(-std::pow(x + image * side, 2) / (2 * variance));
  return std::sqrt(initial / variance) * sum;
}

int solve(const cuttle::Input& input) {
  const long n = input.integer("Points"), steps = input.integer("Steps", 1);
  if (n < 2 || n > 32768) input.fail("Points", "it must be from 2 to 32768");
  if (steps < 1) input.fail("Steps", "it must be positive");
  const double side = positive(input, "Side"), diffusivity = positive(input, "Diffusivity");
  const double width = positive(input, "Width"), duration = positive(input, "Duration");
  const double spacing = side / n, rate = diffusivity * std::pow(2 * std::numbers::pi / side, 2) * duration / steps;

  const auto device = accel::open_context(input);
  accel::Context& context = *device;
  const accel::Kernel hot_spot(context, heat_source, "hot_spot", &HeatOnHost::hot_spot, {}, 64);
  const accel::Kernel decay(context, heat_source, "decay", &HeatOnHost::decay, {}, 64);
  const accel::Kernel row_sums(context, heat_source, "row_sums", &HeatOnHost::row_sums, {}, 64);
  accel::Buffer<double> u(context, n * n, "temperature"), sums(context, n, "row sums");
  accel::Buffer<std::complex<double>> modes(context, (n / 2 + 1) * n, "modes");
  const auto total_heat = [&] {
    row_sums(accel::groups(n), n, u, sums);
    const std::vector<double> rows = to_host(context, sums);
    return std::accumulate(rows.begin(), rows.end(), 0.0) * spacing * spacing;
  };

  hot_spot(accel::items(n, n), n, spacing, width, u);
  const double initial_heat = total_heat();
  const accel::FftLayout layout = accel::FftLayout::real({n, n});
  for (long step = 0; step < steps; ++step) {
    accel::fft_forward<double>(context, layout, u, modes);
    decay(accel::items(n / 2 + 1, n), n, rate, modes);
    accel::fft_inverse_overwrite<double>(context, layout, modes, u);
  }

  std::vector<double> exact(n);
  for (long i = 0; i < n; ++i) {
    exact[i] =
        spread_gaussian((i - 0.5 * n) * spacing, side, width * width, width * width + 2 * diffusivity * duration);
  }
  const std::vector<double> result = to_host(context, u);
  double error = 0;
  for (long p = 0; p < n * n; ++p) error = std::max(error, std::abs(result[p] - exact[p % n] * exact[p / n]));
  const double final_heat = total_heat();
  std::printf("heat %.12f -> %.12f, largest error %.1e\n", initial_heat, final_heat, error);
  if (error < 1e-9 && std::abs(final_heat / initial_heat - 1) < 1e-9) return 0;
  throw cuttle::NumericalError(
      "the result is inexact: the hot spot must be wider than the spacing and fit in the square");
}

}  // namespace

int main(int argc, char** argv) try {
  return solve(cuttle::Input::from_file(argc > 1 ? argv[1] : "inp", {argv + std::min(argc, 2), argv + argc}));
} catch (const cuttle::Error& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  return error.exit_status();
}
