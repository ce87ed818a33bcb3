// The oracle is a model of springs, whose forces, frequencies and Born charges are known in closed form.

#include "ions/vibrations.hpp"

#include <gmock/gmock.h>

#include "basic/units.hpp"

namespace cuttle {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// The atoms are of species 0, but for the first `others`.
Structure atoms_at(const std::vector<Vec3>& positions, const Cell& cell = {}, int others = 0) {
  Structure structure;
  structure.cell = cell;
  for (const Vec3 position : positions) structure.atoms.push_back({others-- > 0 ? 1 : 0, position, {}});
  return structure;
}

/// Turned and moved, so that no element of symmetry lies along an axis.
Structure askew(Structure molecule) {
  const Basis axes{{Vec3{2, 3, 6} / 7, Vec3{3, -6, 2} / 7, Vec3{6, 2, -3} / 7}};
  for (Atom& atom : molecule.atoms) atom.position = combine(axes, atom.position) + Vec3{0.3, -1, 2};
  return molecule;
}

Structure bent_triatomic() { return atoms_at({{0, 0, 0}, {0, 1.4, 1.1}, {0, -1.4, 1.1}}, {}, 1); }
Structure tetrahedron() { return atoms_at({{0, 0, 0}, {1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}, {}, 1); }
Structure linear_triatomic() { return atoms_at({{0, 0, 0}, {0, 0, 2}, {0, 0, -2}}, {}, 1); }
Structure ring_of(int atoms) {
  std::vector<Vec3> positions(atoms);
  for (int n = 0; n < atoms; ++n) positions[n] = {std::cos(2 * pi * n / atoms), std::sin(2 * pi * n / atoms), 0};
  return atoms_at(positions);
}
Structure diamond_cube() {
  std::vector<Vec3> positions;
  for (const Vec3 site : {Vec3{}, Vec3{0, 2, 2}, Vec3{2, 0, 2}, Vec3{2, 2, 0}})
    positions.insert(positions.end(), {site, site + Vec3{1, 1, 1}});
  return atoms_at(positions, Cell::crystal((4 * Tensor::unit()).rows));
}
Structure honeycomb_sheet() {
  return atoms_at({{0, 0, 1}, {0.5, 0.5 / std::sqrt(3), 1}},
                  {{{{1, 0, 0}, {0.5, std::sqrt(0.75), 0}, {0, 0, 9}}}, 3, 2});
}
Structure zigzag_wire() { return atoms_at({{0, 0.3, 0}, {1, 1.3, 0}}, {{{{2, 0, 0}, {0, 9, 0}, {0, 0, 8}}}, 3, 1}); }

/// Unit springs, at rest, join all atoms nearer than `reach`. Species 1 has the charge 1, and the other none.
ForceConstants spring_constants(const Structure& structure, std::span<const AtomSymmetry> symmetries, double reach) {
  const std::vector<Vec3> rest = structure.positions();
  std::vector<DisplacementResponse> responses;
  for (const Displacement& moved : plan_displacements(symmetries, 1e-4)) {
    DisplacementResponse response{moved, std::vector<Vec3>(rest.size()),
                                  structure.atoms[moved.atom].species * moved.vector};
    for (int atom = 0; atom < std::ssize(rest); ++atom)
      for (const Vec3 shift : structure.cell.translations(1)) {
        const Vec3 bond = rest[moved.atom] + shift - rest[atom], now = bond + moved.vector;
        if (atom != moved.atom && norm(bond) < reach) response.forces[atom] += (1 - norm(bond) / norm(now)) * now;
      }
    responses.push_back(response);
  }
  return fit_force_constants(responses, symmetries, std::ranges::count(structure.atoms, 1, &Atom::species));
}

std::vector<NormalMode> spring_modes(const Structure& structure, const std::vector<double>& masses, double reach) {
  std::vector<NormalMode> modes =
      normal_modes(spring_constants(structure, find_atom_symmetries(structure, {}, 1e-5), reach), structure, masses);
  std::erase_if(modes, [](const NormalMode& mode) { return mode.is_rigid; });
  return modes;
}

std::vector<double> squared_frequencies(const std::vector<NormalMode>& modes) {
  std::vector<double> squares;
  squares.reserve(modes.size());
  for (const NormalMode& mode : modes) squares.push_back(mode.frequency * mode.frequency);
  return squares;
}

TEST(AtomSymmetries, HaveTheOrderOfTheGroupAndGiveTheSameForceConstantsFromFewerDisplacements) {
  struct Example {
    Structure structure;
    std::size_t order, most_displacements;
    double reach;
  };
  for (const auto& [structure, order, most_displacements, reach] :
       {Example{bent_triatomic(), 4, 6, 9}, Example{askew(bent_triatomic()), 4, 6, 9},
        Example{askew(tetrahedron()), 24, 4, 9}, Example{askew(linear_triatomic()), 16, 3, 9},
        Example{askew(ring_of(5)), 20, 2, 9}, Example{diamond_cube(), 192, 1, 3},
        Example{honeycomb_sheet(), 24, 2, 0.9}, Example{zigzag_wire(), 8, 2, 1.5}}) {
    const std::vector<AtomSymmetry> symmetries = find_atom_symmetries(structure, {}, 1e-5);
    EXPECT_EQ(symmetries.size(), order);
    EXPECT_LE(plan_displacements(symmetries, 0.01).size(), most_displacements) << order;
    const ForceConstants few = spring_constants(structure, symmetries, reach);
    const ForceConstants all =
        spring_constants(structure, std::vector{AtomSymmetry::identity(structure.atoms.size())}, reach);
    EXPECT_GT(std::ranges::max(all.hessian), 0.5);
    EXPECT_THAT(few.hessian, Pointwise(DoubleNear(1e-7), all.hessian)) << order;
    EXPECT_THAT(flatten(few.born_charges), Pointwise(DoubleNear(1e-9), flatten(all.born_charges))) << order;
  }
}

TEST(AtomSymmetries, AreLoweredByMomentsAndByAShiftBeyondTheTolerance) {
  EXPECT_EQ(find_atom_symmetries(ring_of(4), std::vector{1.0, -1.0, 1.0, -1.0}, 1e-5).size(), 8);
  Structure water = bent_triatomic();
  water.atoms[1].position.y += 1e-3;
  EXPECT_EQ(find_atom_symmetries(water, {}, 1e-5).size(), 2);
  EXPECT_EQ(find_atom_symmetries(water, {}, 1e-2).size(), 4);
}

TEST(AtomSymmetries, MustMapTheKPointsOntoThemselves) {
  const Structure crystal = diamond_cube();
  KPoints kpoints;
  kpoints.points = {KPoint::at(crystal.cell.edges, {0, 0, 0.25}, 1)};
  const auto keeps = [&](const AtomSymmetry& one) { return preserves_kpoints(one.rotation, kpoints, crystal.cell); };
  EXPECT_EQ(std::ranges::count_if(find_atom_symmetries(crystal, {}, 1e-5), keeps), 192 / 3);
}

TEST(AtomSymmetries, AreLackingInTheDensityOfOnePiOrbital) {
  const Structure dimer = atoms_at({{0.1, 0, -1}, {0.1, 0, 1.1}}, {}, 1);
  const Mesh mesh =
      Mesh::finite((0.4 * Tensor::unit()).rows, {-10, -10, -10}, {21, 21, 21}, 1, [](Vec3) { return true; });
  const auto with_pi_electrons = [&](double in_x, double in_y) {
    std::vector<double> density(mesh.size());
    for (long point = 0; point < mesh.size(); ++point)
      for (const Atom& atom : dimer.atoms) {
        const Vec3 r = mesh.position(point) - atom.position;
        density[point] += (2 + in_x * r.x * r.x + in_y * r.y * r.y) * std::exp(-dot(r, r));
      }
    return has_symmetries(density, mesh, dimer, find_atom_symmetries(dimer, {}, 1e-5));
  };
  EXPECT_TRUE(with_pi_electrons(1.5, 1.5));
  EXPECT_FALSE(with_pi_electrons(2, 1));
}

TEST(NormalModes, OfAChainThatIsLeftSlightlyBentAreThoseOfTheStraightOne) {
  // Springs along the chain, and one that pulls the middle atom towards the line between the ends.
  ForceConstants constants{std::vector<double>(81), std::vector<Vec3>(9)};
  const auto add_spring = [&](int axis, double stiffness, std::array<double, 3> stretch) {
    for (int n = 0; n < 9; ++n)
      constants.hessian[(3 * (n / 3) + axis) * 9 + 3 * (n % 3) + axis] += stiffness * stretch[n / 3] * stretch[n % 3];
  };
  add_spring(2, 1, {1, -1, 0});
  add_spring(2, 1, {1, 0, -1});
  for (const int across : {0, 1}) add_spring(across, 0.1, {1, -0.5, -0.5});
  const auto squares = [&](double off_axis) {
    return squared_frequencies(
        normal_modes(constants, atoms_at({{off_axis, 0, 0}, {0, 0, 2}, {0, 0, -2}}), std::vector(3, 1.0)));
  };
  EXPECT_THAT(squares(0.08), Pointwise(DoubleNear(0.01), squares(0)));
  EXPECT_EQ(spring_modes(atoms_at({{0.2, 0, 0}, {0, 0, 2}, {0, 0, -2}}), {1, 1, 1}, 9).size(), 3);
}

TEST(NormalModes, OfADimerFollowFromItsReducedMass) {
  const double heavy = 3 * units::amu, light = units::amu, reduced = 0.75 * units::amu;
  const std::vector<NormalMode> modes = spring_modes(askew(atoms_at({{0, 0, 0}, {0, 0, 2}}, {}, 1)), {heavy, light}, 9);
  ASSERT_EQ(modes.size(), 1);
  EXPECT_NEAR(modes[0].frequency, 1 / std::sqrt(reduced), 1e-9);
  // The charged atom makes a quarter of the stretch.
  EXPECT_NEAR(modes[0].intensity(), 974.88 / 16 / 0.75, 1e-3);
}

TEST(NormalModes, LeaveOutTheFreeMotionsAlone) {
  EXPECT_THAT(squared_frequencies(spring_modes(askew(ring_of(3)), {1, 1, 1}, 9)),
              Pointwise(DoubleNear(1e-7), {1.5, 1.5, 3.0}));
  // Springs do not resist the bending of a line, but it is still a vibration.
  EXPECT_THAT(squared_frequencies(spring_modes(askew(linear_triatomic()), {2, 1, 1}, 3)),
              Pointwise(DoubleNear(1e-7), {0.0, 0.0, 1.0, 2.0}));
  EXPECT_THAT(squared_frequencies(spring_modes(honeycomb_sheet(), {1, 1}, 0.9)),
              Pointwise(DoubleNear(1e-7), {0.0, 3.0, 3.0}));
  EXPECT_THAT(squared_frequencies(spring_modes(zigzag_wire(), {1, 1}, 1.5)), Pointwise(DoubleNear(1e-7), {2.0, 2.0}));
}

}  // namespace
}  // namespace cuttle
