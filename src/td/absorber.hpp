#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "basic/vec3.hpp"

namespace cuttle {

struct Box;
class Input;
class Mesh;

/// A layer at the edge of the box that removes the electrons that reach it.
class Absorber {
 public:
  enum class Kind : std::uint8_t { none, mask, cap };

  Absorber() = default;
  /// Reads AbsorbingBoundaries and the variables that go with it.
  Absorber(const Input& input, const Box& box);

  Kind kind() const { return kind_; }
  bool active() const { return kind_ != Kind::none; }

  /// For a mask: what the states are multiplied by after each step. For a cap: W <= 0, where the potential gains i W.
  std::vector<double> values(const Mesh& mesh) const;
  /// What either kind does to the states by itself in one step: the mask, or exp(W dt).
  std::vector<double> step_factors(const Mesh& mesh, double dt) const;

 private:
  Kind kind_ = Kind::none;
  double height_ = 0;
  /// 1 inside the layer's inner edge, falling to 0 at its outer edge.
  std::function<double(Vec3)> transmission_ = [](Vec3) { return 1.0; };
};

}  // namespace cuttle
