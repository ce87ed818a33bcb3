#pragma once

#include <span>
#include <vector>

#include "basic/communicator.hpp"
#include "grid/mesh.hpp"

namespace cuttle {

/// One rank's part of a mesh: a range of point numbers, so a slab across z. All domains have the same number of
/// points, to within one. Its ghosts are the other domains' points in the planes that its stencils reach.
class Domain {
 public:
  /// Points that go to or come from one other domain.
  struct Segment {
    int peer;
    /// Among this domain's points if it is sent, among its ghosts if it is received.
    Range range;
  };

  /// The mesh must outlive it.
  explicit Domain(const Mesh& mesh, int parts = 1, int part = 0);

  const Mesh& mesh() const { return mesh_; }
  Range range() const { return range_; }
  long points() const { return range_.size(); }
  long ghosts() const { return ghosts_; }
  /// In an order that both sides agree on.
  std::span<const Segment> sends() const { return sends_; }
  std::span<const Segment> receives() const { return receives_; }

  /// The planes of the mesh in which this domain has points.
  Range planes() const { return planes_; }
  /// The part of Mesh::table() for planes() and `order` more each way. Its entries are this domain's points, counted
  /// from 0; then its ghosts; and -1 for zero.
  std::vector<int> table() const;

 private:
  const Mesh& mesh_;
  Range range_, planes_;
  long ghosts_ = 0;
  std::vector<Segment> sends_, receives_;
  /// For each received segment, its first point in the mesh.
  std::vector<long> sources_;
};

}  // namespace cuttle
