"""Meta-GGAs, in the ground state and in propagation."""

from harness import main
from systems import FCC, KICK, SODIUM
from test_forces import HYDRIDE, K_POINTS, SILICON, SPHERE
from test_stress import Strains

R2SCAN = "XCFunctional = mgga_x_r2scan + mgga_c_r2scan\n"
TPSS = "XCFunctional = mgga_x_tpss + mgga_c_tpss\n"
TB09 = "XCFunctional = mgga_x_tb09 + lda_c_pz\n"
UNFILTERED = "FilterPotentials = filter_none\nSpeciesProjectorSphereThreshold = 1e-7\n"
# It has two states, so that tau is not von Weizsaecker's.
MAGNESIUM_HYDRIDE = """\
BoxShape = sphere
Radius = 6.4
Spacing = 0.8
%Coordinates
 "Mg" | 0.1 | -0.2 | 0.15
 "H" | 0.3 | 0.4 | 3
 "H" | -0.5 | 0.9 | -2.7
%
ConvRelDens = 1e-8
"""
DIAMOND = FCC + """\
a = 10.26
%ReducedCoordinates
 "Si" | 0 | 0 | 0
 "Si" | 0.25 | 0.25 | 0.25
%
%KPointsGrid
 2 | 2 | 2
%
"""
COARSE = "Spacing = a/sqrt(2)/12*1.0001\nConvRelDens = 1e-9\n"
STEP_IN_A = "CalculationMode = td\nTDOutput = energy + total_current\n%GaugeVectorField\n 0 | 0 | 3\n%\n"


def energies(folder):
    return [row[2] for row in folder.table("td.general/energy")]


class GroundStates(Strains):
    def test_the_magnesium_dimer_has_pyscfs_energies(self):
        """PySCF with gth-pade-q2, and even-tempered Gaussians up to f."""
        dimer = self.folder(f"{UNFILTERED}{R2SCAN}Radius = 10\nSpacing = 0.6\nConvRelDens = 1e-4\n"
                            '%Coordinates\n "Mg" | 0 | 0 | -3\n "Mg" | 0 | 0 | 3\n%\n').run()
        # The LDA is 6.5 mHa higher, and the box is worth 0.5.
        self.assert_close(dimer["energy.total"], -1.680624, 5e-4, "the energies")
        self.assert_close(dimer["eigenvalues"][0], [-0.221335, -0.153126], 1.5e-3, "the levels")

    def test_tb09_gives_silicon_the_levels_of_octopus(self):
        """Octopus 13, with the same potentials and grid. The bands come from the stored density and tau."""
        grid = "Spacing = a/sqrt(2)/18*1.0001\nKPointsUseSymmetries = yes\n"
        folder = self.ground_state(DIAMOND + TB09 + UNFILTERED + grid)
        levels = folder.run(CalculationMode="unocc", ExtraStates=1)["eigenvalues"][0]
        self.assert_close(levels, [-0.278848, 0.137752, 0.137752, 0.137761, 0.270237], 1e-3, "the levels")

    def test_two_spins_change_nothing_in_a_closed_shell(self):
        text = f"{MAGNESIUM_HYDRIDE}{R2SCAN}ConvRelDens = 1e-6\n"
        two = self.folder(text + "SpinComponents = spin_polarized\n%Occupations\n 1 | 1\n 1 | 1\n%\n").run()
        self.assert_close(two["energy.total"], self.folder(text).run()["energy.total"], 1e-7, "the energies")

    def test_a_run_may_start_from_another_functional_but_bands_may_not(self):
        folder = self.ground_state(SODIUM).copy(R2SCAN)
        self.assertIn("lacks the kinetic energy density", folder.run(CalculationMode="unocc", status=2).log)
        fresh = self.folder(SODIUM + R2SCAN).run()
        self.assert_close(folder.run()["energy.total"], fresh["energy.total"], 1e-8, "the energies")

    def test_what_is_refused(self):
        for text, cause in [(SODIUM + TB09, "PeriodicDimensions = 3"),
                            (SODIUM + R2SCAN + "SICCorrection = sic_adsic\n", "cannot correct a meta-GGA"),
                            (SODIUM + R2SCAN + "%StaticMagneticField\n 0 | 0 | 1\n%\n", "StaticMagneticField"),
                            (SODIUM + R2SCAN + KICK + "TDMaxSteps = 1\nXCUseGaugeIndependentKED = no\n", "always"),
                            (DIAMOND + COARSE + TB09 + "CalculationMode = go\n", "no forces"),
                            (DIAMOND + COARSE + TB09 + "CalculationMode = td\nMoveIons = yes\n", "no forces")]:
            with self.subTest(cause):
                self.assertIn(cause, self.folder(text).run("check", status=2).log)


class Propagation(Strains):
    def test_a_molecule_at_rest_stays_so_and_a_kicked_one_keeps_its_energy(self):
        ground = self.ground_state(MAGNESIUM_HYDRIDE + R2SCAN)
        still = ground.copy("CalculationMode = td\n")
        still.run(TDMaxSteps=20)
        self.assert_close(energies(still), [energies(still)[0]] * 21, 1e-8, "the energies at rest")

        whole, resumed = ground.copy(KICK), ground.copy(KICK)
        whole.run(TDMaxSteps=40)
        # The sum rule: a kick k gives N electrons the energy N k^2 / 2, which the projectors change by a fifth.
        self.assert_close(energies(whole)[10] - energies(whole)[0], 4 * 0.05**2 / 2, 1e-3, "the kick's energy")
        self.assert_close(energies(whole)[40], energies(whole)[10], 1e-6, "the energies after the kick")
        resumed.run(TDMaxSteps=25)
        resumed.run(TDMaxSteps=40)
        self.assert_same_tables(resumed, whole, 1e-10)

    def test_a_constant_vector_potential_does_what_a_kick_does(self):
        """The two differ by the gauge alone."""
        ground = self.ground_state(MAGNESIUM_HYDRIDE + R2SCAN)
        kicked = ground.copy(KICK)
        shifted = ground.copy('CalculationMode = td\n%TDFunctions\n "on" | tdf_cw | 0.05*c\n%\n'
                              '%TDExternalFields\n vector_potential | 0 | 0 | 1 | 0 | "on"\n%\n')
        for folder in kicked, shifted:
            folder.run(TDMaxSteps=30, TDTimeStep=0.05)
        dipoles = kicked.table("td.general/multipoles")
        self.assertGreater(abs(dipoles[-1][5] - dipoles[0][5]), 0.1)
        self.assert_close(shifted.table("td.general/multipoles"), dipoles, 1e-8, "the dipoles")

    def test_a_crystals_current_is_the_same_with_symmetry(self):
        currents = []
        for use in "no", "yes":
            symmetry = f"KPointsUseSymmetries = {use}\n%SymmetryBreakDir\n 0 | 0 | 1\n%\n"
            folder = self.ground_state(DIAMOND + COARSE + TB09 + symmetry).copy(STEP_IN_A)
            folder.run(TDMaxSteps=15)
            currents.append([row[2:5] for row in folder.table("td.general/total_current")])
        self.assertGreater(abs(currents[0][-1][2]), 0.01)
        self.assert_close(*currents, 1e-7, "the currents")


class SlowMpiMetaGga(Strains):
    def test_every_split_gives_the_same_ground_state_and_current(self):
        text = (f"{FCC}{R2SCAN}a = 10.26\nSpacing = 0.61\nConvRelDens = 1e-8\nKPointsUseTimeReversal = no\n"
                '%KPointsGrid\n 3 | 1 | 1\n%\n%ReducedCoordinates\n "Si" | 0.01 | 0 | 0\n "Si" | 1/4 | 1/4 | 1/4\n%\n')

        def results(**split):
            folder = self.folder(text + "Output = stress\n")
            ground = folder.run(**split)
            folder = folder.copy(STEP_IN_A)
            folder.run(TDMaxSteps=5, **split)
            return [ground[key] for key in ("energy.total", "forces", "stress")] + [folder.tables()["total_current"]]

        alone = results()
        for split in "ParKPoints", "ParStates", "ParDomains":
            self.assert_close(results(ranks=3, **{split: 3}), alone, 1e-6, f"the results with {split}")


class SlowMetaGga(Strains):
    def test_molecules_and_open_shells_converge_on_the_default_grid(self):
        methane = [("C", 0, 0, 0)] + [("H", 1.19 * x, 1.19 * y, 1.19 * x * y) for x in (-1, 1) for y in (-1, 1)]
        for atoms, radius in (methane, 5.5), ([("O", 0, 0, 0)], 5), ([("Li", 0, 0, 0)], 7):
            rows = "".join(f' "{name}" | {x} | {y} | {z}\n' for name, x, y, z in atoms)
            spin = "SpinComponents = spin_polarized\n" if len(atoms) == 1 else ""
            run = self.folder(f"{R2SCAN}{spin}{self.pseudodojo()}%Coordinates\n{rows}%\n").run(Radius=radius)
            self.assertLessEqual(run["scf.iterations"], 18)

    def test_a_narrow_core_does_not_feel_the_grid(self):
        atom = (f"{R2SCAN}{self.pseudodojo()}BoxShape = sphere\nRadius = 5.5\n"
                '%Coordinates\n "O" | 0.03 | 0.05 | 0.07\n%\n')
        run = self.folder(atom + "%Occupations\n 2 | 4/3 | 4/3 | 4/3\n%\nExtraStates = 1\n").run(ConvRelDens=1e-5)
        self.assert_close(run["forces"], [[0, 0, 0]], 1e-3, "the forces")

    def test_the_forces_in_a_crystal_with_a_core_correction(self):
        for functional in R2SCAN, TPSS:
            self.compare(f"{FCC}{K_POINTS}{functional}a = 10.26\nSpacing = 0.53\n{self.pseudodojo()}", SILICON, [0])

    def test_the_forces_of_a_polarised_molecule(self):
        cation = "ExcessCharge = 1\nSpinComponents = spin_polarized\n"
        self.compare(f"{SPHERE}{R2SCAN}Spacing = 0.6\n{cation}", HYDRIDE, [1])

    def test_the_stress_of_a_triclinic_magnet(self):
        self.compare_in_a_triclinic_magnet(R2SCAN, 14)

    def test_a_kicked_molecule_is_stable_for_twenty_femtoseconds(self):
        folder = self.ground_state(MAGNESIUM_HYDRIDE + R2SCAN).copy(KICK)
        folder.run(TDPropagationTime=830)
        first, kicked, last = (energies(folder)[step] for step in (0, 10, -1))
        self.assertLess(last, kicked)
        self.assert_close(last, kicked, 0.01 * (kicked - first), "the energies")


if __name__ == "__main__":
    main()
