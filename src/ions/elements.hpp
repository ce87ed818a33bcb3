#pragma once

#include <optional>
#include <string_view>

namespace cuttle {

struct Element {
  std::string_view symbol;  ///< in its usual spelling, such as "Na"
  int atomic_number = 0;
  double mass = 0;  ///< in atomic units (electron masses)
};

/// The element with this symbol, in any letter case. "D" and "T" are the heavy isotopes of hydrogen.
std::optional<Element> find_element(std::string_view symbol);
/// The element with this atomic number, from 1 to 118.
std::optional<Element> find_element(int atomic_number);

}  // namespace cuttle
