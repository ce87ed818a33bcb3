// The CPU form of the fused Hamiltonian kernel, out = a in + b (star + potential) in + c other, for the host and for
// OpenCL's CPU devices.
//
// A worker takes tiles of whole rows and marches along z. It keeps the planes that the star reaches in a ring of its
// own, laid out densely with zeros, periodic images and ghosts in place, so that the inner loop has no branch.
//
// Constants: COMPLEX; PHASED (whether the weights are complex); ORDER and ARMS, or 0 to take them at run time.

FUNCTION double8 load_some(GLOBAL const double* from, int count) {
  double lanes[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  for (int i = 0; i < count; ++i) lanes[i] = from[i];
  return load8(lanes);
}

FUNCTION void store_some(double8 value, GLOBAL double* to, int count) {
  double lanes[8];
  store8(value, lanes);
  for (int i = 0; i < count; ++i) to[i] = lanes[i];
}

// Four complex numbers, each times i.
FUNCTION double8 times_i(double8 value) {
  return make8(-1, 1, -1, 1, -1, 1, -1, 1) *
         make8(value[1], value[0], value[3], value[2], value[5], value[4], value[7], value[6]);
}

// The potential for eight doubles of a state.
FUNCTION double8 spread(GLOBAL const double* v) {
  return COMPLEX ? make8(v[0], v[0], v[1], v[1], v[2], v[2], v[3], v[3]) : load8(v);
}

FUNCTION void copy_run(GLOBAL const double* RESTRICT from, GLOBAL double* RESTRICT to, int count) {
  if (count < 8) {
    for (int i = 0; i < count; ++i) to[i] = from[i];
    return;
  }
  for (int i = 0; i < count - 8; i += 8) store8(load8(from + i), to + i);
  store8(load8(from + count - 8), to + count - 8);
}

// Lays out one row of the table. A run is (x, length, first entry). It may write up to 7 doubles past the row.
FUNCTION void fill_row(GLOBAL const int* run, GLOBAL const int* end, GLOBAL const double* own,
                       GLOBAL const double* ghosts, int points, int table_x, GLOBAL double* row) {
  const int width = COMPLEX ? 2 : 1;
  for (int filled = 0;; run += 3) {
    const int x = width * (run < end ? run[0] : table_x);
    for (int i = filled; i < x; i += 8) store8(splat8(0.0), row + i);
    if (run >= end) break;
    copy_run(run[2] < points ? own + (long)width * run[2] : ghosts + (long)width * (run[2] - points), row + x,
             width * run[1]);
    filled = x + width * run[1];
  }
}

// a in + b (star + diagonal) in, for eight doubles of the ring.
FUNCTION double8 apply_star(GLOBAL const double* at, const int* ahead, const int* behind, const double2* weights,
                            int terms, double8 diagonal, double2 a, double2 b) {
  const double8 here = load8(at);
  double8 even = diagonal * here, even2 = splat8(0.0), odd = splat8(0.0);
  UNROLL
  for (int t = 0; t < (ORDER ? ORDER * ARMS : terms); ++t) {
    const double8 plus = load8(at + ahead[t]), minus = load8(at + behind[t]);
    if (t & 1) {
      even2 = even2 + weights[t].x * (plus + minus);
    } else {
      even = even + weights[t].x * (plus + minus);
    }
    if (PHASED) odd = odd + weights[t].y * (plus - minus);
  }
  even = even + even2;
  if (!COMPLEX) return a.x * here + b.x * even;
  if (!PHASED) return a.x * here + b.x * even + times_i(a.y * here + b.y * even);
  return a.x * here + b.x * even - b.y * odd + times_i(a.y * here + b.y * even + b.x * odd);
}

HOT_KERNEL void stencil_cpu(int workers, GLOBAL const int* tiles, int tile_count, GLOBAL const int* row_starts,
                            GLOBAL const int* runs, int table_x, int table_y, int order, int arms,
                            GLOBAL const int* directions, int points, long stride, long ghost_stride, int first_block,
                            int blocks, int states, int spins, GLOBAL const double2* block_weights, double centre,
                            GLOBAL const double* potential, long spin_stride, double2 a, double2 b, double c,
                            GLOBAL const double* in, GLOBAL const double* ghosts, GLOBAL const double* other,
                            GLOBAL double* out, int pitch, int plane_size, GLOBAL double* rings) {
  FOR_GROUP (worker, workers) {
    const int width = COMPLEX ? 2 : 1, slots = 2 * order + 1;
    const long jobs = (long)blocks * states * tile_count;
    GLOBAL double* ring = rings + worker * slots * plane_size;
    for (long job = jobs * worker / workers; job < jobs * (worker + 1) / workers; ++job) {
      GLOBAL const int* tile = tiles + 4 * (job % tile_count);
      const long state = job / tile_count, block = first_block + state / states, start = state * width * stride;
      const int y_begin = tile[1], y_end = tile[0], z_begin = tile[2], z_end = tile[3];
      GLOBAL const double* local_potential = potential + block % spins * spin_stride;
      double2 weights[ORDER ? ORDER * ARMS : MAX_TERMS];
      int ahead[ORDER ? ORDER * ARMS : MAX_TERMS], behind[ORDER ? ORDER * ARMS : MAX_TERMS];
      for (int t = 0; t < order * arms; ++t) weights[t] = block_weights[block * order * arms + t];

      // `newest` and `z` count planes of the table.
      for (int newest = z_begin; newest < z_end + 2 * order; ++newest) {
        const int z = newest - order;
        const int trim = arms == 3 && (newest < z_begin + order || newest >= z_end + order) ? order : 0;
        for (int y = y_begin + trim; y < y_end + 2 * order - trim; ++y) {
          GLOBAL const int* row = row_starts + newest * table_y + y;
          fill_row(runs + 3 * row[0], runs + 3 * row[1], in + start, ghosts + state * width * ghost_stride, points,
                   table_x, ring + newest % slots * plane_size + (y - y_begin) * pitch);
        }
        if (z < z_begin + order) continue;

        for (int t = 0; t < order * arms; ++t) {
          GLOBAL const int* d = directions + 3 * (t / order);
          const int j = t % order + 1, in_plane = j * (d[0] * width + d[1] * pitch);
          ahead[t] = ((z + j * d[2]) % slots - z % slots) * plane_size + in_plane;
          behind[t] = ((z - j * d[2]) % slots - z % slots) * plane_size - in_plane;
        }
        for (int y = y_begin + order; y < y_end + order; ++y) {
          GLOBAL const int* row = row_starts + z * table_y + y;
          for (GLOBAL const int* run = runs + 3 * row[0]; run < runs + 3 * row[1]; run += 3) {
            const int x = max(run[0], order), count = width * (min(run[0] + run[1], table_x - order) - x);
            if (run[2] >= points || count <= 0) continue;
            const long point = run[2] + x - run[0], offset = start + width * point;
            GLOBAL const double* at = ring + z % slots * plane_size + (y - y_begin) * pitch + width * x;
            GLOBAL const double* v = local_potential + point;
            if (count < 8) {
              const double8 few = load_some(v, count / width);
              const double8 vs = COMPLEX ? make8(few[0], few[0], few[1], few[1], few[2], few[2], 0, 0) : few;
              double8 result = apply_star(at, ahead, behind, weights, order * arms, splat8(centre) + vs, a, b);
              if (c != 0) result = result + c * load_some(other + offset, count);
              store_some(result, out + offset, count);
              continue;
            }
            for (int next = 0; next < count; next += 8) {
              const int i = min(next, count - 8);  // the last vector overlaps the one before
              double8 result = apply_star(at + i, ahead, behind, weights, order * arms,
                                          splat8(centre) + spread(v + (COMPLEX ? i >> 1 : i)), a, b);
              if (c != 0) result = result + c * load8(other + offset + i);
              store8(result, out + offset + i);
            }
          }
        }
      }
    }
  }
}
