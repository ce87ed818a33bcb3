"""Ground states find their moments, converge with open shells and as metals, and warn of what is wrong with them."""

from harness import Case, main
from systems import FCC, KICK

POLARISED = "SpinComponents = spin_polarized\n"
SMEARED = "SmearingFunction = fermi_dirac\nSmearing = 0.01\n"


def block(name, *rows):
    return f"%{name}\n" + "".join(" | ".join(map(str, row)) + "\n" for row in rows) + "%\n"


def molecule(spacing, radius, *atoms):
    return f"Spacing = {spacing}\nRadius = {radius}\n" + block("Coordinates", *((f'"{a[0]}"', *a[1:]) for a in atoms))


def dimer(element, bond, spacing, radius):
    return molecule(spacing, radius, (element, 0, 0, -bond / 2), (element, 0, 0, bond / 2))


def fixed(up, down):
    """The input that fixes these occupations."""
    extra = len(up) - round(sum(up) + sum(down) + 0.4) // 2
    return f"ExtraStates = {extra}\n" + block("Occupations", up, down)


OXYGEN = dimer("O", 2.28, 0.35, 4.5)
HYDROGEN = dimer("H", 3, 0.5, 5) + POLARISED
ALUMINIUM = FCC + "a = 7.6\nSpacing = a/sqrt(2)/9\nKPointsUseSymmetries = yes\n" + \
    block("ReducedCoordinates", ('"Al"', 0, 0, 0)) + block("KPointsGrid", (4, 4, 4))


class Remarks(Case):
    def said(self, run, words):
        self.assertTrue(any(words in remark for remark in run["remarks"]), f"{words!r} is not in {run['remarks']}")

    def silent(self, run, words):
        self.assertFalse([remark for remark in run["remarks"] if words in remark])


class Moments(Remarks):
    def test_oxygen_is_a_triplet_without_spare_states_and_propagates_as_one(self):
        folder = self.folder(OXYGEN + POLARISED)
        run = folder.run()
        self.assert_close(run["magnetic_moment"], 2, 1e-9)
        self.assertEqual(run["occupations"], [[1] * 7, [1] * 5 + [0] * 2])
        self.said(run, "there are now 7")
        self.silent(run, "another spin")
        triplet = self.folder(OXYGEN + POLARISED + fixed([1] * 7, [1] * 5 + [0] * 2)).run()
        self.assert_close(run["energy.total"], triplet["energy.total"], 1e-8)
        later = folder.copy(KICK)
        for steps in (2, 4):
            moved = later.run(TDDeltaStrength=0, TDTimeStep=0.02, TDMaxSteps=steps)
            self.assert_close([moved["td.electrons"], moved["energy.total"]], [12, run["energy.total"]], 1e-5)

    def test_a_fixed_number_of_states_is_kept_with_a_warning(self):
        run = self.folder(molecule(0.4, 4.5, ("N", 0, 0, 0)) + POLARISED).run(TotalStates=3, MaximumIter=8, status=None)
        self.assertEqual(len(run["occupations"][0]), 3)
        self.said(run, "an empty level lies below a filled one")

    def test_too_few_states_for_the_moment_are_named_or_added(self):
        self.said(self.folder(OXYGEN + POLARISED).run(TotalStates=6), "end within an open shell")
        self.assert_close(self.folder(OXYGEN + POLARISED).run(ExtraStatesInPercent=10)["magnetic_moment"], 2, 1e-9)

    def test_stretched_hydrogen_leaves_the_triplet(self):
        singlet = self.folder(HYDROGEN).run(SpinComponents="unpolarized")
        for extra in (0, 1):
            run = self.folder(HYDROGEN).run(ExtraStates=extra)
            self.assert_close([run["energy.total"], run["magnetic_moment"]], [singlet["energy.total"], 0], 1e-8)
            self.assertEqual(len(run["occupations"][0]), 1 + extra)

    def test_libxcs_correlation_lets_electrons_into_an_empty_spin(self):
        run = self.folder(dimer("H", 1.4, 0.5, 5) + POLARISED).run(XCFunctional="gga_x_pw91 + gga_c_pw91")
        self.assert_close(run["magnetic_moment"], 0, 1e-9)

    def test_a_chosen_guess_is_kept_with_a_warning(self):
        run = self.folder(HYDROGEN).run(GuessMagnetDensity="ferromagnetic")
        self.assert_close(run["magnetic_moment"], 2, 1e-9)
        self.said(run, "a state of another spin is lower")

    def test_far_atoms_that_stay_parallel_are_named_and_can_be_opposed(self):
        far = dimer("H", 5.5, 0.5, 5) + POLARISED
        parallel = self.folder(far).run()
        self.said(parallel, "opposed moments may be lower")
        opposed = far + block("AtomsMagnetDirection", [1], [-1])
        self.assertLess(self.folder(opposed).run()["energy.total"], parallel["energy.total"] - 1e-4)
        self.said(self.folder(opposed).run(GuessMagnetDensity="paramagnetic"), "AtomsMagnetDirection has no effect")
        self.said(self.folder(opposed).run(SpinComponents="unpolarized"), "AtomsMagnetDirection has no effect")

    def test_iron_is_a_magnet_without_spare_states(self):
        iron = "PeriodicDimensions = 3\nSpacing = 0.29\nKPointsUseSymmetries = yes\n" + POLARISED + SMEARED + \
            block("LatticeParameters", [5.42] * 3) + block("KPointsGrid", (3, 3, 3)) + \
            block("LatticeVectors", (-0.5, 0.5, 0.5), (0.5, -0.5, 0.5), (0.5, 0.5, -0.5)) + \
            block("ReducedCoordinates", ('"Fe"', 0, 0, 0))
        run, roomy = self.folder(iron).run(), self.folder(iron).run(ExtraStates=8)
        self.assertGreater(run["magnetic_moment"], 1.5)
        self.assert_close([run["magnetic_moment"], run["energy.free"]],
                          [roomy["magnetic_moment"], roomy["energy.free"]], 1e-4)
        self.assertLessEqual(roomy["scf.iterations"], 15)


class OpenShells(Remarks):
    def test_atoms_are_spherical_and_obey_hunds_rule(self):
        third = [1 / 3] * 3
        for element, up, down in (("C", [1] + [2 / 3] * 3, [1, 0, 0, 0]), ("N", [1] * 4, [1, 0, 0, 0]),
                                  ("O", [1] * 4, [1] + third)):
            atom = molecule(0.35, 4.5, (element, 0, 0, 0)) + POLARISED
            run = self.folder(atom).run()
            self.assertLessEqual(run["scf.iterations"], 20)
            self.assert_close(run["occupations"], [up, down], 1e-3)
            self.assert_close(run["energy.total"], self.folder(atom + fixed(up, down)).run()["energy.total"], 1e-7)

    def test_an_unpolarised_atom_off_the_grid_converges(self):
        run = self.folder(molecule(0.5, 6, ("Si", 0.05, 0.1, 0.2))).run()
        self.assert_close(run["occupations"], [2] + [2 / 3] * 3, 0.1)
        self.said(run, "the highest shell is open")

    def test_an_atom_whose_s_and_d_levels_compete_keeps_its_moment(self):
        run = self.folder(molecule(0.36, 4, ("Ni", 0, 0, 0)) + POLARISED).run()
        self.assert_close(run["magnetic_moment"], 2, 1e-9)

    def test_platinum_keeps_the_moment_that_its_first_levels_lack(self):
        run = self.folder(molecule(0.45, 5, ("Pt", 0, 0, 0)) + POLARISED).run(ConvRelDens=1e-4)
        self.assert_close(run["magnetic_moment"], 2, 1e-9)

    def test_a_molecule_shares_its_shell_once_the_scf_has_stalled(self):
        self.assert_close(self.folder(OXYGEN).run()["occupations"], [2] * 5 + [1, 1], 1e-3)


class Tails(Case):
    def test_beckes_exchange_converges_in_a_large_box(self):
        """The first density ends within this box, and Becke's potential is infinite where a density crosses zero."""
        becke = "XCFunctional = gga_x_b88\nMaximumIter = 25\n"
        energies = [self.folder(dimer("H", 1.4, 0.5, radius) + becke).run()["energy.total"] for radius in (7, 10)]
        self.assert_close(*energies, 3e-4, "the energies")


class Metals(Remarks):
    def test_a_metal_without_smearing_is_named(self):
        for extra in (0, 2):
            self.said(self.folder(ALUMINIUM).run(ExtraStates=extra, MaximumIter=6, status=None), "a metal without")
        self.silent(self.folder(ALUMINIUM + SMEARED).run(ExtraStates=4), "a metal without")
        self.silent(self.folder(ALUMINIUM).run(ExcessCharge=1, a=14, Spacing=0.7), "a metal without")

    def test_a_slab_converges_as_fast_as_a_small_cell(self):
        layers = [('"Na"', 4 * (n % 2), 4 * (n % 2), 4 * n - 18 + 0.2 * (n == 0)) for n in range(10)]
        slab = "PeriodicDimensions = 3\nSpacing = 1\nExtraStates = 6\n" + SMEARED + \
            block("LatticeParameters", (8, 8, 64)) + block("KPointsReduced", (1, 0.25, 0.25, 0)) + \
            block("Coordinates", *layers)
        self.assertLessEqual(self.folder(slab).run()["scf.iterations"], 12)


class NetForce(Remarks):
    def test_a_coarse_grid_is_named_once_in_a_relaxation(self):
        water = molecule(0.45, 4, ("O", 0.1, 0.05, 0), ("H", 1.5, 1.1, 0), ("H", -1.4, 1.1, 0))
        run = self.folder(water).run(CalculationMode="go", GOMaxIter=2, status=None)
        self.assertEqual(sum("isolated system" in remark for remark in run["remarks"]), 1)

    def test_the_pull_of_a_field_on_an_ion_is_no_fault(self):
        ion = dimer("Na", 6, 0.8, 11) + "ExcessCharge = 1\n" + block("StaticElectricField", (0.009, 0, 0))
        run = self.folder(ion).run()
        self.assertGreater(sum(force[0] for force in run["forces"]), 0.008)
        self.silent(run, "isolated system")


if __name__ == "__main__":
    main()
