// For the test programs that do not link the accelerator layer.

#include "support/backend.hpp"

namespace cuttle::test {

bool open_backend(const std::string& /*name*/, int /*rank*/) { return true; }
void close_backend() {}

}  // namespace cuttle::test
