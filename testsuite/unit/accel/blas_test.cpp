#include <omp.h>
#include <rapidcheck.h>

#include <cuttle/error.hpp>
#include <stdexcept>
#include <utility>

#include "unit/accel/matrices.hpp"

namespace cuttle::test {
namespace {

using namespace accel;

template <class T>
const T some_alpha = narrowed<T>(Wide(0.75, -0.5));
template <class T>
const T some_beta = narrowed<T>(Wide(-1.25, 0.25));

template <class T>
testing::AssertionResult gemm_agrees(Op op_a, Op op_b, long m, long n, long k, T alpha, T beta) {
  Dense a = factor_for(op_a, m, k, complex_type<T>), b = factor_for(op_b, k, n, complex_type<T>);
  Dense c(m, n, complex_type<T>);
  if (beta == T{}) c.fill(not_a_number);
  const Dense expected = plain_gemm(op_a, op_b, alpha, a, b, beta, c);
  if (alpha == T{}) a.fill(not_a_number);
  const OnDevice<T> da(a), db(b), dc(c);
  gemm(context(), op_a, op_b, m, n, k, alpha, da.view, a.ld, db.view, b.ld, beta, dc.view, c.ld);
  return agree(dc.all(), expected.all, rounding<T>(k))
         << " for " << m << " x " << n << " x " << k << ", ops " << int(op_a) << int(op_b) << ", beta " << beta;
}

template <class T>
void expect_rank_update(bool hermitian, Uplo uplo, bool plain, long n, long k, RealOf<T> beta) {
  const Op flip = hermitian ? Op::adjoint : Op::transpose, op = plain ? Op::none : flip;
  const Dense a = factor_for(op, n, k, complex_type<T>);
  Dense c(n, n, complex_type<T>);
  if (beta == 0) c.fill(not_a_number);
  const OnDevice<T> da(a), dc(c);
  if (hermitian) {
    herk(context(), uplo, op, n, k, 0.75, da.view, a.ld, beta, dc.view, c.ld);
  } else {
    syrk(context(), uplo, op, n, k, some_alpha<T>, da.view, a.ld, beta, dc.view, c.ld);
  }
  const Dense full = plain_gemm(op, plain ? flip : Op::none, hermitian ? 0.75 : Wide(some_alpha<T>), a, a, beta, c);
  for (long j = 0; j < n; ++j) {
    for (long i = uplo == Uplo::lower ? j : 0; i < (uplo == Uplo::lower ? n : j + 1); ++i) {
      c(i, j) = hermitian && i == j ? full(i, j).real() : full(i, j);
    }
  }
  EXPECT_TRUE(agree(dc.all(), c.all, rounding<T>(k)))
      << "hermitian " << hermitian << ", uplo " << int(uplo) << ", op " << int(op) << ", " << n << " x " << k;
}

template <class T>
void expect_triangular(const TriangularCase& s, long m, long n) {
  SCOPED_TRACE(testing::Message() << "side, uplo, op, diag: " << int(s.side) << int(s.uplo) << int(s.op)
                                  << int(s.diag));
  const Dense a = triangle_for(s, s.side == Side::left ? m : n, complex_type<T>), b(m, n, complex_type<T>);
  const Dense product = plain_trmm(s, some_alpha<T>, a, b);
  const OnDevice<T> da(a), multiplied(b), solved(product);
  trmm(context(), s.side, s.uplo, s.op, s.diag, m, n, some_alpha<T>, da.view, a.ld, multiplied.view, b.ld);
  EXPECT_TRUE(agree(multiplied.all(), product.all, rounding<T>(a.rows)));
  trsm(context(), s.side, s.uplo, s.op, s.diag, m, n, T(1) / some_alpha<T>, da.view, a.ld, solved.view, b.ld);
  EXPECT_TRUE(agree(solved.all(), b.all, rounding<T>(a.rows)));
}

TEST(Blas, VectorRoutinesMatchLoops) {
  for_each_scalar([]<class T>(T) {
    for (const long n : {0, 1, 1031}) {
      Dense x(1, n, complex_type<T>, 1, 3), y(1, n, complex_type<T>, n == 1 ? 0 : 2, 1);
      const OnDevice<T> dx(x), dy(y);
      Wide product = 0;
      double square = 0;
      for (long i = 0; i < n; ++i) {
        product += std::conj(x(0, i)) * y(0, i);
        square += std::norm(x(0, i));
        y(0, i) = Wide(some_beta<T>) * (y(0, i) + Wide(some_alpha<T>) * x(0, i));
      }
      EXPECT_LE(std::abs(Wide(dot<T>(context(), n, dx.view, x.ld, dy.view, y.ld)) - product), rounding<T>(n));
      EXPECT_NEAR(nrm2<T>(context(), n, dx.view, x.ld), std::sqrt(square), rounding<T>(n / 16));
      axpy(context(), n, some_alpha<T>, dx.view, x.ld, dy.view, y.ld);
      scal(context(), n, some_beta<T>, dy.view, y.ld);
      EXPECT_TRUE(agree(dy.all(), y.all, rounding<T>(1)));
    }
  });
}

TEST(Blas, GemvMatchesLoops) {
  for_each_scalar([]<class T>(T) {
    for (const Op op : all_ops) {
      for (const auto& [k, beta] : {std::pair{67L, some_beta<T>}, {67L, T{}}, {0L, some_beta<T>}}) {
        const Dense a = factor_for(op, 41, k, complex_type<T>), x(1, k, complex_type<T>, 1);
        Dense y(1, 41, complex_type<T>, 2);
        if (beta == T{}) y.fill(not_a_number);
        const OnDevice<T> da(a), dx(x), dy(y);
        gemv(context(), op, a.rows, a.columns, some_alpha<T>, da.view, a.ld, dx.view, x.ld, beta, dy.view, y.ld);
        const Dense sums = plain_gemm(op, Op::transpose, some_alpha<T>, a, x, 0, Dense(41, 1, false));
        for (long i = 0; i < 41; ++i) y(0, i) = sums(i, 0) + (beta == T{} ? 0 : Wide(beta) * y(0, i));
        EXPECT_TRUE(agree(dy.all(), y.all, rounding<T>(k))) << "op " << int(op) << ", k " << k;
      }
    }
  });
}

TEST(Blas, GemmMatchesLoopsForEveryOp) {
  for_each_scalar([]<class T>(T) {
    for (const Op op_a : all_ops) {
      for (const Op op_b : all_ops) EXPECT_TRUE(gemm_agrees<T>(op_a, op_b, 67, 35, 41, some_alpha<T>, some_beta<T>));
    }
  });
}

TEST(Blas, GemmTakesZerosAndEmptyDimensions) {
  for_each_scalar([]<class T>(T) {
    for (const T beta : {T{}, some_beta<T>}) {
      EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::none, 33, 7, 5, some_alpha<T>, beta));
      EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::none, 33, 7, 5, 0, beta));
      EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::none, 33, 7, 0, some_alpha<T>, beta));
      EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::none, 0, 7, 5, some_alpha<T>, beta));
      EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::none, 33, 0, 5, some_alpha<T>, beta));
    }
  });
}

/// Several threads, even on a small machine, so that the host takes its parallel paths.
class BlasOnThreads : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(3); }
  void TearDown() override { omp_set_num_threads(threads_); }

 private:
  int threads_ = omp_get_max_threads();
};

TEST_F(BlasOnThreads, TallAndSkinnyProductsMatchLoops) {
  for_each_scalar([]<class T>(T) {
    EXPECT_TRUE(gemm_agrees<T>(Op::adjoint, Op::none, 7, 5, 9001, some_alpha<T>, 0));
    EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::adjoint, 3, 9, 2053, some_alpha<T>, some_beta<T>));
    EXPECT_TRUE(gemm_agrees<T>(Op::none, Op::none, 4099, 5, 7, some_alpha<T>, some_beta<T>));
    EXPECT_TRUE(gemm_agrees<T>(Op::adjoint, Op::none, 4099, 2, 3, some_alpha<T>, 0));
    expect_rank_update<T>(true, Uplo::upper, false, 9, 5003, 0);
    expect_rank_update<T>(true, Uplo::lower, false, 9, 5003, 0.5);
    expect_triangular<T>({Side::right, Uplo::upper, Op::none, Diag::non_unit}, 4099, 5);
  });
}

TEST_F(BlasOnThreads, LongSumsRepeatBitForBit) {
  const Dense a(20011, 6, true), c(6, 6, true);
  const OnDevice<Wide> da(a), first(c), second(c);
  for (const auto* result : {&first, &second}) {
    gemm(context(), Op::adjoint, Op::none, 6, 6, a.rows, 1, da.view, a.ld, da.view, a.ld, 0, result->view, c.ld);
  }
  EXPECT_TRUE(agree(first.all(), second.all(), 0));
}

TEST_F(BlasOnThreads, BatchedGemmMatchesLoops) {
  for_each_scalar([]<class T>(T) {
    // One A for all, and the columns of B and C in groups of five.
    const Dense a(19, 35, complex_type<T>), b(19, 5 * 7, complex_type<T>), c(35, 5 * 7, complex_type<T>);
    const OnDevice<T> da(a), db(b), dc(c);
    gemm_batched(context(), Op::adjoint, Op::none, 35, 5, 19, some_alpha<T>, da.view, a.ld, 0, db.view, b.ld, 5 * b.ld,
                 some_beta<T>, dc.view, c.ld, 5 * c.ld, 7);
    EXPECT_TRUE(
        agree(dc.all(), plain_gemm(Op::adjoint, Op::none, some_alpha<T>, a, b, some_beta<T>, c).all, rounding<T>(19)));
  });
}

TEST_F(BlasOnThreads, HostTakesCallsFromAParallelRegion) {
  Context host;
  const Dense a(3001, 5, false);
  const Dense expected = plain_gemm(Op::adjoint, Op::none, 1, a, a, 0, Dense(5, 5, false, 0, 0));
  const std::vector<double> factor = narrowed<double>(a.all);
  const View<const double> view = host_view(std::span(factor)).sub(a.offset);
  std::vector<std::vector<double>> results(6, narrowed<double>(Dense(5, 5, false, 0, 0).all));
#pragma omp parallel for
  for (auto& result : results) {
    result[25] = expected.all[25].real(), result[26] = expected.all[26].real();
    gemm(host, Op::adjoint, Op::none, 5, 5, a.rows, 1, view, a.ld, view, a.ld, 0, host_view(std::span(result)), 5);
  }
  for (const auto& result : results) EXPECT_TRUE(agree(widened(result), expected.all, rounding<double>(a.rows)));
}

TEST(Blas, RankUpdatesWriteOneTriangle) {
  for_each_scalar([]<class T>(T) {
    for (const bool hermitian : {true, false}) {
      for (const Uplo uplo : {Uplo::upper, Uplo::lower}) {
        expect_rank_update<T>(hermitian, uplo, true, 37, 21, 0.5);
        expect_rank_update<T>(hermitian, uplo, false, 37, 21, 0);
        expect_rank_update<T>(hermitian, uplo, false, 37, 0, 0.5);
      }
    }
  });
  for (const Uplo uplo : {Uplo::upper, Uplo::lower}) expect_rank_update<Wide>(true, uplo, false, 131, 1031, 0.5);
}

TEST(Blas, TriangularRoutinesMatchLoops) {
  for_each_scalar([]<class T>(T) {
    for (const TriangularCase& shape : triangular_cases()) {
      const bool left = shape.side == Side::left;
      expect_triangular<T>(shape, left ? 71 : 5, left ? 5 : 71);
    }
    expect_triangular<T>(triangular_cases()[0], 0, 3);
    expect_triangular<T>(triangular_cases()[0], 3, 0);
  });
}

TEST(Blas, RandomShapesMatchLoops) {
  EXPECT_TRUE(rc::check("gemm", [] {
    const long m = *rc::gen::inRange(0, 70), n = *rc::gen::inRange(0, 40), k = *rc::gen::inRange(0, 70);
    const Op op_a = all_ops[*rc::gen::inRange(0, 3)], op_b = all_ops[*rc::gen::inRange(0, 3)];
    const Wide beta = *rc::gen::inRange(-1, 3);
    const auto result = gemm_agrees<Wide>(op_a, op_b, m, n, k, some_alpha<Wide>, beta);
    if (!result) RC_FAIL(result.message());
  }));
}

TEST(Blas, BadArgumentsAreRefused) {
  Buffer<double> a(context(), 12), c(context(), 9);
  const auto product = [&](long m, long k, long lda) {
    gemm(context(), Op::none, Op::transpose, m, 3, k, 1, a, lda, a, 3, 0, c.view(), 3);
  };
  EXPECT_THROW(product(-1, 4, 3), std::invalid_argument);
  EXPECT_THROW(product(3, 4, 2), std::invalid_argument);
  EXPECT_THROW(product(3, 5, 3), std::invalid_argument);
  EXPECT_THROW(product(3, 1L << 31, 3), ResourceError);
  EXPECT_THROW(scal(context(), 7, 2, a.view(), 2), std::invalid_argument);
  EXPECT_THROW(scal(context(), 2, 2, a.view(), 0), std::invalid_argument);
  EXPECT_THROW(herk(context(), Uplo::upper, Op::transpose, 1, 1, 1, a.as<Wide>(), 1, 0, a.as<Wide>().sub(1), 1),
               std::invalid_argument);
}

}  // namespace
}  // namespace cuttle::test
