// For kernels on CPUs: a double8 is four complex numbers or, if COMPLEX is 0, eight real ones.

#ifdef __OPENCL_VERSION__
#define PREFETCH(address)
#define OPAQUE(pointer)
#else
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
// Hides where a pointer comes from. GCC would otherwise keep a variable for each constant offset from it,
// or turn a short loop into a call.
#define OPAQUE(pointer) asm("" : "+r"(pointer))
#endif

// i x value
FUNCTION double8 times_imaginary(double x, double8 value) {
  return make8(-x, x, -x, x, -x, x, -x, x) *
         make8(value[1], value[0], value[3], value[2], value[5], value[4], value[7], value[6]);
}

// For real numbers the factor is real.
FUNCTION double8 times8(double2 factor, double8 value) {
  return COMPLEX ? factor.x * value + times_imaginary(factor.y, value) : factor.x * value;
}
