// The CPU form of the fused Hamiltonian kernel, out = b (star + potential + a) in + b c other, for the host and for
// OpenCL's CPU devices.
//
// The workers share the planes of all states' tiles equally. A tile is a band of whole rows, in which a worker marches
// along z. It keeps the planes that the star reaches in a ring of its own, laid out densely with zeros, periodic images
// and ghosts in place, so that the inner loop looks nothing up.
//
// Constants: COMPLEX; ORDER and ARMS, or 0 to take them at run time; MAX_TERMS, at least their product.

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

// What is the same for all points of a plane. A term is one distance along one arm, at offsets in the ring.
typedef struct {
  double8 real[MAX_TERMS], imaginary[MAX_TERMS], centre, a_imaginary, b_real, b_imaginary;
  long ahead[MAX_TERMS], behind[MAX_TERMS];
  int order, arms, phased;
} Terms;

// Four complex numbers, each with its parts swapped.
FUNCTION double8 swapped(double8 value) {
  return make8(value[1], value[0], value[3], value[2], value[5], value[4], value[7], value[6]);
}

// Times swapped(value), this gives i x value.
FUNCTION double8 imaginary_factor(double x) { return make8(-x, x, -x, x, -x, x, -x, x); }

// b ((star + v + a) in + extra), for eight doubles of the ring.
FUNCTION double8 apply_star(GLOBAL const double* at, const Terms* terms, double8 v, double8 extra) {
  const int order = ORDER ? ORDER : terms->order, arms = ARMS ? ARMS : terms->arms;
  const double8 here = load8(at);
  double8 even = (terms->centre + v) * here, even2 = extra, odd = splat8(0.0);
  UNROLL
  for (int arm = 0; arm < arms; ++arm) {
    const bool phased = COMPLEX && (terms->phased >> arm & 1), along_x = ARMS == 3 && arm == 0;
    UNROLL
    for (int j = 1; j <= order; ++j) {
      const int t = arm * order + j - 1;
      const long ahead = along_x ? (COMPLEX ? 2 : 1) * j : terms->ahead[t];
      const double8 plus = load8(at + ahead), minus = load8(at + (ARMS == 3 && arm < 2 ? -ahead : terms->behind[t]));
      if (j & 1) {
        even2 = even2 + terms->real[t] * (plus + minus);
      } else {
        even = even + terms->real[t] * (plus + minus);
      }
      if (phased) odd = odd + terms->imaginary[t] * (plus - minus);
    }
  }
  even = even + even2;
  if (!COMPLEX) return terms->b_real * even;
  even = even + imaginary_factor(1.0) * swapped(odd + terms->a_imaginary * here);
  return terms->b_real * even + terms->b_imaginary * swapped(even);
}

// `count` doubles of one run. The first and the last vector overlap their neighbours, so that the others are aligned.
FUNCTION void apply_to_run(GLOBAL const double* row, int first, int count, const Terms* terms, GLOBAL const double* v,
                           bool with_other, double2 c, GLOBAL const double* other, GLOBAL double* out) {
  if (count < 8) {
    const double8 few = load_some(v, COMPLEX ? count / 2 : count);
    const double8 more = with_other ? load_some(other, count) : splat8(0.0);
    const double8 vs = COMPLEX ? make8(few[0], few[0], few[1], few[1], few[2], few[2], 0, 0) : few;
    store_some(apply_star(row + first, terms, vs, c.x * more + imaginary_factor(c.y) * swapped(more)), out, count);
    return;
  }
  for (int next = -(first & 7); next < count; next += 8) {
    const int i = max(0, min(next, count - 8));
    double8 extra = splat8(0.0);
    if (with_other) extra = c.x * load8(other + i) + imaginary_factor(c.y) * swapped(load8(other + i));
    store8(apply_star(row + first + i, terms, spread(v + (COMPLEX ? i >> 1 : i)), extra), out + i);
  }
}

// `work` has, for each plane of each tile in turn, the work that comes before it in a state, of `state_work` in all.
HOT_KERNEL void stencil_cpu(int workers, GLOBAL const int* tiles, int tile_count, GLOBAL const int* work,
                            long state_work, GLOBAL const int* row_starts, GLOBAL const int* runs, int table_x,
                            int table_y, int order, int arms, int phased, GLOBAL const int* directions, int points,
                            long stride, long ghost_stride, int first_block, int blocks, int states, int spins,
                            GLOBAL const double2* block_weights, double centre, int shifted,
                            GLOBAL const double* shifts, GLOBAL const double* potential, long spin_stride, double2 a,
                            double2 b, double2 c, GLOBAL const double* in, GLOBAL const double* ghosts,
                            GLOBAL const double* other, GLOBAL double* out, int pitch, int plane_size,
                            GLOBAL double* rings) {
  FOR_GROUP (worker, workers) {
    const int width = COMPLEX ? 2 : 1, slots = 2 * order + 1;
    const long all_work = state_work * blocks * states;
    const long from = all_work * worker / workers, to = all_work * (worker + 1) / workers;
    const bool with_other = c.x != 0 || c.y != 0;
    GLOBAL double* ring = rings + worker * slots * plane_size;
    Terms terms;
    terms.order = order;
    terms.arms = arms;
    terms.phased = phased;
    terms.a_imaginary = splat8(a.y);
    terms.b_real = splat8(b.x);
    terms.b_imaginary = imaginary_factor(b.y);

    for (long state = from / state_work; state * state_work < to; ++state) {
      const long block = first_block + state / states, start = state * width * stride;
      GLOBAL const double* local_potential = potential + block % spins * spin_stride;
      terms.centre = splat8(centre + a.x - (shifted ? shifts[block] : 0.0));
      for (int t = 0; t < order * arms; ++t) {
        terms.real[t] = splat8(block_weights[block * order * arms + t].x);
        terms.imaginary[t] = splat8(block_weights[block * order * arms + t].y);
      }

      GLOBAL const int* before = work;
      for (GLOBAL const int* tile = tiles; tile < tiles + 4 * tile_count; tile += 4) {
        const int y_begin = tile[1], y_end = tile[0];
        int z_begin = tile[2], z_end = tile[2];
        for (int z = tile[2]; z < tile[3]; ++z, ++before) {
          z_begin += state * state_work + *before < from;
          z_end += state * state_work + *before < to;
        }

        // `newest` and `z` count planes of the table.
        for (int newest = z_begin; z_begin < z_end && newest < z_end + 2 * order; ++newest) {
          const int z = newest - order;
          const int trim = arms == 3 && (newest < z_begin + order || newest >= z_end + order) ? order : 0;
          GLOBAL double* plane = ring + newest % slots * plane_size;
          for (int y = y_begin + trim; y < y_end + 2 * order - trim; ++y) {
            GLOBAL const int* row = row_starts + newest * table_y + y;
            fill_row(runs + 3 * row[0], runs + 3 * row[1], in + start, ghosts + state * width * ghost_stride, points,
                     table_x, plane + (y - y_begin) * pitch);
          }
          if (z < z_begin + order) continue;

          const int slot = z % slots;
          for (int arm = 0, t = 0; arm < arms; ++arm)
            for (int j = 1; j <= order; ++j, ++t) {
              GLOBAL const int* d = directions + 3 * arm;
              const int in_plane = j * (d[0] * width + d[1] * pitch);
              terms.ahead[t] = ((z + j * d[2]) % slots - slot) * plane_size + in_plane;
              terms.behind[t] = ((z - j * d[2]) % slots - slot) * plane_size - in_plane;
            }
          for (int y = y_begin + order; y < y_end + order; ++y) {
            GLOBAL const int* row = row_starts + z * table_y + y;
            for (GLOBAL const int* run = runs + 3 * row[0]; run < runs + 3 * row[1]; run += 3) {
              const int x = max(run[0], order), count = width * (min(run[0] + run[1], table_x - order) - x);
              if (run[2] >= points || count <= 0) continue;
              const long point = run[2] + x - run[0], offset = start + width * point;
              apply_to_run(ring + slot * plane_size + (y - y_begin) * pitch, width * x, count, &terms,
                           local_potential + point, with_other, c, other + offset, out + offset);
            }
          }
        }
      }
    }
  }
}
