#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <string>

#include "basic/communicator.hpp"

namespace cuttle {

class Input;

/// Notices requests to end the run in good order: SIGTERM, SIGUSR1, a file named `stop`, and the Walltime variable.
/// A process has one, made early in main: it starts the clock, and catches the signals for as long as it lives.
class StopRequest {
 public:
  explicit StopRequest(std::filesystem::path stop_file = "stop");
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// Takes the signals back from a library. The LLVM in an OpenCL driver installs handlers of its own, and swallows
  /// SIGUSR1: PoCL's does so when the devices are listed, or else at its first compilation. `poll` calls this too.
  static void catch_signals();

  /// Reads Walltime and RestartWriteTime.
  void read_walltime(const Input& input);

  /// Collective, and cheap enough for every step. Gives all ranks the same reason, such as "SIGTERM was received",
  /// and from then on keeps giving it. The stop file is removed, so that the run can be resumed.
  std::optional<std::string> poll(const Communicator& world);

 private:
  using Clock = std::chrono::steady_clock;
  enum Reason { none, walltime, file, user_signal, termination };

  Reason local_reason(bool root);

  std::filesystem::path stop_file_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> last_poll_;
  std::optional<double> seconds_allowed_;
  Reason reason_ = none;
  struct sigaction previous_term_ {
  }, previous_usr1_{};
};

}  // namespace cuttle
