#include "td/external_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "grid/mesh.hpp"

namespace cuttle {
namespace {

std::array<Complex, 3> read_field_polarization(const Block& block, int row) {
  std::array<Complex, 3> p{block.complex(row, 1), block.complex(row, 2), block.complex(row, 3)};
  const double length = std::hypot(std::abs(p[0]), std::abs(p[1]), std::abs(p[2]));
  if (length == 0) block.fail(row, "the polarisation is zero");
  for (Complex& component : p) component /= length;
  return p;
}

ExternalField read_external_field(const Input& input, const Block& block, int row) {
  const auto function_in = [&](int column) {
    const std::string name = block.text(row, column);
    std::optional<TimeFunction> function = read_time_function(input, name);
    if (!function) block.fail(row, fmt::format("%TDFunctions has no function called \"{}\"", name));
    return std::move(*function);
  };
  const std::string kind = block.option(row, 0);
  const bool is_scalar = kind == "scalar_potential";
  const int frequency = is_scalar ? 2 : 4, columns = block.columns(row);
  if (columns < frequency + 2 || columns > frequency + 3) {
    block.fail(row, fmt::format(R"(expected {} | {} | omega | "envelope", and at most a "phase" after it)", kind,
                                is_scalar ? "\"formula\"" : "px | py | pz"));
  }
  ExternalField field;
  if (is_scalar) {
    field.kind = ExternalField::Kind::scalar_potential;
    field.shape = block.formula(row, 1, {"x", "y", "z", "r"});
  } else {
    field.kind = kind == "electric_field" ? ExternalField::Kind::electric_field : ExternalField::Kind::vector_potential;
    field.polarization = read_field_polarization(block, row);
  }
  field.frequency = block.real(row, frequency);
  field.envelope = function_in(frequency + 1);
  if (columns > frequency + 2) field.phase = function_in(frequency + 2);
  return field;
}

}  // namespace

Vec3 ExternalField::value(double t) const {
  const Complex carrier = envelope(t) * std::polar(1.0, frequency * t + (phase ? phase(t) : 0));
  return {(polarization[0] * carrier).real(), (polarization[1] * carrier).real(), (polarization[2] * carrier).real()};
}

ExternalFields::ExternalFields(const Input& input, bool periodic) : block_(input.block("TDExternalFields")) {
  for (int row = 0; block_ && row < block_->rows(); ++row) {
    fields_.push_back(read_external_field(input, *block_, row));
    if (periodic && fields_.back().kind == ExternalField::Kind::electric_field) {
      block_->fail(row, "the potential of an electric_field is not periodic; in a crystal use a vector_potential");
    }
  }
}

bool ExternalFields::has(ExternalField::Kind kind) const {
  return std::ranges::count(fields_, kind, &ExternalField::kind) > 0;
}

Vec3 ExternalFields::total(ExternalField::Kind kind, double t) const {
  Vec3 sum;
  for (const ExternalField& field : fields_) {
    if (field.kind == kind) sum += field.value(t);
  }
  return sum;
}

std::vector<Vec3> ExternalFields::values(double t) const {
  std::vector<Vec3> values(fields_.size());
  std::ranges::transform(fields_, values.begin(), [t](const ExternalField& field) { return field.value(t); });
  return values;
}

std::vector<std::vector<double>> ExternalFields::scalar_shapes(const Mesh& mesh) const {
  std::vector<std::vector<double>> shapes;
  for (int row = 0; block_ && row < block_->rows(); ++row) {
    const std::optional<Formula>& formula = fields_[row].shape;
    if (!formula) continue;
    std::vector<double>& shape = shapes.emplace_back(mesh.size());
    for (long point = 0; point < mesh.size(); ++point) {
      const Vec3 r = mesh.position(point);
      shape[point] = (*formula)(std::array{r.x, r.y, r.z, norm(r)}).real();
      if (!std::isfinite(shape[point])) {
        block_->fail(row, fmt::format("the formula is not finite at ({:g}, {:g}, {:g})", r.x, r.y, r.z));
      }
    }
  }
  return shapes;
}

std::vector<double> ExternalFields::scalar_amplitudes(double t) const {
  std::vector<double> amplitudes;
  for (const ExternalField& field : fields_) {
    if (field.shape) amplitudes.push_back(field.value(t).x);
  }
  return amplitudes;
}

}  // namespace cuttle
