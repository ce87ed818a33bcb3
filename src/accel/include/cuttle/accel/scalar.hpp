#pragma once

#include <complex>
#include <type_traits>

#include <cuttle/accel/buffer.hpp>

// The FFT, BLAS and LAPACK routines are templates over float, double and std::complex of either. The type is deduced
// from the View that is written; otherwise name it, as in gemm<double>(...), dot<double>(...) or
// fft_forward<double>(...).

namespace cuttle::accel {

/// float or double: the type of the real part of T.
template <class T>
using RealOf = decltype(std::real(T{}));
template <class T>
using ComplexOf = std::complex<RealOf<T>>;

/// A scalar argument, and a view that is only read. Both take whatever converts to them.
template <class T>
using Factor = std::type_identity_t<T>;
template <class T>
using ConstView = std::type_identity_t<View<const T>>;

}  // namespace cuttle::accel
