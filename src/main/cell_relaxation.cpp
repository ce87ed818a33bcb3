#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "hamiltonian/observables.hpp"
#include "main/ground_state.hpp"
#include "main/relaxation.hpp"
#include "main/reports.hpp"
#include "octopus/input_accuracy.hpp"
#include "octopus/input_system.hpp"
#include "solver/carry.hpp"

namespace cuttle {
namespace {

constexpr const char* afresh_from_last =
    "copy last.xyz, give the copy as StructureFile in place of the atoms and the lattice, and set FromScratch = yes";

/// The ground state in one cell.
struct CellStage {
  CellStage(const Job& other, Input its_input, std::unique_ptr<Model> own)
      : input(std::move(its_input)), model(std::move(own)), job{input,      other.task,   model->kohn_sham(),
                                                                other.stop, other.folder, other.results} {}

  Input input;
  std::unique_ptr<Model> model;
  Job job;
  GroundState ground_state{job};
};

/// What the first rank has found, so that all ranks take the same steps.
struct CellSlopes {
  double energy;
  std::vector<Vec3> forces;
  Tensor stress;
};

class CellRelaxation {
 public:
  CellRelaxation(const Job& job, const Input& given, Workplace& workplace, std::unique_ptr<Model> model)
      : given_(given),
        workplace_(workplace),
        first_(job.system()),
        optimizer_(job.task.optimizer, job.task.cell, first_.structure),
        stage_(std::make_unique<CellStage>(job, job.input, std::move(model))) {}

  Outcome run() {
    start();
    Status scf = Status::finished;
    auto progress = Optimizer::Status::running;
    while (progress == Optimizer::Status::running && scf == Status::finished) {
      strain_to(optimizer_.cell(), optimizer_.positions());
      const std::vector<double> before = optimizer_.state();
      scf = ground_state().converge(false);
      if (scf == Status::finished) progress = step();
      // A run that goes on after the last step repeats it, which finds it converged or takes the next one.
      if (job().task.write_checkpoints || scf == Status::stopped)
        save(progress == Optimizer::Status::running ? optimizer_.state() : before);
    }
    const bool converged = progress == Optimizer::Status::converged;
    record(converged);
    const std::string summary = fmt::format("{} after {} geometries; {}", converged ? "relaxed" : "NOT relaxed",
                                            optimizer_.iterations(), state_);
    if (converged) return finish_on_fresh_grid(summary);

    Outcome outcome = report();
    if (scf != Status::finished) return outcome;
    job().log().warning("the relaxation did not converge. Raise GOMaxIter and run it again to go on.");
    return {Status::not_converged, summary};
  }

 private:
  Job& job() const { return stage_->job; }
  GroundState& ground_state() const { return stage_->ground_state; }

  /// What a checkpoint must share with this run, beyond its identity.
  std::vector<double> origin() const {
    const CellSettings& cell = job().task.cell;
    std::vector<double> values = flatten(first_.structure.cell.edges);
    values.insert(values.end(), {static_cast<double>(cell.freedom), static_cast<double>(cell.moves_atoms),
                                 cell.pressure, static_cast<double>(cell.group.size())});
    return values;
  }

  void save(std::vector<double> state) {
    ground_state().save("go", {{"optimizer", std::move(state)},
                               {"initial_positions", flatten(first_.structure.positions())},
                               {"cell_relaxation", origin()},
                               {"cell", flatten(job().system().structure.cell.edges)}});
  }

  void start() {
    if (const std::optional<Checkpoint> stored = job().task.from_scratch ? std::nullopt : open_restart(job(), "go")) {
      resume(*stored);
    } else if (const std::optional<Checkpoint> guess = ground_state_guess(job())) {
      ground_state().start_from(*guess);
    }
    if (job().world().is_root()) start_relaxation(job().folder, optimizer_.iterations());
  }

  void resume(const Checkpoint& stored) {
    const auto refuse = [](const std::string& cause) {
      throw InputError(
          fmt::format("The relaxation in restart/go is of another system: {}. Set FromScratch = yes to start "
                      "again. To do so from where it stands, {}.",
                      cause, afresh_from_last));
    };
    if (!stored.has_array("cell_relaxation") || stored.array("cell_relaxation") != origin())
      refuse("it had another first cell, symmetry, GOType or HydrostaticPressure");
    if (stored.array("initial_positions") != flatten(first_.structure.positions()))
      refuse("it began with other positions");
    Cell cell = first_.structure.cell;
    std::ranges::copy(unflatten(stored.array("cell")), cell.edges.begin());
    strain_to(cell, unflatten(stored.array("positions")));
    if (const auto difference = stored.difference(states_identity(job().model) + definition_of(job())))
      refuse(*difference);
    optimizer_.restore(stored.array("optimizer"));
    ground_state().start_from(stored);
  }

  /// The solution goes along if the points are the same.
  void replace_system(const Input& input, System system) {
    Plan plan = workplace_.plan(input, system, job().task);
    auto next = std::make_unique<CellStage>(job(), input,
                                            std::make_unique<Model>(workplace_, std::move(system), std::move(plan)));
    carry_solution(*stage_->model, ground_state().solution(), *next->model, next->ground_state.solution());
    stage_ = std::move(next);
  }

  /// Keeps the first system's points and filtered potentials, so that the energy is smooth.
  void strain_to(const Cell& cell, const std::vector<Vec3>& positions) {
    const Structure& now = job().system().structure;
    if (cell.edges == now.cell.edges && positions == now.positions()) return;
    if (!strained_plan(first_.plan, first_.structure.cell, cell))
      throw NumericalError(
          fmt::format("The cell has changed too much for its grid. To go on with a new one, {}.", afresh_from_last));
    System system = moved_system(job().input, first_, positions, cell);
    for (std::size_t atom = 0; atom < positions.size(); ++atom)
      if (const std::string cause = why_misplaced(system.box, system.species_of(atom), positions[atom]); !cause.empty())
        throw NumericalError(fmt::format("Atom {} {}. Make the box larger, or GOStep smaller.", atom + 1, cause));
    replace_system(job().input, std::move(system));
  }

  CellSlopes slopes() const {
    const Communicator& world = job().world();
    const std::optional<Tensor> stress = job().model.stress(ground_state().scf().electronic_state());
    if (!stress)
      job().input.fail("GOType", "the cell cannot be relaxed, since a term of this Hamiltonian has no stress");
    std::vector<Vec3> forces = ground_state().forces();
    world.broadcast(forces);
    return {world.broadcast_value(ground_state().free_energy() + ions_field_energy(job().system())), std::move(forces),
            world.broadcast_value(*stress)};
  }

  static std::string imbalance_text(Imbalance left) {
    return fmt::format("largest force {:.2e} H/b, largest stress {:.4f} GPa", left.force,
                       left.stress / units::gigapascal);
  }

  Optimizer::Status step() {
    const auto [energy, forces, stress] = slopes();
    const double volume = job().system().structure.cell.volume();
    const OutputUnits& units = job().folder.units();
    left_ = optimizer_.imbalance(forces, stress);
    enthalpy_ = ground_state().free_energy() + job().task.cell.pressure * volume;
    state_ = fmt::format("enthalpy {}, volume {:.4f} {}^3, {}", energy_text(job(), enthalpy_),
                         volume / std::pow(units.length, 3), units.length_name, imbalance_text(left_));
    const Optimizer::Status progress = optimizer_.advance(energy, forces, stress);
    job().log().info(fmt::format("Geometry {:4}  {}", optimizer_.iterations(), state_));
    if (!job().world().is_root()) return progress;
    const Geometry geometry = geometry_of(job());
    write_relaxation_step(job().folder, optimizer_.iterations(), geometry, ground_state().free_energy(), left_.force,
                          optimizer_.max_move());
    if (progress == Optimizer::Status::converged) write_minimum(job().folder, geometry, ground_state().free_energy());
    return progress;
  }

  void record(bool converged) const {
    Results& results = job().results["relaxation"];
    results["converged"] = converged;
    results["iterations"] = optimizer_.iterations();
    if (state_.empty()) return;
    results["max_force"] = left_.force;
    results["max_stress"] = left_.stress;
    results["enthalpy"] = enthalpy_;
    results["volume"] = job().system().structure.cell.volume();
  }

  Outcome report() const {
    record_grid(job().results, job().model.mesh());
    Outcome outcome = ground_state().report();
    if (job().task.write_checkpoints) ground_state().save("gs");
    return outcome;
  }

  /// Solves the relaxed structure as a new run from min.xyz would, so that such a run can use the checkpoint.
  Outcome finish_on_fresh_grid(const std::string& summary) {
    Structure structure = job().system().structure;
    structure.cell = cell_as_written(geometry_of(job()));
    job().log().info("\nThe relaxed structure on a fresh grid:");
    const Input input = with_accuracy(given_, job().log(), &structure);
    replace_system(input, read_system(input, std::move(structure), job().log()));
    const Int3 extent = job().model.mesh().extent();
    job().log().info(
        fmt::format("Grid: {} points, after {}", fmt::join(extent, " x "), fmt::join(first_.plan.extent, " x ")));
    const Status status = ground_state().converge(false);
    Outcome outcome = report();
    if (status != Status::finished) return outcome;

    const CellSlopes fresh = slopes();
    const Imbalance left = optimizer_.imbalance(fresh.forces, fresh.stress);
    job().results["relaxation.fresh_grid.max_force"] = left.force;
    job().results["relaxation.fresh_grid.max_stress"] = left.stress;
    constexpr double leeway = 10;
    if (!optimizer_.is_relaxed({left.force / leeway, left.stress / leeway}))
      job().log().warning(
          fmt::format("the fresh grid leaves over ten times the tolerance: {}. If the cell has changed "
                      "much, relax it again: {}. If not, the grid is too coarse.",
                      imbalance_text(left), afresh_from_last));
    std::string text = fmt::format("{}; on a fresh grid, {}", summary, imbalance_text(left));
    if (const std::optional<double> spacing = job().system().advised_spacing)
      text += fmt::format(". The grid is too coarse: use Spacing = {:g}", *spacing);
    return {Status::finished, text};
  }

  const Input& given_;
  Workplace& workplace_;
  const System first_;
  CellOptimizer optimizer_;
  std::unique_ptr<CellStage> stage_;
  // Of the last step. The text is for the log, and is empty before the first.
  Imbalance left_;
  double enthalpy_ = 0;
  std::string state_;
};

}  // namespace

Outcome run_cell_relaxation(const Job& job, const Input& given, Workplace& workplace, std::unique_ptr<Model> model) {
  return CellRelaxation(job, given, workplace, std::move(model)).run();
}

}  // namespace cuttle
