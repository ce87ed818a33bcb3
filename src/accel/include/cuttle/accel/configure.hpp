#pragma once

#include <cstdio>
#include <cuttle/accel/context.hpp>
#include <cuttle/input.hpp>
#include <memory>

namespace cuttle::accel {

/// DisableAccel, AccelBackend, AccelPlatform, AccelDevice, AllowCPUonly and InitializeGPUBuffers.
Options read_options(const Input& input);

/// Opens the device that the input asks for. If the program has started MPI, all ranks must call this: those of a node
/// take its devices in turn, and all get the same back end or the same ResourceError. Rank 0 writes the table of ranks
/// and devices, and later notices, to `report`, which may be null.
std::unique_ptr<Context> open_context(const Input& input, std::FILE* report = stdout);

}  // namespace cuttle::accel
