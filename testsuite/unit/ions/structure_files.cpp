#include <algorithm>
#include <string>

#include "basic/text_file.hpp"
#include "basic/units.hpp"
#include "octopus/input_system.hpp"
#include "support/input_files.hpp"

namespace cuttle {
namespace {

class StructureFiles : public testing::Test {
 protected:
  Input input_with(const std::string& name, const std::string& text, const std::string& more = "",
                   const std::string& variable = "StructureFile") const {
    return Input::from_text(variable + " = '" + files.write(name, text).string() + "'\n" + more);
  }
  Structure read(const std::string& name, const std::string& text, const std::string& more = "") const {
    return read_structure(input_with(name, text, more));
  }
  static std::string with(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }

  /// Wurtzite with a = 3.2 and c = 5.2 angstrom and u = 0.375, in any order and any cell of the lattice.
  static void expect_wurtzite(const Structure& structure, double tolerance = 1e-7) {
    const Basis edges{Vec3{3.2, 0, 0}, Vec3{-1.6, 1.6 * std::sqrt(3.0), 0}, Vec3{0, 0, 5.2}};
    EXPECT_EQ(structure.cell.periodic_axes, 3);
    EXPECT_THAT(structure.warnings, testing::IsEmpty());
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_LT(norm(structure.cell.edges[axis] / units::angstrom - edges[axis]), 1e-7);
    ASSERT_EQ(structure.atoms.size(), 4U);
    const std::pair<const char*, Vec3> sites[]{
        {"Ga", {1, 2, 0}}, {"Ga", {2, 1, 1.5}}, {"N", {1, 2, 1.125}}, {"N", {2, 1, 2.625}}};
    for (const auto& site : sites)
      EXPECT_TRUE(std::ranges::any_of(structure.atoms, [&](const Atom& atom) {
        return structure.species[atom.species] == site.first &&
               norm(structure.cell.folded(atom.position - combine(structure.cell.edges, site.second / 3))) < tolerance;
      })) << site.first;
  }

  test::InputFiles files;
  const std::string lattice = "3.2 0 0\n-1.6 2.771281292 0\n0 0 5.2\n";
  const std::string atoms =
      "Ga 0 1.847520861 0\nGa 1.6 0.923760431 2.6\nN 0 1.847520861 1.95\nN 1.6 0.923760431 4.55\n";
  const std::string xyz = "4\nLattice=\"3.2 0 0 -1.6 2.771281292 0 0 0 5.2\" pbc=\"T T T\"\n" + atoms;
  const std::string xsf = "# wurtzite\nCRYSTAL\nPRIMVEC\n" + lattice + "PRIMCOORD\n4 1\n" + atoms;
  const std::string poscar = "Ga N\n1.0\n" + lattice + R"(Ga N_s
2 2
Selective dynamics
Direct
0.333333333 0.666666667 0     F F F
0.666666667 0.333333333 0.5   T T F
0.333333333 0.666666667 0.375 T T T ! nitrogen
0.666666667 0.333333333 0.875 F F T
)";
  const std::string cif = R"(data_global
_journal_year 1900
data_GaN
_cell_length_a 3.2(1)
_cell_length_b 3.2(1)
_cell_length_c 5.200(12)
_cell_angle_alpha 90
_cell_angle_beta 90.
_cell_angle_gamma 120
_symmetry_space_group_name_H-M 'P 63 m c'
loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
_atom_site_occupancy
Ga1 0.3333 0.6667 0 1.0
N1 0.3333 0.6667 0.375(4) .
)";
  const std::string pdb = R"(CRYST1    3.200    3.200    5.200  90.00  90.00 120.00 P 63 m c
HETATM    1 GA   GAN     1       0.000   1.848   0.000  1.00  0.00          GA
HETATM    2  N   GAN     1       0.000   1.848   1.950  1.00  0.00           N
END
)";
};

TEST_F(StructureFiles, AllFormatsGiveTheSameCrystalHoweverTheyAreSaved) {
  for (const auto& [name, text] :
       {std::pair{"a.extxyz", xyz}, {"a.XSF", xsf}, {"CONTCAR.old", poscar}, {"a.cif", cif}, {"a.pdb", pdb}}) {
    SCOPED_TRACE(name);
    std::string windows = "\xEF\xBB\xBF";
    for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
    for (const std::string& saved : {text, to_lower(text), windows + "\r\n", text.substr(0, text.size() - 1)})
      expect_wurtzite(read(name, saved));
  }
}

TEST_F(StructureFiles, ACifGivesItsGroupInAnyWay) {
  const std::string symbol = "_symmetry_space_group_name_H-M 'P 63 m c'";
  const std::string operations =
      "loop_ _space_group_symop.operation_xyz x,y,z -y,x-y,z -x+y,-x,z '-x, -y, z+0.5' Y,-X+Y,1/2+Z x-y,x,z+.5";
  for (const std::string& group :
       {operations, std::string("_space_group_IT_number 186"), std::string("_space_group_name_Hall 'P 6c -2c'")})
    expect_wurtzite(read("a.cif", with(cif, symbol, group)));
  EXPECT_BAD_INPUT(read("a.cif", with(cif, symbol, with(operations, " x-y,x,z+.5", ""))), "no group");
  EXPECT_THAT(read("a.cif", with(cif, symbol, "")).warnings,
              testing::ElementsAre(testing::HasSubstr("no space group")));
}

TEST_F(StructureFiles, AmbiguitiesAreNamed) {
  EXPECT_BAD_INPUT(read("a.cif", with(cif, "0 1.0", "0 0.75(2)")), "site Ga1 has the partial occupancy 0.75");
  EXPECT_BAD_INPUT(read("a.cif", cif + "Al1 0.3333 0.6667 0 1\n"), "sites Ga1 and Al1");
  EXPECT_BAD_INPUT(read("a.cif", with(cif, "P 63 m c", "F d -3 m")), "two origin choices");
  EXPECT_BAD_INPUT(read("a.cif", with(cif, "P 63 m c", "F m -3 m")), "do not have the space group's symmetry");
  EXPECT_BAD_INPUT(read("a.cif", cif + with(cif.substr(cif.find("data_GaN")), "GaN", "hot")), "data_GaN, data_hot");
  EXPECT_BAD_INPUT(read("a.cif", with(cif, "0.375(4)", "?")), "_atom_site_fract_z is missing");
  EXPECT_BAD_INPUT(read("a.cif", with(cif, "'P 63 m c'", "'P 63 m c")), "a.cif:10");
  EXPECT_THAT(read("a.cif", cif + "_chemical_formula_sum 'Ga H N'").warnings,
              testing::ElementsAre(testing::HasSubstr("has H in its formula")));
  EXPECT_BAD_INPUT(read("a.pdb", with(pdb, "1.950  1.00", "1.950  0.50")), "site 2 (N) has the partial occupancy 0.5");
  EXPECT_BAD_INPUT(read("a.pdb", with(pdb, " N   GAN", " N  AGAN")), "alternate location");
  EXPECT_BAD_INPUT(read("a.pdb", with(pdb, "GAN     1   ", "GAN 1")), "a.pdb:2: a PDB file has fixed columns");
  EXPECT_BAD_INPUT(read("POSCAR", with(with(poscar, "Ga N_s\n", ""), "Ga N", "wurtzite")),
                   "does not name its elements");
  EXPECT_BAD_INPUT(read("POSCAR", with(poscar, "2 2", "2 1")), "POSCAR:13: wrong atom count");
  EXPECT_BAD_INPUT(read("a.xsf", with(xsf, "4 1", "3 1")), "wrong atom count");
  EXPECT_BAD_INPUT(read("a.xyz", with(xyz, "T T T", "T F T")), "(pbc) are not the first");
  EXPECT_BAD_INPUT(read("a.txt", xyz), "does not tell the format");
  EXPECT_THAT(read("a.xyz", xyz + xyz).warnings, testing::ElementsAre(testing::HasSubstr("several frames")));
}

TEST_F(StructureFiles, APoscarHasAScaleAndFlags) {
  const std::string halved = with(poscar, lattice, "1.6 0 0\n-0.8 1.385640646 0\n0 0 2.6\n");
  for (const char* scale : {"2", "2 2 2", "-46.1141207"}) expect_wurtzite(read("a.vasp", with(halved, "1.0", scale)));
  const Input input = input_with("POSCAR", poscar);
  EXPECT_THAT(read_constraints(input, read_structure(input)),
              testing::ElementsAre(FixedAxes{true, true, true}, FixedAxes{false, false, true}, FixedAxes{},
                                   FixedAxes{true, true, false}));
  expect_wurtzite(read("POSCAR", with(poscar, "T T F", "F T F")));
  EXPECT_BAD_INPUT(read("POSCAR", with(poscar, "T T F", "F T F"), "CalculationMode = go"), "POSCAR:11: these flags");

  const Input masked =
      input_with("a.xyz", "2\nProperties=species:S:1:pos:R:3:tags:I:1:move_mask:L:3\nH 0 0 0 0 T F T\nH 0 0 1 0 F F F");
  EXPECT_THAT(read_constraints(masked, read_structure(masked)),
              testing::ElementsAre(FixedAxes{false, true, false}, FixedAxes{true, true, true}));
}

TEST_F(StructureFiles, TheColumnsOfAnXyzFileMayComeInAnyOrder) {
  const Structure plain = read("a.xyz", "2\n\nSi 0 0 0\nC 1 2 3");
  for (const char* text : {"2\nProperties=id:I:1:pos:R:3:species:S:1\n1 0 0 0 Si\n2 1 2 3 C",
                           "2\nProperties=Z:I:1:forces:R:3:pos:R:3\n14 7 7 7 0 0 0\n6 7 7 7 1 2 3"}) {
    EXPECT_EQ(read("a.xyz", text).species, plain.species);
    EXPECT_EQ(read("a.xyz", text).positions(), plain.positions());
  }
}

TEST_F(StructureFiles, TheFileSetsThePeriodicAxesUnlessTheInputDoes) {
  EXPECT_EQ(read("a.xyz", with(xyz, "T T T", "T T F")).cell.periodic_axes, 2);
  EXPECT_EQ(read("a.xyz", with(xyz, "T T T", "F F F")).cell.periodic_axes, 0);
  EXPECT_EQ(read_periodic_axes(input_with("a", with(xsf, "CRYSTAL", "SLAB"), "", "XSFCoordinates")), 2);
  EXPECT_EQ(read("a.cif", cif, "PeriodicDimensions = 2").cell.periodic_axes, 2);
  const Structure listed = read_structure(input_with("a", pdb, "", "PDBCoordinates"));
  EXPECT_EQ(listed.cell.periodic_axes, 0);
  EXPECT_EQ(listed.atoms.size(), 2U);

  const Structure cubic = read("POSCAR", poscar, "%LatticeParameters\n9 | 9 | 8\n%");
  EXPECT_LT(norm(cubic.atoms[2].position - Vec3{3, 6, 3}), 1e-7);
  EXPECT_THAT(cubic.warnings, testing::ElementsAre(testing::HasSubstr("keep their fractional")));
}

TEST_F(StructureFiles, ASlabThatTheBoundaryCutsIsJoined) {
  const Structure slab =
      read("POSCAR", "\n1\n3 0 0\n0 3 0\n0 0 20\nC\n2\nD\n0 0 0.05\n0 0 0.95\n", "PeriodicDimensions = 2");
  EXPECT_NEAR(slab.atoms[0].position.z - slab.atoms[1].position.z, 2 * units::angstrom, 1e-12);
}

TEST_F(StructureFiles, AnAnimationGivesTheStepThatIsAskedFor) {
  const std::string text = "ANIMSTEPS 2\nATOMS 1\n1 0 0 1 9 9 9\nATOMS 2\n8 0 0 2 9 9 9\n";
  const Structure second = read_structure(input_with("a", text, "XSFCoordinatesAnimStep = 2", "XSFCoordinates"));
  EXPECT_THAT(second.species, testing::ElementsAre("O"));
  EXPECT_EQ(second.atoms[0].position.z, 2 * units::angstrom);
  EXPECT_BAD_INPUT(read("a.axsf", text, "XSFCoordinatesAnimStep = 3"), "beyond the file's 2 step");
}

}  // namespace
}  // namespace cuttle
