// From fields to a functional's arguments, and from its derivatives to the potential. Each kernel works on `count`
// points from `first`. `core_share` is what a spin gets of the core density, or 0 if there is none.
//
// A vector field is stored as [point][spin][axis], in components along the mesh's axes and for unit steps. `metric`
// is the 3 by 3 matrix that turns two such gradients into their dot product. `centres` gives each point's place in the
// mesh's `table`, whose rows and planes are `row` and `plane` long.

KERNEL void gather_density(long count, long first, long points, int spins, double core_share,
                           GLOBAL const double* density, GLOBAL const double* core, GLOBAL double* RESTRICT rho) {
  FOR_EACH (i, count) {
    const double extra = core_share != 0 ? core_share * core[first + i] : 0;
    for (int s = 0; s < spins; ++s) {
      const double n = density[s * points + first + i] + extra;
      rho[i * spins + s] = n < 0 ? 0 : n;
    }
  }
}

// The central difference of field[point * spread] along an axis. The field is zero outside the box.
FUNCTION double central_difference(GLOBAL const double* field, int spread, GLOBAL const int* centre, int stride,
                                   int order, GLOBAL const double* weights) {
  double sum = 0;
  for (int j = 1; j <= order; ++j) {
    const long ahead = centre[j * stride], behind = centre[-j * stride];
    sum += weights[j] * ((ahead < 0 ? 0 : field[ahead * spread]) - (behind < 0 ? 0 : field[behind * spread]));
  }
  return sum;
}

FUNCTION double metric_row(GLOBAL const double* metric, int axis, GLOBAL const double* v) {
  return metric[3 * axis] * v[0] + metric[3 * axis + 1] * v[1] + metric[3 * axis + 2] * v[2];
}

FUNCTION double metric_product(GLOBAL const double* metric, GLOBAL const double* a, GLOBAL const double* b) {
  return a[0] * metric_row(metric, 0, b) + a[1] * metric_row(metric, 1, b) + a[2] * metric_row(metric, 2, b);
}

KERNEL void gather_gradient(long count, long first, long points, int spins, double core_share,
                            GLOBAL const double* density, GLOBAL const double* core, GLOBAL const int* centres,
                            GLOBAL const int* table, int row, int plane, int order, GLOBAL const double* weights,
                            GLOBAL const double* metric, GLOBAL double* gradients, GLOBAL double* sigma) {
  FOR_EACH (i, count) {
    GLOBAL const int* centre = table + centres[i];
    GLOBAL double* g = gradients + (first + i) * 3 * spins;
    for (int axis = 0; axis < 3; ++axis) {
      const int stride = axis == 0 ? 1 : axis == 1 ? row : plane;
      const double extra =
          core_share != 0 ? core_share * central_difference(core, 1, centre, stride, order, weights) : 0;
      for (int s = 0; s < spins; ++s)
        g[3 * s + axis] = extra + central_difference(density + s * points, 1, centre, stride, order, weights);
    }
    sigma[i * (2 * spins - 1)] = metric_product(metric, g, g);
    if (spins == 2) {
      sigma[3 * i + 1] = metric_product(metric, g, g + 3);
      sigma[3 * i + 2] = metric_product(metric, g + 3, g + 3);
    }
  }
}

// Replaces the gradients by the derivatives of the energy by them.
KERNEL void gradient_to_flux(long count, long first, int spins, GLOBAL const double* metric,
                             GLOBAL const double* v_sigma, GLOBAL double* gradients) {
  FOR_EACH (i, count) {
    GLOBAL double* g = gradients + (first + i) * 3 * spins;
    GLOBAL const double* v = v_sigma + i * (2 * spins - 1);
    double up[3], down[3];
    for (int axis = 0; axis < 3; ++axis) {
      up[axis] = metric_row(metric, axis, g);
      down[axis] = spins == 2 ? metric_row(metric, axis, g + 3) : 0;
    }
    for (int axis = 0; axis < 3; ++axis) {
      g[axis] = 2 * v[0] * up[axis] + (spins == 2 ? v[1] * down[axis] : 0);
      if (spins == 2) g[3 + axis] = 2 * v[2] * down[axis] + v[1] * up[axis];
    }
  }
}

// v_rho less the divergence of the flux. An LDA has none, and passes an order of 0.
KERNEL void assemble_potential(long count, long first, long points, int spins, GLOBAL const double* v_rho,
                               GLOBAL const double* flux, GLOBAL const int* centres, GLOBAL const int* table, int row,
                               int plane, int order, GLOBAL const double* weights, GLOBAL double* RESTRICT potential) {
  FOR_EACH (i, count) {
    for (int s = 0; s < spins; ++s) {
      double v = v_rho[i * spins + s];
      for (int axis = 0; order > 0 && axis < 3; ++axis) {
        const int stride = axis == 0 ? 1 : axis == 1 ? row : plane;
        v -= central_difference(flux + 3 * s + axis, 3 * spins, table + centres[i], stride, order, weights);
      }
      potential[s * points + first + i] = v;
    }
  }
}
