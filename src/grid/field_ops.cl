// Sums are split among groups that take `chunk` elements each. The host adds up the groups' parts.

// Only the first `terms` of the fields are read. The result may be one of them.
KERNEL void combine_fields(long n, int terms, double f0, GLOBAL const double* x0, double f1, GLOBAL const double* x1,
                           double f2, GLOBAL const double* x2, double f3, GLOBAL const double* x3,
                           GLOBAL double* result) {
  FOR_EACH (i, n) {
    double sum = f0 * x0[i];
    if (terms > 1) sum += f1 * x1[i];
    if (terms > 2) sum += f2 * x2[i];
    if (terms > 3) sum += f3 * x3[i];
    result[i] = sum;
  }
}

KERNEL void sum_products(long groups, long chunk, long n, int has_b, GLOBAL const double* a, GLOBAL const double* b,
                         GLOBAL double* RESTRICT parts) {
  GROUP_SCRATCH(scratch);
  FOR_GROUP (g, groups) {
    const long begin = g * chunk, end = min(begin + chunk, n);
    double sum = 0;
    FOR_LANE (i, begin, end) {
      sum += has_b ? a[i] * b[i] : a[i];
    }
    sum = group_sum(sum, scratch);
    if (LANE == 0) parts[g] = sum;
  }
}

KERNEL void sum_differences(long groups, long chunk, long n, int has_b, GLOBAL const double* a, GLOBAL const double* b,
                            GLOBAL double* RESTRICT parts) {
  GROUP_SCRATCH(scratch);
  FOR_GROUP (g, groups) {
    const long begin = g * chunk, end = min(begin + chunk, n);
    double sum = 0;
    FOR_LANE (i, begin, end) {
      sum += fabs(has_b ? a[i] - b[i] : a[i]);
    }
    sum = group_sum(sum, scratch);
    if (LANE == 0) parts[g] = sum;
  }
}

// One coordinate of a cell. The frame holds the position of cell 0 and the three steps.
FUNCTION double cell_coordinate(int cell, int nx, int ny, GLOBAL const double* frame, int axis) {
  const int line = cell / nx;
  const int z = line / ny;
  return frame[axis] + (cell - line * nx) * frame[3 + axis] + (line - z * ny) * frame[6 + axis] + z * frame[9 + axis];
}

// The parts of the sums of n, n x, n y and n z, one sum after another.
KERNEL void sum_dipole(long groups, long chunk, long n, int nx, int ny, GLOBAL const int* RESTRICT cells,
                       GLOBAL const double* RESTRICT frame, GLOBAL const double* RESTRICT density,
                       GLOBAL double* RESTRICT parts) {
  GROUP_SCRATCH(scratch);
  FOR_GROUP (g, groups) {
    const long begin = g * chunk, end = min(begin + chunk, n);
    double charge = 0, x = 0, y = 0, z = 0;
    FOR_LANE (i, begin, end) {
      charge += density[i];
      x += density[i] * cell_coordinate(cells[i], nx, ny, frame, 0);
      y += density[i] * cell_coordinate(cells[i], nx, ny, frame, 1);
      z += density[i] * cell_coordinate(cells[i], nx, ny, frame, 2);
    }
    charge = group_sum(charge, scratch);
    x = group_sum(x, scratch);
    y = group_sum(y, scratch);
    z = group_sum(z, scratch);
    if (LANE == 0) {
      parts[g] = charge;
      parts[groups + g] = x;
      parts[2 * groups + g] = y;
      parts[3 * groups + g] = z;
    }
  }
}

// r^l P_l^|m|(cos theta) times cos(m phi), or sin(|m| phi) for m < 0, with the Condon-Shortley sign.
FUNCTION double solid_legendre(int l, int m, double x, double y, double z) {
  const int order = m < 0 ? -m : m;
  double2 turn = make2(1.0, 0.0);
  for (int k = 1; k <= order; ++k) turn = (1.0 - 2 * k) * cmul(turn, make2(x, y));
  const double r2 = x * x + y * y + z * z;
  double before = 0, legendre = 1;
  for (int k = order + 1; k <= l; ++k) {
    const double next = ((2 * k - 1) * z * legendre - (k + order - 1) * r2 * before) / (k - order);
    before = legendre;
    legendre = next;
  }
  return legendre * (m < 0 ? turn.y : turn.x);
}

KERNEL void sum_harmonic(long groups, long chunk, long n, int nx, int ny, GLOBAL const int* RESTRICT cells,
                         GLOBAL const double* RESTRICT frame, GLOBAL const double* RESTRICT density, int l, int m,
                         double normalisation, GLOBAL double* RESTRICT parts) {
  GROUP_SCRATCH(scratch);
  FOR_GROUP (g, groups) {
    const long begin = g * chunk, end = min(begin + chunk, n);
    double sum = 0;
    FOR_LANE (i, begin, end) {
      const double x = cell_coordinate(cells[i], nx, ny, frame, 0);
      const double y = cell_coordinate(cells[i], nx, ny, frame, 1);
      const double z = cell_coordinate(cells[i], nx, ny, frame, 2);
      sum += density[i] * solid_legendre(l, m, x, y, z);
    }
    sum = group_sum(sum, scratch);
    if (LANE == 0) parts[g] = normalisation * sum;
  }
}
