// The kernel dialect as CUDA C++, for NVRTC.

#define KERNEL extern "C" __global__ __launch_bounds__(CUTTLE_BOUNDS)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__ __align__(16)
#define RESTRICT __restrict__
#define BARRIER() __syncthreads()
#define LANE ((int)threadIdx.x)
#define GROUP_ID ((long)blockIdx.x)
#define GROUP_COUNT ((long)gridDim.x)
#define CUTTLE_ITEM (GROUP_ID * LANES + LANE)

#define M_PI 3.14159265358979323846
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

FUNCTION double2 make2(double x, double y) { return make_double2(x, y); }
FUNCTION double2 operator+(double2 a, double2 b) { return make2(a.x + b.x, a.y + b.y); }
FUNCTION double2 operator-(double2 a, double2 b) { return make2(a.x - b.x, a.y - b.y); }
FUNCTION double2 operator-(double2 a) { return make2(-a.x, -a.y); }
FUNCTION double2 operator*(double a, double2 b) { return make2(a * b.x, a * b.y); }
FUNCTION double2 operator*(double2 a, double b) { return make2(a.x * b, a.y * b); }
FUNCTION double2 operator/(double2 a, double b) { return make2(a.x / b, a.y / b); }
FUNCTION double2& operator+=(double2& a, double2 b) { return a = a + b; }
FUNCTION double2& operator-=(double2& a, double2 b) { return a = a - b; }
FUNCTION double2& operator*=(double2& a, double b) { return a = a * b; }

// No faster than scalars here, but it lets a kernel that was vectorised for CPUs run anywhere.
struct double8 {
  double s[8];
};
FUNCTION double8 make8(double a, double b, double c, double d, double e, double f, double g, double h) {
  return double8{{a, b, c, d, e, f, g, h}};
}
FUNCTION double8 splat8(double x) { return make8(x, x, x, x, x, x, x, x); }
FUNCTION double8 load8(const double* p) { return make8(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]); }
FUNCTION void store8(double8 value, double* to) {
  for (int i = 0; i < 8; ++i) to[i] = value.s[i];
}
#define CUTTLE_OPERATOR8(op, assign)                                                     \
  FUNCTION double8& operator assign(double8& a, double8 b) {                             \
    for (int i = 0; i < 8; ++i) a.s[i] assign b.s[i];                                    \
    return a;                                                                            \
  }                                                                                      \
  FUNCTION double8& operator assign(double8& a, double b) { return a assign splat8(b); } \
  FUNCTION double8 operator op(double8 a, double8 b) { return a assign b; }              \
  FUNCTION double8 operator op(double8 a, double b) { return a op splat8(b); }           \
  FUNCTION double8 operator op(double a, double8 b) { return splat8(a) op b; }
CUTTLE_OPERATOR8(+, +=)
CUTTLE_OPERATOR8(-, -=)
CUTTLE_OPERATOR8(*, *=)
FUNCTION double8 operator-(double8 a) { return -1.0 * a; }
