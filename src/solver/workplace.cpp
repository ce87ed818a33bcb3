#include "solver/workplace.hpp"

#include <fmt/format.h>
#include <omp.h>
#include "basic/host_resources.hpp"
#include "basic/progress.hpp"
#include "octopus/input_precision.hpp"

namespace cuttle {
namespace {

accel::OpenContext finish_opening(accel::Opening& opening, const Communicator& ranks, Profiler& profiler, Log& log) {
  const auto phase = profiler.phase("opening the device");
  return opening.finish(ranks, log);
}

}  // namespace

accel::Opening begin_opening(const Input& input, const Communicator& ranks, Profiler& profiler, Log& log) {
  accel::Options options = accel::read_options(input);
  options.on_compile = [&log, &profiler, count = 0](const std::string& name) mutable {
    announce_work(log, fmt::format("Compiling kernel {}, {}, {} into the run; later runs find it cached", ++count, name,
                                   format_duration(profiler.total_seconds())));
  };
  return {options, ranks, log};
}

Workplace::Workplace(const Input& input, const Communicator& ranks, Profiler& profiler, Log& log)
    : Workplace(input, ranks, profiler, log, begin_opening(input, ranks, profiler, log)) {}

Workplace::Workplace(const Input& input, const Communicator& ranks, Profiler& profiler, Log& log,
                     accel::Opening opening)
    : ranks_(ranks),
      profiler_(profiler),
      log_(log),
      opened_(finish_opening(opening, ranks, profiler, log)),
      machine_{ranks.size(), ranks.max(omp_get_max_threads()), ranks.all(context().is_gpu()),
               ranks.max(opened_.host_bytes), read_mixed_precision(input, ranks.all(context().is_gpu()))},
      exchange_(context(), ranks, accel::read_device_mpi(input), log) {}

Footprint Workplace::free_memory() const {
  const double host = static_cast<double>(available_host_bytes()) / ranks_.node().size();
  if (!context().is_gpu()) return {ranks_.min(host), ranks_.min(host)};
  auto device = static_cast<double>(context().free_bytes());
  for (const std::vector<int>& group : accel::sharing_ranks(opened_.ranks))
    if (std::ranges::count(group, ranks_.rank()) > 0) device /= static_cast<double>(group.size());
  return {ranks_.min(device), ranks_.min(host)};
}

Plan Workplace::plan(const Input& input, const System& system, const Task& task, std::optional<Mesh> mesh) const {
  const Footprint free = free_memory();
  const Split split = choose_split(input, system, task, machine_, free.device);
  require_fit(system, task, machine_, estimate_memory(system, task, machine_, split, nullptr), free);
  if (!mesh) mesh = make_mesh(system.box, system.plan);
  const Footprint need = estimate_memory(system, task, machine_, split, &*mesh);
  require_fit(system, task, machine_, need, free);
  return {split, std::move(*mesh), need};
}

void spare_threads(const System& system, Log& log) {
  // The stencil takes about 0.1 ms for this many values, which is some ten times the start of a team of threads.
  constexpr long values_for_threads = 20'000;
  const long values = system.plan.points * system.blocks() * system.electrons.states;
  if (system.structure.cell.dimensions == 3 || values >= values_for_threads || omp_get_max_threads() == 1) return;
  omp_set_num_threads(1);
  log.notice("this model is so small that it runs on one thread, which is faster.");
}

Model::Model(Workplace& workplace, System system, Plan plan)
    : split_(plan.split),
      runtime_{workplace.context(),
               workplace.exchange(),
               workplace.profiler(),
               workplace.log(),
               Ranks(workplace.ranks(), plan.split),
               workplace.machine().mixed_precision},
      kohn_sham_(runtime_, std::move(system), std::move(plan.mesh)) {}

}  // namespace cuttle
