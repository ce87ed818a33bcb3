#pragma once

#include <cstdio>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cuttle {

/// Messages to the user. One rank has a log with a stream; the others have silent ones.
class Log {
 public:
  explicit Log(std::FILE* stream = nullptr) : stream_(stream) {}

  void info(const std::string& text);
  /// A notice or warning is printed once, however often it is given.
  void notice(const std::string& text) { remark("Notice: " + text); }
  void warning(const std::string& text) { remark("Warning: " + text); }

  /// A silent log that keeps all that it is told, for another to adopt.
  static Log keeping() {
    Log log;
    log.kept_.emplace();
    return log;
  }
  /// Gives what that log has kept, or else its notices and warnings.
  void adopt(const Log& other);

  /// A line that stays below the others until it is replaced, for a terminal. An empty one takes it away.
  void set_status(const std::string& line);
  const std::string& status() const { return status_; }
  /// Covers that line until anything else is written.
  void cover_status(const std::string& line);

  /// The notices and warnings so far, in order.
  const std::vector<std::string>& remarks() const { return remarks_; }
  /// Null if the log is silent.
  std::FILE* stream() const { return stream_; }

 private:
  void remark(const std::string& text);
  void write(const std::string& lines, const std::string& status);

  std::FILE* stream_;
  std::string status_;
  bool last_line_open_ = false;
  std::set<std::string> seen_;
  std::vector<std::string> remarks_;
  std::optional<std::vector<std::string>> kept_;
};

}  // namespace cuttle
