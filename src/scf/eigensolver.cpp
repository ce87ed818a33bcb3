#include "scf/eigensolver.hpp"

#include <fmt/format.h>

#include "grid/batch_ops.hpp"
#include "scf/subspace.hpp"

namespace cuttle {

long Eigensolver::subspace_size(long wanted, long needed) {
  const long size = std::max(wanted + 2, needed + std::max(4L, needed / 10));
  // Real states go in pairs, and matrix products like multiples of eight.
  return size < 64 ? size + size % 2 : wanted >= needed + needed / 10 ? padded(wanted) : padded(size);
}

Eigensolver::Eigensolver(const Hamiltonian& hamiltonian, long blocks, long wanted, long needed, bool is_complex)
    : hamiltonian_(hamiltonian),
      wanted_(wanted),
      states_(hamiltonian.runtime(), hamiltonian.domain(), blocks, subspace_size(wanted, needed), is_complex),
      work_(hamiltonian.runtime(), hamiltonian.domain(), blocks, states_.size(), is_complex) {
  if (2 * states_.size() > hamiltonian.domain().mesh().size())
    throw InputError(
        fmt::format("The grid has {} points, too few for {} states. Make Spacing smaller or the box larger.",
                    hamiltonian.domain().mesh().size(), wanted));
  randomize(hamiltonian.runtime().context, hamiltonian.domain(), states_.mine());
}

double Eigensolver::highest() const { return std::ranges::max(eigenvalues_); }

void Eigensolver::filter(double cut, int degree, double max_gain) {
  const double lowest = std::min(spectrum_.low, std::ranges::min(eigenvalues_));
  cut = std::clamp(cut, lowest + 1e-3, spectrum_.high - 0.05 * spectrum_.width());
  const double centre = (spectrum_.high + cut) / 2, radius = (spectrum_.high - cut) / 2;
  // What a state has of the lowest one gains on it by up to max_gain, which the overlap matrix must be able to bear.
  degree = std::min(degree, static_cast<int>(std::acosh(max_gain) / std::acosh((centre - lowest) / radius)));
  degree = std::max(2, degree + degree % 2);

  std::vector<Complex> roots(degree);
  for (int j = 0; j < degree; ++j) roots[j] = centre + radius * std::cos(pi * (j + 0.5) / degree);
  const Polynomial chebyshev = polynomial_from_roots(roots, lowest, 1.0);
  for (const Batch& psi : states_.batches()) hamiltonian_.apply(chebyshev, psi);
  eigenvalues_ = rayleigh_ritz(hamiltonian_, states_, work_);
}

void Eigensolver::start() {
  spectrum_ = estimate_spectrum(hamiltonian_, states_.blocks(), states_.is_complex());
  const int degree = static_cast<int>(2 * std::sqrt(spectrum_.width()));
  eigenvalues_ = rayleigh_ritz(hamiltonian_, states_, work_);
  // The Ritz values of random states say nothing of where to cut.
  if (const double guess = spectrum_.low + 0.05 * spectrum_.width(); highest() > guess) filter(guess, degree, 1e4);
  for (int pass = 0; pass < 12; ++pass) {
    const double cut = highest();
    filter(cut, degree, 1e5);
    if (cut - highest() < 0.1) break;
  }
}

void Eigensolver::improve(double level, double reduction) {
  // At a distance d below the cut, a Chebyshev polynomial grows by exp(2 sqrt(d / width)) with each degree.
  const double cut = highest(), rate = 2 * std::sqrt(std::max(cut - level, 0.02) / (spectrum_.high - cut));
  filter(cut, static_cast<int>(std::acosh(reduction) / rate), 1e8);
}

std::vector<double> Eigensolver::wanted_only(std::span<const double> all) const {
  std::vector<double> values;
  for (auto block = all.begin(); block != all.end(); block += states_.size())
    values.insert(values.end(), block, block + wanted_);
  return values;
}

std::vector<double> Eigensolver::eigenvalues() const { return wanted_only(eigenvalues_); }

std::vector<double> Eigensolver::select(std::span<const double> values) const {
  std::vector<double> all(states_.blocks() * states_.size());
  for (long n = 0; n < std::ssize(values); ++n) all[n / wanted_ * states_.size() + n % wanted_] = values[n];
  return states_.select(all);
}

std::vector<double> Eigensolver::residuals() const {
  accel::Context& context = hamiltonian_.runtime().context;
  std::vector<StateFactors> factors;
  for (const double eigenvalue : states_.select(eigenvalues_)) factors.push_back({-eigenvalue, 1});
  StateDots dots(context, hamiltonian_.domain(), states_.mine());
  for (const Batch& psi : states_.batches()) {
    const Scratch residual(context, psi);
    hamiltonian_.apply(Update{}, psi, residual);
    combine_states(context, std::span(factors).subspan(psi.offset, psi.count()), psi, residual);
    dots.take(residual, residual);
  }
  std::vector<double> norms = wanted_only(states_.collect(dots.values()));
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

}  // namespace cuttle
