#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "basic/vec3.hpp"

namespace cuttle {

inline constexpr long max_atoms = 1'000'000;

struct XyzRow {
  /// As written, except that an atomic number becomes its symbol.
  std::string label;
  Vec3 vector;
  int line = 0;
};

/// The first frame of an XYZ file, from its cleaned text, in the file's units. Errors give `name` and the line.
std::vector<XyzRow> parse_xyz(std::string_view text, std::string_view name);

}  // namespace cuttle
