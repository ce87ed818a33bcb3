#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "basic/vec3.hpp"

namespace cuttle::language {

inline constexpr int max_nesting = 200;
inline constexpr std::size_t max_operations = 100'000;
inline constexpr std::size_t max_name_length = 128;

/// A cause of error that does not know its file and line yet.
class Mistake : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An operator or a function. Those of one argument ignore the second.
struct Function {
  std::string_view name;
  int arity;
  Complex (*apply)(Complex, Complex);
};

/// Null if there is none. The unary minus is "negate". Names are in lower case.
const Function* find_function(std::string_view name, int arity);
/// pi, e, i, yes, no and the units.
std::optional<Complex> find_constant(std::string_view name);

struct Operation {
  enum class Kind : std::uint8_t { number, name, text, argument, call };
  Kind kind;
  int argument = 0;
  Complex number{};
  std::string_view word{};  ///< A name or a string's contents, in the compiled text.
  const Function* function = nullptr;
};

/// An expression in postfix order.
struct Program {
  std::vector<Operation> operations;
  int stack_size = 0;

  /// Every name must have been replaced by a number or an argument.
  Complex run(std::span<const double> arguments) const;
};

/// The program refers to the text, which must outlive its names and strings.
Program compile(std::string_view text);

/// The length of the name that the text starts with, or 0.
std::size_t name_length(std::string_view text);
/// A user's text in quotes, cut short for a message.
std::string excerpt(std::string_view text);

}  // namespace cuttle::language
