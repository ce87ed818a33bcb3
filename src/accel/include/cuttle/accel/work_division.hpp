#pragma once

#include <cstddef>
#include <cuttle/accel/lapack.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace cuttle {
class Input;
}

namespace cuttle::accel {

/// BLAS and LAPACK on matrices in host memory, with the work divided between the host and any number of devices.
/// Devices work in tiles and copy while they compute, so the matrices may exceed their memory. Pinned memory is
/// fastest. Calls return when the result is complete; otherwise they are as in blas.hpp and lapack.hpp.
///
/// Shares come from set_share, the input variable AccelWorkDivision, and the environment variables
/// CUTTLE_WORKDIVISION, CUTTLE_DEVICE<n>_WORKDIVISION and CUTTLE_HOST_WORKDIVISION. Each gives way to those before it
/// where they disagree. Shares that are impossible in themselves are an InputError.
class WorkDivision {
 public:
  /// Targets of a share, besides the number of a device.
  static constexpr int host = -1, all_devices = -2;
  /// The share that is worked out for each call, from measured rates and the cost of the copies. It is the default.
  static constexpr double automatic = -1;

  /// The contexts must outlive this object. Any on the host back end are left out.
  explicit WorkDivision(const std::vector<Context*>& devices);
  WorkDivision(const std::vector<Context*>& devices, const Input& input);
  WorkDivision(WorkDivision&&) noexcept;
  WorkDivision& operator=(WorkDivision&&) noexcept;
  ~WorkDivision();

  int device_count() const;

  /// A fraction from 0 to 1, or `automatic`. Setting the host's replaces that of all devices, and the reverse.
  void set_share(int target, double share);
  /// Forgets what set_share was given.
  void clear_shares();
  /// The share in force, whether it was set or follows from the others.
  double share(int target) const;
  /// The fraction that the target took in the last call.
  double last_share(int target) const;

  /// The most memory to use for tiles on each device. The default is most of what is free.
  void limit_device_memory(std::size_t bytes);

  template <class T>
  using ConstSpan = std::type_identity_t<std::span<const T>>;

  template <class T>
  void gemm(Op op_a, Op op_b, long m, long n, long k, Factor<T> alpha, ConstSpan<T> a, long lda, ConstSpan<T> b,
            long ldb, Factor<T> beta, std::span<T> c, long ldc);
  template <class T>
  void trmm(Side side, Uplo uplo, Op op, Diag diag, long m, long n, Factor<T> alpha, ConstSpan<T> a, long lda,
            std::span<T> b, long ldb);
  template <class T>
  void trsm(Side side, Uplo uplo, Op op, Diag diag, long m, long n, Factor<T> alpha, ConstSpan<T> a, long lda,
            std::span<T> b, long ldb);

  /// These are not divided: if devices have any share, the one with the largest takes all.
  template <class T>
  void cholesky(Uplo uplo, long n, std::span<T> a, long lda);
  template <class T>
  void eigh(Uplo uplo, long n, std::span<T> a, long lda, std::span<RealOf<T>> values);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cuttle::accel
