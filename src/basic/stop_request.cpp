#include "basic/stop_request.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <utility>

#include "basic/input.hpp"

namespace cuttle {

namespace {

// A signal handler can reach nothing but a global.
std::atomic<int> received_signal{0};
static_assert(std::atomic<int>::is_always_lock_free);

void note_signal(int number) { received_signal = number; }

}  // namespace

StopRequest::StopRequest(std::filesystem::path stop_file) : stop_file_(std::move(stop_file)) {
  received_signal = 0;
  sigaction(SIGTERM, nullptr, &previous_term_);
  sigaction(SIGUSR1, nullptr, &previous_usr1_);
  catch_signals();
}

StopRequest::~StopRequest() {
  sigaction(SIGTERM, &previous_term_, nullptr);
  sigaction(SIGUSR1, &previous_usr1_, nullptr);
}

void StopRequest::catch_signals() {
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGUSR1, &action, nullptr);
}

void StopRequest::read_walltime(const Input& input) {
  const double minutes = input.real("Walltime");
  const double margin = std::min(input.real("RestartWriteTime"), minutes / 4);
  seconds_allowed_ = minutes > 0 ? std::optional(60 * (minutes - margin)) : std::nullopt;
}

StopRequest::Reason StopRequest::local_reason(bool root) {
  if (const int number = received_signal; number != 0) return number == SIGTERM ? termination : user_signal;
  if (!root) return none;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(stop_file_, ignored)) return file;
  const Clock::time_point now = Clock::now();
  const Clock::time_point end_of_next_step = now + (now - last_poll_.value_or(now));
  last_poll_ = now;
  const double seconds = std::chrono::duration<double>(end_of_next_step - start_).count();
  return seconds_allowed_ && seconds > *seconds_allowed_ ? walltime : none;
}

std::optional<std::string> StopRequest::poll(const Communicator& world) {
  catch_signals();
  if (reason_ == none) {
    reason_ = static_cast<Reason>(world.max(static_cast<int>(local_reason(world.is_root()))));
    std::error_code ignored;
    if (reason_ == file && world.is_root()) std::filesystem::remove(stop_file_, ignored);
  }
  switch (reason_) {
    case walltime:
      return "the Walltime is nearly over";
    case file:
      return "a file named " + stop_file_.filename().string() + " was found";
    case user_signal:
      return "SIGUSR1 was received";
    case termination:
      return "SIGTERM was received";
    case none:
      break;
  }
  return std::nullopt;
}

}  // namespace cuttle
