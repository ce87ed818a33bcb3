#include "hamiltonian/libxc.hpp"

#include <xc.h>
#include <xc_funcs.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cuttle/error.hpp>
#include <numeric>
#include <span>
#include <string>

namespace cuttle {

namespace {

constexpr long libxc_batch = 256;
/// Some functionals overflow in the far tails. Below this density such a point is left out.
constexpr double negligible_density = 1e-9;
/// The slope of PBE's correlation is infinite where a spin is empty, and would keep electrons from ever entering it. So
/// where 1 - |zeta| is below this, that spin's term is held constant. It moves hydrogen's energy by 4e-8 Ha.
constexpr double least_minority_share = 1e-8;
/// No bound density falls by more than a factor e in the inverse of this, in bohr.
constexpr double steepest_decay = 100;

/// A mixed density, or one with a filtered core, may cross zero with a slope. Potentials such as Becke's are infinite
/// there. So each spin's density is raised to what its gradient needs.
void raise_to_gradients(std::span<double> rho, const double* sigma, int spins) {
  for (std::size_t n = 0; n < rho.size(); ++n)
    rho[n] = std::max(rho[n], std::sqrt(sigma[n / spins * (2 * spins - 1) + n % spins * 2]) / steepest_decay);
}

}  // namespace

void CloseLibxc::operator()(xc_func_type* functional) const {
  xc_func_end(functional);
  xc_func_free(functional);
}

LibxcFunctional open_libxc(int id, int spins, std::vector<double> parameters) {
  xc_func_type* functional = xc_func_alloc();
  if (xc_func_init(functional, id, spins) == 0) {
    if (!parameters.empty()) xc_func_set_ext_params(functional, parameters.data());
    return LibxcFunctional(functional);
  }
  xc_func_free(functional);
  throw InputError("libxc has no functional number " + std::to_string(id));
}

Libxc::Libxc(const Functional& functional, int spins) : functional_(functional), spins_(spins) {
  for (const Functional::Part& part : functional.parts()) {
    parts_.push_back(open_libxc(part.id, spins, part.parameters));
    if (part.is_gga && part.kind != Functional::Part::Kind::exchange)
      xc_func_set_zeta_threshold(parts_.back().get(), least_minority_share);
    if (part.id == XC_LDA_X_1D_SOFT) exchange_table_.emplace(*open_libxc(part.id, 1, part.parameters));
  }
}

void Libxc::set_parameters(int id, std::vector<double> parameters) {
  for (const LibxcFunctional& part : parts_)
    if (part->info->number == id) xc_func_set_ext_params(part.get(), parameters.data());
}

void Libxc::evaluate(const XcPoints& points) const {
  const int products = functional_.is_gga() ? 2 * spins_ - 1 : 0;
  bool finite = true;
#pragma omp parallel for schedule(dynamic, 4) reduction(&& : finite) if (points.count > 4 * libxc_batch)
  for (long first = 0; first < points.count; first += libxc_batch) {
    const long count = std::min(libxc_batch, points.count - first);
    std::fill_n(points.v_rho + first * spins_, count * spins_, 0.0);
    std::fill_n(points.v_sigma + first * products, count * products, 0.0);
    if (functional_.is_meta_gga()) {
      std::fill_n(points.v_laplacian + first * spins_, count * spins_, 0.0);
      std::fill_n(points.v_tau + first * spins_, count * spins_, 0.0);
    }
    std::fill_n(points.exchange + first, count, 0.0);
    std::fill_n(points.correlation + first, count, 0.0);
    for (std::size_t part = 0; part < parts_.size(); ++part) finite = add_part(part, points, first, count) && finite;
  }
  if (!finite)
    throw NumericalError("libxc gives values that are not finite for " + functional_.name() +
                         " at this density. Choose another XCFunctional.");
}

bool Libxc::add_part(std::size_t part, const XcPoints& points, long first, long count) const {
  const Functional::Part& about = functional_.parts()[part];
  const int products = about.is_gga ? 2 * spins_ - 1 : 0;
  std::array<double, 2 * libxc_batch> densities{};
  std::copy_n(points.rho + first * spins_, count * spins_, densities.begin());
  if (about.is_gga && !about.is_meta_gga)
    raise_to_gradients(std::span(densities).first(count * spins_), points.sigma + first * products, spins_);
  const double* rho = densities.data();
  std::array<double, libxc_batch> per_electron{};
  std::array<double, 2 * libxc_batch> v_rho{};
  std::array<double, 3 * libxc_batch> v_sigma{};
  std::array<double, 2 * libxc_batch> v_laplacian{}, v_tau{};
  const int metas = about.is_meta_gga ? spins_ : 0;
  // libxc ends the process if it is asked for an energy that the functional lacks.
  const xc_func_type* handle = parts_[part].get();
  if (about.id == XC_LDA_X_1D_SOFT) {
    exchange_table_->evaluate(count, spins_, rho, per_electron.data(), v_rho.data());
  } else if (about.is_meta_gga) {
    const double *sigma = points.sigma + first * products, *laplacian = points.laplacian + first * spins_,
                 *tau = points.tau + first * spins_;
    if (about.has_energy)
      xc_mgga_exc_vxc(handle, count, rho, sigma, laplacian, tau, per_electron.data(), v_rho.data(), v_sigma.data(),
                      v_laplacian.data(), v_tau.data());
    if (!about.has_energy)
      xc_mgga_vxc(handle, count, rho, sigma, laplacian, tau, v_rho.data(), v_sigma.data(), v_laplacian.data(),
                  v_tau.data());
  } else if (about.is_gga) {
    const double* sigma = points.sigma + first * products;
    if (about.has_energy) xc_gga_exc_vxc(handle, count, rho, sigma, per_electron.data(), v_rho.data(), v_sigma.data());
    if (!about.has_energy) xc_gga_vxc(handle, count, rho, sigma, v_rho.data(), v_sigma.data());
  } else {
    if (about.has_energy) xc_lda_exc_vxc(handle, count, rho, per_electron.data(), v_rho.data());
    if (!about.has_energy) xc_lda_vxc(handle, count, rho, v_rho.data());
  }

  double* energy = about.kind == Functional::Part::Kind::exchange ? points.exchange : points.correlation;
  const auto sum_at = [](const double* values, long i, int n) {
    return std::accumulate(values + i * n, values + (i + 1) * n, 0.0);
  };
  bool finite = true;
  for (long i = 0; i < count; ++i) {
    const double density = sum_at(rho, i, spins_);
    if (!std::isfinite(per_electron[i] + sum_at(v_rho.data(), i, spins_) + sum_at(v_sigma.data(), i, products) +
                       sum_at(v_laplacian.data(), i, metas) + sum_at(v_tau.data(), i, metas))) {
      finite = finite && density < negligible_density;
      continue;
    }
    energy[first + i] += density * per_electron[i];
    for (long k = i * spins_; k < (i + 1) * spins_; ++k) points.v_rho[first * spins_ + k] += v_rho[k];
    for (long k = i * products; k < (i + 1) * products; ++k) points.v_sigma[first * products + k] += v_sigma[k];
    for (long k = i * metas; k < (i + 1) * metas; ++k) {
      points.v_laplacian[first * spins_ + k] += v_laplacian[k];
      points.v_tau[first * spins_ + k] += v_tau[k];
    }
  }
  return finite;
}

}  // namespace cuttle
