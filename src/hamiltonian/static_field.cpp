#include "hamiltonian/static_field.hpp"

#include <optional>

#include "basic/input.hpp"

namespace cuttle {

Vec3 read_static_electric_field(const Input& input, bool periodic) {
  const std::optional<Block> block = input.block("StaticElectricField");
  if (!block) return {};
  if (block->rows() != 1 || block->columns(0) != 3) block->fail(0, "expected one row: Ex | Ey | Ez");
  const Vec3 field = block->vec3(0);
  if (periodic && field != Vec3{}) block->fail(0, "a uniform field has no periodic potential, so a crystal takes none");
  return field;
}

}  // namespace cuttle
