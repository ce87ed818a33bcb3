#include <algorithm>
#include <cuttle/accel/lapack.hpp>
#include <numbers>
#include <stdexcept>

#include "unit/accel/matrices.hpp"

namespace cuttle::test {
namespace {

using namespace accel;

/// The largest is beyond the order at which a device's own solver takes over.
std::vector<long> factorised_orders() {
  return context().backend() == Backend::cuda ? std::vector<long>{0, 1, 23, 259} : std::vector<long>{0, 1, 23};
}

Dense hermitian_matrix(long n, bool complex, double shift) {
  Dense a(n, n, complex);
  for (long j = 0; j < n; ++j) {
    for (long i = 0; i < j; ++i) a(i, j) = std::conj(a(j, i) /= std::exp2(std::ceil(std::log2(n) / 2)));
    a(j, j) = a(j, j).real() + shift;
  }
  return a;
}

Dense with_other_triangle(Dense a, Uplo uplo, Wide value) {
  for (long j = 0; j < a.rows; ++j) {
    for (long i = 0; i < j; ++i) (uplo == Uplo::lower ? a(i, j) : a(j, i)) = value;
  }
  return a;
}

/// A X = B X diag(values) and X^H B X = 1, with the values ascending.
void expect_eigenpairs(const Dense& a, const Dense& b, const Dense& x, const std::vector<Wide>& values,
                       double tolerance) {
  const long n = a.rows;
  Dense bx = plain_gemm(Op::none, Op::none, 1, b, x, 0, a), identity = a;
  identity.fill(0);
  for (long j = 0; j < n; ++j) identity(j, j) = 1;
  EXPECT_TRUE(agree(plain_gemm(Op::adjoint, Op::none, 1, x, bx, 0, x).all, identity.all, tolerance));
  for (long j = 0; j < n; ++j) {
    for (long i = 0; i < n; ++i) bx(i, j) *= values[j];
  }
  EXPECT_TRUE(agree(plain_gemm(Op::none, Op::none, 1, a, x, 0, a).all, bx.all, tolerance));
  EXPECT_TRUE(std::ranges::is_sorted(values, {}, [](Wide value) { return value.real(); }));
}

TEST(Lapack, CholeskyFactorGivesTheMatrixBack) {
  for_each_scalar([]<class T>(T) {
    for (const long n : factorised_orders()) {
      for (const Uplo uplo : {Uplo::upper, Uplo::lower}) {
        const Dense a = hermitian_matrix(n, complex_type<T>, 4);
        const OnDevice<T> da(with_other_triangle(a, uplo, 7));
        cholesky(context(), uplo, n, da.view, a.ld);
        Dense factor = a;
        factor.all = da.all();
        EXPECT_TRUE(agree(factor.all, with_other_triangle(factor, uplo, 7).all, 0)) << "order " << n;
        factor = with_other_triangle(factor, uplo, 0);
        const bool lower = uplo == Uplo::lower;
        const Dense back =
            plain_gemm(lower ? Op::none : Op::adjoint, lower ? Op::adjoint : Op::none, 1, factor, factor, 0, factor);
        EXPECT_TRUE(agree(back.all, a.all, rounding<T>(n))) << "order " << n;
      }
    }
  });
}

TEST(Lapack, EigenpairsSolveTheirEquation) {
  for_each_scalar([]<class T>(T) {
    for (const long n : factorised_orders()) {
      for (const Uplo uplo : {Uplo::upper, Uplo::lower}) {
        SCOPED_TRACE(testing::Message() << "order " << n << ", uplo " << int(uplo));
        const Dense a = hermitian_matrix(n, complex_type<T>, 0), b = hermitian_matrix(n, complex_type<T>, 4);
        Dense x = a, identity = a;
        identity.fill(0);
        for (long j = 0; j < n; ++j) identity(j, j) = 1;
        std::vector<RealOf<T>> values(n);
        const OnDevice<T> standard(with_other_triangle(a, uplo, 7)), general(with_other_triangle(a, uplo, 7));
        const OnDevice<T> metric(with_other_triangle(b, uplo, 7));

        eigh(context(), uplo, n, standard.view, a.ld, std::span(values));
        x.all = standard.all();
        expect_eigenpairs(a, identity, x, widened(values), rounding<T>(n));
        eigh(context(), uplo, n, general.view, a.ld, metric.view, b.ld, std::span(values));
        x.all = general.all();
        expect_eigenpairs(a, b, x, widened(values), rounding<T>(n));
      }
    }
  });
}

TEST(Lapack, ChainHasCosineSpectrum) {
  constexpr long n = 301;
  Dense a(n, n, true);
  a.fill(0);
  for (long i = 1; i < n; ++i) a(i, i - 1) = Wide(0, 1);
  const OnDevice<Wide> da(a);
  std::vector<double> values(n);
  eigh(context(), Uplo::lower, n, da.view, a.ld, std::span(values));
  for (long i = 0; i < n; ++i) EXPECT_NEAR(values[i], -2 * std::cos(std::numbers::pi * (i + 1) / (n + 1)), 1e-13);
}

TEST(Lapack, BadMatricesAreReported) {
  for (const long n : {9, 259}) {
    std::vector<double> values(n);
    const Dense good = hermitian_matrix(n, false, 4);
    for (const double pivot : {-1.0, not_a_number}) {
      Dense bad = good;
      bad(5, 5) = pivot;
      const OnDevice<double> a(good), b(bad), c(bad);
      EXPECT_THROW(cholesky(context(), Uplo::upper, n, c.view, bad.ld), NotPositiveDefinite);
      EXPECT_THROW(eigh(context(), Uplo::lower, n, a.view, good.ld, b.view, bad.ld, std::span(values)),
                   NotPositiveDefinite);
    }
    Dense bad = good;
    bad(5, 2) = not_a_number;
    const OnDevice<double> a(bad);
    EXPECT_THROW(eigh(context(), Uplo::lower, n, a.view, bad.ld, std::span(values)), NumericalError);
    EXPECT_THROW(eigh(context(), Uplo::lower, n, a.view, bad.ld, std::span(values).first(3)), std::invalid_argument);
  }
}

}  // namespace
}  // namespace cuttle::test
