#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cuttle {

/// What becomes of a variable or an option of Octopus.
enum class Fate : std::uint8_t { implemented, ignored, unused, refused };

/// One definition. share/variables/README.md explains the fields.
struct Variable {
  enum class Type : std::uint8_t { real, integer, logical, string, option, options, names, block };

  struct Option {
    std::string name;  ///< In lower case.
    long value = 0;
    Fate fate = Fate::implemented;
    std::string text;
  };

  struct Interval {
    double low = -std::numeric_limits<double>::infinity(), high = std::numeric_limits<double>::infinity();
    bool low_open = false, high_open = false;
    std::string text;

    bool contains(double x) const { return (low_open ? x > low : x >= low) && (high_open ? x < high : x <= high); }
  };

  std::string name, section, text, default_value, default_text;
  bool has_default = false;
  Type type = Type::real;
  bool or_block = false;
  Fate fate = Fate::implemented;
  Interval range;
  std::vector<Option> options;
  std::vector<std::string> aliases, old_names;

  /// Null if there is none. Takes any letter case.
  const Option* find_option(std::string_view option) const;
  /// The first with this number.
  const Option* find_option(long value) const;
};

std::string_view type_name(Variable::Type type);

/// A set of definitions.
class Variables {
 public:
  struct File {
    std::string_view name, yaml;
  };

  explicit Variables(std::span<const File> files);
  /// Those of share/variables, read on first use.
  static const Variables& built_in();

  std::span<const Variable> all() const { return variables_; }
  /// By name, alias or old name, in any letter case. Null if there is none.
  const Variable* find(std::string_view name) const;
  /// A variable with this option; one that implements it if there is any.
  const Variable* owner_of(std::string_view option) const;
  /// The variable that this name is probably a misspelling of, or null.
  const Variable* closest(std::string_view name) const;
  /// Names defined twice, unknown keys and the like. A test holds that the built-in set has none.
  const std::vector<std::string>& flaws() const { return flaws_; }

 private:
  void index(std::size_t position);

  std::vector<Variable> variables_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<std::string> flaws_;
};

/// Whether few enough letters are wrong, missing, extra or swapped for one name to be a slip for the other.
/// Gives their number, or -1. Both are in lower case.
int misspelling_distance(std::string_view a, std::string_view b);

/// The text of `cuttle variables`: the implemented variables by section.
std::string list_variables();
/// The text of `cuttle variables NAME`. An unknown name is an InputError, with suggestions.
std::string describe_variable(std::string_view name);
/// The whole of docs/variables.md.
std::string variables_markdown();

}  // namespace cuttle
