// The kernel dialect as OpenCL C 1.2.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define KERNEL __kernel __attribute__((reqd_work_group_size(LANES, 1, 1)))
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local __attribute__((aligned(16)))
#define RESTRICT restrict
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LANE ((int)get_local_id(0))
#define GROUP_ID ((long)get_group_id(0))
#define GROUP_COUNT ((long)get_num_groups(0))
#define CUTTLE_ITEM ((long)get_global_id(0))

FUNCTION double2 make2(double x, double y) { return (double2)(x, y); }

FUNCTION double8 make8(double a, double b, double c, double d, double e, double f, double g, double h) {
  return (double8)(a, b, c, d, e, f, g, h);
}
FUNCTION double8 splat8(double x) { return (double8)(x); }
#ifdef CUTTLE_CPU_DEVICE
// One unaligned instruction each, whatever the driver's vload8 is made of.
typedef double8 cuttle_loose8 __attribute__((aligned(8)));
#define CUTTLE_ACCESS8(space)                                                           \
  FUNCTION __attribute__((overloadable)) double8 load8(space const double* from) {      \
    return *(space const cuttle_loose8*)from;                                           \
  }                                                                                     \
  FUNCTION __attribute__((overloadable)) void store8(double8 value, space double* to) { \
    *(space cuttle_loose8*)to = value;                                                  \
  }
CUTTLE_ACCESS8(__global)
CUTTLE_ACCESS8(__local)
CUTTLE_ACCESS8(__private)
#else
#define load8(from) vload8(0, from)
#define store8(value, to) vstore8(value, 0, to)
#endif
