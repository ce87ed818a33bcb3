#pragma once

#include <span>

#include <cuttle/accel/blas.hpp>
#include <cuttle/error.hpp>

// Dense factorisations of matrices in a context's memory. These calls wait for the device. Large problems run on
// cuSOLVER where there is one, the others on the host's LAPACK. Arguments are checked as in blas.hpp.

namespace cuttle::accel {

/// A matrix that had to be positive definite was not. The matrices of the call are then undefined.
class NotPositiveDefinite : public NumericalError {
 public:
  using NumericalError::NumericalError;
};

/// Replaces one triangle of A by its Cholesky factor: A = U^H U or L L^H. The other triangle is not touched.
template <class T>
void cholesky(Context& context, Uplo uplo, long n, View<T> a, long lda);

/// Solves A x = lambda x for a Hermitian A, given by one triangle. The orthonormal eigenvectors replace the columns
/// of A; the n eigenvalues go to `values`, in host memory, in ascending order. Throws NumericalError on failure.
template <class T>
void eigh(Context& context, Uplo uplo, long n, View<T> a, long lda, std::span<RealOf<T>> values);

/// Solves A x = lambda B x likewise, with X^H B X = 1. B must be positive definite; its Cholesky factor replaces it.
template <class T>
void eigh(Context& context, Uplo uplo, long n, View<T> a, long lda, View<T> b, long ldb, std::span<RealOf<T>> values);

}  // namespace cuttle::accel
