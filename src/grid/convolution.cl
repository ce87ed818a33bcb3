// Where a cell of a box of nx by ny by any cells lies in a grid with these strides.
FUNCTION long padded_index(int cell, int nx, int ny, long row, long plane) {
  const int line = cell / nx;
  const int z = line / ny;
  return (cell - line * nx) + (line - z * ny) * row + z * plane;
}

KERNEL void pad_field(long points, int nx, int ny, long row, long plane, GLOBAL const int* RESTRICT cells,
                      GLOBAL const double* RESTRICT field, GLOBAL double* RESTRICT grid) {
  FOR_EACH (i, points) {
    grid[padded_index(cells[i], nx, ny, row, plane)] = field[i];
  }
}

KERNEL void unpad_field(long points, int nx, int ny, long row, long plane, GLOBAL const int* RESTRICT cells,
                        GLOBAL const double* RESTRICT grid, GLOBAL double* RESTRICT field) {
  FOR_EACH (i, points) {
    field[i] = grid[padded_index(cells[i], nx, ny, row, plane)];
  }
}

// Multiplies nx by ny by nz waves by (a + b K) / (1 + c K). Of K, stored_y by stored_z rows are kept; the others are
// their mirror images.
KERNEL void scale_waves(int nx, int ny, int nz, int stored_y, int stored_z, double a, double b, double c,
                        GLOBAL const double* RESTRICT coulomb, GLOBAL double2* RESTRICT waves) {
  FOR_EACH_2D(i, z, nx * ny, nz) {
    const int y = (int)i / nx;
    const int x = (int)i - y * nx;
    const long row = (y < stored_y ? y : ny - y) + stored_y * (z < stored_z ? z : nz - z);
    const double k = coulomb[x + nx * row];
    double factor = a + b * k;
    if (c != 0) factor /= 1 + c * k;
    const long wave = i + z * nx * ny;
    waves[wave] = factor * waves[wave];
  }
}
