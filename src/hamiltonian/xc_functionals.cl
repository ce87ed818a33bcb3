// The common functionals at a point, with libxc's constants and its thresholds on the density.
// A double2 holds a value and its derivative.

// Perdew and Zunger, Phys. Rev. B 23, 5048 (1981): the correlation energy of an electron, as a function of rs.
FUNCTION double2 perdew_zunger(double rs, double g, double b1, double b2, double a, double b, double c, double d) {
  if (rs < 1) {
    const double ln = log(rs);
    return make2(a * ln + b + c * rs * ln + d * rs, a / rs + c * (ln + 1) + d);
  }
  const double root = sqrt(rs);
  const double inverse = 1 / (1 + b1 * root + b2 * rs);
  return make2(g * inverse, -g * inverse * inverse * (0.5 * b1 / root + b2));
}

// Perdew and Wang, Phys. Rev. B 45, 13244 (1992): their function G of rs.
FUNCTION double2 perdew_wang(double rs, double a, double a1, double b1, double b2, double b3, double b4) {
  const double root = sqrt(rs);
  const double q0 = -2 * a * (1 + a1 * rs);
  const double q1 = 2 * a * root * (b1 + root * (b2 + root * (b3 + root * b4)));
  const double q1_slope = a * (b1 / root + 2 * b2 + root * (3 * b3 + 4 * b4 * root));
  const double ln = log1p(1 / q1);
  return make2(q0 * ln, -2 * a * a1 * ln - q0 * q1_slope / (q1 * (q1 + 1)));
}

// The correlation energy of an electron in the uniform gas, by Perdew and Wang if `pw` and else by Perdew and Zunger,
// and its derivatives by rs and by the polarisation zeta. root_up and root_down are the cube roots of 1 + zeta and
// 1 - zeta. The `refined` variants have constants with more digits.
FUNCTION double2 uniform_correlation(int pw, int refined, double rs, double zeta, double root_up, double root_down,
                                     double* by_zeta) {
  const double2 para =
      pw ? perdew_wang(rs, refined ? 0.0310907 : 0.031091, 0.21370, 7.5957, 3.5876, 1.6382, 0.49294)
         : perdew_zunger(rs, -0.1423, 1.0529, 0.3334, 0.0311, -0.048, refined ? 0.0020191519406228 : 0.0020,
                         refined ? -0.0116320663789130 : -0.0116);
  *by_zeta = 0;
  if (zeta == 0) return para;
  const double2 ferro =
      pw ? perdew_wang(rs, refined ? 0.01554535 : 0.015545, 0.20548, 14.1189, 6.1977, 3.3662, 0.62517)
         : perdew_zunger(rs, -0.0843, 1.3981, 0.2611, 0.01555, -0.0269, refined ? 0.00069255121311694 : 0.0007,
                         refined ? -0.00480126353790614 : -0.0048);
  const double scale = 1.9236610509315362;  // 1 / (2^(4/3) - 2)
  const double f = scale * ((1 + zeta) * root_up + (1 - zeta) * root_down - 2);
  const double f_slope = scale * (4.0 / 3) * (root_up - root_down);
  if (!pw) {
    *by_zeta = f_slope * (ferro.x - para.x);
    return para + f * (ferro - para);
  }
  const double2 stiffness = (-1 / (refined ? 1.7099209341613657 : 1.709921)) *
                            perdew_wang(rs, refined ? 0.0168869 : 0.016887, 0.11125, 10.357, 3.6231, 0.88026, 0.49671);
  const double zeta3 = zeta * zeta * zeta;
  const double2 quartic = ferro - para - stiffness;
  const double2 gain = stiffness + (zeta3 * zeta) * quartic;
  *by_zeta = f_slope * gain.x + 4 * f * zeta3 * quartic.x;
  return para + f * gain;
}

// The exchange energy per volume of an unpolarised density n, whose cube root is `root`, and its derivatives by n and
// by the squared gradient. Perdew, Burke and Ernzerhof, Phys. Rev. Lett. 77, 3865 (1996); mu = 0 is the LDA.
FUNCTION double2 exchange_energy(double mu, double n, double root, double sigma, double* by_sigma) {
  const double uniform = -0.7385587663820224 * root;  // -(3/4) (3 n / pi)^(1/3)
  *by_sigma = 0;
  if (mu == 0) return make2(n * uniform, (4.0 / 3) * uniform);
  const double kappa = 0.804;
  const double s2_by_sigma = 0.026121172985233605 / (n * n * root * root);  // 1 / (2 kF n)^2
  const double s2 = s2_by_sigma * sigma;
  const double damping = kappa / (kappa + mu * s2);
  const double enhancement = 1 + kappa * (1 - damping);
  const double slope = mu * damping * damping;
  *by_sigma = n * uniform * slope * s2_by_sigma;
  return make2(n * uniform * enhancement, (4.0 / 3) * uniform * (enhancement - 2 * s2 * slope));
}

// PBE's gradient correction H to the correlation energy `uniform` of an electron, and its derivatives.
FUNCTION double pbe_correction(double beta, double uniform, double phi, double t2, double* by_uniform, double* by_phi,
                               double* by_t2) {
  const double gamma_pbe = 0.031090690869654895;  // (1 - ln 2) / pi^2
  const double b = beta / gamma_pbe;
  const double g = gamma_pbe * phi * phi * phi;
  const double x = -uniform / g;
  const double a = b / expm1(x);
  const double u = a * t2;
  const double inverse = 1 / (1 + u + u * u);
  const double p = b * t2 * (1 + u) * inverse;
  const double h = g * log1p(p);
  const double common = g * b / (1 + p) * inverse * inverse;
  const double by_x = common * t2 * u * u * (2 + u) * (1 + a / b);
  *by_uniform = -by_x / g;
  *by_phi = 3 * (h - x * by_x) / phi;
  *by_t2 = common * (1 + 2 * u);
  return h;
}

// The correlation energy per volume, its derivatives by the two spins' densities, and that by the squared gradient
// of their sum. `root` is the cube root of that sum. beta = 0 is the LDA.
FUNCTION double correlation_energy(int pw, int refined, double beta, double up, double down, double root, double sigma,
                                   double2* by_density, double* by_sigma) {
  const double n = up + down;
  const double rs = 0.6203504908994001 / root;
  const double zeta = up == down ? 0 : (up - down) / n;
  const double root_up = zeta == 0 ? 1 : cbrt(2 * up / n);
  const double root_down = zeta == 0 ? 1 : cbrt(2 * down / n);
  double by_zeta = 0;
  const double2 uniform = uniform_correlation(pw, refined, rs, zeta, root_up, root_down, &by_zeta);
  double energy = uniform.x;
  double by_log_n = (-1.0 / 3) * rs * uniform.y;
  *by_sigma = 0;
  if (beta != 0) {
    const double phi = 0.5 * (root_up * root_up + root_down * root_down);
    // The slope is infinite where a spin is empty. There that spin's term is held constant.
    const double phi_slope = ((up > 1e-13 ? 1 / root_up : 0) - (down > 1e-13 ? 1 / root_down : 0)) / 3;
    const double t2_by_sigma = 0.06346820609770369 / (phi * phi * n * n * root);  // 1 / (2 phi ks n)^2
    const double t2 = t2_by_sigma * sigma;
    double by_uniform = 0, by_phi = 0, by_t2 = 0;
    energy += pbe_correction(beta, uniform.x, phi, t2, &by_uniform, &by_phi, &by_t2);
    by_log_n = (1 + by_uniform) * by_log_n - (7.0 / 3) * t2 * by_t2;
    by_zeta = (1 + by_uniform) * by_zeta + (by_phi - 2 * t2 * by_t2 / phi) * phi_slope;
    *by_sigma = n * by_t2 * t2_by_sigma;
  }
  *by_density = make2(energy + by_log_n + (1 - zeta) * by_zeta, energy + by_log_n - (1 + zeta) * by_zeta);
  return n * energy;
}

// The arrays are those of XcPoints in libxc.hpp. The next six arguments are those of BuiltInFunctional in xc.cpp.
KERNEL void evaluate_unpolarised(long count, int has_exchange, double mu, int has_correlation, int pw, int refined,
                                 double beta, GLOBAL const double* rho, GLOBAL const double* sigma,
                                 GLOBAL double* v_rho, GLOBAL double* v_sigma, GLOBAL double* exchange,
                                 GLOBAL double* correlation) {
  FOR_EACH (i, count) {
    const int gga = mu != 0 || beta != 0;
    const double n = rho[i], root = cbrt(n), square = gga ? sigma[i] : 0;
    double2 x = make2(0.0, 0.0), c_by_density = make2(0.0, 0.0);
    double c = 0, x_by_sigma = 0, c_by_sigma = 0;
    if (has_exchange && n > 2e-15) x = exchange_energy(mu, n, root, square, &x_by_sigma);
    if (has_correlation && n > (beta != 0 ? 1e-12 : 1e-15))
      c = correlation_energy(pw, refined, beta, 0.5 * n, 0.5 * n, root, square, &c_by_density, &c_by_sigma);
    exchange[i] = x.x;
    correlation[i] = c;
    v_rho[i] = x.y + c_by_density.x;
    if (gga) v_sigma[i] = x_by_sigma + c_by_sigma;
  }
}

KERNEL void evaluate_polarised(long count, int has_exchange, double mu, int has_correlation, int pw, int refined,
                               double beta, GLOBAL const double* rho, GLOBAL const double* sigma, GLOBAL double* v_rho,
                               GLOBAL double* v_sigma, GLOBAL double* exchange, GLOBAL double* correlation) {
  FOR_EACH (i, count) {
    const int gga = mu != 0 || beta != 0;
    const double up = rho[2 * i], down = rho[2 * i + 1];
    const double up_up = gga ? sigma[3 * i] : 0, down_down = gga ? sigma[3 * i + 2] : 0;
    const double square = gga ? fmax(up_up + 2 * sigma[3 * i + 1] + down_down, 0.0) : 0;
    double2 x_up = make2(0.0, 0.0), x_down = make2(0.0, 0.0), c_by_density = make2(0.0, 0.0);
    double c = 0, up_by_sigma = 0, down_by_sigma = 0, c_by_sigma = 0;
    // Each spin has half the exchange energy of twice its density.
    if (has_exchange && up > 1e-15) x_up = exchange_energy(mu, 2 * up, cbrt(2 * up), 4 * up_up, &up_by_sigma);
    if (has_exchange && down > 1e-15)
      x_down = exchange_energy(mu, 2 * down, cbrt(2 * down), 4 * down_down, &down_by_sigma);
    if (has_correlation && up + down > (beta != 0 ? 1e-12 : 1e-15))
      c = correlation_energy(pw, refined, beta, up, down, cbrt(up + down), square, &c_by_density, &c_by_sigma);
    exchange[i] = 0.5 * (x_up.x + x_down.x);
    correlation[i] = c;
    v_rho[2 * i] = x_up.y + c_by_density.x;
    v_rho[2 * i + 1] = x_down.y + c_by_density.y;
    if (gga) {
      v_sigma[3 * i] = 2 * up_by_sigma + c_by_sigma;
      v_sigma[3 * i + 1] = 2 * c_by_sigma;
      v_sigma[3 * i + 2] = 2 * down_by_sigma + c_by_sigma;
    }
  }
}
