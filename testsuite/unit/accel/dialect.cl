// Kernels that between them use the whole dialect.

FUNCTION double twice(double x) { return 2 * x; }

KERNEL void axpy(long n, double a, GLOBAL const double* RESTRICT x, GLOBAL double* y) {
  FOR_EACH (i, n) {
    y[i] += a * x[i];
  }
}

// KERNEL void commented_out(int x) {
KERNEL void scalars(int a, uint b, long c, /* a comment, with a comma */ float d,
                    double2 e,  // and another (
                    GLOBAL const double* absent, GLOBAL double* out) {
  FOR_EACH (i, 8) {
    if (i == 7) continue;
    const double values[7] = {(double)a, (double)b, (double)c, d, e.x, e.y, absent ? 0.0 : twice(FACTOR)};
    out[i] = values[i];
  }
}

KERNEL void complex_mix(long n, double2 a, GLOBAL const double2* x, GLOBAL double2* y) {
  FOR_EACH (i, n) {
    double2 z = cmul(a, x[i]) + 2.0 * cmul_conj(x[i], y[i]) - x[i] * 0.5;
    z += make2(1, -1);
    z -= -x[i] / 4.0;
    z *= 3.0;
    y[i] = z;
  }
}

KERNEL void functions(long n, GLOBAL const double* x, GLOBAL double* y) {
  FOR_EACH (i, n) {
    const double v = x[i];
    y[i] = fma(sqrt(v), exp(-v), log(v)) + cbrt(v) * erf(v) + sin(v) * cos(M_PI * v) +
           fabs(fmin(v, 1.0) - fmax(v, 2.0)) + rsqrt(v) + (double)(min(i, 3L) + max((int)i, 2));
  }
}

KERNEL void reductions(long groups, long n, GLOBAL const double* x, GLOBAL double* sums, GLOBAL double* maxima) {
  GROUP_SCRATCH(scratch);
  FOR_GROUP (g, groups) {
    double sum = 0, largest = -INFINITY;
    FOR_LANE (i, g * n / groups, (GROUP_ID + 1) * n / GROUP_COUNT) {
      sum += x[i];
      largest = fmax(largest, x[i]);
    }
    sum = group_sum(sum, scratch);
    largest = group_max(largest, scratch);
    if (LANE == 0) sums[g] = sum;
    if (LANE == LANES - 1) maxima[g] = largest;
  }
}

FUNCTION int mirrored(LOCAL const int* tile, long i) { return tile[99 - i]; }

KERNEL void reverse_hundreds(long groups, GLOBAL int* x) {
  SHARED int tile[100];
  FOR_GROUP (g, groups) {
    FOR_LANE (i, 0, 100) {
      tile[i] = x[100 * g + i];
    }
    BARRIER();
    FOR_LANE (i, 0, 100) {
      x[100 * g + i] = mirrored(tile, i);
    }
  }
}

KERNEL void label_2d(long nx, long ny, GLOBAL int* out) {
  FOR_EACH_2D(i, j, nx, ny) { out[j * nx + i] += (int)(i + 1000 * j); }
}

KERNEL void label_3d(int nx, int ny, int nz, GLOBAL int* out) {
  FOR_EACH_3D(i, j, k, nx, ny, nz) { out[(k * ny + j) * nx + i] += (int)(i + 1000 * j + 1000000 * k); }
}

HOT_KERNEL void eights(long n, double a, GLOBAL const double* x, GLOBAL double* y) {
  FOR_EACH (i, n) {
    double8 sum = make8(0, 1, 2, 3, 4, 5, 6, 7) - splat8(1);
    UNROLL
    for (int shift = 0; shift < 3; ++shift) sum += a * load8(x + 8 * i + shift) * load8(x + 8 * i);
    store8(sum, y + 8 * i);
  }
}
