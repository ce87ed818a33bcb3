#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "basic/vec3.hpp"
#include "io/output_folder.hpp"

namespace cuttle {

/// The tree of results.yaml: a number, a text, a list, or a map that keeps the order of its keys.
///
///     results["energy.total"] = -8.03;
///     results["forces"] = std::vector<Vec3>{...};
///     Results& rank = results["accel.ranks"].append();
///     rank["host"] = "node1";
///
/// A reference into the tree lasts until the next key or item is added beside or above it.
class Results {
 public:
  Results() = default;
  Results(bool value) : kind_(Kind::plain), scalar_(value ? "true" : "false") {}
  template <std::integral T>
  Results(T value) : kind_(Kind::plain), scalar_(std::to_string(value)) {}
  /// Written at full precision. Throws NumericalError if it is not finite.
  Results(double value);
  /// Stays text for every reader, whatever it looks like.
  Results(std::string_view text) : kind_(Kind::text), scalar_(text) {}
  Results(const std::string& text) : Results(std::string_view(text)) {}
  Results(const char* text) : Results(std::string_view(text)) {}
  Results(Vec3 v) : Results(std::vector{v.x, v.y, v.z}) {}
  /// A list, from a vector, array or span of any of these.
  template <class List>
  requires requires(const List& list) { list.begin(); }
  Results(const List& list) : kind_(Kind::list) {
    for (const auto& item : list) items_.emplace_back(item);
  }

  /// The entry at a dotted key, made if it is new.
  Results& operator[](std::string_view key);
  /// A new last item of this list.
  Results& append();

  std::string yaml() const;
  void write(OutputFolder& folder) const { folder.write("results.yaml", yaml()); }

 private:
  enum class Kind { map, list, plain, text };
  struct Emitter;

  Kind kind_ = Kind::map;
  std::string scalar_;
  std::vector<std::string> keys_;
  std::vector<Results> items_;
};

}  // namespace cuttle
