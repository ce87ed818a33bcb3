#include "accel/cuda/cuda_math.hpp"

#include <cublasXt.h>
#include <fmt/core.h>

#include <cuttle/error.hpp>
#include <memory>
#include <utility>

#include "accel/math/math_seam.hpp"

namespace cuttle::accel {
namespace {

void check_cublas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw ResourceError(fmt::format("cuBLAS's {} failed: {}", call, cublasGetStatusString(status)));
}

/// cuBLAS's name for T.
template <class T>
using Cublas = decltype(routine_for<T>(0.0F, 0.0, cuComplex(), cuDoubleComplex()));

template <class T>
Cublas<T> cublas_scalar(Number number) {
  const T value = number_as<T>(number);
  if constexpr (is_complex_type<T>) {
    return {value.real(), value.imag()};
  } else {
    return value;
  }
}

cublasOperation_t to_cublas(Op op, Scalar scalar) {
  return op == Op::none ? CUBLAS_OP_N : op == Op::adjoint && is_complex(scalar) ? CUBLAS_OP_C : CUBLAS_OP_T;
}
using accel::to_cublas;

std::shared_ptr<cublasContext> make_cublas() {
  cublasHandle_t handle = nullptr;
  check_cublas(cublasCreate(&handle), "start");
  return {handle, cublasDestroy};
}

class CudaMath final : public MathBackend {
 public:
  explicit CudaMath(Context& context) : context_(context), device_(context.device()) {}
  ~CudaMath() override {
    try {
      device_.activate();
    } catch (const ResourceError&) {
      // After a kernel's fault every call fails, and the fault is already on its way to the user.
    }
  }

  void axpy(long n, Number alpha, const Operand& x, const Operand& y) override {
    call(
        "axpy", y.scalar, [&]<class T, class C = Cublas<T>>(T) {
          const C factor = cublas_scalar<T>(alpha);
          return routine_for<T>(cublasSaxpy, cublasDaxpy, cublasCaxpy, cublasZaxpy)(
              handle(), n, &factor, x.pointer<C>(), x.ld, y.pointer<C>(), y.ld);
        });
  }

  void scal(long n, Number alpha, const Operand& x) override {
    call(
        "scal", x.scalar, [&]<class T, class C = Cublas<T>>(T) {
          const C factor = cublas_scalar<T>(alpha);
          return routine_for<T>(cublasSscal, cublasDscal, cublasCscal, cublasZscal)(handle(), n, &factor,
                                                                                    x.pointer<C>(), x.ld);
        });
  }

  Number dot(long n, const Operand& x, const Operand& y) override {
    return with_type(
        x.scalar, [&]<class T, class C = Cublas<T>>(T)->Number {
          C sum{};
          check_cublas(routine_for<T>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)(
                           handle(), n, x.pointer<C>(), x.ld, y.pointer<C>(), y.ld, &sum),
                       "dot");
          if constexpr (is_complex_type<T>) {
            return {sum.x, sum.y};
          } else {
            return sum;
          }
        });
  }

  double nrm2(long n, const Operand& x) override {
    return with_type(
        x.scalar, [&]<class T, class C = Cublas<T>>(T)->double {
          RealOf<T> norm = 0;
          check_cublas(routine_for<T>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2)(handle(), n, x.pointer<C>(),
                                                                                            x.ld, &norm),
                       "nrm2");
          return norm;
        });
  }

  void gemv(Op op, long m, long n, Number alpha, const Operand& a, const Operand& x, Number beta,
            const Operand& y) override {
    call(
        "gemv", y.scalar, [&]<class T, class C = Cublas<T>>(T) {
          const C scale_a = cublas_scalar<T>(alpha), scale_y = cublas_scalar<T>(beta);
          return routine_for<T>(cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv)(
              handle(), to_cublas(op, y.scalar), m, n, &scale_a, a.pointer<C>(), a.ld, x.pointer<C>(), x.ld, &scale_y,
              y.pointer<C>(), y.ld);
        });
  }

  long parts_of_sum(long m, long n) const override { return parts_to_fill(context_, m, n, 64); }
  bool has_rank_update(long count) const override { return count == 1; }

  void multiply(const Product& p) override {
    const cublasOperation_t op_a = to_cublas(p.op_a, p.c.scalar), op_b = to_cublas(p.op_b, p.c.scalar);
    call(
        p.triangle ? "syrk or herk" : "gemm", p.c.scalar, [&]<class T, class C = Cublas<T>>(T) {
          const C alpha = cublas_scalar<T>(p.alpha), beta = cublas_scalar<T>(p.beta);
          const C *const a = p.a.pointer<C>(), *const b = p.b.pointer<C>();
          C* const c = p.c.pointer<C>();
          if (p.triangle && p.is_herk()) {
            const auto real_alpha = number_as<RealOf<T>>(p.alpha), real_beta = number_as<RealOf<T>>(p.beta);
            return routine_for<T>(cublasSsyrk, cublasDsyrk, cublasCherk, cublasZherk)(
                handle(), to_cublas(*p.triangle), op_a, p.n, p.k, &real_alpha, a, p.a.ld, &real_beta, c, p.c.ld);
          }
          if (p.triangle) {
            return routine_for<T>(cublasSsyrk, cublasDsyrk, cublasCsyrk, cublasZsyrk)(
                handle(), to_cublas(*p.triangle), op_a, p.n, p.k, &alpha, a, p.a.ld, &beta, c, p.c.ld);
          }
          if (p.count == 1) {
            return routine_for<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm)(
                handle(), op_a, op_b, p.m, p.n, p.k, &alpha, a, p.a.ld, b, p.b.ld, &beta, c, p.c.ld);
          }
          return routine_for<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                                cublasZgemmStridedBatched)(handle(), op_a, op_b, p.m, p.n, p.k, &alpha, a, p.a.ld,
                                                           p.a.stride, b, p.b.ld, p.b.stride, &beta, c, p.c.ld,
                                                           p.c.stride, p.count);
        });
  }

  bool triangular(const Triangular& p) override {
    const cublasSideMode_t side = p.side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
    const cublasDiagType_t diag = p.diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    const cublasOperation_t op = to_cublas(p.op, p.b.scalar);
    call(
        p.solve ? "trsm" : "trmm", p.b.scalar, [&]<class T, class C = Cublas<T>>(T) {
          const C alpha = cublas_scalar<T>(p.alpha);
          C* const b = p.b.pointer<C>();
          if (p.solve) {
            return routine_for<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
                handle(), side, to_cublas(p.uplo), op, diag, p.m, p.n, &alpha, p.a.pointer<C>(), p.a.ld, b, p.b.ld);
          }
          return routine_for<T>(cublasStrmm, cublasDtrmm, cublasCtrmm, cublasZtrmm)(
              handle(), side, to_cublas(p.uplo), op, diag, p.m, p.n, &alpha, p.a.pointer<C>(), p.a.ld, b, p.b.ld, b,
              p.b.ld);
        });
    return true;
  }

  bool has_solver() override {
    if (!std::exchange(solver_tried_, true)) {
      try {
        solver_ = std::make_unique<Cusolver>(context_);
      } catch (const ResourceError& error) {
        device_.notice(fmt::format("{}, so dense factorisations run on the host.", error.what()));
      }
    }
    return solver_ != nullptr;
  }
  int factorise(Uplo uplo, long n, const Operand& a) override { return solver_->factorise(uplo, n, a); }
  int diagonalise(Uplo uplo, long n, const Operand& a, const Operand& values) override {
    return solver_->diagonalise(uplo, n, a, values);
  }

  /// cuFFT wants real data aligned as complex.
  int fft_variant(const FftProblem& problem, const Operand& in, const Operand& out) const override {
    const Operand& space = problem.forward ? in : out;
    return space.address.offset % bytes_of(complex_of(problem.scalar)) == 0 ? 0 : 1;
  }
  std::unique_ptr<FftPlan> plan_fft(const FftProblem& problem, const Operand& /*in*/, const Operand& /*out*/) override {
    return plan_with_cufft(problem);
  }

  Call vendor_gemm(long n, const Operand& a, const Operand& b, const Operand& c) override {
    const auto own = make_cublas();
    check_cublas(cublasSetStream(own.get(), stream_of(context_)), "change of stream");
    return [=] {
      const double one = 1, zero = 0;
      check_cublas(cublasDgemm(own.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a.pointer<double>(), n,
                               b.pointer<double>(), n, &zero, c.pointer<double>(), n),
                   "gemm");
    };
  }

  Call vendor_host_gemm(long n, long tile, const double* a, const double* b, double* c) override {
    cublasXtHandle_t raw = nullptr;
    check_cublas(cublasXtCreate(&raw), "cublasXtCreate");
    const std::shared_ptr<cublasXtContext> own(raw, cublasXtDestroy);
    int ordinal = context_.info().index;
    check_cublas(cublasXtDeviceSelect(raw, 1, &ordinal), "cublasXtDeviceSelect");
    check_cublas(cublasXtSetBlockDim(raw, tile), "cublasXtSetBlockDim");
    return [=] {
      const double one = 1, zero = 0;
      check_cublas(cublasXtDgemm(own.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n),
                   "cublasXtDgemm");
    };
  }

  Call vendor_fft(long n, const Operand& in, const Operand& out) override { return plain_cufft(context_, n, in, out); }

 private:
  /// On the current queue. A program that only transforms never pays for starting cuBLAS.
  cublasHandle_t handle() {
    if (!handle_) handle_ = make_cublas();
    check_cublas(cublasSetStream(handle_.get(), stream_of(context_)), "change of stream");
    return handle_.get();
  }

  template <class Function>
  static void call(const char* name, Scalar scalar, const Function& function) {
    check_cublas(with_type(scalar, function), name);
  }

  Context& context_;
  Device& device_;
  std::shared_ptr<cublasContext> handle_;
  std::unique_ptr<Cusolver> solver_;
  bool solver_tried_ = false;
};

}  // namespace

MathBackend* cuttle_make_math(Context& context) { return new CudaMath(context); }

// Most of what a first call costs is paid once for the process, whichever handle makes it.
void cuttle_warm_up(Context& context) {
  context.device().activate();
  warm_up_cufft();
  // The first product takes 50 ms to load its kernels.
  constexpr long n = 32;
  // The pool and the queues are the main thread's.
  const auto release = [&](void* memory) { context.device().release(memory, 0, false); };
  const std::unique_ptr<void, decltype(release)> matrices(context.device().allocate(2 * sizeof(double) * n * n, false),
                                                          release);
  if (!matrices) return;
  auto* const a = static_cast<double*>(matrices.get());
  const double zero = 0, one = 1;
  check_cublas(
      cublasDgemm(make_cublas().get(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, a + n * n, n),
      "gemm");
}

}  // namespace cuttle::accel
