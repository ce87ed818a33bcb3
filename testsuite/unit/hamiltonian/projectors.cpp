#include "hamiltonian/projectors.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/fields.hpp"
#include "support/model.hpp"

namespace cuttle {
namespace {

std::vector<Vec3> wave_vectors_of(const test::Model& model) {
  std::vector<Vec3> q(model.system.blocks());
  for (long block = 0; block < model.system.blocks(); ++block) q[block] = model.k(block);
  return q;
}

/// `width` is that of the bundles, and so of the kernels, that the system is meant to test.
void check_projectors(const std::string& text, int width, bool is_complex, long each, Split split = {}) {
  SCOPED_TRACE(testing::Message() << text << "complex " << is_complex << ", " << test::describe(split));
  const test::Model model(text, split);
  const test::Waves in = model.random(each, is_complex, 1), before = model.random(each, is_complex, 2);
  const Complex factor(0.7, is_complex ? -0.4 : 0);
  test::Waves expected = before;
  std::vector<long> counts(model.system.structure.atoms.size());
  for (const test::PlainProjector& projector : test::plain_projectors(model.system, model.mesh)) {
    ++counts[projector.atom];
    for (long s = 0; s < std::ssize(in); ++s) {
      const test::Wave p = projector.sample(model.mesh.size(), model.k(s / each));
      const Complex amount = factor * projector.radial->energy * model.mesh.volume_element() * test::overlap(p, in[s]);
      for (long i = 0; i < model.mesh.size(); ++i) expected[s][i] += amount * p[i];
    }
  }
  ASSERT_GT(test::largest_gap(expected, before), 0.01);

  long slots = 0;
  for (const long count : counts) slots += (count + width - 1) / width * width;

  for (const Stencil::Form form : test::forms()) {
    Projectors projectors(model.runtime, model.domain, model.system, form);
    projectors.set_wave_vectors(wave_vectors_of(model));
    const States from = model.put(in, is_complex), to = model.put(before, is_complex);
    const Projectors::Coefficients coefficients = projectors.gather(projectors.plain(), from.mine());
    projectors.scatter(projectors.plain(), factor, coefficients, to.mine());
    EXPECT_LT(test::largest_gap(model.get(to), expected), 1e-12) << test::describe(form);
    const long states = from.mine().states.size();
    EXPECT_EQ(coefficients.size(), from.mine().blocks.size() * (is_complex ? states : (states + 1) / 2) * slots);
  }
}

TEST(ProjectorKernels, OneProjectorAnAtomOnAnOddNumberOfRealStates) {
  check_projectors(test::tiny_molecule("C", "O") + test::two_spins, 1, false, 9);
}

TEST(ProjectorKernels, OverlappingSpheresAndImagesWithPhases) {
  check_projectors(test::tiny_crystal() + test::two_kpoints, 5, true, 5);
}

TEST(ProjectorKernels, AChannelOfDInTwoBundlesBesideAnAtomWithNone) {
  check_projectors(test::tiny_molecule("H", "Ti"), 9, true, 3);
}

TEST(Projectors, EveryWidthOnRealComplexAndPhasedStates) {
  if (test::is_opencl_cpu()) GTEST_SKIP() << "too many kernels to compile";
  for (const auto& [element, width] : {std::pair{"C", 1}, {"Si", 5}, {"Ti", 9}}) {
    for (const bool is_complex : {false, true})
      check_projectors(test::tiny_crystal(element, "C") + test::two_spins, width, is_complex, 11);
    check_projectors(test::tiny_crystal("C", element) + test::two_kpoints, width, true, 6);
    // More points than one group scatters to.
    check_projectors(std::string("BoxShape = sphere\nRadius = 2\nSpacing = 0.17\nFilterPotentials = filter_none\n") +
                         "%Coordinates\n \"" + element + "\" | 0.1 | 0.2 | 0.3\n%\n",
                     width, false, 1);
  }
}

TEST(Projectors, HydrogenHasNone) {
  const test::Model model(test::tiny_molecule("H", "H"));
  const Projectors& projectors = model.hamiltonian.projectors();
  EXPECT_TRUE(projectors.empty());
  const test::Waves waves = model.random(1, false);
  const States psi = model.put(waves, false);
  projectors.scatter(projectors.plain(), 1, projectors.gather(projectors.plain(), psi.mine()), psi.mine());
  EXPECT_EQ(test::largest_gap(model.get(psi), waves), 0);
}

void check_contraction(const std::string& text, bool is_complex) {
  constexpr long each = 3;
  const test::Model model(text);
  const Projectors& projectors = model.hamiltonian.projectors();
  const test::Waves waves = model.random(each, is_complex);
  const States states = model.put(waves, is_complex);
  const Batch psi = states.part(1, {0, each});
  const std::vector<double> weights = test::random_field(std::ssize(waves), 2);
  const auto gather = [&](const Projectors::Values& values) {
    return accel::to_host(test::context(), projectors.gather(values, psi));
  };
  const std::vector<test::PlainProjector> plain = test::plain_projectors(model.system, model.mesh);
  for (const Projectors::Kind kind : {Projectors::Kind::moment, Projectors::Kind::gradient})
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 step;
      step[axis] = 1e-5;
      std::vector<double> expected(2);
      for (const test::PlainProjector& projector : plain) {
        const test::Wave p = projector.sample(model.mesh.size(), model.k(1));
        const test::Wave other = projector.sample(model.mesh.size(), model.k(1), [&](Vec3 d) {
          if (kind == Projectors::Kind::moment) return d[axis] * projector.value(d);
          return (projector.value(d + step) - projector.value(d - step)) / (2 * step[axis]);
        });
        for (long s = each; s < 2 * each; ++s)
          expected[projector.atom] += weights[s] * projector.radial->energy * std::pow(model.mesh.volume_element(), 2) *
                                      (std::conj(test::overlap(other, waves[s])) * test::overlap(p, waves[s])).real();
      }
      const std::vector<double> found =
          projectors.contract(psi, weights, gather(projectors.sample(kind, axis)), gather(projectors.plain()));
      EXPECT_LT(test::largest_deviation(found, expected), kind == Projectors::Kind::moment ? 1e-12 : 1e-7) << axis;
    }
}

TEST(Projectors, MomentsAndGradientsContractAtomByAtom) {
  check_contraction(test::tiny_crystal("Si", "C") + test::two_kpoints, true);
  check_contraction(test::tiny_molecule("C", "Si") + test::two_spins, false);
  check_contraction(test::tiny_molecule("Ti", "H") + test::two_spins, true);
}

TEST(MpiProjectors, EverySplitEqualsThePlainLoop) {
  for (const Split split : test::splits())
    check_projectors(test::tiny_crystal() + test::four_blocks, 5, true, 4, split);
}

TEST(MpiProjectors, ADomainMayLieOutsideAllSpheres) {
  check_projectors(
      "BoxShape = sphere\nRadius = 3.5\nSpacing = 0.7\nFilterPotentials = filter_none\n"
      "%Coordinates\n \"C\" | 0.1 | 0.2 | -1.3\n%\n",
      1, false, 3, test::splits().back());
}

}  // namespace
}  // namespace cuttle
