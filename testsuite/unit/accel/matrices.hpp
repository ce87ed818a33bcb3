#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <cuttle/accel/blas.hpp>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "support/context.hpp"

// Plain loops in complex double, as the oracle of the FFT, BLAS and LAPACK tests.

namespace cuttle::test {

using Wide = std::complex<double>;

/// A matrix within a longer array, whose other elements must not change.
struct Dense {
  /// Random elements of size below 1, which every scalar type holds exactly.
  Dense(long rows, long columns, bool complex, long padding = 3, long offset = 5);

  Wide& operator()(long i, long j) { return all[offset + i + j * ld]; }
  Wide operator()(long i, long j) const { return all[offset + i + j * ld]; }
  /// An element of op(A).
  Wide operator()(accel::Op op, long i, long j) const;
  void fill(Wide value);

  long rows, columns, ld, offset;
  std::vector<Wide> all;
};

/// A random matrix of which op() has this shape.
Dense factor_for(accel::Op op, long rows, long columns, bool complex);
Dense plain_gemm(accel::Op op_a, accel::Op op_b, Wide alpha, const Dense& a, const Dense& b, Wide beta, Dense c);

struct TriangularCase {
  accel::Side side;
  accel::Uplo uplo;
  accel::Op op;
  accel::Diag diag;
};
std::vector<TriangularCase> triangular_cases();
/// Well conditioned, and NaN wherever BLAS must not read.
Dense triangle_for(const TriangularCase& shape, long n, bool complex);
Dense plain_trmm(const TriangularCase& shape, Wide alpha, const Dense& a, const Dense& b);

/// NaN agrees only with NaN.
testing::AssertionResult agree(const std::vector<Wide>& found, const std::vector<Wide>& expected, double tolerance);

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr accel::Op all_ops[] = {accel::Op::none, accel::Op::transpose, accel::Op::adjoint};

template <class T>
constexpr bool complex_type = !std::is_floating_point_v<T>;

template <class T>
T narrowed(Wide value) {
  if constexpr (complex_type<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

template <class T>
std::vector<T> narrowed(const std::vector<Wide>& values) {
  std::vector<T> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = narrowed<T>(values[i]);
  return result;
}

template <class T>
std::vector<Wide> widened(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

/// The rounding error allowed in a sum of this many terms of size 1 and random sign.
template <class T>
double rounding(long terms) {
  return 8 * std::numeric_limits<accel::RealOf<T>>::epsilon() * static_cast<double>(terms + 4);
}

/// A Dense in the memory of the back end under test.
template <class T>
struct OnDevice {
  explicit OnDevice(const Dense& matrix)
      : buffer(accel::to_device(context(), narrowed<T>(matrix.all))), view(buffer.sub(matrix.offset)) {}
  std::vector<Wide> all() const { return widened(accel::to_host(context(), buffer)); }

  accel::Buffer<T> buffer;
  accel::View<T> view;
};

/// Set by CUTTLE_QUICK_TESTS, for a device on which each scalar type takes a minute to compile.
inline bool is_quick_run() { return std::getenv("CUTTLE_QUICK_TESTS") != nullptr; }

/// A quick run leaves out single precision.
template <class Body>
void for_each_scalar(const Body& body) {
  const auto run = [&](const char* name, auto zero) {
    SCOPED_TRACE(name);
    body(zero);
  };
  run("double", 0.0);
  run("complex double", std::complex<double>());
  if (is_quick_run()) return;
  run("float", 0.0F);
  run("complex float", std::complex<float>());
}

}  // namespace cuttle::test
