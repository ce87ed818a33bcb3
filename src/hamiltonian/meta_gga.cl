// From fields to a meta-GGA's arguments, and back. Each kernel works on `count` points from `first`. The arrays at
// points are those of XcPoints in libxc.hpp.
//
// Meta-GGAs compare the excess of tau over von Weizsaecker's tau_W with the uniform gas's tau_0. The excess is taken as
// the states' tau less that of the one state sqrt(n), by the same differences. It then vanishes for a single orbital,
// and a ripple of the density hardly changes it. With tau_W = sigma / 8n, the functional gets
//
//     tau_W + w excess   and   w laplacian,   with   1 / w = 1 + (fading / n)^2
//
// A mixed density may cross zero with a slope, where tau_W would be infinite. So the gradient of each spin is scaled by
// n / sqrt(n^2 + flattening^2).

typedef struct {
  long count, first, points;
  double fading, flattening, least_tau;
  int spins, has_laplacian;
  // Whether tau is kept above tau_W, as libxc wants it. The energy then goes on below that in a straight line.
  int bounded;
  // A functional without an energy gets tau as it is, in place of the excess.
  int has_energy;
} MetaJob;

// For one component of the density.
typedef struct {
  double weizsaecker, uniform, w, w_by_n;
} TauScales;

FUNCTION TauScales tau_scales(MetaJob job, double n, double sigma) {
  const double root = cbrt(job.spins * n);
  TauScales t;
  t.weizsaecker = sigma / (8 * n);
  t.uniform = 2.871234000188191 * n * root * root;  // 0.3 (3 pi^2)^(2/3)
  const double thin = job.fading / (job.spins * n);
  t.w = 1 / (1 + thin * thin);
  t.w_by_n = 2 * t.w * t.w * thin * thin / n;
  return t;
}

// What libxc gets for a tau, and the derivatives of that by tau and by n. It stays above tau_W, at which rounding would
// decide whether there is a derivative. It also levels off at least_tau tau_0, since functionals of tau_W / tau are
// singular at the top of a single orbital.
typedef struct {
  double raised, value, by_tau, by_n;
} BoundedTau;

FUNCTION BoundedTau bounded_tau(MetaJob job, TauScales t, double n, double tau) {
  BoundedTau b = {tau, tau, 1, 0};
  if (!job.bounded) return b;
  b.raised = b.value = fmax(tau, (1 + 1e-10) * t.weizsaecker);
  if (job.least_tau == 0) return b;
  const double least = job.least_tau * t.uniform, share = exp(-b.raised / least);
  b.value += share * least;
  b.by_tau -= share;
  b.by_n = 5.0 / 3 * share * (least + b.raised) / n;
  return b;
}

FUNCTION long own_sigma(MetaJob job, long i, int spin) { return i * (2 * job.spins - 1) + 2 * spin; }

FUNCTION double gradient_share(MetaJob job, double n) {
  const double whole = job.spins * n;
  return n > 0 ? whole / sqrt(whole * whole + job.flattening * job.flattening) : 0;
}

// Multiplies each product of two gradients by their shares, or likewise the derivative by it.
FUNCTION void scale_products(MetaJob job, GLOBAL const double* rho, GLOBAL double* products) {
  const double up = gradient_share(job, rho[0]), down = gradient_share(job, rho[job.spins - 1]);
  products[0] *= up * up;
  if (job.spins == 1) return;
  products[1] *= up * down;
  products[2] *= down * down;
}

// A spin with less than `least` density counts as empty.
KERNEL void gather_meta_arguments(MetaJob job, double least, GLOBAL const double* excess_field,
                                  GLOBAL const double* laplacian_field, GLOBAL double* rho, GLOBAL double* sigma,
                                  GLOBAL double* RESTRICT laplacian, GLOBAL double* RESTRICT tau) {
  FOR_EACH (i, job.count) {
    scale_products(job, rho + i * job.spins, sigma + own_sigma(job, i, 0));
    for (int s = 0; s < job.spins; ++s) {
      const long at = i * job.spins + s, from = s * job.points + job.first + i;
      if (rho[at] < least / job.spins) {
        rho[at] = laplacian[at] = tau[at] = sigma[own_sigma(job, i, s)] = 0;
        if (job.spins == 2) sigma[3 * i + 1] = 0;
        continue;
      }
      const TauScales t = tau_scales(job, rho[at], sigma[own_sigma(job, i, s)]);
      const double given = job.has_energy ? t.weizsaecker + t.w * excess_field[from] : excess_field[from];
      tau[at] = bounded_tau(job, t, rho[at], given).value;
      laplacian[at] = job.has_laplacian ? t.w * laplacian_field[from] : 0;
    }
  }
}

// Turns the functional's derivatives by those arguments into the derivatives by the fields, in place. That by tau
// goes to a field.
KERNEL void chain_meta_derivatives(MetaJob job, GLOBAL const double* excess_field, GLOBAL const double* laplacian_field,
                                   GLOBAL const double* rho, GLOBAL const double* sigma, GLOBAL double* v_rho,
                                   GLOBAL double* v_sigma, GLOBAL double* v_laplacian, GLOBAL const double* v_tau,
                                   GLOBAL double* energy, GLOBAL double* RESTRICT v_tau_field) {
  FOR_EACH (i, job.count) {
    for (int s = 0; s < job.spins; ++s) {
      const long at = i * job.spins + s, to = s * job.points + job.first + i;
      const double n = rho[at];
      if (n == 0) {
        v_rho[at] = v_laplacian[at] = v_tau_field[to] = v_sigma[own_sigma(job, i, s)] = 0;
        if (job.spins == 2) v_sigma[3 * i + 1] = 0;
        continue;
      }
      const TauScales t = tau_scales(job, n, sigma[own_sigma(job, i, s)]);
      const double excess = excess_field[to];
      const double faded = t.weizsaecker + t.w * excess;
      const BoundedTau b = bounded_tau(job, t, n, faded);
      const double by_tau = v_tau[at] * b.by_tau;
      energy[i] += by_tau * (faded - b.raised);
      const double by_w = by_tau * excess + (job.has_laplacian ? v_laplacian[at] * laplacian_field[to] : 0);
      v_rho[at] += by_w * t.w_by_n - by_tau * t.weizsaecker / n + v_tau[at] * b.by_n;
      v_sigma[own_sigma(job, i, s)] += by_tau / (8 * n);
      v_laplacian[at] *= t.w;
      v_tau_field[to] = t.w * by_tau;
      const double share = gradient_share(job, n), mixed = job.spins == 2 ? v_sigma[3 * i + 1] * sigma[3 * i + 1] : 0;
      v_rho[at] += (2 * v_sigma[own_sigma(job, i, s)] * sigma[own_sigma(job, i, s)] + mixed) * (1 - share * share) / n;
    }
    scale_products(job, rho + i * job.spins, v_sigma + own_sigma(job, i, 0));
  }
}

KERNEL void points_to_field(MetaJob job, GLOBAL const double* RESTRICT values, GLOBAL double* RESTRICT field) {
  FOR_EACH (at, job.count * job.spins) {
    field[at % job.spins * job.points + job.first + at / job.spins] = values[at];
  }
}

KERNEL void uniform_tau(long size, int spins, GLOBAL const double* RESTRICT n, GLOBAL double* RESTRICT tau) {
  FOR_EACH (i, size) {
    const double root = cbrt(spins * fmax(n[i], 0.0));
    tau[i] = 2.871234000188191 * n[i] * root * root;
  }
}

// It levels off at the root of `least`, so that its slope is finite where a mixed density crosses zero.
KERNEL void root_of_density(long size, double least, GLOBAL const double* RESTRICT n, GLOBAL double* RESTRICT root) {
  FOR_EACH (i, size) {
    root[i] = sqrt(sqrt(n[i] * n[i] + least * least));
  }
}

// sum += factor times the tau of the state `root`, as terms/kinetic_density.cl defines it. With `by_density`, it is
// instead the derivative by n of the integral of v_tau times that. The other arguments are as below.
KERNEL void add_root_tau(MetaJob job, GLOBAL const int* centres, GLOBAL const int* table, int arms,
                         GLOBAL const int* strides, GLOBAL const double* arm_weights, int order,
                         GLOBAL const double* second, GLOBAL const double* root, int by_density, GLOBAL const double* n,
                         GLOBAL const double* v_tau, double factor, GLOBAL double* RESTRICT sum) {
  FOR_EACH_2D(i, s, job.count, job.spins) {
    GLOBAL const int* centre = table + centres[i];
    const long start = s * job.points, here = start + job.first + i;
    double total = 0;
    for (int arm = 0; arm < arms; ++arm)
      for (int j = 1; j <= order; ++j)
        for (int sign = -1; sign <= 1; sign += 2) {
          const int there = centre[sign * j * strides[arm]];
          const double step = root[here] - (there < 0 ? 0 : root[start + there]);
          const double other = by_density ? v_tau[here] + (there < 0 ? 0 : v_tau[start + there]) : step;
          total += arm_weights[arm] * second[j] * step * other / 4;
        }
    sum[here] += factor * (by_density ? total * n[here] / (root[here] * root[here] * root[here]) : total);
  }
}

// sum += the second differences of a field along some arms, each times its weight. `centres` and `table` are as in
// xc.cl.
KERNEL void add_second_differences(MetaJob job, GLOBAL const int* centres, GLOBAL const int* table, int arms,
                                   GLOBAL const int* strides, GLOBAL const double* arm_weights, int order,
                                   GLOBAL const double* second, GLOBAL const double* field,
                                   GLOBAL double* RESTRICT sum) {
  FOR_EACH_2D(i, s, job.count, job.spins) {
    GLOBAL const int* centre = table + centres[i];
    GLOBAL const double* f = field + s * job.points;
    double total = 0;
    for (int arm = 0; arm < arms; ++arm) {
      double difference = second[0] * f[job.first + i];
      for (int j = 1; j <= order; ++j) {
        const int ahead = centre[j * strides[arm]], behind = centre[-j * strides[arm]];
        difference += second[j] * ((ahead < 0 ? 0 : f[ahead]) + (behind < 0 ? 0 : f[behind]));
      }
      total += arm_weights[arm] * difference;
    }
    sum[s * job.points + job.first + i] += total;
  }
}
