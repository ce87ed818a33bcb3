#include "ions/kpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "basic/input.hpp"
#include "ions/symmetry.hpp"

namespace cuttle {
namespace {

constexpr long max_kpoints = 1'000'000;

/// Equal for points that differ by a reciprocal vector, or by rounding.
using KPointKey = std::array<long, 3>;

KPointKey key_of(Vec3 reduced) {
  // Simple fractions fall well inside a bin.
  constexpr long bins = 720'720'000;
  const auto bin = [](double k) { return static_cast<long>((k - std::floor(k)) * bins + 0.377) % bins; };
  return {bin(reduced.x), bin(reduced.y), bin(reduced.z)};
}

KPoint from_reduced(const Basis& cell, Vec3 reduced, double weight) {
  return {reduced, 2 * pi * combine(dual(cell), reduced), weight};
}

Vec3 to_reduced(const Basis& cell, Vec3 cartesian) { return project(cell, cartesian) / (2 * pi); }

/// The transposes of a group's rotations are the rotations of reduced k-points.
Vec3 rotate_k(const SymmetryOperation& operation, Vec3 reduced) { return combine(operation.rows(), reduced); }

/// Octopus's order, which rows of Occupations rely on: by distance from the centre in steps of the grid, then by
/// position. Many points tie in this rank, and only a Shell sort leaves those in the same order as Octopus does.
void sort_from_centre(std::vector<Vec3>& points, Int3 grid) {
  std::vector<std::pair<double, Vec3>> ranked(points.size());
  double stride = 1;
  for (int axis = 0; axis < 3; ++axis) {
    double largest = 1;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double k = points[i][axis], index = (k < 0 ? k + 1 : k) / (1.0 / grid[axis]);
      ranked[i].first += index * stride;
      largest = std::max(largest, index);
    }
    stride *= largest;
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3 k = points[i], half_steps = 2 * Vec3{k.x * grid[0], k.y * grid[1], k.z * grid[2]};
    ranked[i] = {ranked[i].first + dot(half_steps, half_steps) * stride, k};
  }

  std::size_t gap = 1;
  while (3 * gap + 1 <= ranked.size()) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3)
    for (std::size_t i = gap; i < ranked.size(); ++i)
      for (std::size_t j = i; j >= gap && ranked[j - gap].first > ranked[j].first; j -= gap)
        std::swap(ranked[j - gap], ranked[j]);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = ranked[i].second;
}

struct KPointGrid {
  Int3 size{};
  std::vector<Vec3> points;
};

KPointGrid read_kpoint_grid(const Input& input) {
  const auto block = input.block("KPointsGrid");
  if (!block) return {};
  if (block->rows() == 0) input.fail("KPointsGrid", "the block is empty");
  for (int row = 0; row < block->rows(); ++row)
    if (block->columns(row) != 3) block->fail(row, "the row must have three numbers");
  std::vector<Vec3> shifts(std::max(1, block->rows() - 1));
  for (int row = 1; row < block->rows(); ++row) shifts[row - 1] = block->vec3(row);

  KPointGrid grid;
  double total = shifts.size();
  for (int axis = 0; axis < 3; ++axis) {
    const long n = block->integer(0, axis);
    if (n < 1) block->fail(0, "there must be at least one point along each axis");
    total *= n;
    if (total > max_kpoints) block->fail(0, fmt::format("the grid is over the limit of {} points", max_kpoints));
    grid.size[axis] = static_cast<int>(n);
  }
  const Int3 n = grid.size;
  for (const Vec3& shift : shifts)
    for (int i = 0; i < n[0] * n[1] * n[2]; ++i) {
      const Int3 down{i / (n[1] * n[2]), i / n[2] % n[1], i % n[2]};
      Vec3 k;
      for (int axis = 0; axis < 3; ++axis) {
        const int step = n[axis] / 2 - down[axis];
        const double from_edge = (step + shift[axis]) / n[axis] + 0.5;
        k[axis] = from_edge - std::floor(from_edge - 1e-12) - 0.5;  // in (-1/2, 1/2]
      }
      grid.points.push_back(k);
    }
  sort_from_centre(grid.points, n);
  return grid;
}

/// Keeps the first point of each star, with the weight of all.
void reduce_to_stars(KPoints& list, const Symmetries& symmetries, bool time_reversal) {
  std::map<KPointKey, std::pair<std::size_t, bool>> star_of;
  std::vector<KPoint> kept;
  for (const KPoint& point : list.points) {
    if (const auto found = star_of.find(key_of(point.reduced)); found != star_of.end()) {
      kept[found->second.first].weight += point.weight;
      list.reduced_by_time_reversal |= found->second.second;
      continue;
    }
    for (const bool reversed : {false, true})
      for (const SymmetryOperation& operation : symmetries.operations()) {
        const Vec3 image = rotate_k(operation, point.reduced);
        if (!reversed || time_reversal) star_of.try_emplace(key_of(reversed ? -image : image), kept.size(), reversed);
      }
    kept.push_back(point);
  }
  list.points = kept;
}

std::vector<KPoint> read_listed_kpoints(const Input& input, const Basis& cell) {
  const bool reduced = input.is_set("KPointsReduced");
  if (reduced && input.is_set("KPoints")) input.fail("KPoints", "KPointsReduced is set too. Keep only one of them");
  const char* variable = reduced ? "KPointsReduced" : "KPoints";
  const auto block = input.block(variable);
  if (!block) return {};
  if (block->rows() == 0) input.fail(variable, "the block is empty");
  std::vector<KPoint> points;
  double total = 0;
  for (int row = 0; row < block->rows(); ++row) {
    if (block->columns(row) != 4) block->fail(row, "expected a weight and three components");
    const Vec3 k = reduced ? block->vec3(row, 1) : to_reduced(cell, block->vec3(row, 1));
    const double weight = block->real(row, 0);
    if (weight < 0 || weight > 1e12) block->fail(row, "a weight must lie between 0 and 1e12");
    if (!(norm(k) <= 1e3)) block->fail(row, "the point is over 1,000 reciprocal cells from the centre");
    points.push_back(from_reduced(cell, k, weight));
    total += weight;
  }
  if (total == 0 && !input.is_set("KPointsGrid")) input.fail(variable, "all the weights are zero");
  if (total > 0)
    for (KPoint& point : points) point.weight /= total;
  return points;
}

void append_path(const Block& block, const Basis& cell, KPoints& list) {
  const int segments = block.columns(0);
  if (block.rows() != segments + 2)
    block.fail(
        0, fmt::format("{} segments need {} corners after this row, not {}", segments, segments + 1, block.rows() - 1));
  for (int row = 1; row < block.rows(); ++row)
    if (block.columns(row) != 3 || !(norm(block.vec3(row)) <= 1e3))
      block.fail(row, "a corner must be three reduced coordinates, each below 1,000");

  double length = 0;
  const auto add = [&](Vec3 k, double coordinate) {
    list.points.push_back(from_reduced(cell, k, 0));
    list.path_coordinates.push_back(coordinate);
  };
  for (int segment = 0; segment < segments; ++segment) {
    const long steps = block.integer(0, segment);
    if (steps < 0 || steps > max_kpoints - list.size())
      block.fail(0, fmt::format("counts cannot be negative, nor add up to more than {}", max_kpoints));
    const Vec3 from = block.vec3(segment + 1), along = block.vec3(segment + 2) - from;
    const double part = steps > 0 ? norm(from_reduced(cell, along, 0).cartesian) : 0;
    for (long i = 0; i < steps; ++i) add(from + 1.0 * i / steps * along, length + part * i / steps);
    length += part;
  }
  add(block.vec3(segments + 1), length);
  if (length > 0)
    for (double& coordinate : list.path_coordinates) coordinate /= length;
}

}  // namespace

std::vector<double> KPoints::weights() const {
  std::vector<double> result(points.size());
  std::ranges::transform(points, result.begin(), &KPoint::weight);
  return result;
}

KPoints read_kpoints(const Input& input, const std::optional<Basis>& cell, const Symmetries& symmetries) {
  const KPointGrid grid = read_kpoint_grid(input);
  if (!cell) {
    for (const char* variable : {"KPointsGrid", "KPoints", "KPointsReduced", "KPointsPath"}) {
      if (!input.is_set(variable)) continue;
      const KPoints asked = read_kpoints(input, Basis{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {});
      if (!asked.is_gamma()) input.fail(variable, "only a crystal has k-points. Set PeriodicDimensions = 3");
    }
    return {};
  }

  KPoints list;
  list.points.clear();
  list.grid = grid.size;
  for (const Vec3& k : grid.points) list.points.push_back(from_reduced(*cell, k, 1.0 / grid.points.size()));
  if (input.logical("KPointsUseSymmetries"))
    reduce_to_stars(list, symmetries, input.logical("KPointsUseTimeReversal", !input.is_set("SymmetryBreakDir")));
  const int dropped = static_cast<int>(grid.points.size()) - list.size();

  const std::vector<KPoint> listed = read_listed_kpoints(input, *cell);
  list.points.insert(list.points.end(), listed.begin(), listed.end());
  if (const auto path = input.block("KPointsPath")) {
    if (path->rows() == 0) input.fail("KPointsPath", "the block is empty");
    append_path(*path, *cell, list);
  }
  if (list.points.empty()) return {};

  const std::vector<double> weights = list.weights();
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (KPoint& point : list.points) point.weight = total > 0 ? point.weight / total : 1.0 / list.size();
  list.full_count = list.size() + dropped;
  return list;
}

std::vector<bool> preserve_kpoint_grid(const Input& input, std::span<const SymmetryOperation> operations) {
  const std::vector<Vec3> points = read_kpoint_grid(input).points;
  std::set<KPointKey> keys;
  for (const Vec3& k : points) keys.insert(key_of(k));
  std::vector<bool> result(operations.size());
  for (std::size_t i = 0; i < operations.size(); ++i)
    result[i] = std::ranges::all_of(points, [&](Vec3 k) { return keys.contains(key_of(rotate_k(operations[i], k))); });
  return result;
}

}  // namespace cuttle
