#include "basic/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "basic/text_file.hpp"

namespace cuttle::language {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// Octopus's order, loosest first. Unlike in C, && and || bind tighter than sums and comparisons.
enum class Binding : std::uint8_t { comparison, sum, logic, product, prefix, power, operand };

struct Infix {
  std::string_view symbol;
  Binding binding;
};

constexpr std::array<Infix, 12> infixes{{{"<=", Binding::comparison},
                                         {">=", Binding::comparison},
                                         {"==", Binding::comparison},
                                         {"<", Binding::comparison},
                                         {">", Binding::comparison},
                                         {"+", Binding::sum},
                                         {"-", Binding::sum},
                                         {"&&", Binding::logic},
                                         {"||", Binding::logic},
                                         {"*", Binding::product},
                                         {"/", Binding::product},
                                         {"^", Binding::power}}};

/// Precedence climbing.
class Compiler {
 public:
  explicit Compiler(std::string_view text) : rest_(text) {}

  Program finish() {
    expression(Binding::comparison);
    if (!rest_.empty()) unexpected();
    return std::move(program_);
  }

 private:
  /// Reads operators that bind at least this tightly. Returns the binding of the outermost.
  Binding expression(Binding loosest) {
    if (++depth_ > max_nesting) throw Mistake(fmt::format("nested deeper than the limit of {} levels", max_nesting));
    operand();
    Binding left = Binding::operand;
    for (const Infix* infix = next_infix(); infix && infix->binding >= loosest; infix = next_infix()) {
      rest_.remove_prefix(infix->symbol.size());
      const Binding right =
          expression(infix->binding == Binding::power ? Binding::power
                                                      : static_cast<Binding>(static_cast<int>(infix->binding) + 1));
      if (infix->binding == Binding::comparison && (left == Binding::logic || right == Binding::logic)) {
        throw Mistake("&& and || bind tighter than a comparison; use brackets, as in (x > 0) && (y > 0)");
      }
      call(infix->symbol, 2);
      left = infix->binding;
    }
    --depth_;
    return left;
  }

  void operand() {
    if (accept('-')) {
      expression(Binding::prefix);
      call("negate", 1);
    } else if (accept('!')) {
      expression(Binding::prefix);
      call("!", 1);
    } else if (accept('+')) {
      expression(Binding::prefix);
    } else if (accept('(')) {
      if (list(')') != 1) throw Mistake("a comma in brackets; a complex number is written {real, imaginary}");
    } else if (accept('{')) {
      if (list('}') != 2) throw Mistake("a complex number is written {real, imaginary}");
      call("{}", 2);
    } else if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      string();
    } else if (name_length(rest_) > 0) {
      name();
    } else {
      number();
    }
  }

  int list(char close) {
    int count = 0;
    do {
      expression(Binding::comparison);
      ++count;
    } while (accept(','));
    if (accept(close)) return count;
    if (rest_.empty()) throw Mistake(fmt::format("unclosed bracket: '{}' is missing", close));
    unexpected();
  }

  void string() {
    const std::size_t end = rest_.find(rest_[0], 1);
    if (end == std::string_view::npos) throw Mistake("unclosed string " + excerpt(rest_.substr(1)));
    emit({.kind = Operation::Kind::text, .word = take(end + 1).substr(1, end - 1)}, 1);
  }

  void name() {
    const std::string_view word = take(name_length(rest_));
    if (word.size() > max_name_length) {
      throw Mistake(fmt::format("a name is longer than the limit of {} characters", max_name_length));
    }
    if (accept('(')) return call(to_lower(word), list(')'));
    emit({.kind = Operation::Kind::name, .word = word}, 1);
  }

  void number() {
    const auto at = [&](std::size_t i) { return i < rest_.size() ? rest_[i] : ' '; };
    std::size_t end = 0;
    while (is_digit(at(end)) || at(end) == '.') ++end;
    if (end == 0) unexpected();
    if (std::string_view("eEdD").find(at(end)) != std::string_view::npos) {
      std::size_t digit = end + (at(end + 1) == '-' || at(end + 1) == '+' ? 2 : 1);
      while (is_digit(at(digit))) end = ++digit;
    }
    const std::string_view word = take(end);
    const std::optional<double> value = to_real(word);
    if (!value) throw Mistake(excerpt(word) + " is not a finite number");
    emit({.kind = Operation::Kind::number, .number = *value}, 1);
  }

  void call(std::string_view name, int arity) {
    const Function* function = find_function(name, arity);
    if (function) return emit({.kind = Operation::Kind::call, .function = function}, 1 - arity);
    if (find_function(name, 1)) throw Mistake(fmt::format("{} takes one argument", name));
    if (find_function(name, 2)) throw Mistake(fmt::format("{} takes two arguments", name));
    throw Mistake("unknown function " + excerpt(name));
  }

  void emit(const Operation& operation, int growth) {
    if (program_.operations.size() == max_operations) {
      throw Mistake(fmt::format("an expression is longer than the limit of {} operations", max_operations));
    }
    program_.operations.push_back(operation);
    height_ += growth;
    program_.stack_size = std::max(program_.stack_size, height_);
  }

  const Infix* next_infix() {
    rest_ = trim(rest_);
    const auto found = std::ranges::find_if(infixes, [&](const Infix& i) { return rest_.starts_with(i.symbol); });
    return found == infixes.end() ? nullptr : &*found;
  }

  bool accept(char c) {
    if (!rest_.empty() && rest_[0] <= ' ') rest_ = trim(rest_);
    return rest_.starts_with(c) && !take(1).empty();
  }

  std::string_view take(std::size_t length) {
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return word;
  }

  [[noreturn]] void unexpected() const {
    if (rest_.empty()) throw Mistake("a value is missing");
    std::string_view hint;
    if (is_letter(rest_[0]) || is_digit(rest_[0])) hint = "; an operator, a | or quotes are missing";
    if (rest_[0] == '*') hint = "; a power is written with ^";
    if (rest_[0] == ',') hint = "; a decimal point is '.', and a list is a block";
    if (rest_[0] == '/') hint = "; a file name needs quotes";
    if (static_cast<unsigned char>(rest_[0]) > 127) hint = "; only strings and comments may hold non-ASCII characters";
    throw Mistake(fmt::format("unexpected {}{}", excerpt(rest_), hint));
  }

  std::string_view rest_;
  Program program_;
  int depth_ = 0, height_ = 0;
};

Complex run_on_stack(const Program& program, std::span<const double> arguments, Complex* stack) {
  int height = 0;
  for (const Operation& operation : program.operations) {
    if (operation.kind == Operation::Kind::call) {
      const Complex last = stack[height - 1];
      height -= operation.function->arity - 1;
      stack[height - 1] = operation.function->apply(stack[height - 1], last);
    } else {
      stack[height++] = operation.kind == Operation::Kind::argument ? arguments[operation.argument] : operation.number;
    }
  }
  return stack[0];
}

}  // namespace

Complex Program::run(std::span<const double> arguments) const {
  constexpr int usual_size = 16;
  if (stack_size > usual_size) return run_on_stack(*this, arguments, std::vector<Complex>(stack_size).data());
  std::array<Complex, usual_size> stack;
  return run_on_stack(*this, arguments, stack.data());
}

Program compile(std::string_view text) { return Compiler(text).finish(); }

std::size_t name_length(std::string_view text) {
  // A dot may come first, as in .true.
  const std::size_t first = text.starts_with('.') ? 1 : 0;
  if (text.size() <= first || !is_letter(text[first])) return 0;
  return std::ranges::find_if(text, [](char c) { return !is_letter(c) && !is_digit(c) && c != '.'; }) - text.begin();
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 48;
  if (text.size() <= most) return fmt::format("'{}'", text);
  std::size_t end = most;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // not inside a UTF-8 character
  return fmt::format("'{}...'", text.substr(0, end));
}

}  // namespace cuttle::language
