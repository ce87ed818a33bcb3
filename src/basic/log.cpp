#include "basic/log.hpp"

namespace cuttle {

void Log::info(const std::string& text) {
  if (kept_) kept_->push_back(text);
  write(text + '\n', status_);
}

void Log::adopt(const Log& other) {
  for (const std::string& text : other.kept_.value_or(other.remarks_))
    other.seen_.contains(text) ? remark(text) : info(text);
}

void Log::set_status(const std::string& line) { write("", status_ = line); }

void Log::cover_status(const std::string& line) { write("", line); }

void Log::write(const std::string& lines, const std::string& status) {
  if (stream_ == nullptr) return;
  const char* erase_line = last_line_open_ ? "\r\033[K" : "";
  std::fputs((erase_line + lines + status).c_str(), stream_);
  std::fflush(stream_);
  last_line_open_ = !status.empty();
}

void Log::remark(const std::string& text) {
  if (!seen_.insert(text).second) return;
  remarks_.push_back(text);
  info(text);
}

}  // namespace cuttle
