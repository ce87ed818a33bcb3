#pragma once

#include <cuttle/accel/context.hpp>
#include <cuttle/accel/scalar.hpp>

// BLAS on a context's memory: column-major, with BLAS's argument order.
//
// - Calls are asynchronous and in order on the context's current queue. Only dot and nrm2 wait.
// - With beta = 0 the output is not read, so it may hold NaN. With alpha = 0 the inputs are not read.
// - Empty dimensions are allowed; k = 0 leaves beta C.
// - A negative size, an increment below 1, a leading dimension below the rows, or a view too short for its matrix
//   throws std::invalid_argument. A dimension beyond 2^31 - 1 is a ResourceError.

namespace cuttle::accel {

/// op(A). For real types adjoint is transpose.
enum class Op { none, transpose, adjoint };
enum class Side { left, right };
enum class Uplo { upper, lower };
enum class Diag { non_unit, unit };

/// y += alpha x
template <class T>
void axpy(Context& context, long n, Factor<T> alpha, ConstView<T> x, long incx, View<T> y, long incy);

/// x *= alpha
template <class T>
void scal(Context& context, long n, Factor<T> alpha, View<T> x, long incx);

/// The sum of conj(x) y.
template <class T>
T dot(Context& context, long n, ConstView<T> x, long incx, ConstView<T> y, long incy);

/// The Euclidean norm of x.
template <class T>
RealOf<T> nrm2(Context& context, long n, ConstView<T> x, long incx);

/// y = alpha op(A) x + beta y, where A is m by n.
template <class T>
void gemv(Context& context, Op op, long m, long n, Factor<T> alpha, ConstView<T> a, long lda, ConstView<T> x, long incx,
          Factor<T> beta, View<T> y, long incy);

/// C = alpha op(A) op(B) + beta C, where C is m by n and op(A) is m by k. Tall and skinny products are fast too.
template <class T>
void gemm(Context& context, Op op_a, Op op_b, long m, long n, long k, Factor<T> alpha, ConstView<T> a, long lda,
          ConstView<T> b, long ldb, Factor<T> beta, View<T> c, long ldc);

/// `count` products, the i-th on the matrices that start at i stride_a, i stride_b and i stride_c. The stride of an
/// input may be 0. The outputs must not share elements.
template <class T>
void gemm_batched(Context& context, Op op_a, Op op_b, long m, long n, long k, Factor<T> alpha, ConstView<T> a, long lda,
                  long stride_a, ConstView<T> b, long ldb, long stride_b, Factor<T> beta, View<T> c, long ldc,
                  long stride_c, long count);

/// One triangle of C = alpha A A^H + beta C (Op::none, A is n by k) or alpha A^H A + beta C (Op::adjoint, A is k by
/// n). The other triangle is not touched. For real types this is syrk.
template <class T>
void herk(Context& context, Uplo uplo, Op op, long n, long k, RealOf<T> alpha, ConstView<T> a, long lda, RealOf<T> beta,
          View<T> c, long ldc);

/// As herk, without conjugation: op is Op::none or Op::transpose.
template <class T>
void syrk(Context& context, Uplo uplo, Op op, long n, long k, Factor<T> alpha, ConstView<T> a, long lda, Factor<T> beta,
          View<T> c, long ldc);

/// B = alpha op(A) B (Side::left) or alpha B op(A) (Side::right), where B is m by n and A is triangular.
template <class T>
void trmm(Context& context, Side side, Uplo uplo, Op op, Diag diag, long m, long n, Factor<T> alpha, ConstView<T> a,
          long lda, View<T> b, long ldb);

/// As trmm, with the inverse of op(A).
template <class T>
void trsm(Context& context, Side side, Uplo uplo, Op op, Diag diag, long m, long n, Factor<T> alpha, ConstView<T> a,
          long lda, View<T> b, long ldb);

}  // namespace cuttle::accel
