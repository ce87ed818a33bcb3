#include <cufft.h>
#include <fmt/core.h>

#include <array>
#include <cuttle/error.hpp>

#include "accel/cuda/cuda_math.hpp"

namespace cuttle::accel {
namespace {

void check_cufft(cufftResult result, const char* call) {
  if (result == CUFFT_SUCCESS) return;
  const char* const cause = result == CUFFT_ALLOC_FAILED ? ": the device is out of memory" : "";
  throw ResourceError(fmt::format("{} failed with cuFFT's status {}{}", call, static_cast<int>(result), cause));
}

struct CufftHandle {
  CufftHandle() { check_cufft(cufftCreate(&plan), "cufftCreate"); }
  CufftHandle(const CufftHandle&) = delete;
  CufftHandle& operator=(const CufftHandle&) = delete;
  ~CufftHandle() { cufftDestroy(plan); }

  cufftHandle plan = 0;
};

/// One array in cuFFT's terms: part of a larger one, whose dimensions are listed from the slowest.
struct Embedding {
  std::array<long long, 3> dimensions{};
  long long stride = 1, distance = 1;
  bool exists = true;
};

Embedding embedding_of(const FftProblem& problem, bool space) {
  const auto stride = [&](const FftAxis& axis) { return space ? axis.space_stride : axis.frequency_stride; };
  Embedding embedding;
  embedding.stride = embedding.distance = stride(problem.axes[0]);
  for (int i = 0; i < problem.rank; ++i) {
    const long own = stride(problem.axes[i]);
    long length = space ? problem.axes[i].length : problem.frequencies(i);
    if (i + 1 < problem.rank) {
      const long next = stride(problem.axes[i + 1]);
      embedding.exists = embedding.exists && next % own == 0 && next / own >= length;
      length = next / own;
    } else if (i == 0 && space && problem.is_real() && problem.in_place) {
      length = 2 * problem.frequencies(0);
    }
    embedding.dimensions[problem.rank - 1 - i] = length;
    embedding.distance *= length;
  }
  if (problem.batch_rank == 1) embedding.distance = stride(problem.batch[0]);
  return embedding;
}

/// cuFFT reads real rows as complex numbers, and with other than unit strides may write between the elements.
bool suits_real_cufft(const FftProblem& problem) {
  const auto even = [](const FftAxis& axis) { return axis.length == 1 || axis.space_stride % 2 == 0; };
  return problem.axes[0].space_stride == 1 && problem.axes[0].frequency_stride == 1 && even(problem.axes[1]) &&
         even(problem.axes[2]) && even(problem.batch[0]);
}

cufftType cufft_type(const FftProblem& problem) {
  const bool single = is_single(problem.scalar);
  if (!problem.is_real()) return single ? CUFFT_C2C : CUFFT_Z2Z;
  if (problem.forward) return single ? CUFFT_R2C : CUFFT_D2Z;
  return single ? CUFFT_C2R : CUFFT_Z2D;
}

class CufftPlan final : public FftPlan {
 public:
  explicit CufftPlan(const FftProblem& problem)
      : type_(cufft_type(problem)), direction_(problem.forward ? CUFFT_FORWARD : CUFFT_INVERSE) {}

  /// False if cuFFT turns out to lack the transform.
  bool make(const FftProblem& problem, Embedding in, Embedding out, bool packed) {
    std::array<long long, 3> lengths{};
    for (int i = 0; i < problem.rank; ++i) lengths[problem.rank - 1 - i] = problem.axes[i].length;
    // The work space comes from the pool, so that all plans share it.
    check_cufft(cufftSetAutoAllocation(handle_.plan, 0), "cufftSetAutoAllocation");
    const cufftResult result = cufftMakePlanMany64(
        handle_.plan, problem.rank, lengths.data(), packed ? nullptr : in.dimensions.data(), in.stride, in.distance,
        packed ? nullptr : out.dimensions.data(), out.stride, out.distance, type_, problem.count(), &work_bytes_);
    if (result != CUFFT_INVALID_SIZE && result != CUFFT_NOT_SUPPORTED) check_cufft(result, "cufftMakePlanMany64");
    return result == CUFFT_SUCCESS;
  }

  void execute(Context& context, const Operand& in, const Operand& out) override {
    const cufftHandle plan = handle_.plan;
    check_cufft(cufftSetStream(plan, stream_of(context)), "cufftSetStream");
    Buffer<std::byte> work(context, work_bytes_, "cuFFT's work space");
    if (!work.empty()) check_cufft(cufftSetWorkArea(plan, context.native_pointer(work.view())), "cufftSetWorkArea");
    check_cufft(launch(plan, in, out), "cufftExec");
  }

 private:
  cufftResult launch(cufftHandle plan, const Operand& in, const Operand& out) const {
    using Single = cufftComplex;
    using Double = cufftDoubleComplex;
    switch (type_) {
      case CUFFT_C2C:
        return cufftExecC2C(plan, in.pointer<Single>(), out.pointer<Single>(), direction_);
      case CUFFT_R2C:
        return cufftExecR2C(plan, in.pointer<float>(), out.pointer<Single>());
      case CUFFT_C2R:
        return cufftExecC2R(plan, in.pointer<Single>(), out.pointer<float>());
      case CUFFT_Z2Z:
        return cufftExecZ2Z(plan, in.pointer<Double>(), out.pointer<Double>(), direction_);
      case CUFFT_D2Z:
        return cufftExecD2Z(plan, in.pointer<double>(), out.pointer<Double>());
      default:
        return cufftExecZ2D(plan, in.pointer<Double>(), out.pointer<double>());
    }
  }

  CufftHandle handle_;
  cufftType type_;
  int direction_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<FftPlan> plan_with_cufft(const FftProblem& problem) {
  if (problem.variant != 0 || problem.batch_rank > 1) return nullptr;
  const bool packed = problem.is_packed();
  const Embedding space = embedding_of(problem, true), frequency = embedding_of(problem, false);
  if (!packed && (!space.exists || !frequency.exists || (problem.is_real() && !suits_real_cufft(problem)))) {
    return nullptr;
  }
  auto plan = std::make_unique<CufftPlan>(problem);
  if (!plan->make(problem, problem.forward ? space : frequency, problem.forward ? frequency : space, packed))
    plan.reset();
  return plan;
}

void warm_up_cufft() {
  const CufftHandle handle;
  std::size_t work_bytes = 0;
  check_cufft(cufftMakePlan1d(handle.plan, 64, CUFFT_Z2Z, 1, &work_bytes), "cufftMakePlan1d");
}

MathBackend::Call plain_cufft(Context& context, long n, const Operand& in, const Operand& out) {
  auto handle = std::make_shared<CufftHandle>();
  std::size_t work_bytes = 0;
  check_cufft(cufftMakePlan3d(handle->plan, n, n, n, CUFFT_Z2Z, &work_bytes), "cufftMakePlan3d");
  check_cufft(cufftSetStream(handle->plan, stream_of(context)), "cufftSetStream");
  return [handle, from = in.pointer<cufftDoubleComplex>(), to = out.pointer<cufftDoubleComplex>()] {
    check_cufft(cufftExecZ2Z(handle->plan, from, to, CUFFT_FORWARD), "cufftExecZ2Z");
  };
}

}  // namespace cuttle::accel
