// The definitions of the variables as text for people.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "basic/text_file.hpp"
#include "basic/variables.hpp"
#include "cuttle/error.hpp"

namespace cuttle {
namespace {

constexpr std::array<std::string_view, 16> section_order{
    "Calculation", "System",      "Species", "Mesh",     "K-points", "States",    "Hamiltonian", "SCF",
    "Relaxation",  "Propagation", "Fields",  "Spectrum", "Output",   "Execution", "Accelerator", "Parallelisation"};

using VariableList = std::vector<const Variable*>;

VariableList variables_with(Fate fate) {
  VariableList list;
  for (const Variable& variable : Variables::built_in().all()) {
    if (variable.fate == fate) list.push_back(&variable);
  }
  std::ranges::sort(list, {}, [](const Variable* v) { return to_lower(v->name); });
  return list;
}

/// The implemented variables under the place and name of their section.
std::map<std::pair<long, std::string>, VariableList> variable_sections() {
  std::map<std::pair<long, std::string>, VariableList> sections;
  for (const Variable* v : variables_with(Fate::implemented)) {
    sections[{std::ranges::find(section_order, v->section) - section_order.begin(), v->section}].push_back(v);
  }
  return sections;
}

std::string wrapped(std::string_view text, std::string_view indent) {
  constexpr std::size_t width = 100;
  std::string result, line(indent);
  for (const std::string_view word : split_words(text)) {
    if (line.size() > indent.size() && line.size() + word.size() >= width) {
      result += std::exchange(line, indent) + '\n';
    }
    line += fmt::format("{}{}", line.size() > indent.size() ? " " : "", word);
  }
  return result + line + '\n';
}

std::string code_list(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += fmt::format("{}`{}`", list.empty() ? "" : ", ", name);
  return list;
}

/// The text, and the exceptions to the fate.
std::string fate_reason(const Variable& variable) {
  std::vector<std::string> refused;
  for (const Variable::Option& option : variable.options) {
    if (option.fate == Fate::refused) refused.push_back(option.name);
  }
  return refused.empty() ? variable.text : fmt::format("{} Refused: {}.", variable.text, code_list(refused));
}

std::string fate_sentence(const Variable& variable) {
  if (variable.fate != Fate::refused) return "Accepted with a notice, and has no effect: " + fate_reason(variable);
  if (!variable.has_default) return "Refused: " + variable.text;
  return fmt::format("Refused unless it is `{}`: {}", variable.default_value, variable.text);
}

std::string summary_line(const Variable& variable) {
  using Type = Variable::Type;
  const std::string_view type = variable.type == Type::options ? "sum of options"
                                : variable.type == Type::names ? "sum of names"
                                                               : type_name(variable.type);
  std::string line = fmt::format("Type: {}{}.", type, variable.or_block ? ", or block" : "");
  if (!variable.range.text.empty()) line += fmt::format(" Range: {}.", variable.range.text);
  if (!variable.default_text.empty()) {
    line += fmt::format(" Default: {}{}", variable.default_text, variable.default_text.ends_with('.') ? "" : ".");
  } else if (variable.has_default) {
    line += fmt::format(" Default: `{}`.", variable.default_value.empty() ? "\"\"" : variable.default_value);
  }
  if (!variable.aliases.empty()) line += fmt::format(" Also called {}.", code_list(variable.aliases));
  if (!variable.old_names.empty()) line += fmt::format(" Replaces {}.", code_list(variable.old_names));
  return line;
}

/// Markdown that reads well as plain text too.
std::string definition_text(const Variable& variable) {
  if (variable.fate != Fate::implemented) return fate_sentence(variable) + '\n';
  std::string text = fmt::format("{}\n\n{}\n", summary_line(variable), variable.text), items;
  std::vector<std::string> ignored, refused;
  for (const Variable::Option& option : variable.options) {
    if (option.fate == Fate::implemented) {
      items += fmt::format("- `{}` ({}){}{}\n", option.name, option.value, option.text.empty() ? "" : ": ",
                           trim(option.text));
    } else {
      (option.fate == Fate::refused ? refused : ignored).push_back(option.name);
    }
  }
  if (!ignored.empty()) items += fmt::format("- Accepted with a notice: {}\n", code_list(ignored));
  if (!refused.empty()) items += fmt::format("- Refused: {}\n", code_list(refused));
  return items.empty() ? text : text + '\n' + items;
}

std::string fate_table(Fate fate) {
  std::map<std::string, std::string> by_reason;
  for (const Variable* v : variables_with(fate)) {
    std::string& names = by_reason[fate_reason(*v)];
    names += fmt::format("{}`{}`", names.empty() ? "" : ", ", v->name);
    if (fate == Fate::refused && v->has_default) names += fmt::format(" ({})", v->default_value);
  }
  std::string table = "| Variables | Why |\n|---|---|\n";
  for (const auto& [reason, names] : by_reason) table += fmt::format("| {} | {} |\n", names, reason);
  return table;
}

}  // namespace

std::string list_variables() {
  std::string text;
  for (const auto& [section, variables] : variable_sections()) {
    std::string names;
    for (const Variable* variable : variables) names += variable->name + ' ';
    text += fmt::format("{}\n{}\n", section.second, wrapped(names, "  "));
  }
  return text + "`cuttle variables NAME` describes one of these, or says what becomes of any other of Octopus's.\n";
}

std::string describe_variable(std::string_view name) {
  const Variables& variables = Variables::built_in();
  if (const Variable* variable = variables.find(name)) {
    std::string text = variable->name + '\n';
    const std::string definition = definition_text(*variable);
    for (const std::string_view line : split_lines(definition)) {
      text += line.size() < 100 ? fmt::format("{}{}\n", line.empty() ? "" : "  ", line) : wrapped(line, "  ");
    }
    return text;
  }
  std::vector<std::string> similar;
  if (const Variable* closest = variables.closest(name)) similar.push_back(closest->name);
  for (const Variable* variable : variables_with(Fate::implemented)) {
    if (to_lower(variable->name).find(to_lower(name)) != std::string::npos &&
        std::ranges::count(similar, variable->name) == 0) {
      similar.push_back(variable->name);
    }
  }
  throw InputError(fmt::format("there is no variable '{}'; {}", name,
                               similar.empty() ? "`cuttle variables` lists them" : "see " + code_list(similar)));
}

std::string variables_markdown() {
  std::string text =
      "# Input variables\n\n"
      "This page is generated from `share/variables`. `cuttle variables NAME` prints one entry. Values are in atomic\n"
      "units unless multiplied by a unit; [input.md](input.md) describes the language.\n";
  for (const auto& [section, variables] : variable_sections()) {
    text += fmt::format("\n## {}\n", section.second);
    for (const Variable* v : variables) text += fmt::format("\n### {}\n\n{}", v->name, definition_text(*v));
  }
  return text + fmt::format(
                    "\n## Octopus's other variables\n\n"
                    "### Refused\n\nThese ask for physics that cuttle lacks. Only the value in brackets is "
                    "accepted.\n\n{}\n"
                    "### Accepted with a notice\n\nThese tune Octopus's own algorithms, or ask for an output that "
                    "cuttle lacks.\n\n{}\n"
                    "### Without effect\n\nThese belong to a run mode, utility or feature that cuttle lacks. They "
                    "give a notice too.\n\n{}",
                    fate_table(Fate::refused), fate_table(Fate::ignored), fate_table(Fate::unused));
}

}  // namespace cuttle
