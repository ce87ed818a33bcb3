#include <fmt/format.h>

#include "basic/progress.hpp"
#include "grid/field_ops.hpp"
#include "main/ground_state.hpp"
#include "main/reports.hpp"
#include "main/restart.hpp"
#include "main/spin_reports.hpp"
#include "main/starting_state.hpp"
#include "main/state_observables.hpp"
#include "main/step_log.hpp"
#include "octopus/input_td.hpp"
#include "octopus/td_tables.hpp"
#include "td/propagator.hpp"

namespace cuttle {
namespace {

constexpr std::array stored_energies{&EnergyReport::total,       &EnergyReport::ion_ion,    &EnergyReport::eigenvalues,
                                     &EnergyReport::hartree,     &EnergyReport::n_vxc,      &EnergyReport::exchange,
                                     &EnergyReport::correlation, &EnergyReport::ion_kinetic};

/// A propagation with its log, tables and checkpoints.
class Propagation {
 public:
  /// `stored` is the ground state or, if `resuming`, this mode's own checkpoint.
  Propagation(Job& job, const Checkpoint& stored, bool resuming)
      : job_(job),
        settings_(job.task.td),
        origin_(flatten(job.system().structure.positions())),
        occupations_(resuming ? stored.array("occupations") : starting_occupations(job, stored)),
        state_observables_(job, occupations_),
        states_(job.model.runtime(), job.model.domain(), Propagator::layout(job.system())),
        propagator_(job.model, states_, settings_, occupations_),
        observer_(propagator_.observer()) {
    if (const TdRequest& tables = job.task.tables;
        tables.lmax != 1 || tables.spin || tables.local_moments || job.system().electrons.spinors == 2)
      multipoles_.emplace(job.context(), job.model.mesh(), job.task.tables.lmax);
    if (resuming) {
      read_restart_states(job, stored, states_);
      job.log().info(fmt::format("Resuming from step {} of {}", stored.array("step").at(0), stored.path().string()));
      propagator_.resume(stored.arrays());
      for (std::size_t n = 0; n < stored_energies.size(); ++n)
        energy_.*stored_energies[n] = stored.array("energies").at(n);
      sample_.eigenvalues = stored.array("eigenvalues");
      sample_.balance = stored.has_array("conserved_energy") ? EnergyBalance{stored.array("conserved_energy").at(0),
                                                                             stored.array("conserved_energy").at(1)}
                                                             : balance();
      note_checkpoint();
    } else {
      read_starting_states(job, stored, states_);
      clear_earlier_run(job);
      propagator_.start();
    }
    TdLayout layout = td_layout(job.system(), settings_, propagator_.time_step());
    layout.projected = {job.system().blocks(), job.system().electrons.states, state_observables_.ground_states(),
                        propagator_.electrons().weights()};
    if (job.world().is_root())
      tables_.emplace(job.folder, state_observables_.request(), layout,
                      resuming ? std::optional(propagator_.steps_done()) : std::nullopt);
    if (!resuming) add_rows();
  }

  Outcome run() {
    announce();
    try {
      const std::optional<std::string> stopped = propagate();
      return {stopped ? Status::stopped : Status::finished, report(stopped)};
    } catch (const NumericalError& error) {
      if (tables_) tables_->flush();
      throw NumericalError(error.what() + checkpoint_note_);
    }
  }

 private:
  double now() const { return job_.profiler().total_seconds(); }

  void announce() const {
    const double dt = propagator_.time_step(), limit = propagator_.stability_limit();
    job_.log().info(fmt::format("Propagator: {}, {} steps", settings_.describe(), propagator_.last_step()));
    job_.log().info(fmt::format("Time step: {:g} a.u.{}; {}", dt, settings_.time_step ? "" : " (chosen)",
                                std::isinf(limit) ? "this exponential has no stability limit"
                                                  : fmt::format("estimated stability limit {:.4g} a.u.", limit)));
    warn_of_octopus_step(settings_, job_.model.mesh(), dt, job_.log());
    job_.results["td.propagator"] = settings_.describe();
    job_.results["td.time_step"] = dt;
    if (!std::isinf(limit)) job_.results["td.stability_limit"] = limit;
  }

  /// Returns why it stopped before the end, if it did.
  std::optional<std::string> propagate() {
    const long first = propagator_.steps_done(), last = propagator_.last_step();
    if (first > 0 && first >= last)
      job_.log().notice("the checkpoint is already at the end. Propagate for longer, or set FromScratch = yes.");
    Progress progress(job_.log(), "Propagation", static_cast<double>(last), static_cast<double>(first));
    StepLog step_log(job_, first, last);
    CheckpointSchedule schedule(job_, states_);
    std::optional<std::string> stopped;
    double flushed = now(), stepping = 0;
    while (propagator_.steps_done() < last && !stopped) {
      const double began = now();
      propagator_.step();
      add_rows();
      stepping += now() - began;
      const long step = propagator_.steps_done();
      step_log.add(
          step, propagator_.time(),
          fmt::format("energy {}  electrons {:.8f}", energy_text(job_, energy_.total), observer_.electron_count()));
      progress.update(static_cast<double>(step));
      stopped = step < last ? job_.stop.poll(job_.world()) : std::nullopt;
      write_snapshot(step == last);
      if (step < last && !stopped && schedule.due(step)) save_unless_growing();
      if (tables_ && now() - flushed > 1) {
        tables_->flush();
        flushed = now();
      }
    }
    if (tables_) tables_->flush();
    propagator_.finish();
    if (stopped || (job_.task.write_checkpoints && propagator_.steps_done() > first)) save();
    job_.results["timing.td_step_ms"] =
        1e3 * stepping / static_cast<double>(std::max(1L, propagator_.steps_done() - first));
    return stopped;
  }

  void update_energy() {
    sample_.eigenvalues = observer_.eigenvalues();
    energy_ = report_of(observer_.energy());
    energy_.ion_kinetic = propagator_.ions().kinetic_energy();
    energy_.total = observer_.total_energy();
    sample_.balance = balance();
  }

  EnergyBalance balance() const {
    const double heat = propagator_.ions().heat();
    return {energy_.total + heat + ions_field_energy(job_.system()), heat};
  }

  void add_rows() {
    const auto phase = job_.profiler().phase("observables");
    const TdRequest& request = job_.task.tables;
    const Density& density = propagator_.electrons().density();
    sample_.multipoles = multipoles_ ? (*multipoles_)(density.n) : observer_.moments();
    if (tables_ && multipoles_) sample_spins(job_, density, *multipoles_, sample_);
    sample_.ion_dipole = ion_dipole(job_.system());
    if (propagator_.steps_done() % settings_.energy_interval == 0) update_energy();
    sample_.energy = energy_;
    sample_.fields = settings_.fields.values(propagator_.time());
    if (request.total_current) {
      const Current& current = observer_.current();
      sample_.current = current.of_spin;
      sample_.absolute_current = current.absolute;
    }
    const GaugeField& gauge = propagator_.gauge();
    sample_.gauge_field = {gauge.potential(), gauge.rate(), gauge.acceleration()};
    if (request.acceleration) sample_.acceleration = observer_.acceleration();
    state_observables_.measure(propagator_.steps_done(), states_, sample_);
    if (request.coordinates) sample_.forces = observer_.forces();
    sample_.positions = job_.system().structure.positions();
    sample_.velocities = propagator_.ions().velocities();
    sample_.ion_kinetic_energy = propagator_.ions().kinetic_energy();
    if (tables_) tables_->add(propagator_.steps_done(), sample_);
  }

  void write_snapshot(bool is_last) {
    const OutputRequest due = job_.task.output.due_at(propagator_.steps_done(), is_last);
    const std::vector<Vec3>& forces = due.wants(Quantity::forces) ? observer_.forces() : propagator_.ions().forces();
    const Field current = due.wants(Quantity::current) ? observer_.current_density() : Field();
    write_fields(job_, due.step_folder(propagator_.steps_done()), due,
                 {states_, states_.size(), propagator_.electrons().density(), propagator_.electrons().interaction(),
                  forces, current});
  }

  void save_unless_growing() {
    propagator_.check_energy();
    if (!job_.world().broadcast_value(propagator_.guard().sees_growth())) return save();
    job_.log().warning(
        "the energy or the norm has begun to grow by itself. While that lasts, no checkpoint is written before the "
        "end.");
  }

  void save() {
    if (tables_) tables_->flush(true);
    // The host's copies for the checkpoint should not come on top of the step's scratch states.
    if (!job_.context().is_gpu()) job_.context().trim();
    NamedArrays arrays = propagator_.save();
    arrays["positions"] = origin_;
    arrays["occupations"] = occupations_;
    arrays["eigenvalues"] = sample_.eigenvalues;
    for (const auto term : stored_energies) arrays["energies"].push_back(energy_.*term);
    if (settings_.thermostat.active()) arrays["conserved_energy"] = {sample_.balance.conserved, sample_.balance.heat};
    write_propagation(job_, std::move(arrays), states_);
    note_checkpoint();
  }

  /// The present step is in the checkpoint.
  void note_checkpoint() {
    const long step = propagator_.steps_done();
    checkpoint_note_ = propagator_.guard().sees_growth()
                           ? fmt::format(" The checkpoint of step {} already has some of the growth.", step)
                           : fmt::format(" The last good checkpoint is kept: that of step {}.", step);
  }

  std::string report(const std::optional<std::string>& stopped) {
    update_energy();
    job_.results["td.energy_drift"] = propagator_.guard().drift();
    job_.results["td.energy_put_in"] = propagator_.guard().energy_put_in();
    record_energy(job_.results, energy_);
    job_.results["energy.ion_kinetic"] = energy_.ion_kinetic;
    if (settings_.thermostat.active()) {
      job_.results["energy.conserved"] = sample_.balance.conserved;
      job_.results["energy.heat"] = sample_.balance.heat;
    }
    if (settings_.gauge.induced) job_.results["energy.gauge_field"] = propagator_.gauge().energy();
    record_moments(job_, propagator_.electrons().density());
    job_.results["td.steps"] = propagator_.steps_done();
    job_.results["td.time"] = propagator_.time();
    job_.results["td.electrons"] = observer_.electron_count();
    job_.results["positions"] = job_.system().structure.positions();
    if (const Cell& cell = job_.system().structure.cell; cell.is_open())
      job_.results["dipole"] = cell.open_part(observer_.dipole());
    return fmt::format("{}step {}, time {:g} a.u. ({:.4g} fs); total energy {}", stopped ? *stopped + "; " : "",
                       propagator_.steps_done(), propagator_.time(), propagator_.time() / units::femtosecond,
                       energy_text(job_, energy_.total));
  }

  Job& job_;
  const TdSettings& settings_;
  /// The positions at time zero.
  std::vector<double> origin_, occupations_;
  StateObservables state_observables_;
  States states_;
  Propagator propagator_;
  Observer& observer_;
  /// For other orders than the observer's, and for the spins.
  std::optional<Multipoles> multipoles_;
  std::optional<TdTables> tables_;
  TdSample sample_;
  EnergyReport energy_;
  /// What a failure says of restart/td.
  std::string checkpoint_note_;
};

}  // namespace

Outcome run_propagation(Job& job) {
  if (job.task.td.born_oppenheimer) return run_dynamics(job);
  take_added_states(job);
  std::optional<Checkpoint> stored = propagation_to_resume(job);
  const bool resuming = stored.has_value();
  if (!resuming) stored = require_ground_state(job, starting_identity(job));
  Propagation propagation(job, *stored, resuming);
  stored.reset();
  return propagation.run();
}

}  // namespace cuttle
