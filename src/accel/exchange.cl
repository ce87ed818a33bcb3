// total = the sum of `ranks` terms of n numbers each, in the order of the ranks.
KERNEL void add_terms(long n, int ranks, GLOBAL const double* RESTRICT terms, GLOBAL double* RESTRICT total) {
  FOR_EACH (i, n) {
    double sum = terms[i];
    for (int r = 1; r < ranks; ++r) sum += terms[r * n + i];
    total[i] = sum;
  }
}
