// The gather and the scatter of AtomicFunctions.

#include "hamiltonian/atomic_functions.hpp"
#include "hamiltonian/projector_job.hpp"
#include "states/batch_ops.hpp"
#include "states/instruction_sets.hpp"

#define HOST_KERNELS "hamiltonian/projectors_host.inc"
#include "states/for_each_instruction_set.inc"

namespace cuttle {
namespace {

const accel::Source projectors_gpu_source{
    "projectors_gpu.cl",
#include "states/real.cl.inc"
// In either precision.
#include "hamiltonian/projector_job.cl.inc"
#include "states/pairs.cl.inc"
// The kernels.
#include "hamiltonian/projectors_gpu.cl.inc"
};

const accel::Source projectors_cpu_source{
    "projectors_cpu.cl",
#include "states/real.cl.inc"
// In either precision.
#include "hamiltonian/projector_job.cl.inc"
#include "states/pairs.cl.inc"
#include "states/vectors.cl.inc"
// The kernels.
#include "hamiltonian/projectors_cpu.cl.inc"
};

constexpr int gpu_gather_lanes = 64, gpu_wide_gather_lanes = 256, gpu_scatter_lanes = 128;
/// A CPU's vector holds so many pairs.
constexpr int quartet = 4;

template <class Real>
using KernelPair = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;
template <class Real>
using GpuGather = void(ProjectorJob, const int*, const int*, const Real*, const double*, const KernelPair<Real>*,
                       const Real*, double2*);
template <class Real>
using GpuScatter = void(ProjectorJob, int, const int*, const int*, const int*, const Real*, const KernelPair<Real>*,
                        KernelPair<Real>, const KernelPair<Real>*, Real*);

long pairs_of(const Batch& psi) { return psi.is_complex ? psi.states.size() : (psi.states.size() + 1) / 2; }

/// One compiled form of the kernels.
struct ProjectorForm {
  const Batch& psi;
  int width;
  bool phased;
  /// That a work-item takes.
  int pairs = quartet;
  int kinds = 1;
  bool gathers = false, sparse = false;

  long sets() const { return psi.blocks.size() * ((pairs_of(psi) + pairs - 1) / pairs); }
  accel::Constants constants() const {
    // Left to itself, the compiler saves registers by waiting for one load after the other.
    const int resident_groups = pairs == 1 ? 1 : gathers && width <= 5 ? 6 : 4;
    return {{"SINGLE", psi.is_single()},
            {"COMPLEX", psi.is_complex},
            {"WIDTH", width},
            {"PHASED", phased},
            {"PAIRS", pairs},
            {"KINDS", kinds},
            {"SPARSE", sparse},
            {"GATHER", gathers},
            {"MIN_GROUPS", resident_groups}};
  }
  template <class Real>
  auto on_host() const {
    constexpr bool single = std::is_same_v<Real, float>;
    return BEST_ON_THIS_CPU(host_projectors<single>(width, psi.is_complex, phased));
  }
};

/// As many pairs as a GPU's work-item has registers for, if the batch has them. Floats take half as many.
int gpu_pairs(const Batch& psi, int in_double) {
  int pairs = psi.is_single() ? 2 * in_double : in_double;
  while (pairs > quartet && pairs_of(psi) <= pairs / 2) pairs /= 2;
  return pairs;
}

}  // namespace

template <class Real>
AtomicFunctions::Coefficients AtomicFunctions::gather(accel::View<const Real> values, int kinds,
                                                      accel::View<const std::complex<Real>> phases,
                                                      const Batch& psi) const {
  accel::Context& context = runtime_.context;
  const ProjectorJob job = projector_job(*spheres_, psi);
  const auto phase = runtime_.profiler.phase("projectors: gather", psi.bytes() * job.entries / psi.points);
  ProjectorForm form{psi, spheres_->width(), !phases.empty()};
  const long count = psi.blocks.size() * pairs_of(psi) * job.bundles * form.width;
  Coefficients overlaps(context, kinds * count, "projections");
  const auto launch = [&](const auto& kernel, long first_kind) {
    kernel(accel::groups(job.bundles * form.sets()), job, spheres_->device_starts(), spheres_->device_points(),
           values.sub(first_kind * form.width * job.entries), strengths_, phases, psi.values.as<Real>(),
           overlaps.sub(first_kind * count));
  };
  if (gpu_form_) {
    form.pairs = gpu_pairs(psi, form.width > 5 ? 2 : 4);
    // Too few groups would each wait for memory through a long list. More and wider ones end sooner.
    const bool is_spread = job.bundles * form.sets() < context.compute_units() &&
                           context.capabilities().largest_group >= gpu_wide_gather_lanes;
    if (is_spread) form.pairs = 1;
    form.kinds = kinds;
    form.gathers = true;
    launch(accel::Kernel<GpuGather<Real>>(context, projectors_gpu_source, "gather_gpu", nullptr, form.constants(),
                                          is_spread ? gpu_wide_gather_lanes : gpu_gather_lanes),
           0);
  } else {
    const accel::Kernel kernel(context, projectors_cpu_source, "gather_cpu", form.on_host<Real>().first,
                               form.constants(), 1);
    for (int kind = 0; kind < kinds; ++kind) launch(kernel, kind);
  }
  runtime_.exchange.sum(runtime_.ranks.domains, overlaps.as<double>());
  if (matrices_.empty()) return overlaps;
  Coefficients products(context, overlaps.size(), "projections");
  for (int kind = 0; kind < kinds; ++kind)
    multiply_by_matrices(overlaps.sub(kind * count, count), psi, products.sub(kind * count, count));
  return products;
}
template AtomicFunctions::Coefficients AtomicFunctions::gather(accel::View<const double>, int,
                                                               accel::View<const Complex>, const Batch&) const;

template <class Real>
void AtomicFunctions::scatter(const Samples<Real>& samples, accel::View<const std::complex<Real>> coefficients,
                              std::optional<Complex> factor, const Batch& out) const {
  accel::Context& context = runtime_.context;
  const ProjectorJob job = projector_job(*spheres_, out);
  const long covered = std::ssize(covered_);
  const auto phase = runtime_.profiler.phase(
      "projectors: scatter", (factor ? 2 : 1) * out.bytes() * (gpu_form_ ? covered : job.entries) / out.points);
  ProjectorForm form{out, spheres_->width(), !samples.phases.empty()};
  if (gpu_form_) {
    form.pairs = gpu_pairs(out, 8);
    form.sparse = !factor;
    constexpr int lanes = gpu_scatter_lanes;
    accel::Kernel<GpuScatter<Real>>(context, projectors_gpu_source, "scatter_gpu", nullptr, form.constants(), lanes)(
        accel::groups((covered + lanes - 1) / lanes * form.sets()), job, covered, covered_, link_starts_, links_,
        samples.values, samples.phases, factor.value_or(1), coefficients, out.values.as<Real>());
    return;
  }
  // Workers share the points of a set only if they cannot have whole sets, as many each.
  const long workers = std::ssize(limits_) - 1, parts = form.sets() % workers == 0 ? 1 : workers;
  accel::Kernel(context, projectors_cpu_source, "scatter_cpu", form.on_host<Real>().second, form.constants(), 1)(
      accel::groups(parts * form.sets()), job, parts, workers / parts, limits_, spheres_->device_starts(),
      spheres_->device_points(), samples.values, samples.phases, factor.value_or(1), coefficients,
      out.values.as<Real>());
}

AtomicFunctions::Samples<float> AtomicFunctions::single_samples(const Batch& psi) const {
  accel::Context& context = runtime_.context;
  if (single_values_.empty()) single_values_ = rounded_to_single(context, spheres_->values());
  const std::size_t wanted = spheres_->phases_of(psi).size();
  if (wanted == 0) return {single_values_, {}};
  if (single_phases_.empty()) {
    Batch all = psi;
    all.blocks = own_blocks_;
    single_phases_ = rounded_to_single(context, spheres_->phases_of(all).as<double>());
  }
  const auto phases = single_phases_.as<std::complex<float>>();
  return {single_values_, phases.sub(phases.size() - wanted)};
}

AtomicFunctions::Coefficients AtomicFunctions::project(const Batch& states) const {
  const Batch psi = states.columns();
  if (spheres_->bundles() == 0) return {};
  if (!psi.is_single()) return gather<double>(spheres_->values(), 1, spheres_->phases_of(psi), psi);
  const Samples<float> samples = single_samples(psi);
  return gather<float>(samples.values, 1, samples.phases, psi);
}

void AtomicFunctions::expand(std::optional<Complex> factor, const Coefficients& coefficients, const Batch& out) const {
  if (spheres_->entries() == 0) return;
  if (!out.is_single())
    return scatter<double>({spheres_->values(), spheres_->phases_of(out)}, coefficients, factor, out);
  const accel::Buffer<float> rounded = rounded_to_single(runtime_.context, coefficients.as<double>());
  scatter<float>(single_samples(out), rounded.as<std::complex<float>>(), factor, out);
}

void AtomicFunctions::add_expansion(Complex factor, const Coefficients& coefficients, const Batch& psi) const {
  expand(factor, coefficients, psi.columns());
}

AtomicFunctions::Expansion AtomicFunctions::expansion(const Coefficients& coefficients, const Batch& states) const {
  const Batch like = states.columns();
  if (spheres_->entries() == 0) return {};
  // The size is rounded up, and that for double precision, so that the pool has the same block for every batch, and
  // while the atoms move.
  constexpr long steps = 16;
  const long stride = padded(std::ssize(covered_)),
             whole = std::max(like.count() * like.stride * like.width(), like.scratch_doubles);
  const long size = (whole * ((steps * stride + like.stride - 1) / like.stride) + steps - 1) / steps;
  Expansion result{{runtime_.context, static_cast<std::size_t>(size), "states in the spheres"}, {}};
  Batch out = like;
  out.stride = stride;
  out = out.in(result.storage);
  expand({}, coefficients, out);
  result.states = {slots_, out.values, stride};
  return result;
}

}  // namespace cuttle
