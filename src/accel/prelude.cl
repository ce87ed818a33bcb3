// The part of the kernel dialect that CUDA and OpenCL share. It follows the back end's own prelude.

#define HOT_KERNEL KERNEL
#define UNROLL _Pragma("unroll")
#define GROUP_SCRATCH(name) SHARED double name[LANES]

// These loops run once or not at all. They are loops so that `continue` means what it does on the host.
#define CUTTLE_ONCE(declarations, condition) \
  for (long declarations, cuttle_once = 1; cuttle_once && (condition); cuttle_once = 0)
#define FOR_EACH(i, n) CUTTLE_ONCE(i = CUTTLE_ITEM, i < (long)(n))
#define FOR_GROUP(g, n) CUTTLE_ONCE(g = GROUP_ID, g < (long)(n))
#define FOR_LANE(i, begin, end) for (long i = (begin) + LANE; i < (long)(end); i += LANES)

#define CUTTLE_GROUPS_IN_ROW(nx) ((uint)(((nx) + LANES - 1) / LANES))
#define CUTTLE_ROW(nx) ((uint)GROUP_ID / CUTTLE_GROUPS_IN_ROW(nx))
#define FOR_EACH_2D(i, j, nx, ny)                 \
  CUTTLE_ONCE(j = CUTTLE_ROW(nx), j < (long)(ny)) \
  CUTTLE_ONCE(i = (GROUP_ID - j * CUTTLE_GROUPS_IN_ROW(nx)) * LANES + LANE, i < (long)(nx))
#define FOR_EACH_3D(i, j, k, nx, ny, nz)               \
  FOR_EACH_2D(i, cuttle_row, nx, (long)(ny) * (nz))    \
  CUTTLE_ONCE(k = (uint)cuttle_row / (uint)(ny), true) \
  CUTTLE_ONCE(j = cuttle_row - k * (ny), true)

FUNCTION double2 cmul(double2 a, double2 b) { return make2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
FUNCTION double2 cmul_conj(double2 a, double2 b) { return make2(a.x * b.x + a.y * b.y, a.x * b.y - a.y * b.x); }

FUNCTION double cuttle_combine(double a, double b, int largest) { return largest ? fmax(a, b) : a + b; }

// Combines in a fixed order, for any number of lanes. The last barrier frees `scratch` for the next call.
FUNCTION double cuttle_reduce(double value, LOCAL double* scratch, int largest) {
#if defined(__CUDACC_RTC__) && LANES % 32 == 0
  for (int distance = 16; distance > 0; distance /= 2) {
    value = cuttle_combine(value, __shfl_down_sync(0xffffffffu, value, distance), largest);
  }
  if (LANE % 32 == 0) scratch[LANE / 32] = value;
  BARRIER();
  value = scratch[0];
  for (int warp = 1; warp < LANES / 32; ++warp) value = cuttle_combine(value, scratch[warp], largest);
#elif defined(CUTTLE_CPU_DEVICE)
  // On a CPU the lanes take turns, and every barrier costs a pass over all of them.
  scratch[LANE] = value;
  BARRIER();
  if (LANE == 0) {
    for (int lane = 1; lane < LANES; ++lane) value = cuttle_combine(value, scratch[lane], largest);
    scratch[0] = value;
  }
  BARRIER();
  value = scratch[0];
#else
  scratch[LANE] = value;
  BARRIER();
  UNROLL
  for (int stride = 512; stride > 0; stride /= 2) {
    if (stride >= LANES) continue;
    if (LANE < stride && LANE + stride < LANES) {
      scratch[LANE] = cuttle_combine(scratch[LANE], scratch[LANE + stride], largest);
    }
    BARRIER();
  }
  value = scratch[0];
#endif
  BARRIER();
  return value;
}

FUNCTION double group_sum(double value, LOCAL double* scratch) { return cuttle_reduce(value, scratch, 0); }
FUNCTION double group_max(double value, LOCAL double* scratch) { return cuttle_reduce(value, scratch, 1); }
