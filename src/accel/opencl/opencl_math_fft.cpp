#include <clFFT.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <cuttle/error.hpp>
#include <limits>

#include "accel/opencl/opencl_math.hpp"

namespace cuttle::accel {
namespace {

void check_clfft(clfftStatus status, const char* call) {
  if (status == CLFFT_SUCCESS) return;
  throw ResourceError(fmt::format("{} failed with clFFT's status {}", call, static_cast<int>(status)));
}

/// clFFT has one state for the process. It must be torn down before its own static objects are destroyed, and a plan
/// in a static context may outlive that.
class ClfftLibrary {
 public:
  static void start() {
    [[maybe_unused]] static const int once = [] {
      clfftSetupData data{clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0};
      check_clfft(clfftSetup(&data), "clfftSetup");
      return std::atexit([] {
        ended_ = true;
        clfftTeardown();
      });
    }();
  }
  static bool ended() { return ended_; }

 private:
  static inline bool ended_ = false;
};

bool clfft_has_length(long length) {
  if (length == 1) return false;
  for (const long prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

/// clFFT builds longer and multidimensional transforms from several kernels, some of which assume that arrays have no
/// gaps. It indexes with 32 bits.
bool clfft_has_layout(const FftProblem& problem) {
  constexpr long reach = std::numeric_limits<int>::max();
  if (problem.variant != 0 || problem.space_extent() > reach || problem.frequency_extent() > reach) return false;
  for (int i = 0; i < problem.rank; ++i) {
    if (!clfft_has_length(problem.axes[i].length)) return false;
  }
  return problem.is_packed() || (problem.rank == 1 && problem.batch_rank <= 1 && problem.axes[0].length <= 1024);
}

class ClfftPlan final : public FftPlan {
 public:
  ClfftPlan(Context& context, const FftProblem& problem)
      : direction_(problem.forward ? CLFFT_FORWARD : CLFFT_BACKWARD), in_place_(problem.in_place) {
    ClfftLibrary::start();
    std::array<std::size_t, 3> lengths{};
    for (int i = 0; i < 3; ++i) lengths[i] = problem.axes[i].length;
    check_clfft(clfftCreateDefaultPlan(&plan_, static_cast<cl_context>(context.device().native_context()),
                                       static_cast<clfftDim>(problem.rank), lengths.data()),
                "clfftCreateDefaultPlan");
  }
  ClfftPlan(const ClfftPlan&) = delete;
  ClfftPlan& operator=(const ClfftPlan&) = delete;
  ~ClfftPlan() override {
    if (!ClfftLibrary::ended()) clfftDestroyPlan(&plan_);
  }

  /// False if clFFT turns out to lack the transform.
  bool bake(Context& context, const FftProblem& problem) {
    Side space{problem.is_real() ? CLFFT_REAL : CLFFT_COMPLEX_INTERLEAVED};
    Side frequency{problem.is_real() ? CLFFT_HERMITIAN_INTERLEAVED : CLFFT_COMPLEX_INTERLEAVED};
    for (int i = 0; i < problem.rank; ++i) {
      space.strides[i] = problem.axes[i].space_stride;
      frequency.strides[i] = problem.axes[i].frequency_stride;
    }
    const FftAxis& last = problem.axes[problem.rank - 1];
    frequency.distance = problem.frequencies(problem.rank - 1) * last.frequency_stride;
    space.distance = in_place_ && problem.is_real() ? 2 * frequency.distance : last.length * last.space_stride;
    if (problem.batch_rank == 1) {
      space.distance = problem.batch[0].space_stride;
      frequency.distance = problem.batch[0].frequency_stride;
    }
    Side &in = problem.forward ? space : frequency, &out = problem.forward ? frequency : space;
    const auto rank = static_cast<clfftDim>(problem.rank);
    for (const clfftStatus status :
         {clfftSetPlanPrecision(plan_, is_single(problem.scalar) ? CLFFT_SINGLE : CLFFT_DOUBLE),
          clfftSetLayout(plan_, in.layout, out.layout),
          clfftSetResultLocation(plan_, in_place_ ? CLFFT_INPLACE : CLFFT_OUTOFPLACE),
          clfftSetPlanInStride(plan_, rank, in.strides.data()), clfftSetPlanOutStride(plan_, rank, out.strides.data()),
          clfftSetPlanBatchSize(plan_, problem.count()), clfftSetPlanDistance(plan_, in.distance, out.distance),
          clfftSetPlanScale(plan_, CLFFT_BACKWARD, 1)}) {
      check_clfft(status, "setting up a plan");
    }
    cl_command_queue queue = cl_queue_of(context);
    const clfftStatus status = clfftBakePlan(plan_, 1, &queue, nullptr, nullptr);
    if (status != CLFFT_NOTIMPLEMENTED) check_clfft(status, "clfftBakePlan");
    return status == CLFFT_SUCCESS;
  }

  void execute(Context& context, const Operand& in, const Operand& out) override {
    cl_command_queue queue = cl_queue_of(context);
    cl_mem from = cl_memory_of(in), to = cl_memory_of(out);
    check_clfft(clfftEnqueueTransform(plan_, direction_, 1, &queue, 0, nullptr, nullptr, &from,
                                      in_place_ ? nullptr : &to, nullptr),
                "clfftEnqueueTransform");
  }

 private:
  struct Side {
    clfftLayout layout;
    std::array<std::size_t, 3> strides = {};
    std::size_t distance = 0;
  };

  clfftPlanHandle plan_ = 0;
  clfftDirection direction_;
  bool in_place_;
};

}  // namespace

std::unique_ptr<FftPlan> plan_with_clfft(Context& context, const FftProblem& problem) {
  std::size_t largest_group = 0;
  clGetDeviceInfo(static_cast<cl_device_id>(context.device().native_device()), CL_DEVICE_MAX_WORK_GROUP_SIZE,
                  sizeof largest_group, &largest_group, nullptr);
  // With smaller groups clFFT ends the process.
  if (largest_group < 64 || !clfft_has_layout(problem)) return nullptr;
  auto plan = std::make_unique<ClfftPlan>(context, problem);
  if (!plan->bake(context, problem)) plan.reset();
  return plan;
}

}  // namespace cuttle::accel
