// The operators, functions and constants of the input language.
#include <cmath>
#include <complex>
#include <numbers>
#include <unordered_map>

#include "basic/expression.hpp"
#include "basic/units.hpp"

namespace cuttle::language {
namespace {

// Real operands take real arithmetic. It is faster, exact where it can be, and keeps an infinity free of NaN.
bool both_real(Complex a, Complex b) { return a.imag() == 0 && b.imag() == 0; }
Complex product_of(Complex a, Complex b) { return both_real(a, b) ? a.real() * b.real() : a * b; }
Complex quotient_of(Complex a, Complex b) { return both_real(a, b) ? a.real() / b.real() : a / b; }
Complex inverse_of(Complex z) { return quotient_of(1, z); }
Complex truth(bool condition) { return condition ? 1 : 0; }

Complex power_of(Complex a, Complex b) {
  if (b == 2.0) return product_of(a, a);
  if (both_real(a, b) && (a.real() >= 0 || b.real() == std::round(b.real()))) return std::pow(a.real(), b.real());
  return std::pow(a, b);
}

using Z = Complex;

constexpr Function language_functions[] = {
    {"+", 2, [](Z a, Z b) { return a + b; }},
    {"-", 2, [](Z a, Z b) { return a - b; }},
    {"*", 2, product_of},
    {"/", 2, quotient_of},
    {"^", 2, power_of},
    // Not -z, whose imaginary part of -0 would put sqrt(-1) on the wrong side of the cut.
    {"negate", 1, [](Z z, Z) { return Z{} - z; }},
    {"{}", 2, [](Z a, Z b) { return Z(a.real(), b.real()); }},
    {"<", 2, [](Z a, Z b) { return truth(a.real() < b.real()); }},
    {">", 2, [](Z a, Z b) { return truth(a.real() > b.real()); }},
    {"<=", 2, [](Z a, Z b) { return truth(a.real() <= b.real()); }},
    {">=", 2, [](Z a, Z b) { return truth(a.real() >= b.real()); }},
    {"==", 2, [](Z a, Z b) { return truth(a == b); }},
    {"&&", 2, [](Z a, Z b) { return truth(a.real() != 0 && b.real() != 0); }},
    {"||", 2, [](Z a, Z b) { return truth(a.real() != 0 || b.real() != 0); }},
    {"!", 1, [](Z z, Z) { return truth(z.real() == 0); }},
    {"sqrt", 1, [](Z z, Z) { return std::sqrt(z); }},
    {"exp", 1, [](Z z, Z) { return std::exp(z); }},
    {"log", 1, [](Z z, Z) { return std::log(z); }},
    {"ln", 1, [](Z z, Z) { return std::log(z); }},
    {"log10", 1, [](Z z, Z) { return std::log10(z); }},
    {"logb", 2, [](Z z, Z base) { return quotient_of(std::log(z), std::log(base)); }},
    {"logabs", 1, [](Z z, Z) { return Z(std::log(std::abs(z))); }},
    {"abs", 1, [](Z z, Z) { return Z(std::abs(z)); }},
    {"abs2", 1, [](Z z, Z) { return Z(std::norm(z)); }},
    {"arg", 1, [](Z z, Z) { return Z(std::arg(z)); }},
    {"conjg", 1, [](Z z, Z) { return Z(z.real(), 0 - z.imag()); }},
    {"inv", 1, [](Z z, Z) { return inverse_of(z); }},
    {"realpart", 1, [](Z z, Z) { return Z(z.real()); }},
    {"imagpart", 1, [](Z z, Z) { return Z(z.imag()); }},
    {"sin", 1, [](Z z, Z) { return std::sin(z); }},
    {"cos", 1, [](Z z, Z) { return std::cos(z); }},
    {"tan", 1, [](Z z, Z) { return std::tan(z); }},
    {"sec", 1, [](Z z, Z) { return inverse_of(std::cos(z)); }},
    {"csc", 1, [](Z z, Z) { return inverse_of(std::sin(z)); }},
    {"cot", 1, [](Z z, Z) { return inverse_of(std::tan(z)); }},
    {"asin", 1, [](Z z, Z) { return std::asin(z); }},
    {"acos", 1, [](Z z, Z) { return std::acos(z); }},
    {"atan", 1, [](Z z, Z) { return std::atan(z); }},
    {"atan2", 2, [](Z y, Z x) { return Z(std::atan2(y.real(), x.real())); }},
    {"asec", 1, [](Z z, Z) { return std::acos(inverse_of(z)); }},
    {"acsc", 1, [](Z z, Z) { return std::asin(inverse_of(z)); }},
    {"acot", 1, [](Z z, Z) { return std::atan(inverse_of(z)); }},
    {"sinh", 1, [](Z z, Z) { return std::sinh(z); }},
    {"cosh", 1, [](Z z, Z) { return std::cosh(z); }},
    {"tanh", 1, [](Z z, Z) { return std::tanh(z); }},
    {"sech", 1, [](Z z, Z) { return inverse_of(std::cosh(z)); }},
    {"csch", 1, [](Z z, Z) { return inverse_of(std::sinh(z)); }},
    {"coth", 1, [](Z z, Z) { return inverse_of(std::tanh(z)); }},
    {"asinh", 1, [](Z z, Z) { return std::asinh(z); }},
    {"acosh", 1, [](Z z, Z) { return std::acosh(z); }},
    {"atanh", 1, [](Z z, Z) { return std::atanh(z); }},
    {"asech", 1, [](Z z, Z) { return std::acosh(inverse_of(z)); }},
    {"acsch", 1, [](Z z, Z) { return std::asinh(inverse_of(z)); }},
    {"acoth", 1, [](Z z, Z) { return std::atanh(inverse_of(z)); }},
    {"erf", 1, [](Z z, Z) { return Z(std::erf(z.real())); }},
    {"step", 1, [](Z z, Z) { return truth(z.real() >= 0); }},
    {"min", 2, [](Z a, Z b) { return Z(std::fmin(a.real(), b.real())); }},
    {"max", 2, [](Z a, Z b) { return Z(std::fmax(a.real(), b.real())); }},
    {"round", 1, [](Z z, Z) { return Z(std::round(z.real())); }},
    {"floor", 1, [](Z z, Z) { return Z(std::floor(z.real())); }},
    {"ceiling", 1, [](Z z, Z) { return Z(std::ceil(z.real())); }},
    {"bit", 1, [](Z z, Z) { return Z(std::exp2(z.real())); }},
};

}  // namespace

const Function* find_function(std::string_view name, int arity) {
  for (const Function& function : language_functions) {
    if (function.name == name && function.arity == arity) return &function;
  }
  return nullptr;
}

std::optional<Complex> find_constant(std::string_view name) {
  // The figures of Octopus's parser. Some differ in the last digits from those that it computes with.
  constexpr double fs = 41.3413737896;
  // clang-format off
  static const std::unordered_map<std::string_view, Complex> constants{
      {"pi", pi}, {"e", std::numbers::e}, {"i", {0, 1}}, {"c", 137.035999139},
      {"yes", 1}, {"true", 1}, {".true.", 1}, {"no", 0}, {"false", 0}, {".false.", 0},
      {"angstrom", units::angstrom}, {"pm", units::angstrom / 100}, {"picometer", units::angstrom / 100},
      {"nm", units::angstrom * 10}, {"nanometer", units::angstrom * 10},
      {"ev", units::electron_volt}, {"electronvolt", units::electron_volt}, {"ry", 0.5}, {"rydberg", 0.5},
      {"invcm", 4.5563353e-06}, {"kelvin", 3.1668105e-06}, {"kjoule_mol", 0.00038087988}, {"kcal_mol", 0.0015936014},
      {"as", fs / 1000}, {"attosecond", fs / 1000}, {"fs", fs}, {"femtosecond", fs},
      {"ps", fs * 1000}, {"picosecond", fs * 1000}};
  // clang-format on
  const auto found = constants.find(name);
  return found == constants.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cuttle::language
