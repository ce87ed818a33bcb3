#pragma once

#include <array>
#include <optional>
#include <span>

#include "grid/stencil.hpp"
#include "hamiltonian/projectors.hpp"

namespace cuttle {

/// a + b H
struct LinearFactor {
  Complex a, b;
};
/// A polynomial in H as a product. A factor reads and writes the states once, where a step of Horner's rule or of
/// Chebyshev's recurrence would read them twice.
using Polynomial = std::vector<LinearFactor>;

/// The polynomial with these roots that has `value` at `x`. Its factors are in Leja's order, which keeps the partial
/// products, and so the rounding errors, small.
Polynomial polynomial_from_roots(std::vector<Complex> roots, double x, Complex value);

/// H = (p + k + A / c)^2 / 2 + local potential + projectors. Calls that take a batch are collective over the domains.
class Hamiltonian {
 public:
  /// The arguments must outlive it. The local potential starts as zero.
  Hamiltonian(const Runtime& runtime, const Domain& domain, const System& system);

  const Runtime& runtime() const { return runtime_; }
  const Domain& domain() const { return domain_; }
  const Projectors& projectors() const { return *projectors_; }
  /// The whole local potential, for each spin.
  accel::View<double> potential() { return potential_; }

  /// Moves the projectors to where the system's atoms are now.
  void follow_ions();
  void set_vector_potential(Vec3 vector_potential);

  /// `out` must overlap no input.
  void apply(const Update& update, const Batch& in, const Batch& out) const;
  void apply(const Polynomial& polynomial, const Batch& psi) const;
  /// The same with the caller's scratch batch. `shifts` are as in Update.
  void apply(const Polynomial& polynomial, const Batch& psi, const Batch& scratch,
             accel::View<const double> shifts) const;
  /// One component of the velocity i [H, r], on complex states.
  void apply_velocity(int axis, const Batch& in, const Batch& out);

 private:
  const Runtime& runtime_;
  const Domain& domain_;
  const System& system_;
  Stencil stencil_;
  std::vector<Vec3> wave_vectors_;
  Star kinetic_;
  accel::Buffer<double> potential_;
  std::optional<Projectors> projectors_;
  /// Made when the velocity is first applied.
  std::array<Projectors::Values, 3> moments_;
  accel::Buffer<double> no_potential_;
};

}  // namespace cuttle
