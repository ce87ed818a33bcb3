#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <span>
#include <vector>

namespace cuttle {

using Complex = std::complex<double>;
using Int3 = std::array<int, 3>;
using std::numbers::pi;

struct Vec3 {
  double x = 0, y = 0, z = 0;

  constexpr double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr bool operator==(const Vec3&) const = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
constexpr Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline double norm(Vec3 a) { return std::sqrt(dot(a, a)); }
constexpr Vec3 to_vec3(Int3 n) { return {1.0 * n[0], 1.0 * n[1], 1.0 * n[2]}; }

/// x, y and z of each vector in turn, and back.
inline std::vector<double> flatten(std::span<const Vec3> vectors) {
  std::vector<double> values;
  for (const Vec3 v : vectors) values.insert(values.end(), {v.x, v.y, v.z});
  return values;
}
inline std::vector<Vec3> unflatten(std::span<const double> values) {
  std::vector<Vec3> vectors(values.size() / 3);
  for (std::size_t n = 0; n < vectors.size(); ++n) vectors[n] = {values[3 * n], values[3 * n + 1], values[3 * n + 2]};
  return vectors;
}

/// Three vectors, such as the edges of a cell.
using Basis = std::array<Vec3, 3>;

/// c.x b[0] + c.y b[1] + c.z b[2]
constexpr Vec3 combine(const Basis& b, Vec3 c) { return c.x * b[0] + c.y * b[1] + c.z * b[2]; }
/// The dot product of v with each vector. With the dual basis, this is the inverse of combine.
constexpr Vec3 project(const Basis& b, Vec3 v) { return {dot(b[0], v), dot(b[1], v), dot(b[2], v)}; }
constexpr double determinant(const Basis& b) { return dot(b[0], cross(b[1], b[2])); }
/// dot(dual(b)[i], b[j]) is 1 for i = j and 0 otherwise.
constexpr Basis dual(const Basis& b) {
  const double volume = determinant(b);
  return {cross(b[1], b[2]) / volume, cross(b[2], b[0]) / volume, cross(b[0], b[1]) / volume};
}

}  // namespace cuttle
