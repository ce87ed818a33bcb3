#pragma once

#include <optional>
#include <span>
#include <vector>

#include "basic/vec3.hpp"

namespace cuttle {

class Input;
class Symmetries;
struct SymmetryOperation;

struct KPoint {
  /// In units of the reciprocal vectors, and in 1/bohr.
  Vec3 reduced, cartesian;
  double weight = 1;
};

/// The k-points as Octopus lists them: those of KPointsGrid, then of KPoints or KPointsReduced, then of KPointsPath.
struct KPoints {
  /// The weights sum to 1. Those of a path are zero, unless there are no other points: then they are equal.
  std::vector<KPoint> points{KPoint{}};
  /// Zero if there is no grid.
  Int3 grid{1, 1, 1};
  /// The number of points before the reduction by symmetry.
  int full_count = 1;
  /// Whether time reversal took part in that reduction, which makes it wrong under a vector potential.
  bool reduced_by_time_reversal = false;
  /// The last path_coordinates.size() points are the path. The coordinate runs from 0 to 1.
  std::vector<double> path_coordinates;

  int size() const { return static_cast<int>(points.size()); }
  int path_begin() const { return size() - static_cast<int>(path_coordinates.size()); }
  std::vector<double> weights() const;
  /// Whether the zone centre is the only point.
  bool is_gamma() const { return size() == 1 && points[0].reduced == Vec3{}; }
};

/// A molecule (no cell) gets the zone centre. The grid is reduced only if KPointsUseSymmetries says so.
KPoints read_kpoints(const Input& input, const std::optional<Basis>& cell, const Symmetries& symmetries);

/// For each operation, whether it maps the points of KPointsGrid onto themselves.
std::vector<bool> preserve_kpoint_grid(const Input& input, std::span<const SymmetryOperation> operations);

}  // namespace cuttle
