#include "accel/startup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cuttle/accel/configure.hpp>
#include <cuttle/error.hpp>
#include <limits>
#include <utility>

#include "accel/detection.hpp"
#include "accel/device.hpp"
#include "accel/math/math_seam.hpp"
#include "basic/communicator.hpp"
#include "basic/host_resources.hpp"
#include "basic/input.hpp"

namespace cuttle::accel {

namespace {

std::string rank_list(const std::vector<int>& ranks) {
  std::string text = ranks.size() == 1 ? "rank" : "ranks";
  for (std::size_t i = 0; i < ranks.size(); ++i) text += fmt::format("{} {}", i > 0 ? "," : "", ranks[i]);
  return text;
}

/// Loading the libraries needs no context, so it overlaps the making of one.
std::future<void*> load_cuda_math() {
  return std::async(std::launch::async, [] { return module_symbol("cuda_math", "cuttle_warm_up"); });
}

/// A failure here is dropped with the future: the first real call meets it again, and reports it.
std::future<void> warm_up(Context& context, std::future<void*> loading) {
  return std::async(std::launch::async, [&context, loading = std::move(loading)]() mutable {
    reinterpret_cast<decltype(&cuttle_warm_up)>(loading.get())(context);
  });
}

/// Null if the choice has no device. If its device cannot be opened, the choice becomes one without.
std::unique_ptr<Context> open_chosen_device(const Options& options, Choice& choice) {
  try {
    return choice.device ? std::make_unique<Context>(*choice.device, options) : nullptr;
  } catch (const ResourceError& error) {
    choice = without_accelerator(options, error.what());
    return nullptr;
  }
}

/// The gravest of the ranks' choices, on all of them.
Choice agree_on_choice(Choice choice, const Communicator& world) {
  const int gravest = world.max(static_cast<int>(choice.outcome));
  const int speaker = world.min(static_cast<int>(choice.outcome) == gravest ? world.rank() : world.size());
  const bool unanimous = world.all(static_cast<int>(choice.outcome) == gravest);
  choice.outcome = static_cast<Choice::Outcome>(gravest);
  if (world.rank() == speaker) {
    if (!unanimous) choice.message = fmt::format("rank {} on {}: {}", speaker, host_name(), choice.message);
    if (choice.outcome == Choice::Outcome::refusal) {
      choice.message += fmt::format("\nThe devices of {}:\n{}", host_name(), devices_report());
    }
  }
  world.broadcast(choice.message, speaker);
  return choice;
}

std::vector<Placement> gather_placements(const DeviceInfo& info, const Communicator& world) {
  const auto hosts = world.all_gather(host_name()), names = world.all_gather(info.name),
             ids = world.all_gather(info.id);
  const auto backends = world.all_gather_value(info.backend);
  const auto devices = world.all_gather_value(info.backend == Backend::host ? -1 : info.index);
  std::vector<Placement> placements;
  placements.reserve(world.size());
  for (int rank = 0; rank < world.size(); ++rank) {
    placements.push_back({rank, hosts[rank], backends[rank], devices[rank], names[rank], ids[rank]});
  }
  return placements;
}

/// Empty if all have one back end.
std::string backend_conflict(const std::vector<Placement>& ranks) {
  const Placement& first = ranks.front();
  const auto other = std::ranges::find_if(ranks, [&](const Placement& p) { return p.backend != first.backend; });
  if (other == ranks.end()) return "";
  return fmt::format("the ranks need one back end, but rank 0 on {} gets {} and rank {} on {} gets {}", first.host,
                     to_string(first.backend), other->rank, other->host, to_string(other->backend));
}

void log_placements(const std::vector<Placement>& ranks, Log& log) {
  std::size_t width = 4;
  for (const Placement& placement : ranks) width = std::max(width, placement.host.size());
  log.info(fmt::format("Back end: {}", to_string(ranks.front().backend)));
  log.info(fmt::format("  rank  {:{}}  device  name", "host", width));
  for (const Placement& p : ranks) {
    const std::string device = p.backend == Backend::host ? "-" : std::to_string(p.device);
    log.info(fmt::format("  {:4}  {:{}}  {:>6}  {}", p.rank, p.host, width, device, p.name));
  }
  for (const std::vector<int>& group : sharing_ranks(ranks)) {
    const Placement& first = ranks[group.front()];
    log.notice(
        fmt::format("{} share one device: {} on {} (id {}).", rank_list(group), first.name, first.host, first.id));
  }
}

int device_index(const Input& input, const char* name) {
  const long index = input.integer(name);
  if (index > std::numeric_limits<int>::max()) input.fail(name, "the index is too large");
  return static_cast<int>(index);
}

}  // namespace

Opening::Opening(Options options, const Communicator& world, Log& log, bool with_math)
    : options_(std::move(options)), resident_before_(peak_resident_bytes()) {
  options_.node_rank = world.node().rank();
  if (!options_.on_notice) options_.on_notice = [&log](const std::string& text) { log.notice(text); };
  start_ = std::async(std::launch::async, [options = options_, with_math] {
    Start start{choose_device(options, detect(options)), {}};
    if (!start.choice.device || start.choice.device->backend != Backend::cuda) return start;
    std::future<void*> loading = with_math ? load_cuda_math() : std::future<void*>();
    start.opened.context = open_chosen_device(options, start.choice);
    if (with_math && start.opened.context) start.opened.warming = warm_up(*start.opened.context, std::move(loading));
    return start;
  });
}

OpenContext Opening::finish(const Communicator& world, Log& log) {
  auto [choice, opened] = start_.get();
  if (!opened.context) opened.context = open_chosen_device(options_, choice);
  choice = agree_on_choice(choice, world);
  if (choice.outcome == Choice::Outcome::refusal) throw ResourceError(choice.message);
  if (!opened.context) opened.context = std::make_unique<Context>(DeviceInfo{}, options_);
  opened.context->device().activate();

  opened.ranks = gather_placements(opened.context->info(), world);
  if (const std::string conflict = backend_conflict(opened.ranks); !conflict.empty()) {
    if (choice.outcome != Choice::Outcome::warning)
      choice = agree_on_choice(without_accelerator(options_, conflict), world);
    if (choice.outcome == Choice::Outcome::refusal) throw ResourceError(choice.message);
    opened.warming = {};
    opened.context = std::make_unique<Context>(DeviceInfo{}, options_);
    opened.ranks = gather_placements(opened.context->info(), world);
  }
  log_placements(opened.ranks, log);
  if (choice.outcome == Choice::Outcome::notice) log.notice(choice.message);
  if (choice.outcome == Choice::Outcome::warning) log.warning(choice.message);
  opened.host_bytes = static_cast<double>(peak_resident_bytes() - resident_before_);
  return std::move(opened);
}

void expect_one_queue() {
  // The driver otherwise sets up eight channels to the device. A value of the user's stays.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
}

Options read_options(const Input& input) {
  Options options;
  if (input.is_set("DisableAccel")) options.disable = input.logical("DisableAccel");
  if (input.is_set("AllowCPUonly")) options.allow_host = input.logical("AllowCPUonly");
  if (const std::string backend = input.option("AccelBackend"); backend != "auto") {
    options.backend = backend == "cuda" ? Backend::cuda : Backend::opencl;
  } else if (input.is_set("AccelBackend")) {
    options.disable = options.disable.value_or(false);  // it asks for an accelerator, as DisableAccel = no does
  }
  if (input.is_set("AccelPlatform")) {
    options.platform_name = input.option("AccelPlatform");
    if (options.platform_name.empty()) options.platform_index = device_index(input, "AccelPlatform");
  }
  if (input.is_set("AccelDevice")) {
    const std::string type = input.option("AccelDevice");
    if (type.empty()) options.first_device = device_index(input, "AccelDevice");
    options.device_type = type == "gpu"           ? DeviceType::gpu
                          : type == "cpu"         ? DeviceType::cpu
                          : type == "accelerator" ? DeviceType::accelerator
                                                  : DeviceType::any;
  }
  const std::string fill = input.option("InitializeGPUBuffers");
  options.fill = fill == "nan" ? Fill::nan : fill == "zero" ? Fill::zero : Fill::none;
  return options;
}

DeviceMpi read_device_mpi(const Input& input) {
  if (input.is_set("CudaAwareMPI")) return input.logical("CudaAwareMPI") ? DeviceMpi::yes : DeviceMpi::no;
#ifdef CUTTLE_CUDA_MPI
  return DeviceMpi::yes;
#else
  return DeviceMpi::detect;
#endif
}

OpenContext open_context(Options options, const Communicator& world, Log& log) {
  return Opening(std::move(options), world, log).finish(world, log);
}

std::unique_ptr<Context> open_context(const Input& input, std::FILE* report) {
  const Communicator world = Communicator::world();
  std::FILE* const stream = world.is_root() ? report : nullptr;
  Options options = read_options(input);
  options.on_notice = [stream](const std::string& text) { Log(stream).notice(text); };
  Log log(stream);
  return Opening(std::move(options), world, log, false).finish(world, log).context;
}

std::string devices_report() { return describe_devices(detect_all()); }

std::string built_backends() {
  return std::string("host") + (module_is_built("cuda") ? ", cuda" : "") +
         (module_is_built("opencl") ? ", opencl" : "");
}

}  // namespace cuttle::accel
