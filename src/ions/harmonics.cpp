#include "ions/harmonics.hpp"

#include <cmath>
#include <stdexcept>

namespace cuttle {
namespace {

/// A value that carries its gradient through the arithmetic.
struct Sloped {
  double value = 0;
  Vec3 gradient;
};

Sloped operator+(const Sloped& a, const Sloped& b) { return {a.value + b.value, a.gradient + b.gradient}; }
Sloped operator-(const Sloped& a, const Sloped& b) { return {a.value - b.value, a.gradient - b.gradient}; }
Sloped operator*(double s, const Sloped& a) { return {s * a.value, s * a.gradient}; }
Sloped operator*(const Sloped& a, const Sloped& b) {
  return {a.value * b.value, a.value * b.gradient + b.value * a.gradient};
}

template <class T>
std::array<T, 2 * max_angular_momentum + 1> harmonic_polynomials(int l, T one, T x, T y, T z) {
  const auto n = [](double square) { return std::sqrt(square / (4 * pi)); };
  if (l == 0) return {n(1) * one};
  if (l == 1) return {n(3) * y, n(3) * z, n(3) * x};

  // cm + i sm = (x + i y)^m
  const T zz = z * z, rr = x * x + y * y + zz, c2 = x * x - y * y, s2 = 2 * x * y;
  if (l == 2) return {n(3.75) * s2, n(15) * y * z, n(1.25) * (3 * zz - rr), n(15) * x * z, n(3.75) * c2};

  const T c3 = x * c2 - y * s2, s3 = x * s2 + y * c2;
  if (l == 3) {
    const T p0 = n(1.75) * z * (5 * zz - 3 * rr), p1 = n(21. / 8) * (5 * zz - rr), p2 = n(105. / 4) * z;
    return {n(35. / 8) * s3, p2 * s2, p1 * y, p0, p1 * x, p2 * c2, n(35. / 8) * c3};
  }

  if (l != 4) throw std::invalid_argument("Solid harmonics are defined for l from 0 to 4");
  const T c4 = x * c3 - y * s3, s4 = x * s3 + y * c3;
  const T p0 = n(9. / 64) * (35 * zz * zz - 30 * zz * rr + 3 * rr * rr), p1 = n(45. / 8) * z * (7 * zz - 3 * rr);
  const T p2 = n(45. / 16) * (7 * zz - rr), p3 = n(315. / 8) * z;
  return {n(315. / 64) * s4, p3 * s3, p2 * s2, p1 * y, p0, p1 * x, p2 * c2, p3 * c3, n(315. / 64) * c4};
}

}  // namespace

std::array<double, 2 * max_angular_momentum + 1> solid_harmonics(int l, Vec3 x) {
  return harmonic_polynomials(l, 1.0, x.x, x.y, x.z);
}

std::array<Vec3, 2 * max_angular_momentum + 1> solid_harmonic_gradients(int l, Vec3 x) {
  const auto sloped = harmonic_polynomials<Sloped>(l, {1, {}}, {x.x, {1, 0, 0}}, {x.y, {0, 1, 0}}, {x.z, {0, 0, 1}});
  std::array<Vec3, 2 * max_angular_momentum + 1> gradients;
  for (int m = 0; m <= 2 * l; ++m) gradients[m] = sloped[m].gradient;
  return gradients;
}

}  // namespace cuttle
