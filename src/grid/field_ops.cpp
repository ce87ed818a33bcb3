#include "grid/field_ops.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cuttle/accel/host_dialect.hpp>
#include <numeric>
#include <stdexcept>

namespace cuttle {

namespace {

struct FieldOpsHost {
#include "grid/field_ops.cl"
};
const accel::Source field_ops_source{
    "field_ops.cl",
#include "grid/field_ops.cl.inc"
};

/// The groups' parts of several sums. The split depends on the number of terms alone.
class PartialSums {
 public:
  PartialSums(accel::Context& context, std::size_t sums, std::size_t most_terms)
      : groups(std::clamp<long>(static_cast<long>(most_terms / 1024), 1, 256)),
        context_(context),
        parts_(context, sums * groups, "partial sums") {}

  long chunk(std::size_t terms) const { return (static_cast<long>(terms) + groups - 1) / groups; }
  accel::View<double> from(std::size_t sum) { return parts_.sub(sum * groups); }

  std::vector<double> totals(double weight) const {
    const std::vector<double> parts = accel::to_host(context_, parts_);
    std::vector<double> totals;
    for (auto first = parts.begin(); first != parts.end(); first += groups)
      totals.push_back(weight * std::accumulate(first, first + groups, 0.0));
    return totals;
  }

  const long groups;

 private:
  accel::Context& context_;
  accel::Buffer<double> parts_;
};

void require_same_size(std::size_t a, std::size_t b) {
  if (a != b) throw std::invalid_argument("the fields of an operation differ in size");
}

double harmonic_normalisation(int l, int m) {
  double square = (m == 0 ? 1 : 2) * (2 * l + 1) / (4 * pi);
  for (int k = l - std::abs(m) + 1; k <= l + std::abs(m); ++k) square /= k;
  return std::sqrt(square);
}

}  // namespace

void linear_combination(accel::Context& context, const std::vector<ScaledField>& terms, accel::View<double> result) {
  std::array<ScaledField, 4> t{};
  if (terms.empty() || terms.size() > t.size()) throw std::invalid_argument("a linear combination has 1 to 4 terms");
  for (const ScaledField& term : terms) require_same_size(term.field.size(), result.size());
  std::copy(terms.begin(), terms.end(), t.begin());
  const accel::Kernel kernel(context, field_ops_source, "combine_fields", &FieldOpsHost::combine_fields);
  const long n = static_cast<long>(result.size());
  kernel(accel::items(n), n, terms.size(), t[0].factor, t[0].field, t[1].factor, t[1].field, t[2].factor, t[2].field,
         t[3].factor, t[3].field, result);
}

std::vector<double> dot_products(accel::Context& context, const std::vector<FieldPair>& pairs, double weight) {
  std::size_t longest = 0;
  for (const auto& [a, b] : pairs) {
    if (!b.empty()) require_same_size(a.size(), b.size());
    longest = std::max(longest, a.size());
  }
  PartialSums sums(context, pairs.size(), longest);
  const accel::Kernel kernel(context, field_ops_source, "sum_products", &FieldOpsHost::sum_products);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto& [a, b] = pairs[i];
    kernel(accel::groups(sums.groups), sums.groups, sums.chunk(a.size()), a.size(), b.empty() ? 0 : 1, a, b,
           sums.from(i));
  }
  return sums.totals(weight);
}

double absolute_difference(accel::Context& context, accel::View<const double> a, accel::View<const double> b,
                           double weight) {
  if (!b.empty()) require_same_size(a.size(), b.size());
  PartialSums sums(context, 1, a.size());
  const accel::Kernel kernel(context, field_ops_source, "sum_differences", &FieldOpsHost::sum_differences);
  kernel(accel::groups(sums.groups), sums.groups, sums.chunk(a.size()), a.size(), b.empty() ? 0 : 1, a, b,
         sums.from(0));
  return sums.totals(weight)[0];
}

Multipoles::Multipoles(accel::Context& context, const Mesh& mesh, int lmax)
    : context_(context),
      mesh_(mesh),
      lmax_(lmax),
      cells_(accel::to_device(context, mesh.cells(), "cells of the multipoles")) {
  if (lmax < 0) throw std::invalid_argument("the highest multipole cannot be negative");
  std::vector<double> frame;
  for (const Vec3 v : {mesh.position(Int3{0, 0, 0}), mesh.steps()[0], mesh.steps()[1], mesh.steps()[2]})
    frame.insert(frame.end(), {v.x, v.y, v.z});
  frame_ = accel::to_device(context, frame, "frame of the multipoles");
}

std::vector<double> Multipoles::operator()(accel::View<const double> density) const {
  const long n = mesh_.size(), fields = static_cast<long>(density.size()) / n;
  require_same_size(fields * n, density.size());
  const int stride = std::max(count(), 4), nx = mesh_.extent()[0], ny = mesh_.extent()[1];
  PartialSums sums(context_, fields * stride, n);
  const accel::Launch launch = accel::groups(sums.groups);
  const accel::Kernel dipole(context_, field_ops_source, "sum_dipole", &FieldOpsHost::sum_dipole);
  const accel::Kernel harmonic(context_, field_ops_source, "sum_harmonic", &FieldOpsHost::sum_harmonic);
  for (long f = 0; f < fields; ++f) {
    const accel::View<const double> field = density.sub(f * n, n);
    dipole(launch, sums.groups, sums.chunk(n), n, nx, ny, cells_, frame_, field, sums.from(f * stride));
    for (int l = 2; l <= lmax_; ++l)
      for (int m = -l; m <= l; ++m)
        harmonic(launch, sums.groups, sums.chunk(n), n, nx, ny, cells_, frame_, field, l, m,
                 harmonic_normalisation(l, m), sums.from(f * stride + l * l + l + m));
  }
  const std::vector<double> totals = sums.totals(mesh_.volume_element());
  std::vector<double> moments;
  for (long f = 0; f < fields; ++f) moments.insert(moments.end(), &totals[f * stride], &totals[f * stride] + count());
  return moments;
}

}  // namespace cuttle
