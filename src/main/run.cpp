#include "main/run.hpp"

#include <fmt/format.h>

#include <future>

#include "accel/startup.hpp"
#include "basic/host_resources.hpp"
#include "basic/threads.hpp"
#include "main/benchmark.hpp"
#include "main/check.hpp"
#include "main/job.hpp"
#include "main/relaxation.hpp"
#include "main/reports.hpp"
#include "main/restart.hpp"
#include "main/version.hpp"
#include "octopus/input_accuracy.hpp"
#include "octopus/input_system.hpp"
#include "solver/workplace.hpp"

namespace cuttle {
namespace {

void record_devices(const Workplace& workplace, Results& results) {
  results["accel.backend"] = workplace.context().backend_name();
  for (const accel::Placement& placement : workplace.opened().ranks) {
    Results& row = results["accel.ranks"].append();
    row["rank"] = placement.rank;
    row["host"] = placement.host;
    row["device"] = placement.device;
    row["name"] = placement.name;
  }
}

void record_plan(const Plan& plan, const Machine& machine, Log& log, Results& results) {
  log.info(fmt::format("Ranks: {}; {} thread(s) and about {} each", describe(plan.split), machine.threads,
                       format_bytes(plan.need.device)));
  const char* precision = machine.mixed_precision ? "mixed" : "double";
  log.info(fmt::format("Precision: {}", precision));
  results["precision"] = precision;
  record_grid(results, plan.mesh);
  results["parallel.kpoints"] = plan.split.blocks;
  results["parallel.states"] = plan.split.states;
  results["parallel.domains"] = plan.split.domains;
  results["parallel.threads"] = machine.threads;
  results["memory.estimate_bytes"] = std::lround(plan.need.device);
}

/// What an input asks for. It needs no device.
struct Problem {
  Input input;
  System system;
  Task task;
  /// A large one must wait until the memory is known to suffice.
  std::optional<Mesh> mesh;
};

Problem describe_problem(const Input& given, Profiler& profiler, Log& log) {
  constexpr double most_cells_at_once = 2e7;
  const auto phase = profiler.phase("set-up");
  Input input = with_accuracy(given, log);
  System system = read_system(input, log);
  Task task = read_task(input, system, log);
  std::optional<Mesh> mesh;
  if (const Vec3 cells = to_vec3(system.plan.extent); cells.x * cells.y * cells.z < most_cells_at_once)
    mesh = make_mesh(system.box, system.plan);
  return {std::move(input), std::move(system), std::move(task), std::move(mesh)};
}

Outcome calculate(const Input& given, Problem&& problem, Workplace& workplace, StopRequest& stop, OutputFolder& folder,
                  Results& results) {
  auto& [input, system, task, mesh] = problem;
  std::unique_ptr<Model> model;
  {
    const auto phase = workplace.profiler().phase("set-up");
    results["mode"] = task.mode_name;
    spare_threads(system, workplace.log());
    Plan plan = workplace.plan(input, system, task, std::move(mesh));
    if (system.is_periodic()) results["cell"] = system.structure.cell.edges;
    log_problem(system, task, &plan.mesh, workplace.log());
    record_plan(plan, workplace.machine(), workplace.log(), results);
    model = std::make_unique<Model>(workplace, std::move(system), std::move(plan));
  }
  Job job{input, task, model->kohn_sham(), stop, folder, results};
  // A propagation does so itself, once it knows that it can start.
  if (task.from_scratch && task.mode != Mode::td) clear_earlier_run(job);
  if (task.cell.active()) return run_cell_relaxation(job, given, workplace, std::move(model));
  // In the order of Mode.
  constexpr std::array modes{run_ground_state, run_unoccupied, run_propagation,
                             run_relaxation,   run_casida,     run_vibrations};
  return modes.at(static_cast<int>(task.mode))(job);
}

/// A device works on while the host is in later phases, so the phases' times are true only if each waits for it.
void report_time(const Profiler& profiler, bool phases_are_true, bool in_full, Log& log, Results& results) {
  constexpr std::size_t phases_named = 5;
  const std::vector<Profiler::Row> rows = profiler.rows();
  std::string longest;
  for (std::size_t n = 0; n < std::min(phases_named, rows.size()); ++n)
    longest += fmt::format("{}{} {:.2f} s", n > 0 ? ", " : "", rows[n].name, rows[n].seconds);
  log.info(fmt::format("Time: {:.2f} s ({})", profiler.total_seconds(),
                       phases_are_true ? longest : "ProfilingMode = prof_time shows the phases"));
  results["timing.total_s"] = profiler.total_seconds();
  if (!in_full) return;
  log.info(profiler.table());
  for (const Profiler::Row& row : rows) {
    Results& entry = results["profile"].append();
    entry["phase"] = row.name;
    entry["calls"] = row.calls;
    entry["seconds"] = row.seconds;
    if (row.bytes > 0 && row.seconds > 0) entry["gb_per_s"] = row.bytes / row.seconds / 1e9;
    if (row.flops > 0 && row.seconds > 0) entry["gflop_per_s"] = row.flops / row.seconds / 1e9;
  }
}

}  // namespace

int run(const Arguments& arguments, const Communicator& world, const FolderLock& lock, StopRequest& stop,
        Results& results) {
  Profiler profiler;
  Log log(world.is_root() ? stdout : nullptr);
  results["status"] = "failed";
  results["version"] = version().number;
  results["commit"] = version().commit;
  Log remarks;
  if (lock.flaw()) remarks.notice(*lock.flaw());
  const Input input = read_input(arguments, world, remarks);
  input.audit(remarks);
  stop.read_walltime(input);
  OutputFolder folder(read_output_units(input));
  if (world.is_root()) {
    // A folder that cannot be written must be found now, and an earlier run's results must not pass for those of one
    // that is killed.
    results.write(folder);
    folder.remove("results.yaml");
  }

  set_up_threads(world, remarks);
  const bool benchmark = input.logical("AccelBenchmark");
  if (world.size() == 1 && !benchmark) accel::expect_one_queue();
  accel::Opening opening = begin_opening(input, world, profiler, log);
  // The problem is read meanwhile. What is said of it, and any error in it, comes after the devices.
  Log of_problem = Log::keeping();
  std::packaged_task reading([&] { return describe_problem(input, profiler, of_problem); });
  const bool calculates = !benchmark || has_structure(input);
  if (calculates) reading();
  Workplace workplace(input, world, profiler, log, std::move(opening));
  record_devices(workplace, results);
  StopRequest::catch_signals();
  log.adopt(remarks);
  accel::Context& context = workplace.context();
  const bool profiling =
      std::ranges::any_of(input.options("ProfilingMode"), [](const auto& name) { return name != "no"; });
  if (profiling) profiler.set_wait([&] { context.finish(); });

  Outcome outcome{Status::finished, "the benchmark is done"};
  if (benchmark) {
    const auto phase = profiler.phase("AccelBenchmark");
    run_benchmark(input, workplace.opened(), workplace.exchange(), world, log, folder);
  }
  log.adopt(of_problem);
  if (calculates) outcome = calculate(input, reading.get_future().get(), workplace, stop, folder, results);

  const char* status = std::array{"finished", "not_converged", "stopped"}[static_cast<int>(outcome.status)];
  results["status"] = status;
  results["memory.peak_device_bytes"] = world.max(static_cast<long>(context.peak_bytes()));
  results["memory.peak_host_bytes"] = world.max(static_cast<long>(peak_resident_bytes()));
  results["remarks"] = log.remarks();
  log.info(fmt::format("\nResult ({}): {}", status, outcome.summary));
  report_time(profiler, profiling || context.capabilities().host_memory, profiling, log, results);
  if (world.is_root()) results.write(folder);
  log.info("Files:");
  for (const std::string& line : folder.summary()) log.info("  " + line);
  world.barrier();
  return outcome.status == Status::not_converged ? 4 : 0;
}

void write_failure(Results& results, const Failure& failure) {
  results["status"] = "failed";
  results["error.cause"] = failure.cause;
  results["error.rank"] = failure.rank;
  results["error.exit_status"] = failure.exit_status;
  OutputFolder folder;
  results.write(folder);
}

}  // namespace cuttle
