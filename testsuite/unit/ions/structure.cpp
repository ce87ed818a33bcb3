#include "ions/structure.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "basic/units.hpp"
#include "octopus/input_system.hpp"
#include "support/crystals.hpp"

namespace cuttle {
namespace {

using test::refuses;

Structure structure_of(const std::string& text) { return read_structure(Input::from_text(text)); }

Structure structure_of_xyz(const std::string& contents, const std::string& more = "") {
  const struct File {
    std::string path = testing::TempDir() + "cuttle-" + std::to_string(getpid()) + "-atoms.xyz";
    ~File() { std::filesystem::remove(path); }
  } file;
  std::ofstream(file.path, std::ios::binary) << contents;
  return structure_of("XYZCoordinates = '" + file.path + "'\n" + more);
}

const std::string carbon_monoxide = "%Coordinates\n'c' | 0 | 0 | -1 | no\n'O' | 0 | 0 | 1\n%\n";

TEST(Structure, ReadsBlocks) {
  const Structure molecule = structure_of(carbon_monoxide);
  EXPECT_THAT(molecule.species, testing::ElementsAre("C", "O"));
  EXPECT_FALSE(molecule.cell.is_periodic() || molecule.atoms[0].moves);
  EXPECT_TRUE(molecule.atoms[1].moves);
  EXPECT_LT(norm(structure_of(test::primitive_silicon).atoms[1].position - Vec3{2.565, 2.565, 2.565}), 1e-14);
}

TEST(Structure, OrdinaryXyzFilesReadAlike) {
  for (const char* text : {
           "2\nNaCl\nNa 0 0 0.001\nCl 0 2.5 0\n",
           "\xEF\xBB\xBF 2\r\n\r\nNA\t0\t0\t1.0d-3\r\ncl 0 +2.5 0",
           "2\nLattice=\"5 0 0 0 5 0 0 0 5\" Properties=species:S:1:pos:R:3:tags:I:1\nNa 0 0 1e-3 7\nCl 0 2.5 0 "
           "8\n\n\n",
           "\n2\n\xC3\x85ngstr\xC3\xB6m\n11 0 0 .001\n\n17 0 2.5 0\n2\nnext frame\n11 1 1 1\n17 2 2 2\n",
       }) {
    const Structure structure = structure_of_xyz(text);
    EXPECT_THAT(structure.species, testing::ElementsAre("Na", "Cl"));
    EXPECT_EQ(structure.positions(),
              (std::vector{units::angstrom * Vec3{0, 0, 1e-3}, units::angstrom * Vec3{0, 2.5, 0}}));
  }
  EXPECT_EQ(structure_of_xyz("1\n\nH 1 2 3", "UnitsXYZFiles = bohr_units").atoms[0].position, (Vec3{1, 2, 3}));
}

TEST(Structure, TheLatticeOfAnXyzFileIsUsedOrWarnedOf) {
  using testing::ElementsAre;
  using testing::HasSubstr;
  const std::string crystal = "UnitsXYZFiles = bohr_units\nPeriodicDimensions = 3\n";
  const auto file = [](const std::string& comment) { return "1\n" + comment + "\nH 0 0 0\n"; };
  const std::string lattice = "Lattice=\"4 0 0 1 5 0 0 0 6\"";
  for (const std::string& comment : std::vector<std::string>{
           lattice, "units=b pbc=\"T T T\"\t" + lattice + "\r", "LATTICE = '4 0 0 1 5 0 0 0 6' pbc=[True, True, True]",
           "superlattice=2 lattice=[[4, 0, 0], [1, 5, 0], [0, 0, 6]]"}) {
    const Structure structure = structure_of_xyz(file(comment), crystal);
    EXPECT_EQ(structure.cell.edges, (Basis{{{4, 0, 0}, {1, 5, 0}, {0, 0, 6}}})) << comment;
    EXPECT_THAT(structure.warnings, ElementsAre());
  }
  EXPECT_EQ(structure_of_xyz(file(lattice), "PeriodicDimensions = 3").cell.edges[0].x, 4 * units::angstrom);

  const auto warnings = [&](const std::string& comment, const std::string& more) {
    return structure_of_xyz(file(comment), more).warnings;
  };
  EXPECT_THAT(warnings(lattice, ""), ElementsAre(HasSubstr("PeriodicDimensions = 3")));
  EXPECT_THAT(warnings(lattice + " pbc=\"T T F\"", crystal), ElementsAre(HasSubstr("pbc")));
  EXPECT_THAT(warnings(lattice, crystal + "Lsize = 3"), ElementsAre(HasSubstr("another lattice")));
  EXPECT_THAT(warnings(lattice, crystal + "%LatticeVectors\n4|0|0\n5|5|0\n0|0|-6\n%"), ElementsAre());
  EXPECT_THAT(warnings("units=b", ""), ElementsAre(HasSubstr("bohr_units")));
  EXPECT_THAT(warnings("fcc, lattice = 5.43 A", ""), ElementsAre());
  EXPECT_THAT([&] { warnings("Lattice=\"4 0 0 0 5 0 0 0\"", crystal); }, refuses("atoms.xyz:2", "nine"));
  EXPECT_THAT([&] { warnings("Lattice=\"4 0 0 0 5 0 0 0 0\"", crystal); }, refuses("XYZCoordinates", "flat"));
}

TEST(Structure, XyzMistakesGiveTheLine) {
  const auto expect_refused = [](const char* text, const char* place, const char* cause) {
    EXPECT_THAT([&] { structure_of_xyz(text); }, refuses(place, cause));
  };
  expect_refused("", "atoms.xyz:1", "number of atoms");
  expect_refused("3\n\nH 0 0 0\nH 0 0 1\n", "atoms.xyz:4", "wrong atom count");
  expect_refused("1\n\nH 0 0 0\nH 0 0 1\n", "atoms.xyz:4", "wrong atom count");
  expect_refused("99999999999\n\n", "atoms.xyz:1", "limit");
  expect_refused("2\n\nH 0 0 0\nQq 0 0 1\n", "atoms.xyz:4", "unknown element 'Qq'");
  expect_refused("1\n\n200 0 0 0\n", "atoms.xyz:3", "atomic number");
  expect_refused("1\n\nH 0 nan 0\n", "atoms.xyz:3", "finite");
  expect_refused("1\n\nH 0 1e308 0\n", "atoms.xyz:3", "limit");
  expect_refused("1\n\nH 0 0\n", "atoms.xyz:3", "three numbers");
  expect_refused("1\nProperties=id:I:1:pos:R:3\n1 0 0 0", "atoms.xyz:2", "Properties");
  expect_refused("3\n\nH 0 0 0\nH 0 0 1\nO 0 0 0\n", "atoms.xyz:5", "same spot as atom 1");
  EXPECT_THAT([] { structure_of("\nXYZCoordinates = 'absent.xyz'"); }, refuses(":2", "absent.xyz"));
}

TEST(Structure, BlockMistakesGiveTheLine) {
  EXPECT_THAT([] { structure_of("%Coordinates\n'H'|0|0|0\n'Xx'|0|0|1\n%"); }, refuses(":3", "unknown element"));
  EXPECT_THAT([] { structure_of("%Coordinates\n'H'|0|0\n%"); }, refuses(":2", "3 columns"));
  EXPECT_THAT([] { structure_of("%ReducedCoordinates\n'H'|0|0|0\n%"); }, refuses("PeriodicDimensions"));
  EXPECT_THAT([] { structure_of(carbon_monoxide + "PeriodicDimensions = 2"); }, refuses("LatticeParameters"));
  EXPECT_THAT([] { structure_of(carbon_monoxide + "XYZCoordinates = 'a'"); }, refuses("only one"));
  EXPECT_THAT([] { structure_of(test::fcc_cell + "%ReducedCoordinates\n'H'|0|0.5|0\n'H'|2|-0.5|-1e-6\n%"); },
              refuses(":12", "periodic image of atom 1"));
}

TEST(Structure, OnlyAnUnchargedPotentialMaySitOnAnAtom) {
  const std::string text =
      "%Species\n'Trap' | species_user_defined | potential_formula | 'r^2' | valence | q\n%\n"
      "%Coordinates\n'H'|0|0|0\n'trap'|0|0|0\n%";
  EXPECT_THAT(structure_of("q = 0\n" + text).species, testing::ElementsAre("H", "Trap"));
  EXPECT_THAT([&] { structure_of("q = 1\n" + text); }, refuses("same spot"));
}

TEST(Structure, TakesAHundredThousandAtoms) {
  std::string text = "100000\n\n";
  for (int i = 0; i < 100'000; ++i)
    text += "H " + std::to_string(i % 50) + " " + std::to_string(i / 50 % 50) + " " + std::to_string(i / 2500) + "\n";
  EXPECT_EQ(structure_of_xyz(text).atoms.size(), 100'000U);
}

TEST(Structure, VelocitiesAndConstraints) {
  const std::vector<double> masses{2e4, 3e4, 2e4, 5e4};
  const Input given = Input::from_text(carbon_monoxide + "%Velocities\n'C'|1|1|1\n'O'|0|0.01|0\n%\n" +
                                       "%GOConstrains\n'C'|0|0|0\n'O'|1|0|0\n%");
  Structure molecule = read_structure(given);
  read_velocities(given, masses, molecule);
  EXPECT_EQ(molecule.atoms[0].velocity, Vec3{});
  EXPECT_EQ(molecule.atoms[1].velocity, (Vec3{0, 0.01, 0}));
  EXPECT_THAT(read_constraints(given, molecule),
              testing::ElementsAre(std::array{true, true, true}, std::array{true, false, false}));
  EXPECT_THAT([&] { read_velocities(Input::from_text("%Velocities\n'O'|0|0|0\n%"), masses, molecule); },
              refuses("wrong atom count"));
  EXPECT_THAT([&] { read_velocities(Input::from_text("%Velocities\n'O'|0|0|0\n'C'|0|0|0\n%"), masses, molecule); },
              refuses(":2", "order"));

  Structure crystal = structure_of(test::cubic_aluminium);
  read_velocities(Input::from_text("RandomVelocityTemp = 300"), masses, crystal);
  Vec3 momentum;
  double kinetic = 0;
  for (int i = 0; i < 4; ++i) {
    momentum += masses[i] * crystal.atoms[i].velocity;
    kinetic += masses[i] * dot(crystal.atoms[i].velocity, crystal.atoms[i].velocity) / 2;
  }
  EXPECT_LT(norm(momentum), 1e-12);
  EXPECT_NEAR(kinetic, 1.5 * 4 * 300 * units::kelvin, 1e-15);
}

TEST(Cell, HasTheLengthsAndAnglesAskedFor) {
  const auto cell_of = [](const std::string& text) {
    return read_cell(Input::from_text("PeriodicDimensions = 3\n" + text)).edges;
  };
  for (const Int3 angles : {Int3{90, 90, 120}, {60, 60, 60}, {80, 95, 107}}) {
    const Basis cell = cell_of("%LatticeParameters\n4|5|6\n" + std::to_string(angles[0]) + "|" +
                               std::to_string(angles[1]) + "|" + std::to_string(angles[2]) + "\n%");
    EXPECT_GT(determinant(cell), 0);
    for (int i = 0; i < 3; ++i) {
      const Vec3 a = cell[(i + 1) % 3], b = cell[(i + 2) % 3];
      EXPECT_NEAR(norm(cell[i]), 4 + i, 1e-13);
      EXPECT_NEAR(std::acos(dot(a, b) / norm(a) / norm(b)) * 180 / pi, angles[i], 1e-11);
    }
  }
  EXPECT_EQ(cell_of("Lsize = 3"), (Basis{{{6, 0, 0}, {0, 6, 0}, {0, 0, 6}}}));
  EXPECT_THAT([&] { cell_of("%LatticeParameters\n4|5|6\n130|130|130\n%"); }, refuses(":4", "angles"));
  EXPECT_THAT([&] { cell_of("%LatticeVectors\n1|0|0\n0|1|0\n1|1|0\n%"); }, refuses("flat"));
  EXPECT_THAT([&] { cell_of(""); }, refuses("LatticeParameters"));
}

}  // namespace
}  // namespace cuttle
