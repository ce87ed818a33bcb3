#include <fftw3.h>
#include <omp.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cuttle/accel/fft.hpp>

#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>

#include "unit/accel/matrices.hpp"

// clFFT compiles each new shape, which takes seconds on a CPU device. The suite Fft has few; SlowFft has the rest.

namespace cuttle::test {
namespace {

using namespace accel;

/// Both arrays of a transform, with random data before, between and after their elements.
struct FftCase {
  FftCase(const FftLayout& layout, bool real, bool in_place, long offset) {
    std::array<FftAxis, 5> axes;
    std::ranges::copy(layout.axes, axes.begin());
    std::ranges::copy(layout.batch, axes.begin() + 3);
    points = axes[0].length * axes[1].length * axes[2].length;
    const long total = points * axes[3].length * axes[4].length;
    const Dense signal(total, 1, !real, 0, 0);
    std::vector<Wide> spectrum = signal.all;
    const int lengths[] = {int(axes[2].length), int(axes[1].length), int(axes[0].length)};
    auto* const data = reinterpret_cast<fftw_complex*>(spectrum.data());
    fftw_plan plan = fftw_plan_many_dft(3, lengths, total / points, data, nullptr, 1, points, data, nullptr, 1, points,
                                        FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);

    for (long e = 0; e < total; ++e) {
      long in_space = in_place && real ? 2 * offset : offset, in_frequency = offset, rest = e;
      for (const FftAxis& axis : axes) {
        in_space += rest % axis.length * axis.space_stride;
        in_frequency += rest % axis.length * axis.frequency_stride;
        rest /= axis.length;
      }
      space.emplace_back(in_space, signal.all[e]);
      if (!real || e % axes[0].length <= axes[0].length / 2) frequency.emplace_back(in_frequency, spectrum[e]);
    }
  }

  using Elements = std::vector<std::pair<long, Wide>>;
  static long extent(const Elements& elements) {
    return elements.empty() ? 0 : std::ranges::max(elements, {}, &Elements::value_type::first).first + 1;
  }
  static std::vector<Wide> laid_over(std::vector<Wide> array, const Elements& elements, double factor = 1) {
    for (const auto& [index, value] : elements) array[index] = factor * value;
    return array;
  }

  long points;
  Elements space, frequency;
};

template <class T>
testing::AssertionResult fft_agrees(const FftLayout& layout, long offset = 0, Context& device = context()) {
  using C = ComplexOf<T>;
  const FftCase data(layout, !complex_type<T>, false, offset);
  const auto points = static_cast<double>(data.points);
  const double tolerance = rounding<T>(0) * std::sqrt(points);
  const auto signal =
      FftCase::laid_over(Dense(offset + FftCase::extent(data.space), 1, complex_type<T>).all, data.space);
  const std::vector<Wide> filler = Dense(offset + FftCase::extent(data.frequency), 1, true).all;
  Buffer<T> space = to_device(device, narrowed<T>(signal));
  Buffer<C> frequency = to_device(device, narrowed<C>(filler));
  const auto read = [&](const auto& buffer) { return widened(to_host(device, buffer)); };

  fft_forward<T>(device, layout, space.sub(offset), frequency.sub(offset));
  const std::vector<Wide> spectrum = read(frequency), scaled = FftCase::laid_over(signal, data.space, points);
  if (auto ok = agree(spectrum, FftCase::laid_over(filler, data.frequency), tolerance); !ok) return ok << " forward";
  if (auto ok = agree(read(space), signal, 0); !ok) return ok << " in the input of forward";
  fft_inverse<T>(device, layout, frequency.sub(offset), space.sub(offset));
  if (auto ok = agree(read(space), scaled, rounding<T>(0) * points); !ok) return ok << " inverse";
  if (auto ok = agree(read(frequency), spectrum, 0); !ok) return ok << " in the input of inverse";
  device.upload(narrowed<T>(signal), space);
  fft_inverse_overwrite<T>(device, layout, frequency.sub(offset), space.sub(offset));
  if (auto ok = agree(read(space), scaled, rounding<T>(0) * points); !ok) return ok << " overwriting inverse";
  return agree(FftCase::laid_over(read(frequency), data.frequency), FftCase::laid_over(filler, data.frequency), 0)
         << " between the elements of the overwritten input";
}

template <class T>
testing::AssertionResult fft_agrees_in_place(const FftLayout& layout, long offset = 0) {
  using C = ComplexOf<T>;
  const FftCase data(layout, !complex_type<T>, true, offset);
  const auto points = static_cast<double>(data.points);
  const long size = std::max(FftCase::extent(data.space), FftCase::extent(data.frequency));
  Buffer<T> space = to_device(context(), narrowed<T>(FftCase::laid_over(std::vector<Wide>(2 * size), data.space)));
  const View<C> frequency = space.template as<C>(), start = frequency.sub(offset);

  fft_forward<T>(context(), layout, start.template as<T>(), start);
  const std::vector<Wide> spectrum = widened(to_host(context(), frequency));
  if (auto ok = agree(spectrum, FftCase::laid_over(spectrum, data.frequency), rounding<T>(0) * std::sqrt(points));
      !ok) {
    return ok << " forward";
  }
  fft_inverse<T>(context(), layout, start, start.template as<T>());
  const std::vector<Wide> back = widened(to_host(context(), space));
  return agree(back, FftCase::laid_over(back, data.space, points), rounding<T>(0) * points) << " inverse";
}

template <class T>
FftLayout plain_layout(const std::vector<long>& lengths, long count, bool in_place = false) {
  if (complex_type<T>) return FftLayout::complex(lengths, count);
  return in_place ? FftLayout::real_in_place(lengths, count) : FftLayout::real(lengths, count);
}

TEST(Fft, PlaneWaveFixesSignAndScale) {
  std::vector<Wide> wave(6), peak(6);
  for (int j = 0; j < 6; ++j) wave[j] = std::polar(1.0, 2 * std::numbers::pi * j / 6);
  peak[1] = 6;
  Buffer<Wide> data = to_device(context(), wave);
  fft_forward<Wide>(context(), FftLayout::complex({6}), data, data);
  EXPECT_TRUE(agree(to_host(context(), data), peak, 1e-14));
}

TEST(Fft, BatchesMatchFftwInEveryType) {
  for_each_scalar([]<class T>(T) { EXPECT_TRUE(fft_agrees<T>(plain_layout<T>({6}, 3))); });
}

TEST(Fft, RealVolumeMatchesFftw) { EXPECT_TRUE(fft_agrees<double>(FftLayout::real({6, 5, 3}))); }

TEST(Fft, OffsetsAndTwoBatchDimensionsMatchFftw) {
  EXPECT_TRUE(fft_agrees<double>(FftLayout::real({6}, 3), 1));
  EXPECT_TRUE(fft_agrees<double>({{{6, 2, 3}}, {{2, 13, 12}, {3, 31, 29}}}, 3));
  EXPECT_TRUE(fft_agrees<Wide>({{{6, 4, 4}}, {{3, 1, 1}, {2, 28, 28}}}, 1));
  EXPECT_TRUE(fft_agrees_in_place<Wide>({{{6, 4, 4}}, {{3, 1, 1}, {2, 28, 28}}}));
  EXPECT_TRUE(fft_agrees_in_place<Wide>({{{6, 1, 3}}, {{3, 6, 1}}}));
}

TEST(Fft, AwkwardLengthsAreRightAndLoggedOnce) {
  std::vector<std::string> notices;
  Options options = context_options();
  options.on_notice = [&](const std::string& text) { notices.push_back(text); };
  Context device(options);
  notices.clear();
  for_each_scalar([&]<class T>(T) {
    EXPECT_TRUE(fft_agrees<T>(plain_layout<T>({17}, 2), 0, device));
    EXPECT_TRUE(fft_agrees<T>(plain_layout<T>({3, 134}, 1), 1, device));
  });
  EXPECT_EQ(notices.size(), device.backend() == Backend::opencl ? 2U : 0U);
}

TEST(Fft, UnitLengthsAndEmptyBatchesWork) {
  EXPECT_TRUE(fft_agrees<Wide>(FftLayout::complex({1, 6, 1}, 3)));
  EXPECT_TRUE(fft_agrees<Wide>(FftLayout::complex({1}, 4)));
  EXPECT_TRUE(fft_agrees<double>(FftLayout::real({1, 6})));
  fft_forward<double>(context(), FftLayout::real({6}, 0), {}, {});
}

TEST(Fft, PlansCanBeForgotten) {
  EXPECT_TRUE(fft_agrees<Wide>(FftLayout::complex({6}, 3)));
  forget_fft_plans(context());
  EXPECT_TRUE(fft_agrees<Wide>(FftLayout::complex({6}, 3)));
}

TEST(Fft, HostPlansWithThreadsAndByMeasuring) {
  Context host;
  const int threads = omp_get_max_threads();
  omp_set_num_threads(3);
  EXPECT_TRUE(fft_agrees<double>(FftLayout::real({36, 25, 21}), 0, host));
  FftLayout layout = FftLayout::real({10, 3});
  layout.planning = FftPlanning::measured;
  EXPECT_TRUE(fft_agrees<float>(layout, 1, host));

  std::vector<std::vector<Wide>> pulses(12, std::vector<Wide>(40));
#pragma omp parallel for
  for (int i = 0; i < 12; ++i) {
    pulses[i][0] = 1;
    const View<Wide> view = host_view(std::span(pulses[i]));
    fft_forward<Wide>(host, FftLayout::complex({2 + i % 4, 8}), view, view);
  }
  for (int i = 0; i < 12; ++i) EXPECT_EQ(std::ranges::count(pulses[i], 1.0), (2 + i % 4) * 8);
  omp_set_num_threads(threads);
}

TEST(Fft, BadLayoutsAreRefused) {
  Buffer<Wide> data(context(), 8);
  for (const FftLayout& layout :
       {FftLayout{}, FftLayout::complex({9}), FftLayout::complex({2, 2, 2, 1}), FftLayout{{{4, 0, 1}}},
        FftLayout{{{0, 1, 1}}}, FftLayout{{{4, 1, 1}, {2, 1, 1}}}, FftLayout{{{1L << 40, 1L << 40, 1}}}}) {
    EXPECT_THROW(fft_forward<Wide>(context(), layout, data, data), std::invalid_argument);
  }
}

TEST(Fft, FastSizeIsTheNextSmoothNumber) {
  long smooth = 2048;
  for (long n = 2048; n >= 1; --n) {
    long rest = n;
    for (const long prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) smooth = n;
    ASSERT_EQ(fast_fft_size(n), smooth);
  }
}

TEST(Fft, PaddedRowsAreOddMultiplesOfACacheLine) {
  const Context host;
  for (const long bytes : {4, 8, 16}) {
    for (long n = 1; n < 100; ++n) {
      const long padded = padded_fft_dimension(host, n, bytes);
      ASSERT_EQ(padded * bytes % 128, 64);
      ASSERT_TRUE(padded >= n && (padded - n) * bytes < 128);
    }
  }
}

TEST(SlowFft, ArraysMatchFftwInEveryType) {
  for_each_scalar([]<class T>(T) {
    for (const std::vector<long>& lengths : {std::vector<long>{15}, {10, 7}, {9, 4, 6}}) {
      EXPECT_TRUE(fft_agrees<T>(plain_layout<T>(lengths, 3))) << "rank " << lengths.size();
      EXPECT_TRUE(fft_agrees_in_place<T>(plain_layout<T>(lengths, 3, true))) << "rank " << lengths.size();
    }
  });
}

TEST(SlowFft, StridedArraysMatchFftw) {
  EXPECT_TRUE(fft_agrees<Wide>({{{12, 7, 1}}, {{5, 1, 13}}}));
  EXPECT_TRUE(fft_agrees_in_place<Wide>({{{12, 7, 7}}, {{7, 1, 1}}}));
  EXPECT_TRUE(fft_agrees<double>({{{12, 1, 1}}, {{5, 16, 9}}}));
  EXPECT_TRUE(fft_agrees<double>({{{12, 3, 2}}, {{3, 1, 15}}}));
  EXPECT_TRUE(fft_agrees<double>({{{10, 1, 1}, {7, 12, 8}}, {{3, 96, 64}}}, 2));
  EXPECT_TRUE(fft_agrees_in_place<double>({{{10, 1, 1}, {7, 16, 8}}, {{3, 128, 64}}}, 1));
  EXPECT_TRUE(fft_agrees<Wide>({{{9, 1, 2}, {4, 11, 20}, {6, 55, 80}}}, 1));
  EXPECT_TRUE(fft_agrees<Wide>({{{10, 7, 1}, {7, 1, 11}}}));
}

TEST(SlowFft, LargeArraysMatchFftw) {
  EXPECT_TRUE(fft_agrees<double>(FftLayout::real({64, 45, 56})));
  EXPECT_TRUE(fft_agrees<Wide>({{{6000, 2, 1}}}));
  EXPECT_TRUE(fft_agrees<Wide>(FftLayout::complex({143}, 2)));
}

TEST(SlowFft, RandomLayoutsMatchFftw) {
  // Where each shape is compiled, few are drawn.
  const bool few = context().backend() == Backend::opencl;
  EXPECT_TRUE(rc::check("fft", [&] {
    const auto draw = [](long low, long high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); };
    const bool real = draw(0, 1) == 1;
    const long rank = few ? 1 : draw(1, 3), dimensions = rank + (few ? 2 : draw(0, 2));
    FftLayout layout;
    long space = draw(1, 2), frequency = draw(1, 2);
    for (long i = 0; i < dimensions; ++i) {
      const long length = few && i == 0 ? 6 : i < rank ? draw(1, 9) : draw(2, 3);
      (i < rank ? layout.axes : layout.batch).push_back({length, space, frequency});
      space = space * length + draw(0, 2);
      frequency = frequency * (real && i == 0 ? length / 2 + 1 : length) + draw(0, 2);
    }
    const long offset = draw(few ? 1 : 0, 2);
    const auto result = real ? fft_agrees<double>(layout, offset) : fft_agrees<Wide>(layout, offset);
    if (!result) RC_FAIL(result.message());
  }));
}

}  // namespace
}  // namespace cuttle::test
