#pragma once

#include <string>

namespace cuttle::test {

/// For main. False, with the reason printed, if this machine or build lacks the back end.
bool open_backend(const std::string& name, int rank);
void close_backend();

}  // namespace cuttle::test
