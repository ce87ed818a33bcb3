#pragma once

#include <string>

#include "ions/elements.hpp"
#include "ions/pseudopotential.hpp"

namespace cuttle {

/// The element's potential in a set named as in PseudopotentialSet. `search_path` lists folders, with colons between
/// them, that are laid out like Octopus's share/pseudopotentials. What `choice` leaves open, the set decides.
/// If there is no such potential, the InputError says where it was looked for and where to get it.
Pseudopotential read_from_set(const std::string& set, const Element& element, ChannelChoice choice,
                              const std::string& search_path);

}  // namespace cuttle
