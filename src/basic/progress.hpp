#pragma once

#include <chrono>
#include <string>

#include "basic/log.hpp"

namespace cuttle {

/// A bar with the time left, below the log's lines, for as long as it lives. It is drawn only where a person watches:
/// if the log goes to a file or a pipe, or is silent, nothing is written. Bars may nest; the one last updated shows.
class Progress {
 public:
  /// The work goes from `done` to `total`, in any unit. With a total of 0 only the title and the time so far show.
  Progress(Log& log, std::string title, double total, double done = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Cheap: it redraws ten times a second at most.
  void update(double done);
  /// Whether the bar is drawn, so that the caller can print fewer lines.
  bool visible() const { return visible_; }

 private:
  using Clock = std::chrono::steady_clock;

  void draw(double done);

  Log& log_;
  std::string title_, outer_status_;
  double total_, first_;
  bool visible_;
  Clock::time_point start_ = Clock::now(), drawn_ = start_;
};

/// Announces a piece of work whose length is not known. On a terminal it covers the bar until the log's next output;
/// elsewhere it is a line of the log.
void announce_work(Log& log, const std::string& text);

/// "42 s", "3 min 05 s" or "2 h 07 min".
std::string format_duration(double seconds);

}  // namespace cuttle
