#include "unit/accel/matrices.hpp"

#include <cstdint>

namespace cuttle::test {

using accel::Diag, accel::Op, accel::Side, accel::Uplo;

Dense::Dense(long rows, long columns, bool complex, long padding, long offset)
    : rows(rows), columns(columns), ld(rows + padding), offset(offset), all(offset + ld * columns + 2) {
  static std::uint64_t state = 1;
  const auto next = [] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(state >> 48) / 32768 - 1;
  };
  for (Wide& value : all) value = {next(), complex ? next() : 0};
}

Wide Dense::operator()(Op op, long i, long j) const {
  return op == Op::none ? (*this)(i, j) : op == Op::transpose ? (*this)(j, i) : std::conj((*this)(j, i));
}

void Dense::fill(Wide value) {
  for (long j = 0; j < columns; ++j) {
    for (long i = 0; i < rows; ++i) (*this)(i, j) = value;
  }
}

Dense factor_for(Op op, long rows, long columns, bool complex) {
  return op == Op::none ? Dense(rows, columns, complex) : Dense(columns, rows, complex, 1, 3);
}

Dense plain_gemm(Op op_a, Op op_b, Wide alpha, const Dense& a, const Dense& b, Wide beta, Dense c) {
  const long k = op_a == Op::none ? a.columns : a.rows;
  const long step_a = 2 * (op_a == Op::none ? a.ld : 1), step_b = 2 * (op_b == Op::none ? 1 : b.ld);
  const double sign_a = op_a == Op::adjoint ? -1 : 1, sign_b = op_b == Op::adjoint ? -1 : 1;
  for (long j = 0; j < c.columns; ++j) {
    for (long i = 0; i < c.rows; ++i) {
      // In real arithmetic, which is quick in an unoptimised build too.
      const auto* x = reinterpret_cast<const double*>(a.all.data() + a.offset) + 2 * i * (op_a == Op::none ? 1 : a.ld);
      const auto* y = reinterpret_cast<const double*>(b.all.data() + b.offset) + 2 * j * (op_b == Op::none ? b.ld : 1);
      double real = 0, imaginary = 0;
      for (long l = 0; l < k; ++l) {
        const double *p = x + l * step_a, *q = y + l * step_b;
        real += p[0] * q[0] - sign_a * p[1] * sign_b * q[1];
        imaginary += p[0] * sign_b * q[1] + sign_a * p[1] * q[0];
      }
      c(i, j) = alpha * Wide(real, imaginary) + (beta == 0.0 ? 0 : beta * c(i, j));
    }
  }
  return c;
}

std::vector<TriangularCase> triangular_cases() {
  std::vector<TriangularCase> cases;
  for (const Side side : {Side::left, Side::right}) {
    for (const Uplo uplo : {Uplo::upper, Uplo::lower}) {
      for (const Op op : all_ops) {
        for (const Diag diag : {Diag::non_unit, Diag::unit}) cases.push_back({side, uplo, op, diag});
      }
    }
  }
  return cases;
}

Dense triangle_for(const TriangularCase& shape, long n, bool complex) {
  Dense a(n, n, complex);
  for (long j = 0; j < n; ++j) {
    for (long i = 0; i < n; ++i) {
      const bool read = i == j ? shape.diag == Diag::non_unit : (i < j) == (shape.uplo == Uplo::upper);
      a(i, j) = !read ? not_a_number : i == j ? a(i, j) + 2.0 : a(i, j) / 16.0;
    }
  }
  return a;
}

Dense plain_trmm(const TriangularCase& shape, Wide alpha, const Dense& a, const Dense& b) {
  Dense full = a;
  for (long j = 0; j < a.rows; ++j) {
    for (long i = 0; i < a.rows; ++i) {
      if (std::isnan(a(i, j).real())) full(i, j) = i == j ? 1 : 0;
    }
  }
  return shape.side == Side::left ? plain_gemm(shape.op, Op::none, alpha, full, b, 0, b)
                                  : plain_gemm(Op::none, shape.op, alpha, b, full, 0, b);
}

testing::AssertionResult agree(const std::vector<Wide>& found, const std::vector<Wide>& expected, double tolerance) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isnan(expected[i].real()) ? std::isnan(found[i].real()) : std::abs(found[i] - expected[i]) <= tolerance) {
      continue;
    }
    return testing::AssertionFailure() << "element " << i << " is " << found[i] << ", not " << expected[i] << " within "
                                       << tolerance;
  }
  return testing::AssertionSuccess();
}

}  // namespace cuttle::test
