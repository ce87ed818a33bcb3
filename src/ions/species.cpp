#include "ions/species.hpp"

#include <fmt/core.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "cuttle/error.hpp"
#include "ions/filter.hpp"
#include "ions/pseudo_atom.hpp"
#include "ions/pseudo_reader.hpp"
#include "ions/pseudopotential.hpp"
#include "ions/radial_table.hpp"
#include "ions/soften.hpp"
#include "ions/spin_orbit.hpp"

namespace cuttle {
namespace {

enum class LocalPart : std::uint8_t { potential, core_density };

RadialFunction local_for_grid(const RadialFunction& raw, LocalPart part, const PseudoSampling& sampling) {
  const double level = part == LocalPart::potential ? 3e-7 : 1e-8;
  const auto cut = [&](const RadialFunction& f) { return cut_local_tail(f, level); };
  RadialFunction f = cut(raw);
  const double radius = last_radius_above(f, 0, sampling.threshold);
  if (sampling.filter == PotentialFilter::none) {
    if (part == LocalPart::core_density) return f;
    // Cut like the projectors, as in Octopus. The errors of the two cuts have opposite signs.
    return radius > 0 ? RadialFunction::sample([&](double r) { return f.value(r); }, radius) : RadialFunction();
  }
  return cut(part == LocalPart::potential ? filter_radial(f, 0, radius, sampling.filter, sampling.spacing)
                                          : filter_core_density(f, radius, sampling.filter, sampling.spacing));
}

/// The sphere outside which all projectors are below the threshold.
double projector_sphere(const std::vector<ProjectorChannel>& channels, double threshold) {
  double radius = 0;
  for (const ProjectorChannel& channel : channels) {
    for (const RadialFunction& f : channel.f) radius = std::max(radius, last_radius_above(f, channel.l, threshold));
  }
  return radius;
}

/// Filters the projectors, and gives the radius of their sphere. Unfiltered ones are simply cut there, as in Octopus.
double fit_projectors_to_grid(std::vector<ProjectorChannel>& channels, const PseudoSampling& sampling) {
  const double core_radius = projector_sphere(channels, sampling.threshold);
  if (sampling.filter == PotentialFilter::none || core_radius == 0) return core_radius;
  for (ProjectorChannel& channel : channels) {
    for (RadialFunction& f : channel.f) f = filter_radial(f, channel.l, core_radius, sampling.filter, sampling.spacing);
  }
  const double radius = std::min(projector_sphere(channels, sampling.threshold) + tail_width, max_pseudo_radius);
  for (ProjectorChannel& channel : channels) {
    for (RadialFunction& f : channel.f) f = fade_out(f, radius, tail_width);
  }
  return radius;
}

void add_diagonal_projectors(const ProjectorChannel& channel, double radius, std::vector<RadialProjector>& projectors) {
  const int n = static_cast<int>(channel.f.size());
  std::vector<double> vectors = channel.matrix, energies(n);
  if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', n, vectors.data(), n, energies.data()) != 0) {
    throw NumericalError("LAPACK could not diagonalise the matrix of a pseudopotential's projectors.");
  }
  const double negligible = 1e-13 * std::max(std::abs(energies.front()), std::abs(energies.back()));
  for (int k = 0; k < n; ++k) {
    if (std::abs(energies[k]) <= negligible) continue;
    const auto combination = [&](double r) {
      double sum = 0;
      for (int i = 0; i < n; ++i) sum += vectors[k * n + i] * channel.f[i].value(r);
      return sum;
    };
    projectors.push_back({channel.l, energies[k], RadialFunction::sample(combination, radius)});
  }
}

}  // namespace

RadialFunction starting_density(const Pseudopotential& ion) {
  // Some files hold no density, or that of a highly charged ion, or only its inner part.
  const RadialFunction& given = ion.atomic_density;
  const bool usable = std::abs(4 * pi * given.moment(2) - ion.valence) <= 0.3 * ion.valence &&
                      last_radius_above(given, 0, 2e-4) < given.radius() - 0.1;
  const RadialFunction whole = usable ? given : solve_free_atom(ion).density;
  const double end = std::min({last_radius_above(whole, 0, 1e-5) + 1, whole.radius(), max_pseudo_radius});
  const RadialFunction cut = RadialFunction::sample(
      [&](double r) { return std::max(whole.value(r), 0.0) * smooth_step_down(r, end - 1, end); }, end, 0.01);
  const double charge = 4 * pi * cut.moment(2);
  if (!(charge > 0)) return {};
  return RadialFunction::sample([&](double r) { return ion.valence / charge * cut.value(r); }, end, 0.01);
}

namespace {

/// Catches damaged files whose numbers are finite, but whose sums and products would not be.
void check_magnitudes(const Pseudopotential& ion) {
  const auto check = [&](double value) {
    if (!(std::abs(value) < 1e12))
      throw InputError(ion.origin + ": the potential is far too large. Is the file damaged?");
  };
  const auto check_all = [&](const RadialFunction& f, int l) {
    for (int i = 0; i < f.radius() * 250; ++i) check(f.value(i / 250.0) * whole_power(i / 250.0, l));
  };
  for (const RadialFunction* f : {&ion.short_range, &ion.core_density, &ion.atomic_density}) check_all(*f, 0);
  for (const auto* channels : {&ion.channels, &ion.spin_orbit})
    for (const ProjectorChannel& channel : *channels) {
      for (const RadialFunction& f : channel.f) check_all(f, channel.l);
      for (const double entry : channel.matrix) check(entry);
    }
}

/// A hash (FNV-1a) of the figures, rounded so that the last bits of a machine's arithmetic do not count.
std::string figure_digest(const std::vector<double>& figures) {
  std::uint32_t hash = 2166136261U;
  for (const double figure : figures) {
    const std::string text = std::isnan(figure) ? "nan" : fmt::format("{:.6e}", std::abs(figure) < 1e-9 ? 0 : figure);
    for (const unsigned char c : text) hash = (hash ^ c) * 16777619U;
  }
  return fmt::format("{:08x}", hash);
}

}  // namespace

Species::Species(std::string name, double mass, const Pseudopotential& pseudopotential, const PseudoSampling& sampling)
    : name_(std::move(name)),
      atomic_number_(pseudopotential.atomic_number),
      valence_(pseudopotential.valence),
      mass_(mass),
      source_(std::make_shared<const Pseudopotential>(pseudopotential)),
      functional_(pseudopotential.functional) {
  check_magnitudes(pseudopotential);
  filter_ = sampling.filter;
  filter_spacing_ = sampling.spacing;
  atomic_density_ = starting_density(pseudopotential);
  if (sampling.filter != PotentialFilter::soft) {
    sample(pseudopotential, sampling);
    return;
  }
  Pseudopotential exact = pseudopotential;
  exact.atomic_density = atomic_density_;
  const SoftPotential soft = soften(exact, sampling);
  energy_offset_ = soft.energy_offset;
  // Its functions already end smoothly, so the cut is at their very end.
  sample(soft.ion, {.filter = PotentialFilter::none, .threshold = 1e-8, .spin_orbit = sampling.spin_orbit});
}

void Species::sample(const Pseudopotential& pseudopotential, const PseudoSampling& sampling) {
  short_range_ = local_for_grid(pseudopotential.short_range, LocalPart::potential, sampling);
  core_density_ = local_for_grid(pseudopotential.core_density, LocalPart::core_density, sampling);

  std::vector<ProjectorChannel> channels = pseudopotential.channels;
  const std::size_t scalar = channels.size();
  if (sampling.spin_orbit != 0)
    channels.insert(channels.end(), pseudopotential.spin_orbit.begin(), pseudopotential.spin_orbit.end());
  const double radius = fit_projectors_to_grid(channels, sampling);
  if (radius > 0 && channels.size() > scalar) {
    const std::span<const ProjectorChannel> all = channels;
    CoupledProjectors coupled = couple_projectors(all.first(scalar), all.subspan(scalar), radius);
    projectors_ = std::move(coupled.projectors);
    spin_orbit_ = scaled_table(std::move(coupled.spin_orbit), sampling.spin_orbit);
  } else if (radius > 0) {
    for (const ProjectorChannel& channel : channels) add_diagonal_projectors(channel, radius, projectors_);
  }
  if (!projectors_.empty()) projector_radius_ = radius;

  std::vector<double> figures{valence_, short_range_.moment(0), short_range_.moment(2), core_density_.moment(0)};
  for (const RadialProjector& p : projectors_) figures.push_back(p.energy * whole_power(p.f.moment(2 * p.l + 2), 2));
  const std::size_t count = projectors_.size();
  // The trace, which does not depend on the basis.
  if (!spin_orbit_.empty()) figures.push_back(0);
  for (std::size_t i = 0; i < spin_orbit_.size(); i += count + 1) figures.back() += spin_orbit_[i];
  fingerprint_ = fmt::format("Z={} valence={} {}", atomic_number_, valence_, figure_digest(figures));
}

Species::Species(std::string name, double mass, double valence, ModelIon model)
    : name_(std::move(name)), valence_(valence), mass_(mass), model_(std::move(model)) {
  const std::function<double(Vec3)>& shape = has_formula() ? model_.potential : model_.charge_density;
  // Probes on a spiral, from 0.05 to 50 bohr.
  std::vector<double> figures(200);
  for (int i = 0; i < 200; ++i) {
    const double z = std::cos(1.1 * i + 0.3), across = std::sqrt(1 - z * z);
    figures[i] = shape(0.05 * std::pow(1000, i / 199.0) *
                       Vec3{across * std::cos(2.4 * i + 1), across * std::sin(2.4 * i + 1), z});
  }
  fingerprint_ =
      fmt::format("{} valence={} {}", has_formula() ? "formula" : "density", valence_, figure_digest(figures));
  if (!model_.parameters.empty()) fingerprint_ += " " + model_.parameters;
}

std::vector<AtomicOrbital> Species::orbitals() const {
  return source_ ? free_atom_orbitals(*source_) : std::vector<AtomicOrbital>{};
}

ModelIon soft_coulomb_ion(double charge, double softening) {
  return {.potential = [=](Vec3 r) { return -charge / std::sqrt(softening * softening + dot(r, r)); }};
}

ModelIon jellium_sphere(double charge, double radius) {
  const auto potential = [=](Vec3 r) {
    const double x = norm(r) / radius;
    return -charge / radius * (x < 1 ? (3 - x * x) / 2 : 1 / x);
  };
  return {.potential = potential,
          .self_energy = 3 * charge * charge / (5 * radius),
          .parameters = fmt::format("radius={:.9g}", radius)};
}

ModelIon jellium_slab(double thickness, double spacing) {
  const auto overlap = [=](Vec3 r) {
    return std::max(0.0, std::min(r.z + spacing / 2, thickness / 2) - std::max(r.z - spacing / 2, -thickness / 2));
  };
  return {.charge_density = overlap, .parameters = fmt::format("thickness={:.9g}", thickness)};
}

RadialFunction Species::core_tau() const {
  if (core_density_.empty()) return {};
  // Where the core is less than this part of the valence, it hardly counts. That hides the filter's ripples round zero.
  constexpr double valence_share = 0.3, least_density = 1e-4, negligible_tau = 1e-3;
  const auto tau = [&](double r) {
    const double n = core_density_.value(r), slope = core_density_.derivative(r), filled = std::max(n, 0.0);
    const double least = valence_share * atomic_density_.value(r) + least_density;
    return slope * slope / (8 * std::hypot(n, least)) + 0.3 * filled * std::cbrt(std::pow(3 * pi * pi * filled, 2));
  };
  const RadialFunction raw = RadialFunction::sample(tau, core_density_.radius());
  // A square has shorter waves than the grid holds.
  return filter_core_density(raw, last_radius_above(raw, 0, negligible_tau),
                             filter_ == PotentialFilter::soft ? PotentialFilter::ts : filter_, filter_spacing_);
}

}  // namespace cuttle
