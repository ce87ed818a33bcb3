#include "td/settings.hpp"

#include <fmt/format.h>

#include <limits>

namespace cuttle {
namespace {

constexpr std::array<std::string_view, 4> scheme_names{"etrs", "aetrs", "exp_mid", "exp_mid4"};
constexpr std::array<std::string_view, 4> method_names{"taylor", "chebyshev", "chebyshev_graded", "lanczos"};

template <class Enum>
Enum by_name(const std::array<std::string_view, 4>& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

/// A field must not break a symmetry by which the k-points were reduced or the density is averaged.
void require_symmetric_fields(const Input& input, const System& system, const ExternalFields& fields) {
  if (fields.empty() || !system.is_periodic()) return;
  for (const ExternalField& field : fields.all()) {
    const auto& [x, y, z] = field.polarization;
    const bool kept = field.kind != ExternalField::Kind::scalar_potential &&
                      system.symmetries.preserves({x.real(), y.real(), z.real()}) &&
                      system.symmetries.preserves({x.imag(), y.imag(), z.imag()});
    if (system.symmetries.in_use() && !kept)
      input.fail("TDExternalFields",
                 "the field breaks the symmetry that this run uses. Give its direction in SymmetryBreakDir, or set "
                 "KPointsUseSymmetries = no, here and for the ground state.");
  }
  if (system.kpoints.reduced_by_time_reversal)
    input.fail("TDExternalFields",
               "a field makes k and -k differ, but the k-points were reduced by time reversal. Set "
               "KPointsUseTimeReversal = no, here and for the ground state.");
}

}  // namespace

TdSettings TdSettings::from_input(const Input& input, const System& system) {
  TdSettings settings;
  if (input.is_set("TDTimeStep")) settings.time_step = input.real("TDTimeStep");
  settings.scheme =
      by_name<Scheme>(scheme_names, input.option("TDPropagator", settings.time_step ? "etrs" : "exp_mid4"));
  const std::string method =
      input.option("TDExponentialMethod", settings.scheme == Scheme::exp_mid4 ? "chebyshev_graded" : "taylor");
  settings.exponential = {by_name<Exponential::Method>(method_names, method),
                          static_cast<int>(input.integer("TDExpOrder", method == "lanczos" ? 16 : 4)),
                          input.real("TDLanczosTol")};

  if (input.is_set("TDPropagationTime")) {
    if (input.is_set("TDMaxSteps")) input.fail("TDPropagationTime", "TDMaxSteps is given too. Keep one of the two.");
    settings.duration = input.real("TDPropagationTime");
  }
  settings.max_steps = input.integer("TDMaxSteps");
  settings.energy_interval = input.integer("TDEnergyUpdateIter");
  settings.move_ions = input.logical("MoveIons", std::ranges::any_of(system.structure.atoms, [](const Atom& atom) {
                                       return atom.velocity != Vec3{};
                                     }));
  if (settings.move_ions && system.symmetries.in_use())
    for (const Atom& atom : system.structure.atoms)
      if (atom.velocity != Vec3{})
        input.fail("MoveIons",
                   "initial velocities may break the symmetry that this run uses. Set KPointsUseSymmetries = no.");

  settings.kick = read_kick(input, system.electrons.spins, system.is_periodic());
  settings.fields = ExternalFields(input, system.is_periodic());
  settings.absorber = Absorber(input, system.box);
  require_symmetric_fields(input, system, settings.fields);
  return settings;
}

long TdSettings::steps(double dt) const {
  if (!duration) return max_steps;
  return std::lround(std::clamp(time_step ? *duration / dt : std::ceil(*duration / dt - 1e-9), 1.0, 1e15));
}

double TdSettings::stability_limit(double largest_energy) const {
  if (exponential.method != Exponential::Method::taylor) return std::numeric_limits<double>::infinity();
  const int exponentials = scheme == Scheme::etrs || scheme == Scheme::aetrs ? 2 : 1;
  return exponentials * taylor_stability_limit(exponential.order) / largest_energy;
}

double TdSettings::automatic_step(Interval spectrum, Interval occupied) const {
  // The potential oscillates at the frequencies of the response, which grow with the depth of the occupied levels.
  double frequency = std::max(1.0, occupied.width());
  for (const ExternalField& field : fields.all()) frequency = std::max(frequency, std::abs(field.frequency));
  double step = (scheme == Scheme::exp_mid4 ? 0.125 : 0.05) / frequency;
  step = std::min(step, 0.9 * stability_limit(std::max(spectrum.high, -spectrum.low)));
  if (exponential.method == Exponential::Method::lanczos)
    step = std::min(step, 0.5 * exponential.order / spectrum.width());
  const double last_digit = std::pow(10.0, std::floor(std::log10(step)) - 2);
  return std::floor(step / last_digit + 1e-9) * last_digit;
}

std::string TdSettings::describe() const {
  const std::string text = fmt::format("{} with the {} exponential", scheme_names[static_cast<int>(scheme)],
                                       method_names[static_cast<int>(exponential.method)]);
  return exponential.method == Exponential::Method::taylor ? fmt::format("{} of order {}", text, exponential.order)
                                                           : text;
}

}  // namespace cuttle
