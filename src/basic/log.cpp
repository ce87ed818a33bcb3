#include "basic/log.hpp"

namespace cuttle {

void Log::info(const std::string& text) {
  if (stream_ == nullptr) return;
  std::fputs((text + '\n').c_str(), stream_);
  std::fflush(stream_);
}

void Log::remark(const std::string& text) {
  if (!seen_.insert(text).second) return;
  remarks_.push_back(text);
  info(text);
}

}  // namespace cuttle
