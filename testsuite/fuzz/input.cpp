// The input language: parsing, the audit, and each way to read what was set.
#include "basic/input.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "basic/text_file.hpp"
#include "basic/variables.hpp"

namespace {

template <class Action>
void refused_or_done(Action action) {
  try {
    action();
  } catch (const cuttle::InputError&) {
    return;
  }
}

void read_cells(const cuttle::Block& block) {
  for (int row = 0; row < block.rows(); ++row) {
    for (int column = 0; column < block.columns(row); ++column) {
      refused_or_done([&] { block.integer(row, column); });
      refused_or_done([&] { block.options(row, column); });
      refused_or_done([&] { block.formula(row, column, {"x", "t"})(std::array{0.5, -2.0}); });
    }
  }
}

void read_variable(const cuttle::Input& input, std::string_view name) {
  refused_or_done([&] { input.integer(name); });
  refused_or_done([&] { input.option(name); });
  refused_or_done([&] { input.options(name); });
  refused_or_done([&] { input.formula(input.text(name), {"x"})(std::array{0.5}); });
  refused_or_done([&] {
    if (const auto block = input.block(name)) read_cells(*block);
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // It must not open the machine's files.
  if (cuttle::to_lower(text).find("include") != std::string_view::npos) return 0;
  refused_or_done([&] {
    const cuttle::Input input = cuttle::Input::from_text(text);
    for (const cuttle::Variable& variable : cuttle::Variables::built_in().all()) {
      if (input.is_set(variable.name)) read_variable(input, variable.name);
    }
    cuttle::Log log;
    input.audit(log);
  });
  refused_or_done([&] { cuttle::Input::from_text("a = 1\nSpacing = a", {std::string(text)}); });
  return 0;
}
