// This file is compiled as CUDA or OpenCL C at run time, and as C++ into the program for the host.

// A Gaussian in the middle of a square of n by n points.
KERNEL void hot_spot(long n, double spacing, double width, GLOBAL double* u) {
  FOR_EACH_2D(i, j, n, n) {
    const double x = (i - 0.5 * n) * spacing, y = (j - 0.5 * n) * spacing;
    u[j * n + i] = exp(-(x * x + y * y) / (2 * width * width));
  }
}

// Each mode decays as exp(-rate |m|^2). The factor 1 / n^2 undoes the scaling of the two transforms.
KERNEL void decay(long n, double rate, GLOBAL double2* modes) {
  const long columns = n / 2 + 1;
  FOR_EACH_2D(i, j, columns, n) {
    const double mx = i, my = min(j, n - j);
    modes[j * columns + i] *= exp(-rate * (mx * mx + my * my)) / (n * n);
  }
}

// The sum of each row.
KERNEL void row_sums(long n, GLOBAL const double* u, GLOBAL double* sums) {
  GROUP_SCRATCH(scratch);
  FOR_GROUP (j, n) {
    double sum = 0;
    FOR_LANE (i, 0, n) {
      sum += u[j * n + i];
    }
    sum = group_sum(sum, scratch);
    if (LANE == 0) sums[j] = sum;
  }
}
