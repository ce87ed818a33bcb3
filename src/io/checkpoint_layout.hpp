#pragma once

#include <filesystem>

#include "io/checkpoint.hpp"

/// The HDF5 side of a checkpoint. The values of the states are one run of bytes in the file, which HDF5 never touches.
namespace cuttle {

/// Writes the contents, and leaves room for the states. Gives the offset of that room.
long write_checkpoint_layout(const std::filesystem::path& path, const CheckpointContents& contents);

/// Reads the contents, and gives the offset of the states. HDF5 may crash on a damaged file: verify it first.
long read_checkpoint_layout(const std::filesystem::path& path, CheckpointContents& contents);

}  // namespace cuttle
