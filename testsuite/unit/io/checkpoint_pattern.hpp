#pragma once

#include <gtest/gtest.h>

#include <span>
#include <vector>

#include "io/checkpoint.hpp"

/// Checkpoints whose every value follows from its place and a step number.
namespace cuttle::test {

inline StatesBox whole_box(const StatesShape& shape) {
  return {{0, shape.blocks}, {0, shape.states}, {0, shape.points}};
}

inline std::vector<double> pattern_values(const StatesShape& shape, long block, Range states, Range points, long step) {
  const long parts = shape.is_complex ? 2 : 1;
  std::vector<double> values;
  for (long state = states.begin; state < states.end; ++state) {
    for (long i = points.begin * parts; i < points.end * parts; ++i) {
      values.push_back(step + 0.5 * ((block * shape.states + state) * shape.points * parts + i));
    }
  }
  return values;
}

inline void write_pattern(const std::filesystem::path& folder, const StatesShape& shape, long step,
                          const StatesBox& box, const Communicator& ranks = {}, std::span<double> staging = {}) {
  const CheckpointContents contents{
      {{"spacing", "0.3"}, {"species", "C H"}}, {{"step", {1.0 * step}}, {"nothing", {}}}, shape};
  const auto fill = [&](long block, Range states, std::span<double> values) {
    const std::vector<double> pattern = pattern_values(shape, block, states, box.points, step);
    ASSERT_EQ(pattern.size(), values.size());
    std::copy(pattern.begin(), pattern.end(), values.begin());
  };
  write_checkpoint(folder, ranks, contents, box, fill, staging);
}

inline void expect_pattern(const Checkpoint& checkpoint, long step, const StatesBox& box,
                           std::span<double> staging = {}) {
  EXPECT_EQ(checkpoint.array("step"), std::vector{1.0 * step});
  long rows = 0;
  const auto take = [&](long block, Range states, std::span<double> values) {
    rows += states.size();
    EXPECT_TRUE(std::vector(values.begin(), values.end()) ==
                pattern_values(checkpoint.shape(), block, states, box.points, step));
  };
  checkpoint.read_states(box, take, staging);
  EXPECT_EQ(rows, box.points.empty() ? 0 : box.blocks.size() * box.states.size());
}

}  // namespace cuttle::test
