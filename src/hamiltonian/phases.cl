// phases[block][entry] = exp(i q[block].offsets[entry])
KERNEL void set_phases(long entries, int blocks, GLOBAL const double* RESTRICT offsets, GLOBAL const double* RESTRICT q,
                       GLOBAL double2* RESTRICT phases) {
  FOR_EACH (n, entries * blocks) {
    GLOBAL const double* d = offsets + 3 * (n % entries);
    GLOBAL const double* k = q + 3 * (n / entries);
    const double angle = k[0] * d[0] + k[1] * d[1] + k[2] * d[2];
    phases[n] = make2(cos(angle), sin(angle));
  }
}
