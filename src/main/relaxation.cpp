#include "main/relaxation.hpp"

#include <fmt/format.h>

#include "hamiltonian/observables.hpp"
#include "main/ground_state.hpp"
#include "main/reports.hpp"

namespace cuttle {

Outcome run_relaxation(Job& job) {
  const std::vector<Vec3> initial = job.system().structure.positions();
  GroundState ground_state(job);
  Optimizer optimizer(job.task.optimizer, initial);
  if (const std::optional<Checkpoint> stored = relaxation_to_resume(job)) {
    optimizer.restore(stored->array("optimizer"));
    ground_state.start_from(*stored);
  } else if (const std::optional<Checkpoint> guess = ground_state_guess(job)) {
    ground_state.start_from(*guess);
  }
  if (job.world().is_root()) start_relaxation(job.folder, optimizer.iterations());
  const auto save = [&](std::vector<double> state) {
    ground_state.save("go", {{"optimizer", std::move(state)},
                             {"initial_positions", flatten(initial)},
                             {"masses", job.task.optimizer.masses}});
  };

  Status scf = Status::finished;
  auto progress = Optimizer::Status::running;
  while (progress == Optimizer::Status::running && scf == Status::finished) {
    for (std::size_t atom = 0; atom < initial.size(); ++atom)
      if (!job.system().box.contains(optimizer.positions()[atom]))
        throw NumericalError(
            fmt::format("Atom {} has left the box. Make the box larger, or GOStep smaller.", atom + 1));
    ground_state.move_ions(optimizer.positions());
    const std::vector<double> before = optimizer.state();
    scf = ground_state.converge(false);
    if (scf == Status::finished) {
      std::vector<Vec3> forces = ground_state.forces();
      job.world().broadcast(forces);
      progress = optimizer.advance(
          job.world().broadcast_value(ground_state.free_energy() + ions_field_energy(job.system())), forces);
      job.log().info(fmt::format("Geometry {:4}  energy {:>20}  largest force {:.2e} H/b", optimizer.iterations(),
                                 energy_text(job, ground_state.free_energy()), optimizer.max_force()));
      if (job.world().is_root())
        write_relaxation_step(job.folder, optimizer.iterations(), geometry_of(job), ground_state.free_energy(),
                              optimizer.max_force(), optimizer.max_move());
    }
    // A run that goes on after the last step repeats it, which finds it converged or takes the next one.
    if (job.task.write_checkpoints || scf == Status::stopped)
      save(progress == Optimizer::Status::running ? optimizer.state() : before);
  }

  Outcome outcome = ground_state.report();
  if (job.task.write_checkpoints) ground_state.save("gs");
  const bool converged = progress == Optimizer::Status::converged;
  job.results["relaxation.converged"] = converged;
  job.results["relaxation.iterations"] = optimizer.iterations();
  job.results["relaxation.max_force"] = optimizer.max_force();
  if (converged && job.world().is_root()) write_minimum(job.folder, geometry_of(job), ground_state.free_energy());
  if (scf != Status::finished) return outcome;
  if (!converged) job.log().warning("the relaxation did not converge. Raise GOMaxIter and run it again to go on.");
  std::string verdict = converged ? "relaxed" : "NOT relaxed";
  if (const std::optional<double> spacing = job.system().advised_spacing)
    verdict += fmt::format(" on a grid that is too coarse (use Spacing = {:g}),", *spacing);
  return {converged ? Status::finished : Status::not_converged,
          fmt::format("{} after {} geometries; energy {}, largest force {:.2e} H/b", verdict, optimizer.iterations(),
                      energy_text(job, ground_state.free_energy()), optimizer.max_force())};
}

}  // namespace cuttle
