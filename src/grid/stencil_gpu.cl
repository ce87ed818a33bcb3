// The GPU forms of the fused Hamiltonian kernel, out = a in + b (star + potential) in + c other. Follows pairs.cl.
// A work-group takes one tile of one pair, with a work-item for each of the tile's columns.
//
// Constants: ORDER; ARMS; TILE; OTHER (whether c is used); GHOSTS (whether the table names other domains' points);
// PHASED (a bit for each arm whose weights come from block_weights, and are not a scale times unit_weight).

typedef struct {
  GLOBAL const double* own;
  GLOBAL const double* ghosts;
  int points;
  long second, second_ghost;
} Operand;

// The value at an entry of the table: a point of this domain, a ghost after those, or -1 for zero.
FUNCTION double2 load_entry(Operand in, int entry) {
  if (entry < 0) return make2(0.0, 0.0);
  if (GHOSTS && entry >= in.points) return load_pair(in.ghosts, in.second_ghost, entry - in.points);
  return load_pair(in.own, in.second, entry);
}

// sum + w ahead + conj(w) behind
FUNCTION double2 add_phased(double2 sum, double2 w, double2 ahead, double2 behind) {
  if (!COMPLEX) return sum + w.x * (ahead + behind);
  return make2(fma(-w.y, ahead.y - behind.y, fma(w.x, ahead.x + behind.x, sum.x)),
               fma(w.y, ahead.x - behind.x, fma(w.x, ahead.y + behind.y, sum.y)));
}

#if ARMS == 3 && ORDER <= 8

// For an orthogonal mesh the group marches along z. Each work-item keeps its column in registers, and the group shares
// the current plane, with its rim, in local memory. Values are loaded one plane ahead, and their table entries two.

#define WIDE (TILE + 2 * ORDER)
#define RIM (4 * ORDER * TILE)
#define RIM_LOADS ((RIM + LANES - 1) / LANES)

// second_derivative_weights(ORDER)[j], folded by the compiler so that it costs no register.
FUNCTION double unit_weight(int j) {
  double ratio = -1;
  UNROLL
  for (int i = 1; i <= ORDER; ++i)
    if (i <= j) ratio *= -(ORDER - i + 1.0) / (ORDER + i);
  return 2 * ratio / (j * j);
}

FUNCTION double2 add_arm(double2 sum, int axis, int j, LOCAL const double2* weights, double2 ahead, double2 behind) {
  if (PHASED >> axis & 1) return add_phased(sum, weights[axis * ORDER + j - 1], ahead, behind);
  return sum + unit_weight(j) * (ahead + behind);
}

#define MARCH 1
#else
#define MARCH 0
#endif

KERNEL void stencil_gpu(GLOBAL const int* RESTRICT tiles, int tile_count, GLOBAL const int* RESTRICT table, int table_x,
                        int table_y, GLOBAL const int* RESTRICT directions, int points, long stride, long ghost_stride,
                        int first_block, int states, int spins, GLOBAL const double2* RESTRICT block_weights,
                        double scale_x, double scale_y, double scale_z, double centre,
                        GLOBAL const double* RESTRICT potential, long spin_stride, double2 a, double2 b, double c,
                        GLOBAL const double* RESTRICT in, GLOBAL const double* RESTRICT ghosts,
                        GLOBAL const double* RESTRICT other, GLOBAL double* RESTRICT out) {
  const int tile = (int)GROUP_ID % tile_count, job = (int)GROUP_ID / tile_count, block = job / pairs_in(states);
  const Pair pair = find_pair(block, job % pairs_in(states), states);
  const Operand psi = {in + pair.start * stride, ghosts + pair.start * ghost_stride, points, pair.second * stride,
                       pair.second * ghost_stride};
  other += pair.start * stride;
  out += pair.start * stride;
  potential += (first_block + block) % spins * spin_stride;
  block_weights += (first_block + block) * ARMS * ORDER;

  // x and y count in the table, whose own rim is ORDER cells wide.
  const int x0 = tiles[4 * tile], y0 = tiles[4 * tile + 1], z_begin = tiles[4 * tile + 2], z_end = tiles[4 * tile + 3];
  const int x = ORDER + (int)LANE % TILE, y = ORDER + (int)LANE / TILE;
  const int area = table_x * table_y, cell = x0 + x + table_x * (y0 + y);
  const bool writable = x0 + x < table_x - ORDER && y0 + y < table_y - ORDER;
  table += (long)area * (z_begin + ORDER);

#if MARCH
  SHARED double2 planes[2 * WIDE * WIDE];
  SHARED double2 weights[3 * ORDER];
  if (PHASED && LANE < 3 * ORDER) weights[LANE] = block_weights[LANE];
  const bool readable = x0 + x < table_x && y0 + y < table_y;
  const int slot = x + WIDE * y;

  int rim_cell[RIM_LOADS], rim_slot[RIM_LOADS], rim_entry[RIM_LOADS];
  double2 rim[RIM_LOADS];
  UNROLL
  for (int k = 0; k < RIM_LOADS; ++k) {
    const int n = (int)LANE + k * LANES, side = n - 2 * ORDER * TILE;
    const int across = side < 0 ? n / TILE : side % (2 * ORDER), outer = across < ORDER ? across : across + TILE;
    const int rx = side < 0 ? ORDER + n % TILE : outer, ry = side < 0 ? outer : ORDER + side / (2 * ORDER);
    rim_slot[k] = n < RIM ? rx + WIDE * ry : -1;
    rim_cell[k] = n < RIM && x0 + rx < table_x && y0 + ry < table_y ? x0 + rx + table_x * (y0 + ry) : -1;
    rim[k] = load_entry(psi, rim_cell[k] < 0 ? -1 : table[rim_cell[k]]);
    rim_entry[k] = rim_cell[k] < 0 ? -1 : table[rim_cell[k] + area];
  }

  // column[ORDER + j] is plane z + j, and entry[j] its entry.
  double2 column[2 * ORDER + 2];
  int entry[ORDER + 3];
  UNROLL
  for (int j = -ORDER; j <= ORDER + 1; ++j) {
    const int e = readable && (j <= ORDER || z_begin + 1 < z_end) ? table[cell + j * area] : -1;
    if (j >= 0) entry[j] = e;
    if (j <= ORDER) column[ORDER + j] = load_entry(psi, e);
  }

#pragma unroll 1
  for (int z = z_begin; z < z_end; ++z, table += area) {
    LOCAL double2* plane = planes + (z & 1) * WIDE * WIDE;
    const bool more = z + 2 < z_end;
    plane[slot] = column[ORDER];
    UNROLL
    for (int k = 0; k < RIM_LOADS; ++k) {
      if (RIM % LANES == 0 || rim_slot[k] >= 0) plane[rim_slot[k]] = rim[k];
      rim[k] = load_entry(psi, z + 1 < z_end ? rim_entry[k] : -1);
      rim_entry[k] = more && rim_cell[k] >= 0 ? table[rim_cell[k] + 2 * area] : -1;
    }
    column[2 * ORDER + 1] = load_entry(psi, entry[ORDER + 1]);
    entry[ORDER + 2] = more && readable ? table[cell + (ORDER + 2) * area] : -1;
    const bool active = writable && entry[0] >= 0 && (!GHOSTS || entry[0] < points);
    const double v = active ? potential[entry[0]] : 0.0;
    const double2 extra = OTHER && active ? load_pair(other, psi.second, entry[0]) : make2(0.0, 0.0);
    BARRIER();

    if (active) {
      double2 along_x = make2(0.0, 0.0), along_y = along_x, along_z = along_x;
      UNROLL
      for (int j = 1; j <= ORDER; ++j) {
        along_x = add_arm(along_x, 0, j, weights, plane[slot + j], plane[slot - j]);
        along_y = add_arm(along_y, 1, j, weights, plane[slot + j * WIDE], plane[slot - j * WIDE]);
        along_z = add_arm(along_z, 2, j, weights, column[ORDER + j], column[ORDER - j]);
      }
      const double2 h = scale_x * along_x + scale_y * along_y + scale_z * along_z + (centre + v) * column[ORDER];
      const double2 result = times(a, column[ORDER]) + times(b, h);
      store_pair(out, psi.second, entry[0], OTHER ? result + c * extra : result);
    }

    UNROLL
    for (int j = 0; j <= 2 * ORDER; ++j) column[j] = column[j + 1];
    UNROLL
    for (int j = 0; j <= ORDER + 1; ++j) entry[j] = entry[j + 1];
  }
#else
  // Diagonal or very long arms: neighbours come through the cache.
  for (int z = z_begin; writable && z < z_end; ++z, table += area) {
    const int point = table[cell];
    if (point < 0 || point >= points) continue;
    const double2 here = load_entry(psi, point);
    double2 h = (centre + potential[point]) * here;
    for (int arm = 0; arm < ARMS; ++arm) {
      const int step = directions[3 * arm] + table_x * directions[3 * arm + 1] + area * directions[3 * arm + 2];
      UNROLL
      for (int j = 1; j <= ORDER; ++j)
        h = add_phased(h, block_weights[arm * ORDER + j - 1], load_entry(psi, table[cell + j * step]),
                       load_entry(psi, table[cell - j * step]));
    }
    const double2 result = times(a, here) + times(b, h);
    store_pair(out, psi.second, point, OTHER ? result + c * load_pair(other, psi.second, point) : result);
  }
#endif
}
