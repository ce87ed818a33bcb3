"""An input with nothing but atoms gets a grid on which the answer is right."""

import math
import re

from harness import Case, main
from systems import FCC

ANGSTROM = 1.8897261
HYDROGEN = '%Coordinates\n "H" | 0.05 | 0.02 | -0.72\n "H" | 0.05 | 0.02 | 0.72\n%\n'
ALUMINIUM = FCC + 'a = 7.5\n%ReducedCoordinates\n "Al" | 0 | 0 | 0\n%\n'
SILICON = FCC + 'a = 10.2\n%ReducedCoordinates\n "Si" | 0 | 0 | 0\n "Si" | 0.25 | 0.25 | 0.25\n%\n'
WATER = '%Coordinates\n "O" | 0.03 | 0.05 | 0.07\n "H" | 1.5 | 1.15 | 0.1\n "H" | -1.4 | 1.2 | 0\n%\n'


def chosen(run):
    """The variables that the log says were chosen."""
    return dict(re.findall(r"^  (\w+) = (.*)$", run.log, re.M))


class Choices(Case):
    def check(self, text, **variables):
        return chosen(self.folder(text).run("check", **variables))

    def test_whatever_the_input_sets_wins(self):
        own = {"Spacing": 0.4, "Radius": 5, "DerivativesOrder": 3, "FilterPotentials": "filter_ts", "ConvRelDens": 1e-4}
        self.assertEqual(set(self.check(HYDROGEN)), set(own))
        run = self.folder(HYDROGEN).run("check", Accuracy="high", **own)
        self.assertEqual(chosen(run), {})
        self.assertIn("spacing 0.4000", run.log)

    def test_an_input_with_a_spacing_is_left_alone(self):
        self.assertNotIn("Accuracy", self.folder(ALUMINIUM).run("check", Spacing=0.5).log)

    def test_each_level_is_finer(self):
        low, normal, high = (self.check(WATER, Accuracy=level) for level in ("low", "normal", "high"))
        self.assertEqual(self.check(WATER), normal)
        for coarse, fine in (low, normal), (normal, high):
            self.assertLess(float(fine["Spacing"]), float(coarse["Spacing"]))
            self.assertGreater(float(fine["Radius"]), float(coarse["Radius"]))

    def test_a_crystal_gets_k_points_and_smearing_unless_it_has_them(self):
        choices = self.check(ALUMINIUM)
        self.assertEqual(choices["KPointsGrid"], "14 | 14 | 14")
        self.assertIn("ExtraStates", choices)
        choices = self.check(SILICON + "ExtraStates = 0\n%KPointsGrid\n 2 | 2 | 2\n%\n")
        self.assertFalse({"KPointsGrid", "SmearingFunction"} & set(choices))
        self.assertEqual(choices["KPointsUseSymmetries"], "yes")

    def test_a_sheet_whose_file_gives_no_height_gets_one(self):
        folder = self.folder('StructureFile = "sheet.xyz"\n')
        folder.write("sheet.xyz", '1\nLattice="3 0 0 0 3 0 0 0 0" pbc="T T F"\nAl 0 0 0\n')
        self.assertGreater(float(chosen(folder.run("check"))["Lsize"].split("|")[2]), 7)

    def test_every_shape_of_box_gets_a_size(self):
        for shape, size in ("sphere", "Radius"), ("cylinder", "Xlength"), ("parallelepiped", "Lsize"):
            self.assertIn(size, self.check(HYDROGEN, BoxShape=shape))
        self.assertIn("Lsize", self.check(HYDROGEN + "PeriodicDimensions = 2\n%LatticeParameters\n 5 | 6\n%\n"))

    def test_a_model_needs_its_own_grid(self):
        model = '%Species\n "H" | species_soft_coulomb | softening | 1 | valence | 1\n%\n'
        self.assertIn("Set Spacing", self.folder(HYDROGEN + model).run("check", status=2).log)

    def test_a_grid_too_coarse_for_the_soft_filter_is_named(self):
        self.assertIn("too coarse", self.folder(WATER).run("check", Accuracy="normal", Spacing=0.5).log)


class Results(Case):
    def test_oxygen_hardly_feels_a_coarse_grid(self):
        """The energy is that of the unfiltered potential at 0.133 bohr. With filter_ts the force is 0.1."""
        atom = ('PeriodicDimensions = 3\n%LatticeParameters\n 4.8 | 4.8 | 4.8\n%\n%KPointsGrid\n 1 | 1 | 1\n%\n'
                '%Coordinates\n "O" | 0.06 | 0.06 | 0.06\n%\n'
                "SmearingFunction = fermi_dirac\nSmearing = 0.02\nExtraStates = 3\n")
        run = self.folder(atom).run(Accuracy="normal", Spacing=0.24, DerivativesOrder=8)
        self.assert_close(run["forces"], [0, 0, 0], 5e-4, "the forces")
        self.assert_close(run["energy.free"], -15.7236, 5e-3, "the energies")

    def test_hydrogen_has_the_energy_of_the_lda(self):
        """PySCF gives -1.1376 Ha with these potentials and a large basis."""
        self.assert_close(self.folder(HYDROGEN).run()["energy.total"], -1.1376, 2e-3, "the energies")

    def test_a_crystal_goes_on_to_a_propagation(self):
        crystal = self.folder(SILICON + "Accuracy = low\n%KPointsGrid\n 1 | 1 | 1\n%\n")
        energy = crystal.run()["energy.total"]
        self.assert_close(crystal.run(CalculationMode="td", TDMaxSteps=3)["energy.total"], energy, 1e-6, "the energies")


class SlowResults(Case):
    def test_water_relaxes_to_the_geometry_of_the_lda(self):
        """Converged in the LDA, it has 0.971 angstrom and 104.9 degrees."""
        run = self.folder(WATER).run(CalculationMode="go")
        oxygen, *others = run["positions"]
        bonds = [math.dist(oxygen, other) for other in others]
        self.assert_close([bond / ANGSTROM for bond in bonds], [0.971, 0.971], 0.005, "the bonds")
        self.assert_close(math.degrees(2 * math.asin(math.dist(*others) / sum(bonds))), 104.9, 0.5, "the angles")
        self.assert_close([sum(axis) for axis in zip(*run["forces"])], [0, 0, 0], 1e-3, "the net forces")


if __name__ == "__main__":
    main()
