#pragma once

#include <gmock/gmock.h>

#include <string>

#include "basic/input.hpp"

namespace cuttle::test {

/// Matches a function that throws an InputError whose message has all these parts.
template <class... Parts>
auto refuses(const Parts&... parts) {
  return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(parts)...));
}

inline const std::string fcc_cell = R"(PeriodicDimensions = 3
%LatticeParameters
 10.26 | 10.26 | 10.26
%
%LatticeVectors
 0 | 0.5 | 0.5
 0.5 | 0 | 0.5
 0.5 | 0.5 | 0
%
)";

inline const std::string primitive_silicon = fcc_cell + R"(%ReducedCoordinates
 "Si" | 0 | 0 | 0
 "Si" | 0.25 | 0.25 | 0.25
%
)";

inline const std::string cubic_aluminium = R"(PeriodicDimensions = 3
%LatticeParameters
 7.6 | 7.6 | 7.6
%
%ReducedCoordinates
 "Al" | 0 | 0 | 0
 "Al" | 0 | 0.5 | 0.5
 "Al" | 0.5 | 0 | 0.5
 "Al" | 0.5 | 0.5 | 0
%
)";

}  // namespace cuttle::test
