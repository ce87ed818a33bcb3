#include "accel/host/serial_blas.hpp"

#include <cblas.h>
#include <omp.h>

namespace cuttle::accel {

SerialBlas::SerialBlas()
    : threads_before_(openblas_get_parallel() == OPENBLAS_THREAD && omp_in_parallel() == 0 ? openblas_get_num_threads()
                                                                                           : 1) {
  if (threads_before_ > 1) openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  if (threads_before_ > 1) openblas_set_num_threads(threads_before_);
}

}  // namespace cuttle::accel
