#include "grid/box.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "basic/input.hpp"
#include "grid/point_bins.hpp"

namespace cuttle {
namespace {

double required_size(const Input& input, std::string_view name, std::string_view shape) {
  if (!input.is_set(name)) input.fail(name, fmt::format("it must be set, since BoxShape is {}", shape));
  return input.real(name);
}

void enclose_sites(Box& box, std::span<const Vec3> sites) {
  box.sites.assign(sites.begin(), sites.end());
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::ranges::minmax(sites, {}, [&](Vec3 site) { return site[axis]; });
    box.centre[axis] = (low[axis] + high[axis]) / 2;
    box.half_size[axis] = (high[axis] - low[axis]) / 2 + box.radius;
  }
  if (sites.size() > 100) box.site_bins = std::make_shared<PointBins>(sites, box.radius + Box::tolerance);
}

std::function<bool(Vec3)> read_box_condition(const Input& input) {
  if (!input.is_set("BoxShapeUsDef")) input.fail("BoxShapeUsDef", "it must be set, since BoxShape is user_defined");
  const Formula formula = input.formula(input.text("BoxShapeUsDef"), {"x", "y", "z", "r"});
  return [formula](Vec3 r) { return formula(std::array{r.x, r.y, r.z, norm(r)}).real() != 0; };
}

double distance_to_nearest_site(const Box& box, Vec3 r) {
  double least = std::numeric_limits<double>::infinity();
  if (box.site_bins) box.site_bins->for_each_near(r, [&](int, Vec3 d) { least = std::min(least, dot(d, d)); });
  if (std::isinf(least))
    for (const Vec3& site : box.sites) least = std::min(least, dot(r - site, r - site));
  return std::sqrt(least);
}

}  // namespace

bool Box::contains(Vec3 r) const {
  if (site_bins) return site_bins->any_near(r, [](int, Vec3) { return true; });
  return depth(r) >= -tolerance && (shape != Shape::user_defined || condition(r - centre));
}

double Box::depth(Vec3 r) const {
  if (cell) return std::numeric_limits<double>::infinity();
  const Vec3 d = r - centre;
  switch (shape) {
    case Shape::sphere:
      return radius - norm(d);
    case Shape::cylinder:
      return std::min(half_size.x - std::abs(d.x), radius - norm({0, d.y, d.z}));
    case Shape::minimum:
      return radius - distance_to_nearest_site(*this, r);
    default:
      return std::min({half_size.x - std::abs(d.x), half_size.y - std::abs(d.y), half_size.z - std::abs(d.z)});
  }
}

std::string Box::describe(const OutputUnits& units) const {
  constexpr std::array names{"sphere", "cylinder", "minimum", "parallelepiped", "user-defined"};
  const Vec3 lengths = 2 / units.length * half_size;
  std::string text = fmt::format("  Type = {}\n", names[static_cast<int>(shape)]);
  if (shape == Shape::parallelepiped || shape == Shape::user_defined)
    return text + fmt::format("  Lengths [{}] = ({:8.3f},{:8.3f},{:8.3f})\n", units.length_name, lengths.x, lengths.y,
                              lengths.z);
  text += fmt::format("  Radius  [{}] = {:7.3f}\n", units.length_name, radius / units.length);
  if (shape == Shape::cylinder) text += fmt::format("  Xlength [{}] = {:7.3f}\n", units.length_name, lengths.x / 2);
  return text;
}

Vec3 read_per_axis(const Input& input, std::string_view name) {
  const auto block = input.block(name);
  if (!block) return input.real(name) * Vec3{1, 1, 1};
  if (block->rows() != 1 || block->columns(0) != 3) input.fail(name, "the block must be one row of three numbers");
  return block->vec3(0);
}

Box read_box(const Input& input, std::span<const Vec3> atoms, const std::optional<Basis>& cell) {
  const std::string shape = input.option("BoxShape", cell ? "parallelepiped" : "minimum");
  Box box;
  if (cell) {
    if (shape != "parallelepiped") input.fail("BoxShape", "the box of a crystal is its cell: use parallelepiped");
    if (input.is_set("BoxCenter")) input.fail("BoxCenter", "the box of a crystal cannot be moved");
    box.shape = Box::Shape::parallelepiped;
    box.half_size = 0.5 * Vec3{norm((*cell)[0]), norm((*cell)[1]), norm((*cell)[2])};
    box.cell = cell;
    return box;
  }

  if (input.is_set("BoxCenter")) {
    if (shape == "minimum") input.fail("BoxCenter", "the minimum box follows the atoms, and cannot be moved");
    box.centre = read_per_axis(input, "BoxCenter");
  }
  if (shape == "parallelepiped" || shape == "user_defined") {
    if (!input.is_set("Lsize")) input.fail("Lsize", fmt::format("it must be set, since BoxShape is {}", shape));
    box.shape = shape == "user_defined" ? Box::Shape::user_defined : Box::Shape::parallelepiped;
    box.half_size = read_per_axis(input, "Lsize");
    if (shape == "user_defined") box.condition = read_box_condition(input);
    return box;
  }

  box.radius = required_size(input, "Radius", shape);
  box.half_size = box.radius * Vec3{1, 1, 1};
  if (shape == "cylinder") {
    box.shape = Box::Shape::cylinder;
    box.half_size.x = input.real("Xlength", box.radius);
  } else if (shape == "minimum") {
    if (atoms.empty()) input.fail("BoxShape", "the minimum box needs atoms");
    box.shape = Box::Shape::minimum;
    enclose_sites(box, atoms);
  }
  return box;
}

}  // namespace cuttle
