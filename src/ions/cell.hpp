#pragma once

#include <optional>

#include "basic/vec3.hpp"

namespace cuttle {

class Input;

/// The edges of the crystal's cell, or nothing if PeriodicDimensions is 0.
std::optional<Basis> read_cell(const Input& input);

}  // namespace cuttle
