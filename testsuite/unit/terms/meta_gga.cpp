// Meta-GGAs against libxc and plain loops, and their Hamiltonian against central differences of the energy.

#include "hamiltonian/meta_gga.hpp"

#include <gtest/gtest.h>
#include <xc_funcs.h>

#include <numeric>

#include "grid/field_ops.hpp"
#include "hamiltonian/kohn_sham.hpp"
#include "hamiltonian/libxc.hpp"
#include "hamiltonian/xc_grid.hpp"
#include "support/fields.hpp"
#include "support/model.hpp"
#include "terms/kinetic_density.hpp"

namespace cuttle {
namespace {

/// A density from 0.02 to 3 that varies along every axis, with a tau that takes alpha from below 0.1 to beyond 2.5.
struct MetaSample : test::Bench {
  MetaSample(const Functional& functional, int spin_count)
      : spins(spin_count), meta(test::context(), mesh, spins, functional, exchange, Communicator()) {
    for (int s = 0; s < spins; ++s)
      for (long p = 0; p < mesh.size(); ++p) {
        const Vec3 x = 2 * pi * project(dual(test::skewed_cell), mesh.position(p));
        n.push_back(std::exp(-1.4 + 1.5 * std::cos(x.x + x.z) + std::sin(x.y + 2 * s)));
      }
    // The model is tau_W plus the uniform gas's.
    Field model = field(n);
    meta.model_tau(field(n), model);
    tau = accel::to_host(test::context(), model);
    for (std::size_t i = 0; i < n.size(); ++i) {
      const double alpha = std::exp(-0.7 + 2.2 * std::sin(1.7 * static_cast<double>(i)));
      tau[i] += (alpha - 1) * 0.3 * n[i] * std::pow(3 * pi * pi * spins * n[i], 2.0 / 3);
    }
  }

  Field field(const std::vector<double>& values) const { return {test::context(), mesh, spins, values, "field"}; }

  struct Outcome {
    XcEnergy energy;
    std::vector<double> v, v_tau;
  };
  Outcome evaluate(bool has_energy = true) const {
    Field v = field(n), v_tau = has_energy ? field(n) : Field();
    const auto values = meta.potential(field(n), field(tau), v, v_tau);
    return {meta.energy(values), accel::to_host(test::context(), v),
            has_energy ? accel::to_host(test::context(), v_tau) : std::vector<double>()};
  }

  /// With libxc at the points, and the plain Laplacian. With an energy, v lacks the derivatives of the excess and of
  /// the fading.
  Outcome by_libxc(const Functional& functional) {
    accel::Context host;
    accel::Exchange host_exchange(host);
    XcGrid grid(host, mesh, spins, true, host_exchange, Communicator());
    const long points = mesh.size();
    const auto view = [](std::vector<double>& values) { return accel::host_view(std::span(values)); };
    std::vector<double> rho(n.size()), sigma(points * grid.sigmas()), laplacian(n.size()), taus(n.size());
    grid.gather({view(n), mesh, spins}, {}, view(rho), view(sigma));
    std::vector<double> fading(n.size(), 1.0), excess = tau;
    const auto root = [&](long at) { return std::sqrt(std::hypot(n[at], 1e-6 / spins)); };
    test::for_each_star_term(mesh, {}, -1, [&](long row, long column, Complex weight) {
      for (long first = 0; first < spins * points; first += points)
        excess[first + row] += weight.real() * std::pow(root(first + row) - root(first + column), 2) / 2;
    });
    double mean = 0;
    for (long p = 0; p < points; ++p) {
      const auto share = [&](int s) { return 1 / std::hypot(1, 1e-5 / (spins * rho[p * spins + s])); };
      for (int product = 0; product < grid.sigmas() && functional.has_energy(); ++product)
        sigma[p * grid.sigmas() + product] *= share(product / 2) * share((product + 1) / 2);
      for (int s = 0; s < spins; ++s) {
        const long at = p * spins + s;
        taus[at] = std::max(tau[s * points + p], (1 + 1e-10) * sigma[p * grid.sigmas() + 2 * s] / (8 * rho[at]));
        if (!functional.has_energy()) continue;
        fading[at] = 1 / (1 + std::pow(1e-4 / (spins * rho[at]), 2));
        taus[at] = sigma[p * grid.sigmas() + 2 * s] / (8 * rho[at]) + fading[at] * excess[s * points + p];
      }
      mean += spins == 1
                  ? std::sqrt(sigma[p]) / rho[p]
                  : std::sqrt(sigma[3 * p] + 2 * sigma[3 * p + 1] + sigma[3 * p + 2]) / (rho[2 * p] + rho[2 * p + 1]);
    }
    test::for_each_star_term(mesh, {}, -1, [&](long row, long column, Complex weight) {
      for (int s = 0; s < spins; ++s) laplacian[row * spins + s] -= 2 * weight.real() * n[s * points + column];
    });
    const double c = -0.012 + 1.023 * std::sqrt(mean / static_cast<double>(points));

    Libxc libxc(functional, spins);
    libxc.set_parameters(XC_MGGA_X_TB09, {c, 0});
    std::vector<double> v_rho = rho, v_sigma = sigma, v_laplacian = rho, v_tau = rho, x(points), correlation(points);
    libxc.evaluate({points, rho.data(), sigma.data(), v_rho.data(), v_sigma.data(), x.data(), correlation.data(),
                    laplacian.data(), taus.data(), v_laplacian.data(), v_tau.data()});
    const double dv = mesh.volume_element();
    Outcome outcome{
        {dv * std::reduce(x.begin(), x.end()), dv * std::reduce(correlation.begin(), correlation.end())}, n, n};
    grid.assemble(view(v_rho), view(v_sigma), {view(outcome.v), mesh, spins});
    for (std::size_t at = 0; at < n.size(); ++at) v_tau[at] *= fading[at];
    for (long i = 0; i < std::ssize(n); ++i) outcome.v_tau[i] = v_tau[i % points * spins + i / points];
    return outcome;
  }

  /// At the order 12, the density's differences are those of the states.
  Mesh mesh = Mesh::periodic(test::skewed_cell, {6, 5, 7}, 12);
  int spins;
  MetaGga meta;
  std::vector<double> n, tau;
};

TEST(MetaGgaKernels, R2scanMatchesLibxc) {
  for (const int spins : {1, 2}) {
    const Functional r2scan({XC_MGGA_X_R2SCAN, XC_MGGA_C_R2SCAN});
    MetaSample sample(r2scan, spins);
    const MetaSample::Outcome found = sample.evaluate(), expected = sample.by_libxc(r2scan);
    EXPECT_NEAR(found.energy.exchange, expected.energy.exchange, 1e-9);
    EXPECT_NEAR(found.energy.correlation, expected.energy.correlation, 1e-9);
    EXPECT_LT(test::largest_deviation(found.v_tau, expected.v_tau), 1e-9);
  }
}

TEST(MetaGgaKernels, TranBlahaMatchesLibxc) {
  for (const int spins : {1, 2}) {
    const Functional tb09({XC_MGGA_X_TB09});
    MetaSample sample(tb09, spins);
    EXPECT_LT(test::largest_deviation(sample.evaluate(false).v, sample.by_libxc(tb09).v), 1e-9);
  }
}

/// The potentials times a small change of n and tau, against the change of the energy. `scale` multiplies both.
void expect_meta_derivatives(const std::vector<int>& ids, int spins, double scale) {
  MetaSample sample(Functional(ids), spins);
  for (double& value : sample.n) value *= scale;
  for (double& value : sample.tau) value *= scale;
  const MetaSample::Outcome outcome = sample.evaluate();
  const std::vector<double> n = sample.n, tau = sample.tau;
  double predicted = 0, found = 0;
  for (const double sign : {1, -1}) {
    for (std::size_t i = 0; i < n.size(); ++i) {
      const double dn = 1e-6 * n[i] * (0.5 + std::sin(1.3 * static_cast<double>(i))),
                   dtau = 1e-6 * tau[i] * std::cos(0.7 * static_cast<double>(i));
      sample.n[i] = n[i] + sign * dn;
      sample.tau[i] = tau[i] + sign * dtau;
      predicted += (outcome.v[i] * dn + outcome.v_tau[i] * dtau) * sample.mesh.volume_element();
    }
    found += sign * sample.evaluate().energy.total();
  }
  EXPECT_NEAR(found / predicted, 1, 1e-6) << ids[0] << " with " << spins << " spins at " << scale;
}

TEST(MetaGgaKernels, ThePotentialOfTheLaplacianIsADerivative) { expect_meta_derivatives({XC_MGGA_X_BR89}, 2, 1); }

TEST(MetaGga, ThePotentialsAreDerivativesInTheTailsToo) {
  for (const std::vector<int>& ids :
       {std::vector{XC_MGGA_X_R2SCAN, XC_MGGA_C_R2SCAN}, {XC_MGGA_X_TPSS, XC_MGGA_C_TPSS}, {XC_MGGA_X_R2SCANL}})
    for (const int spins : {1, 2})
      for (const double scale : {1.0, 1e-4}) expect_meta_derivatives(ids, spins, scale);
}

/// tau, then the current, as [kind][spin][point]. Each term of the kinetic energy's star is a link.
std::vector<double> plain_kinetic_densities(const test::Model& model, const test::Waves& waves,
                                            std::span<const double> weights) {
  const Mesh& mesh = model.mesh;
  const long each = std::ssize(waves) / model.system.blocks(), size = 2 * mesh.size();
  const std::vector<double> second = second_derivative_weights(mesh.order()),
                            first = first_derivative_weights(mesh.order());
  std::vector<double> sums(4 * size);
  for (long s = 0; s < std::ssize(waves); ++s)
    for (long p = 0; p < mesh.size(); ++p)
      for (const auto& [direction, weight] : laplacian_arms(mesh.steps()))
        for (int j = -mesh.order(); j <= mesh.order(); ++j) {
          Int3 cell = mesh.cell(p);
          for (int axis = 0; axis < 3; ++axis) cell[axis] += j * direction[axis];
          const Vec3 d = combine(mesh.steps(), to_vec3(direction));
          const int other = mesh.point_at(cell);
          const Complex there = other < 0 ? 0 : waves[s][other] * std::polar(1.0, j * dot(model.k(s / each), d));
          const long at = s / each % 2 * mesh.size() + p;
          sums[at] += weights[s] * weight * second[std::abs(j)] * std::norm(there - waves[s][p]) / 4;
          const double flow = (j < 0 ? -first[-j] : first[j]) * (std::conj(waves[s][p]) * there).imag();
          for (int axis = 0; axis < 3; ++axis) sums[(1 + axis) * size + at] += weights[s] * weight * flow * d[axis];
        }
  return sums;
}

void check_kinetic_density(const std::string& text, bool is_complex, Split split) {
  constexpr long each = 5;
  const test::Model model(text, split);
  accel::Context& context = test::context();
  const long size = 2 * model.mesh.size();
  std::vector<Vec3> k(model.system.blocks());
  for (long block = 0; block < std::ssize(k); ++block) k[block] = model.k(block);
  KineticDensity kinetic(model.runtime, model.mesh, k, 2);
  const test::Waves waves = model.random(each, is_complex), others = model.random(each, is_complex, 2);
  const std::vector<double> weights = test::random_field(std::ssize(waves), 3);
  const States states = model.put(waves, is_complex), out = model.put(others, is_complex);

  Density density(context, model.mesh, {.components = 2, .tau = true, .current = true});
  context.zero(density.values());
  kinetic.add_densities(states.mine(), accel::to_device(context, states.select(weights)), density.tau, density.current);
  std::vector<double> found = accel::to_host(context, density.values().sub(size));
  model.runtime.ranks.world.sum(found);
  EXPECT_LT(test::largest_deviation(found, plain_kinetic_densities(model, waves, weights)), 1e-12);

  // The energy is quadratic in the states, so E(psi + phi) - E(psi - phi) = 4 Re <phi|O|psi>.
  const std::vector<double> v = test::random_field(4 * size, 4);
  const Field potentials(context, model.mesh, 8, v, "potentials");
  kinetic.set_potentials({potentials.sub(0, size), model.mesh, 2}, {potentials.sub(size), model.mesh, 6});
  kinetic.add(0.5, states.mine(), out.mine());
  const test::Waves applied = model.get(out);
  double difference = 0, element = 0;
  for (const double sign : {1, -1}) {
    test::Waves mixed = waves;
    for (std::size_t s = 0; s < waves.size(); ++s) mixed[s] = test::product({waves[s], others[s]}, {1, sign});
    difference +=
        sign * std::inner_product(v.begin(), v.end(), plain_kinetic_densities(model, mixed, weights).begin(), 0.0);
  }
  for (std::size_t s = 0; s < waves.size(); ++s)
    element += weights[s] * (test::overlap(others[s], applied[s]) - test::overlap(others[s], others[s])).real() / 0.5;
  EXPECT_GT(std::abs(element), 0.1);
  EXPECT_NEAR(difference / 4, element, 1e-9);
}

TEST(MpiKineticDensityKernels, EverySplitEqualsThePlainLoop) {
  for (const Split split : test::splits()) {
    SCOPED_TRACE(test::describe(split));
    check_kinetic_density(test::tiny_crystal() + test::four_blocks, true, split);
    if (split.blocks <= 2) check_kinetic_density(test::tiny_molecule() + test::two_spins, false, split);
  }
}

/// The meta-GGA's term alone, with three complex states.
struct FlowingStates : test::Bench {
  static System system_of(Log& log) {
    System system =
        read_system(Input::from_text(test::tiny_crystal() + "XCFunctional = mgga_x_r2scan + mgga_c_r2scan\n"), log);
    std::erase_if(system.terms, [](const TermRecipe& term) { return !term.needs_tau; });
    system.kpoints.reduced_by_time_reversal = false;
    return system;
  }

  Density density_of(const test::Waves& waves) const {
    Density density = model.new_density(true);
    model.density_sum().sum(test::to_states(runtime, model.domain(), 1, true, waves), weights, density);
    return density;
  }
  double energy(const test::Waves& waves) const {
    const Density density = density_of(waves);
    return model.energy(density, model.interaction(density), 0).terms.sum();
  }

  System system = system_of(log);
  KohnSham model{runtime, system, make_mesh(system.box, system.plan)};
  accel::Buffer<double> weights = accel::to_device(test::context(), std::vector{1.0, 1.0, 1.0});
};

TEST(MetaGgaKernels, TheHamiltonianOfFlowingStatesIsTheEnergysDerivative) {
  FlowingStates bench;
  const long points = bench.model.mesh().size();
  test::Waves waves = test::random_waves(3, points, true, 1);
  for (test::Wave& wave : waves)
    for (Complex& value : wave) value = 0.1 + 0.05 * value;
  const test::Waves change = test::random_waves(3, points, true, 2);
  const auto h_psi = [&](const Potential& potential) {
    bench.model.set_potential(potential);
    const States in = test::to_states(bench.runtime, bench.model.domain(), 1, true, waves);
    const States out = test::to_states(bench.runtime, bench.model.domain(), 1, true, waves);
    bench.model.hamiltonian().apply(Update{}, in.mine(), out.mine());
    const test::Waves applied = test::to_waves(bench.runtime, bench.model.domain(), out);
    double sum = 0;
    for (std::size_t s = 0; s < waves.size(); ++s) sum += test::overlap(change[s], applied[s]).real();
    return 2 * sum * bench.model.mesh().volume_element();
  };
  Potential none = bench.model.new_potential("none", true);
  test::context().zero(none.values());
  const double predicted = h_psi(bench.model.interaction(bench.density_of(waves)).potential) - h_psi(none);

  constexpr double step = 1e-6;
  double slope = 0;
  for (const double sign : {1, -1}) {
    test::Waves moved = waves;
    for (std::size_t s = 0; s < waves.size(); ++s) moved[s] = test::product({waves[s], change[s]}, {1, sign * step});
    slope += sign * bench.energy(moved) / (2 * step);
  }
  EXPECT_NEAR(slope / predicted, 1, 1e-6);
}

}  // namespace
}  // namespace cuttle
