// Launches the kernel named on the command line. Each has a fault that one of the checks must find.

#include <cstdio>
#include <cuttle/accel/kernel.hpp>
#include <exception>
#include <vector>

namespace {

constexpr const char* faulty_text = R"(
// Right only where 32 lanes run in lockstep.
KERNEL void lockstep_sum(long n, GLOBAL double* x) {
  SHARED volatile double partial[LANES];
  partial[LANE] = x[LANE];
  BARRIER();
  for (int stride = LANES / 2; stride > 0; stride /= 2) {
    if (LANE < stride) partial[LANE] += partial[LANE + stride];
  }
  if (LANE == 0) x[0] = partial[0];
}

KERNEL void overrun(long n, GLOBAL double* x) {
  FOR_EACH(i, n) { x[i + n] = 1; }
}

// PoCL does not vectorise over work items that hold a loop of run-time length.
KERNEL void recurrence(long n, GLOBAL double* x) {
  FOR_EACH(i, n) {
    double value = x[i];
    for (long step = 0; step < n; ++step) value = 0.5 * value * value - 0.25;
    x[i] = value;
  }
}
)";

}  // namespace

int main(int argc, char** argv) try {
  using namespace cuttle::accel;
  if (argc != 2) return 2;
  Options options;
  options.device_type = DeviceType::cpu;
  if (matching_devices(options).empty()) return 77;
  Context context(options);
  Buffer<double> x = to_device(context, std::vector<double>(32, 1.0));
  Kernel<void(long, double*)>(context, Source("faulty.cl", faulty_text), argv[1], nullptr, {}, 32)(items(32), 32, x);
  std::printf("%g\n", to_host(context, x)[0]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
