#pragma once

#include <compare>
#include <cstddef>
#include <vector>

#include <cuttle/accel/context.hpp>
#include <cuttle/accel/scalar.hpp>

// Fourier transforms on a context's memory. T is the type of the data in space: real or complex, single or double.
//
// - Forward is F[k] = sum_j f[j] exp(-2 pi i j k / n); inverse has the other sign. Neither scales, so forward and
//   then inverse multiplies by the number of points.
// - Calls are asynchronous and in order on the context's current queue. The first call with a layout makes a plan,
//   which the context keeps. One layout must not run on two queues at once.
// - A transform is in place if both views start at the same address; otherwise they must not overlap. Elements
//   between the strides are not written, except the padding of a real array in place.
// - A bad layout, or a view too short for it, throws std::invalid_argument.

namespace cuttle::accel {

/// One dimension of a layout. Strides are positive and count elements of their own array (real or complex).
struct FftAxis {
  long length = 1;
  long space_stride = 1;
  long frequency_stride = 1;

  auto operator<=>(const FftAxis&) const = default;
};

/// How long the host looks for a fast plan: not at all, or by timing candidates, which takes up to seconds.
enum class FftPlanning { quick, measured };

/// Where the data of a set of transforms lie. The same layout serves both directions.
///
/// Any strides and offsets give the right answer. Where a GPU's library lacks a layout, it costs a copy each way on the
/// device. cuFFT takes one batch dimension (or two that count as one) and axes whose strides are each a multiple of the
/// one before. clFFT takes arrays without gaps, and strided 1D transforms, from the start of a buffer.
struct FftLayout {
  /// The one to three transformed dimensions. Of real data only length / 2 + 1 frequencies of the first are stored.
  std::vector<FftAxis> axes;
  /// Up to two dimensions over which the transform is repeated.
  std::vector<FftAxis> batch = {};
  FftPlanning planning = FftPlanning::quick;

  /// `count` contiguous complex arrays, one after another. The first length is the fastest.
  static FftLayout complex(const std::vector<long>& lengths, long count = 1);
  /// Likewise for real arrays and their halved spectra, out of place.
  static FftLayout real(const std::vector<long>& lengths, long count = 1);
  /// Likewise with the real rows padded to 2 (lengths[0] / 2 + 1), as a transform in place needs.
  static FftLayout real_in_place(const std::vector<long>& lengths, long count = 1);

  auto operator<=>(const FftLayout&) const = default;
};

/// Out of place, `space` is kept.
template <class T>
void fft_forward(Context& context, const FftLayout& layout, ConstView<T> space, View<ComplexOf<T>> frequency);

/// Out of place, `frequency` is kept, which for real data costs a copy of it.
template <class T>
void fft_inverse(Context& context, const FftLayout& layout, ConstView<ComplexOf<T>> frequency, View<T> space);

/// As fft_inverse, but `frequency` is given up: its elements in the layout are undefined afterwards.
template <class T>
void fft_inverse_overwrite(Context& context, const FftLayout& layout, View<ComplexOf<T>> frequency, View<T> space);

/// Frees the context's plans and their work space.
void forget_fft_plans(Context& context);

/// The smallest length from n up that has no prime factor above 7, and so is fast on every back end.
long fast_fft_size(long n);

/// A leading dimension for rows of n elements. On the host it is the smallest whose bytes are a multiple of 64 but
/// not of 128, which spreads the columns over the cache; a GPU does best unpadded, and gets n.
long padded_fft_dimension(const Context& context, long n, std::size_t element_bytes);

}  // namespace cuttle::accel
