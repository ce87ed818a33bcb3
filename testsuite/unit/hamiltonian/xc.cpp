#include "hamiltonian/xc.hpp"

#include <gmock/gmock.h>
#include <xc.h>

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "basic/input.hpp"
#include "grid/laplacian.hpp"
#include "hamiltonian/libxc.hpp"
#include "hamiltonian/point_functional.hpp"
#include "octopus/input_system.hpp"
#include "support/context.hpp"
#include "support/fields.hpp"

namespace cuttle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Functional named_functional(const std::string& value) {
  Log log;
  return read_functional(Input::from_text("XCFunctional = " + value), {}, log);
}

TEST(Functional, TakesNamesAndNumbers) {
  EXPECT_EQ(named_functional("GGA_C_PBE + gga_x_pbe").name(), "gga_x_pbe + gga_c_pbe");
  EXPECT_EQ(named_functional("9001").name(), "lda_x + lda_c_pz");
  EXPECT_EQ(named_functional("lda_x + 12000").name(), "lda_x + lda_c_pw");
  EXPECT_EQ(named_functional("20000").name(), "lda_xc_teter93");
  EXPECT_EQ(named_functional("none").name(), "none");
  EXPECT_THAT(
      named_functional("lda_x").description(),
      ElementsAre("  Exchange", "    Slater exchange (LDA)", HasSubstr("[1] P. A. M. Dirac"), HasSubstr("Bloch")));
}

TEST(Functional, RefusesByNameWhatItCannotDo) {
  const std::vector<std::array<std::string, 2>> cases{
      {"hyb_gga_xc_camy_b3lyp", "Yukawa"}, {"gga_xc_vv10", "van der Waals"},
      {"vdw_c_vdwdf", "van der Waals"},    {"lda_k_tf", "kinetic"},
      {"lda_x_2d", "dimensions"},          {"oep_x", "orbitals"},
      {"lda_c_zp", "not a functional"},    {"lda_x + gga_x_pbe", "both"},
      {"999000", "no functional"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { named_functional(refused[0]); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                                           HasSubstr(refused[0].substr(0, 3)), HasSubstr(refused[1]))));
  }
}

TEST(Functional, FollowsThePseudopotentialsOrWarns) {
  Log log;
  EXPECT_EQ(read_functional(Input::from_text(""), {}, log).name(), "lda_x + lda_c_pz_mod");
  EXPECT_THAT(read_functional(Input::from_text(""), {101, 130}, log).ids(), ElementsAre(101, 130));
  const Input lda = Input::from_text("XCFunctional = lda_x + lda_c_pz");
  read_functional(lda, {1, 10}, log);
  EXPECT_TRUE(log.remarks().empty());
  read_functional(lda, {101, 130}, log);
  EXPECT_THAT(log.remarks(), ElementsAre(HasSubstr("made with gga_x_pbe + gga_c_pbe")));
}

struct XcOutcome {
  XcEnergy energy;
  std::vector<double> potential;
};

XcOutcome xc_on_device(const Mesh& mesh, const Functional& functional, const std::vector<double>& density,
                       const std::vector<double>& core = {}) {
  accel::Context& context = test::context();
  accel::Exchange exchange(context);
  const int spins = static_cast<int>(std::ssize(density) / mesh.size());
  const ExchangeCorrelation xc(context, mesh, spins, functional, exchange, Communicator::world());
  Field potential(context, mesh, spins, "potential");
  const auto values = xc.potential(Field(context, mesh, spins, density, "density"),
                                   core.empty() ? Field() : Field(context, mesh, 1, core, "core"), potential);
  return {xc.energy(values), accel::to_host(context, potential)};
}

/// The gradient along the arms of the Laplacian.
template <class Field>
Vec3 plain_gradient(const Mesh& mesh, const std::vector<Arm>& arms, long point, Field field) {
  const std::vector<double> weights = first_derivative_weights(mesh.order());
  Vec3 sum;
  for (const auto& [direction, weight] : arms)
    for (int j = -mesh.order(); j <= mesh.order(); ++j) {
      Int3 cell = mesh.cell(point);
      for (int axis = 0; axis < 3; ++axis) cell[axis] += j * direction[axis];
      if (const int other = mesh.point_at(cell); other >= 0)
        sum += weight * (j < 0 ? -weights[-j] : weights[j]) * field(other) * combine(mesh.steps(), to_vec3(direction));
    }
  return sum;
}

/// libxc point by point, with Cartesian gradients.
XcOutcome xc_by_plain_loops(const Mesh& mesh, const Functional& functional, const std::vector<double>& density) {
  const long n = mesh.size();
  const int spins = static_cast<int>(std::ssize(density) / n);
  const std::vector<Arm> arms = laplacian_arms(mesh.steps());
  XcOutcome outcome{{}, std::vector<double>(density.size())};
  std::vector<Vec3> flux(density.size());
  const bool is_built_in = PointFunctional::works_alone(functional, true);
  for (const Functional::Part& part : functional.parts()) {
    const LibxcFunctional libxc = open_libxc(part.id, spins);
    for (long p = 0; p < n; ++p) {
      std::array<double, 3> rho{}, v_rho{}, v_sigma{};
      std::array<Vec3, 2> g{};
      for (int s = 0; s < spins; ++s) {
        rho[s] = density[s * n + p];
        g[s] = plain_gradient(mesh, arms, p, [&](int q) { return density[s * n + q]; });
        // libxc gets no density that falls more steeply than this.
        if (part.is_gga && !is_built_in) rho[s] = std::max(rho[s], norm(g[s]) / 100);
      }
      const std::array sigma{dot(g[0], g[0]), dot(g[0], g[1]), dot(g[1], g[1])};
      double e = 0;
      if (part.is_gga) xc_gga_exc_vxc(libxc.get(), 1, rho.data(), sigma.data(), &e, v_rho.data(), v_sigma.data());
      if (!part.is_gga) xc_lda_exc_vxc(libxc.get(), 1, rho.data(), &e, v_rho.data());
      (part.kind == Functional::Part::Kind::exchange ? outcome.energy.exchange : outcome.energy.correlation) +=
          e * (rho[0] + rho[1]) * mesh.volume_element();
      for (int s = 0; s < spins; ++s) {
        outcome.potential[s * n + p] += v_rho[s];
        flux[s * n + p] += 2 * v_sigma[2 * s] * g[s] + v_sigma[1] * g[1 - s];
      }
    }
  }
  for (long i = 0; i < spins * n; ++i)
    for (int a = 0; a < 3; ++a)
      outcome.potential[i] -= plain_gradient(mesh, arms, i % n, [&](int q) { return flux[i / n * n + q][a]; })[a];
  return outcome;
}

/// From 1e-6 to 3, with polarisations of both signs.
std::vector<double> varied_density(const Mesh& mesh, int spins) {
  std::vector<double> density;
  for (int s = 0; s < spins; ++s)
    for (long p = 0; p < mesh.size(); ++p) {
      const Vec3 r = mesh.position(p);
      density.push_back(std::exp(-6 + 6 * std::cos(r.x + 0.8 * r.y - 0.5 * r.z) + std::sin(r.y + 2 * s)));
    }
  return density;
}

void expect_libxc_values(const Mesh& mesh, const std::string& name) {
  for (const int spins : {1, 2}) {
    SCOPED_TRACE(name + ", spins " + std::to_string(spins));
    const Functional functional = named_functional(name);
    const std::vector<double> density = varied_density(mesh, spins);
    const XcOutcome found = xc_on_device(mesh, functional, density),
                    expected = xc_by_plain_loops(mesh, functional, density);
    EXPECT_NEAR(found.energy.exchange, expected.energy.exchange, 1e-11);
    EXPECT_NEAR(found.energy.correlation, expected.energy.correlation, 1e-11);
    // On so rough a density LYP's potential runs into millions, so allow for its last digits.
    const double largest = test::largest_deviation(expected.potential, std::vector<double>(density.size()));
    EXPECT_LT(test::largest_deviation(found.potential, expected.potential), 1e-11 + 1e-14 * largest);
  }
}

TEST(XcKernels, PbeInASphereMatchesLibxc) {
  expect_libxc_values(test::ellipsoid_mesh({0.7, 0.8, 0.9}, {3, 2, 2}, 2), "gga_x_pbe + gga_c_pbe");
}

TEST(XcKernels, LdaMatchesLibxc) {
  expect_libxc_values(Mesh::periodic(test::skewed_cell, {4, 3, 5}, 2), "lda_x + lda_c_pz");
}

TEST(MpiXc, FunctionalsInASkewedCellMatchLibxc) {
  const Mesh mesh = Mesh::periodic(test::skewed_cell, {7, 6, 8}, 4);
  for (const char* name : {"none", "lda_x", "lda_c_pz_mod", "lda_x + lda_c_pw", "gga_x_pbe + lda_c_pw_mod",
                           "lda_x + gga_c_pbe", "gga_x_pbe_sol + gga_c_pbe_sol", "lda_x + lda_c_vwn", "lda_xc_teter93",
                           "gga_x_b88 + gga_c_lyp", "lda_x + gga_c_p86"})
    expect_libxc_values(mesh, name);
}

TEST(MpiXc, ThePotentialIsTheDerivativeOfTheEnergyWithACore) {
  const Functional pbe = named_functional("gga_x_pbe + gga_c_pbe");
  for (const Mesh& mesh :
       {test::ellipsoid_mesh({0.5, 0.6, 0.7}, {5, 4, 3}), Mesh::periodic(test::skewed_cell, {3, 6, 8}, 4)}) {
    for (const int spins : {1, 2}) {
      const std::vector<double> density = varied_density(mesh, spins);
      const std::vector<double> core = test::sample_field(mesh, [](Vec3 r) { return 0.3 * std::exp(-dot(r, r)); });
      const XcOutcome outcome = xc_on_device(mesh, pbe, density, core);
      std::vector<double> more = density, less = density, with_core = density;
      double change = 0;
      for (long i = 0; i < std::ssize(density); ++i) {
        const double step = 1e-5 * density[i] * std::sin(1.3 * i);
        more[i] += step;
        less[i] -= step;
        change += 2 * step * outcome.potential[i] * mesh.volume_element();
        with_core[i] += core[i % mesh.size()] / spins;
      }
      EXPECT_NEAR(
          xc_on_device(mesh, pbe, more, core).energy.total() - xc_on_device(mesh, pbe, less, core).energy.total(),
          change, 1e-7 * std::abs(change));
      EXPECT_NEAR(outcome.energy.total(), xc_by_plain_loops(mesh, pbe, with_core).energy.total(), 1e-11);
    }
  }
}

TEST(Xc, AnEmptySpinLeavesTheOtherAsLibxcHasIt) {
  const Mesh mesh = Mesh::periodic(test::skewed_cell, {5, 5, 5}, 2);
  std::vector<double> density = test::sample_field(mesh, [](Vec3 r) { return 0.2 + 0.1 * std::sin(r.x + r.y); });
  density.resize(2 * mesh.size());
  for (const char* name : {"lda_x + lda_c_pz", "gga_x_pbe + gga_c_pbe"}) {
    XcOutcome found = xc_on_device(mesh, named_functional(name), density);
    XcOutcome expected = xc_by_plain_loops(mesh, named_functional(name), density);
    EXPECT_LT(test::largest_deviation(found.potential, std::vector<double>(density.size())), 2);
    found.potential.resize(mesh.size());
    expected.potential.resize(mesh.size());
    // libxc puts 1e-12 into the empty spin, which PBE feels as its power 2/3.
    EXPECT_NEAR(found.energy.total(), expected.energy.total(), 1e-7);
    EXPECT_LT(test::largest_deviation(found.potential, expected.potential), 1e-7);
  }
}

TEST(Xc, NegativeAndTinyDensitiesAreSafe) {
  const Mesh mesh = Mesh::periodic(test::skewed_cell, {5, 5, 5}, 2);
  const std::array<double, 8> values{0, -1e-3, 1e-300, 1e-16, 3e-15, -1e-20, 2e-12, 1e-3};
  for (const char* name : {"lda_x + lda_c_pw", "gga_x_pbe + gga_c_pbe", "gga_x_pw91 + gga_c_pw91"}) {
    for (const int spins : {1, 2}) {
      std::vector<double> density(spins * mesh.size());
      for (std::size_t i = 0; i < density.size(); ++i) density[i] = values[(i + i * i / 7) % values.size()];
      const XcOutcome outcome = xc_on_device(mesh, named_functional(name), density);
      EXPECT_LT(outcome.energy.total(), 0) << name;
      EXPECT_LT(test::largest_deviation(outcome.potential, std::vector<double>(density.size())), 10) << name;
    }
  }
}

TEST(Xc, APotentialWithoutAnEnergyIsEvaluated) {
  const Mesh mesh = Mesh::periodic(test::skewed_cell, {3, 3, 3}, 1);
  const Functional functional = named_functional("gga_x_lb");
  EXPECT_FALSE(functional.has_energy());
  const XcOutcome outcome = xc_on_device(mesh, functional, std::vector<double>(mesh.size(), 0.3));
  EXPECT_EQ(outcome.energy.total(), 0);
  EXPECT_NEAR(outcome.potential[5], -std::cbrt(3 * 0.3 / pi), 1e-10);
}

}  // namespace
}  // namespace cuttle
