#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "basic/expression.hpp"
#include "basic/variables.hpp"

namespace cuttle::language {

inline constexpr std::size_t max_terms = 64;

/// What an expression gives: a string, or a number plus a sum of names. Names are kept, because their meaning depends
/// on the variable that they end up in. The views are into the text of the expression.
struct Value {
  struct Term {
    std::string_view name;
    const Variable::Option* option = nullptr;  ///< If the name was known as an option where it was written.
  };

  std::optional<std::string_view> text;
  Complex number{};
  std::vector<Term> terms;
  /// Whether the number came from arithmetic.
  bool computed = false;
};

/// The value of a variable of the input, or null.
using Scope = std::function<const Value*(std::string_view name)>;

/// A name is an option of `variable` (which may be null), else in the scope, else a constant, else left as a term.
Value evaluate(const Program& program, const Scope& scope, const Variable* variable);
/// The program with each name replaced by an argument or a number.
Program bind_names(Program program, const Scope& scope, const std::vector<std::string>& arguments);
/// The variable must have one.
Value default_of(const Variable& variable);

// Conversions, which throw a Mistake. Those that take a variable check its range and options; it may be null.
Complex as_complex(const Value& value);
double as_real(const Value& value, const Variable* variable);
/// Rounds a computed number if asked to, as in TDMaxSteps = time/step.
long as_integer(const Value& value, const Variable* variable, bool round_computed);
bool as_logical(const Value& value);
std::string_view as_text(const Value& value);

struct Choice {
  std::string name;
  Fate fate = Fate::implemented;
};

/// The options in a sum. A refused one is a Mistake. With `borrow`, those of any other variable are allowed too.
std::vector<Choice> as_choices(const Value& value, const Variable* variable, bool borrow = false);
/// The one option. Its name is empty for a plain number, where the variable's type allows that.
Choice as_choice(const Value& value, const Variable* variable, bool borrow = false);

}  // namespace cuttle::language
