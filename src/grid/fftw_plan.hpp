#pragma once

#include <fftw3.h>

#include <memory>
#include <type_traits>

namespace cuttle {

struct DestroyFftwPlan {
  void operator()(fftw_plan plan) const { fftw_destroy_plan(plan); }
};
/// Make and destroy it on the main thread. Any number of threads may execute it on arrays of their own.
using FftwPlan = std::unique_ptr<std::remove_pointer_t<fftw_plan>, DestroyFftwPlan>;

}  // namespace cuttle
