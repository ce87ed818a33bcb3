#include "td/born_oppenheimer.hpp"

#include <fmt/format.h>

#include "cuttle/error.hpp"
#include "hamiltonian/observables.hpp"

namespace cuttle {

BornOppenheimer::BornOppenheimer(KohnSham& model, Scf& scf, Solution& solution, const TdSettings& settings)
    : model_(model),
      scf_(scf),
      solution_(solution),
      settings_(settings),
      dt_(settings.time_step.value()),
      ions_(model, settings),
      predictor_(model),
      guard_(model.system().electrons.count, true) {}

void BornOppenheimer::resume(const NamedArrays& saved) {
  steps_done_ = std::lround(saved.at("step").at(0));
  ions_.resume(saved);
  guard_.resume(saved);
}

NamedArrays BornOppenheimer::save() const {
  NamedArrays saved{{"step", {static_cast<double>(steps_done_)}}, {"time_step", {dt_}}, {"born_oppenheimer", {1}}};
  ions_.save(saved);
  guard_.save(saved);
  return saved;
}

void BornOppenheimer::start() {
  if (steps_done_ == 0) ions_.start(forces());
  take_ground_state();
}

void BornOppenheimer::step() {
  ions_.begin_step(time(), dt_);
  ions_.place(dt_);
  {
    const auto phase = model_.runtime().profiler.phase("prediction");
    predictor_.predict(solution_);
  }
  if (!scf_.converge([](bool) { return true; }, Scf::Guess::nearby))
    throw NumericalError(
        fmt::format("The SCF did not converge at step {}. Raise MaximumIter, or try smearing or a smaller Mixing.",
                    steps_done_ + 1));
  ions_.finish_step(time(), dt_, forces());
  ++steps_done_;
  take_ground_state();
  if (const std::optional<std::string> sign = guard_.instability())
    throw NumericalError(
        fmt::format("The dynamics is unstable at step {}: {}. TDTimeStep is {:g}; try {:.3g}, with FromScratch = yes.",
                    steps_done_, *sign, dt_, dt_ / 2));
}

void BornOppenheimer::take_ground_state() {
  const Electrons& electrons = model_.system().electrons;
  const auto is_shared = [](double occupation) { return std::abs(occupation - std::round(occupation)) > 1e-6; };
  const auto& occupations = scf_.occupations().values;
  if (!electrons.is_smeared() && electrons.fixed.empty() && !is_shared(electrons.count) &&
      std::ranges::any_of(occupations, is_shared))
    model_.runtime().log.warning(
        "the gap has closed, and without smearing the energy is then not conserved. Set SmearingFunction = "
        "fermi_dirac, "
        "with Smearing and ExtraStates.");
  predictor_.remember(solution_, scf_.eigensolver().select(occupations));
  guard_.add_step({electrons.count, {}, {}, {}});
  guard_.add_energy(model_.runtime().ranks.world.broadcast_value(conserved_energy()),
                    ions_.kinetic_energy() + std::max(0.0, ions_.heat()));
}

std::vector<Vec3> BornOppenheimer::forces() const {
  std::vector<Vec3> forces = scf_.forces();
  model_.runtime().ranks.world.broadcast(forces);
  return forces;
}

double BornOppenheimer::conserved_energy() const {
  // The total leaves out the ions' share in a static field.
  const System& system = model_.system();
  return scf_.free_energy() + ions_field_energy(system) + ions_.kinetic_energy() + ions_.heat();
}

void BornOppenheimer::finish() const {
  if (!guard_.is_inexact()) return;
  model_.runtime().log.warning(
      fmt::format("the conserved energy has drifted by {:.2g} H, beside a kinetic energy of up to {:.2g} H. Lower "
                  "TDTimeStep or ConvRelDens.",
                  guard_.drift(), guard_.energy_put_in()));
}

}  // namespace cuttle
