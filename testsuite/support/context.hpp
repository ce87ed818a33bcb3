#pragma once

#include <cuttle/accel/context.hpp>

namespace cuttle::test {

/// The back end under test, from --backend=host|opencl|opencl-gpu|cuda. New buffers hold NaN.
accel::Context& context();

/// The options that gave it, for a test that needs a context of its own.
accel::Options context_options();

}  // namespace cuttle::test
