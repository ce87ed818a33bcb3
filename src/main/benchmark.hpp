#pragma once

#include "accel/exchange.hpp"
#include "accel/startup.hpp"
#include "io/output_folder.hpp"

namespace cuttle {

/// AccelBenchmark: prints the table and the advice, and writes accel-benchmark.yaml. Collective. Rank 0 measures its
/// device and host while the others wait. If any row fails, the rest are still measured and written, and then every
/// rank throws ResourceError.
void run_benchmark(const Input& input, const accel::OpenContext& opened, accel::Exchange& exchange,
                   const Communicator& world, Log& log, OutputFolder& folder);

}  // namespace cuttle
