// Sets each field to its mean over each orbit of points.
KERNEL void symmetrize(long orbits, GLOBAL const int* RESTRICT starts, GLOBAL const int* RESTRICT members, long points,
                       long fields, GLOBAL double* values) {
  FOR_EACH (n, orbits * fields) {
    GLOBAL double* field = values + n / orbits * points;
    const int begin = starts[n % orbits], end = starts[n % orbits + 1];
    double sum = 0;
    for (int i = begin; i < end; ++i) sum += field[members[i]];
    for (int i = begin; i < end; ++i) field[members[i]] = sum / (end - begin);
  }
}
