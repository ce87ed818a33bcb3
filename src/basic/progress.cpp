#include "basic/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

namespace cuttle {

namespace {

/// mpirun gives each rank a terminal of its own even if its own output goes to a file, so ask where that goes.
bool mpirun_writes_to_terminal() {
  std::error_code ignored;
  const std::string ours = std::filesystem::read_symlink("/proc/self/fd/1", ignored);
  const std::string theirs = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", getppid()), ignored);
  return theirs != ours && (theirs.starts_with("/dev/pts/") || theirs.starts_with("/dev/tty"));
}

bool is_watched(std::FILE* stream) {
  if (stream == nullptr || isatty(fileno(stream)) == 0) return false;
  if (const char* type = std::getenv("TERM"); type != nullptr && std::string_view(type) == "dumb") return false;
  return stream != stdout || std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr || mpirun_writes_to_terminal();
}

int terminal_columns(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string format_duration(double seconds) {
  const long s = std::lround(std::clamp(seconds, 0.0, 1e12));
  if (s < 60) return fmt::format("{} s", s);
  if (s < 3600) return fmt::format("{} min {:02} s", s / 60, s % 60);
  return fmt::format("{} h {:02} min", s / 3600, s / 60 % 60);
}

void announce_work(Log& log, const std::string& text) {
  if (!is_watched(log.stream())) return log.info(text);
  log.cover_status((text + " ...").substr(0, terminal_columns(log.stream()) - 1));
}

Progress::Progress(Log& log, std::string title, double total, double done)
    : log_(log),
      title_(std::move(title)),
      outer_status_(log.status()),
      total_(total),
      first_(done),
      visible_(is_watched(log.stream())) {
  if (visible_) draw(done);
}

Progress::~Progress() {
  if (visible_) log_.set_status(outer_status_);
}

void Progress::update(double done) {
  if (visible_ && Clock::now() - drawn_ >= std::chrono::milliseconds(100)) draw(done);
}

void Progress::draw(double done) {
  drawn_ = Clock::now();
  const double elapsed = std::chrono::duration<double>(drawn_ - start_).count();
  const int columns = terminal_columns(log_.stream());
  std::string line = title_;
  if (total_ > 0) {
    done = done > 0 ? std::min(done, total_) : 0;
    const int width = std::clamp(columns - static_cast<int>(title_.size()) - 28, 5, 40);
    const std::string bar(static_cast<std::size_t>(width * done / total_), '#');
    line += fmt::format(" [{:<{}}] {:3}%", bar, width, static_cast<int>(100 * done / total_));
    if (done > first_) line += fmt::format("  {} left", format_duration(elapsed * (total_ - done) / (done - first_)));
  } else {
    line += fmt::format(" ... {}", format_duration(elapsed));
  }
  // A line that wraps could not be erased.
  log_.set_status(line.substr(0, columns - 1));
}

}  // namespace cuttle
