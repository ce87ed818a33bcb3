#pragma once

#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cuttle {

/// Throws the NumericalError for a result that is not finite, and would have gone into `where`.
[[noreturn]] void refuse_result(std::string_view where);

/// The text of an output file, built up with fmt. It refuses numbers that are not finite.
class Text {
 public:
  /// `name` is for the error message.
  explicit Text(std::string name) : name_(std::move(name)) {}

  template <class... Args>
  Text& add(fmt::format_string<Args...> format, Args&&... args) {
    (check(args), ...);
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    return *this;
  }

  const std::string& name() const { return name_; }
  const std::string& str() const { return text_; }

 private:
  template <class T>
  void check(const T& value) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (!std::isfinite(value)) refuse_result(name_);
    }
  }

  std::string name_, text_;
};

}  // namespace cuttle
