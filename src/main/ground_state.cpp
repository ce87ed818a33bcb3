#include "main/ground_state.hpp"

#include <fmt/format.h>

#include "basic/progress.hpp"
#include "main/atom_reports.hpp"
#include "main/band_gaps.hpp"
#include "main/reports.hpp"
#include "main/resume.hpp"
#include "main/spin_reports.hpp"
#include "main/stored_exchange.hpp"
#include "main/vacuum_levels.hpp"
#include "octopus/input_scf.hpp"

namespace cuttle {
namespace {

StaticInfo describe_system(const Job& job) {
  const System& system = job.system();
  StaticInfo info;
  const Box& box = system.box;
  info.box_shape =
      std::array{"sphere", "cylinder", "minimum", "parallelepiped", "user_defined"}[static_cast<int>(box.shape)];
  if (box.radius > 0) info.box_radius = box.radius;
  if (box.shape == Box::Shape::parallelepiped) info.box_lengths = 2 * box.half_size;
  if (system.symmetries.space_group() > 0)
    info.symmetry = {fmt::format("Space group No. {:4}", system.symmetries.space_group()),
                     "International: " + system.symmetries.international(),
                     "Schoenflies: " + system.symmetries.schoenflies(),
                     fmt::format("The grid keeps {} operations.", system.symmetries.operations().size())};
  if (system.is_periodic() && system.kpoints.grid[0] > 0) info.kpoint_grid = system.kpoints.grid;
  if (system.interacting) {
    info.functionals = system.functional.description();
    if (system.functional.is_hybrid())
      info.theory_level = system.functional.is_hartree_fock() ? "hartree_fock" : "generalized_kohn_sham";
  } else {
    info.theory_level = "independent_particles";
  }
  info.geometry = geometry_of(job);
  return info;
}

}  // namespace

GroundState::GroundState(Job& job)
    : job_(job),
      given_states_(job.system().electrons.states),
      solution_(job.model, job.task.scf),
      scf_(job.model, job.task.scf, solution_) {
  remark_on_initial_moments(job.input, job.system(), job.log());
}

void GroundState::start_from(const Checkpoint& checkpoint) {
  job_.log().info("Starting from " + checkpoint.path().string());
  const std::vector<Vec3> positions = job_.system().structure.positions();
  job_.model.move_ions(unflatten(checkpoint.array("positions")));
  restore(job_.context(), checkpoint.array("density"), solution_.density);
  move_ions(positions);
  if (!solution_.states.is_complex() && checkpoint.shape().is_complex) return;
  read_restart_states(job_, checkpoint, solution_.states);
  // An LDA or a GGA may have inverted bands or a shared shell, which the SCF must settle before the exchange begins.
  const bool had_more_than_a_density =
      checkpoint.has_array("zone") || checkpoint.array("density").size() > solution_.density.n.size();
  if (job_.model.reads_states() && had_more_than_a_density)
    job_.model.read_states(solution_.states, checkpoint.array("occupations"), solution_.density);
}

Status GroundState::converge(bool with_checkpoints) {
  const double began = job_.profiler().total_seconds(), tolerance = job_.task.scf.tolerances.rel_density;
  // The bar counts digits of the density's error.
  Progress progress(job_.log(), "SCF", -std::log10(tolerance > 0 ? tolerance : 1e-6));
  CheckpointSchedule schedule(job_, solution_.states);
  status_ = Status::not_converged;
  rows_.clear();
  scf_.converge([&](bool converged) {
    rows_.push_back({static_cast<int>(scf_.iterations()), scf_.energy().total(), scf_.changes()});
    job_.log().info(fmt::format("SCF {:4}  energy {:>20}  rel_dens {:.2e}  {:8.2f} s", scf_.iterations(),
                                energy_text(job_, scf_.energy().total()), scf_.changes().rel_density,
                                job_.profiler().total_seconds() - began));
    progress.update(std::max(0.0, -std::log10(scf_.changes().rel_density + 1e-16)));
    if (converged) {
      status_ = Status::finished;
    } else if (const auto reason = job_.stop.poll(job_.world())) {
      status_ = Status::stopped;
      stop_reason_ = *reason;
    } else if (with_checkpoints && schedule.due(scf_.iterations())) {
      save("gs");
    }
    return status_ != Status::stopped;
  });
  seconds_ += job_.profiler().total_seconds() - began;
  return status_;
}

Status GroundState::follow() {
  std::optional<std::string> reason;
  const auto go_on = [&](bool converged) { return converged || !(reason = job_.stop.poll(job_.world())); };
  if (scf_.converge(go_on, Scf::Guess::nearby)) return status_ = Status::finished;
  stop_reason_ = reason.value_or("");
  return status_ = reason ? Status::stopped : Status::not_converged;
}

void GroundState::save(const std::string& name, NamedArrays arrays) {
  arrays["positions"] = flatten(job_.system().structure.positions());
  arrays["density"] = accel::to_host(job_.context(), solution_.density.values());
  if (job_.model.reads_states()) arrays["zone"] = zone_to_store(job_.system());
  arrays["eigenvalues"] = scf_.eigenvalues();
  arrays["occupations"] = scf_.occupations().values;
  arrays["fermi_energy"] = {scf_.occupations().fermi_energy};
  arrays["energy"] = {scf_.energy().total()};
  arrays["converged"] = {status_ == Status::finished ? 1.0 : 0.0};
  if (scf_.state_count() > given_states_)
    arrays["added_states"] = {static_cast<double>(scf_.state_count() - given_states_)};
  write_restart(job_, name, states_identity(job_.model), std::move(arrays), solution_.states, scf_.state_count());
}

Outcome GroundState::report() {
  const auto phase = job_.profiler().phase("output");
  KohnSham& model = job_.model;
  const States& states = solution_.states;
  StaticInfo info = describe_system(job_);
  info.converged = status_ == Status::finished;
  info.iterations = static_cast<int>(scf_.iterations());
  info.changes = scf_.changes();
  info.tolerances = job_.task.scf.tolerances;
  info.levels = levels_of(job_.system(), scf_.eigenvalues(), scf_.occupations());
  info.levels.state_spins = spins_of_states(job_, states, info.levels.states);
  info.forces = forces();
  if (!solution_.density.m.empty()) {
    info.moments = moments_of(job_, solution_.density);
    info.xc_torque = xc_torque(job_, solution_.density, scf_.interaction());
  }
  if (job_.task.output.stress || (job_.task.stress_by_default && status_ != Status::stopped))
    info.stress = model.stress(scf_.electronic_state());
  if (job_.task.output.stress && !info.stress)
    job_.log().notice("there is no stress: it needs a crystal or a sheet, and a functional that has an energy.");
  if (const Cell& cell = info.geometry.cell; cell.is_open())
    info.dipole = cell.open_part(dipole(model, solution_.density));

  EnergyReport& energy = info.energy = report_of(scf_.energy());
  energy.entropy = scf_.occupations().entropy;
  energy.minus_ts = scf_.occupations().minus_ts;
  const NamedEnergies fixed = model.fixed_energies(scf_.electronic_state());
  for (const auto& [name, value] : fixed) energy.terms.add(name, value);
  energy.nonlocal = fixed["nonlocal"];
  energy.external = fixed.sum();
  constexpr double rounding = 1e-9;
  if (fixed["zeeman"] > rounding && job_.system().electrons.fixed.empty())
    job_.log().warning(
        fmt::format("the spins point the way that StaticMagneticField raises. Turning all of them lowers the energy by "
                    "{}. Set FromScratch = yes, and start from negative moments.",
                    energy_text(job_, 2 * fixed["zeeman"])));
  energy.kinetic = energy.eigenvalues - scf_.energy().double_counting.sum() - energy.external;

  Results& results = job_.results;
  record_energy(results, energy);
  results["energy.free"] = free_energy();
  results["energy.kinetic"] = energy.kinetic;
  results["energy.external"] = energy.external;
  results["energy.nonlocal"] = energy.nonlocal;
  results["scf.converged"] = info.converged;
  results["scf.iterations"] = info.iterations;
  results["scf.rel_density"] = info.changes.rel_density;
  results["timing.scf_s"] = seconds_;
  record_levels(results, info.levels);
  info.gaps = report_gaps(job_, info.levels);
  if (info.gaps && info.gaps->are_open())
    remark_on_empty_edge(job_.log(), *info.gaps, info.levels, scf_.eigensolver().residuals(info.levels.states));
  if (job_.system().is_periodic()) results["cell"] = info.geometry.cell.edges;
  add_orbital_weights(job_, states, info.levels);
  record_hubbard_shells(job_, solution_.density);
  info.hirshfeld_electrons = report_partial_charges(job_, solution_.density);
  info.ion_charges = job_.system().charges();
  results["positions"] = job_.system().structure.positions();
  results["forces"] = forces();
  if (info.stress) results["stress"] = info.stress->rows;
  if (info.dipole) results["dipole"] = *info.dipole;
  if (info.dipole) report_vacuum_levels(job_, *info.dipole, scf_.occupations().fermi_energy);

  if (job_.world().is_root()) {
    const std::vector<double> density = accel::to_host(job_.context(), solution_.density.n);
    record_moments(job_, solution_.density);
    write_static_info(job_.folder, info, model.mesh(), density);
    write_convergence(job_.folder, rows_);
    write_bands(job_, info.levels);
  }
  write_fields(job_, "static", job_.task.output,
               {states, info.levels.states, solution_.density, scf_.interaction(), forces()});

  if (status_ == Status::not_converged)
    job_.log().warning(
        "the SCF did not converge. Run it again to go on, raise MaximumIter, or try smearing or a smaller Mixing.");
  const std::string how = status_ == Status::stopped ? stop_reason_ : info.converged ? "converged" : "NOT converged";
  return {status_, fmt::format("{} after {} SCF iterations; total energy {}", how, info.iterations,
                               energy_text(job_, energy.total))};
}

void take_added_states(Job& job) {
  const Electrons& electrons = job.system().electrons;
  if (!electrons.fixed.empty() || electrons.states > electrons.fewest_states()) return;
  std::optional<Checkpoint> stored = job.task.from_scratch ? std::nullopt : open_restart(job, "td");
  if (!stored) {
    stored = open_restart(job, "gs");
    if (!stored || !stored->arrays().contains("added_states")) return;
  }
  const long count = stored->shape().states;
  const std::vector<double>& occupations = stored->array("occupations");
  bool needed = false;
  for (long n = 0; n < std::ssize(occupations); ++n) needed |= n % count >= electrons.states && occupations[n] != 0;
  if (!needed) return;
  job.log().notice(fmt::format("the electrons need more states than the input gives, so this run takes the {} of {}.",
                               count, stored->path().string()));
  job.model.set_state_count(static_cast<int>(count));
}

Outcome run_ground_state(Job& job) {
  GroundState ground_state(job);
  if (const std::optional<Checkpoint> stored = ground_state_guess(job)) ground_state.start_from(*stored);
  const Status status = ground_state.converge(true);
  if (job.task.write_checkpoints || status == Status::stopped) ground_state.save("gs");
  return ground_state.report();
}

}  // namespace cuttle
