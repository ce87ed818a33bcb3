// Part of host_dialect.hpp.

/// For kernels vectorised by hand for CPUs. It has + - *, also with a double, and [] to read. It is in two halves,
/// because GCC keeps a vector that is wider than a register in memory.
struct double8 {
  using Half = double __attribute__((vector_size(32)));
  Half low, high;

  CUTTLE_INLINE double operator[](int i) const { return i < 4 ? low[i] : high[i - 4]; }
};

CUTTLE_INLINE double8 make8(double a, double b, double c, double d, double e, double f, double g, double h) {
  return {double8::Half{a, b, c, d}, double8::Half{e, f, g, h}};
}
CUTTLE_INLINE double8 splat8(double x) { return make8(x, x, x, x, x, x, x, x); }
CUTTLE_INLINE double8 operator+(double8 a, double8 b) { return {a.low + b.low, a.high + b.high}; }
CUTTLE_INLINE double8 operator-(double8 a, double8 b) { return {a.low - b.low, a.high - b.high}; }
CUTTLE_INLINE double8 operator*(double8 a, double8 b) { return {a.low * b.low, a.high * b.high}; }
CUTTLE_INLINE double8 operator+(double a, double8 b) { return splat8(a) + b; }
CUTTLE_INLINE double8 operator-(double a, double8 b) { return splat8(a) - b; }
CUTTLE_INLINE double8 operator*(double a, double8 b) { return splat8(a) * b; }
CUTTLE_INLINE double8 operator+(double8 a, double b) { return a + splat8(b); }
CUTTLE_INLINE double8 operator-(double8 a, double b) { return a - splat8(b); }
CUTTLE_INLINE double8 operator*(double8 a, double b) { return a * splat8(b); }
CUTTLE_INLINE double8 operator-(double8 a) { return {-a.low, -a.high}; }
template <class T>
CUTTLE_INLINE double8& operator+=(double8& a, T b) {
  return a = a + b;
}
template <class T>
CUTTLE_INLINE double8& operator-=(double8& a, T b) {
  return a = a - b;
}
template <class T>
CUTTLE_INLINE double8& operator*=(double8& a, T b) {
  return a = a * b;
}

using UnalignedHalf = double __attribute__((vector_size(32), aligned(8), may_alias));
/// `from` and `to` need only be aligned as doubles.
CUTTLE_INLINE double8 load8(const double* from) {
  return {*reinterpret_cast<const UnalignedHalf*>(from), *reinterpret_cast<const UnalignedHalf*>(from + 4)};
}
CUTTLE_INLINE void store8(double8 value, double* to) {
  *reinterpret_cast<UnalignedHalf*>(to) = value.low;
  *reinterpret_cast<UnalignedHalf*>(to + 4) = value.high;
}
