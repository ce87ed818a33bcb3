#pragma once

#include "basic/vec3.hpp"

namespace cuttle {

class Input;

/// StaticElectricField, or zero. The field E adds E . r to an electron's potential; an ion of charge Z at R has the
/// energy -Z E . R and feels the force Z E. It is refused in a crystal.
Vec3 read_static_electric_field(const Input& input, bool periodic);

}  // namespace cuttle
