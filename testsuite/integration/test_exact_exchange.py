"""Hartree-Fock theory and hybrid functionals."""

import math
import os
from pathlib import Path

from harness import Case, main
from systems import FCC, KICK, LASER, MOVING_IONS, SILANE, SILICON, SODIUM, VECTOR_POTENTIAL
from test_forces import HYDRIDE, K_POINTS, SILICON as SILICON_ATOMS, Gradients
from test_memory import PROPAGATION, Estimates
from test_parallel import Splits
from test_stress import GIGAPASCAL, STRAIN, TRICLINIC, UNFILTERED, Strains, crystal

EV = 27.211386
HARTREE_FOCK = "TheoryLevel = hartree_fock\n"
PBE0 = "XCFunctional = hyb_gga_xc_pbeh\n"
HSE = "XCFunctional = hyb_gga_xc_hse06\n"
CAM = "XCFunctional = hyb_gga_xc_cam_b3lyp\n"
LRC = "XCFunctional = hyb_gga_xc_lrc_wpbeh\n"
POLARISED = "SpinComponents = spin_polarized\n"
HYDROGEN = POLARISED + """\
BoxShape = sphere
Radius = 6
Spacing = 0.6
%Coordinates
 "H" | 0.1 | 0 | 0.2
%
ConvRelDens = 1e-9
"""
# Na2, as PySCF 2.14 has it with gth-pade-q1 and 98 even-tempered functions.
DIMER = """\
FilterPotentials = filter_none
BoxShape = sphere
Radius = 16
Spacing = 0.8
DerivativesOrder = 6
%Coordinates
 "Na" | 0 | 0 | -2.9
 "Na" | 0 | 0 | 2.9
%
"""
DIMER_ENERGY, DIMER_LEVELS, DIMER_PEAK = -0.421553, [-0.137526, -0.052744], 2.1064


def diamond(points, grid, more=""):
    return (f'{FCC}a = 10.26\nSpacing = a/sqrt(2)/{points}\n%ReducedCoordinates\n "Si" | 0 | 0 | 0\n'
            f' "Si" | 0.25 | 0.25 | 0.25\n%\n%KPointsGrid\n {grid}\n%\n{more}')


def column(folder, table, n):
    return [row[n] for row in folder.table(f"td.general/{table}")]


class Molecules(Gradients):
    def test_one_electron_does_not_feel_itself(self):
        exact = self.folder(HYDROGEN + "TheoryLevel = independent_particles\n%Occupations\n 1\n 0\n%\n").run()
        run = self.folder(HYDROGEN + HARTREE_FOCK).run()
        self.assertGreater(run["energy.hartree"], 0.2)
        self.assert_close(run["energy.total"], exact["energy.total"], 1e-8, "the energies")
        self.assert_close(run["eigenvalues"][0][0], exact["eigenvalues"][0][0], 1e-7, "the levels")

    def test_the_sodium_dimer_agrees_with_pyscf(self):
        folder = self.folder(DIMER + PBE0 + "Radius = 14\nConvRelDens = 1e-4\n")
        self.assert_close(folder.run()["energy.total"], DIMER_ENERGY, 5e-4, "the energies")
        run = folder.run(CalculationMode="unocc", ExtraStates=1, EigensolverTolerance=1e-3)
        self.assert_close(run["eigenvalues"], DIMER_LEVELS, 1.5e-3, "the levels")

    def test_a_polarised_closed_shell_leaves_the_triplet_that_it_starts_from(self):
        text = SODIUM + PBE0 + "ConvRelDens = 1e-4\n"
        run = self.folder(text + POLARISED).run()
        self.assert_close(run["magnetic_moment"], 0, 1e-9, "the moment")
        self.assert_close(run["energy.total"], self.folder(text).run()["energy.total"], 1e-6, "the energies")

    def test_an_open_shell_is_filled_with_whole_electrons(self):
        atom = HARTREE_FOCK + 'Spacing = 0.45\nRadius = 7\nConvRelDens = 1e-5\n%Coordinates\n "Al" | 0 | 0 | 0\n%\n'
        run = self.folder(atom + POLARISED).run(MaximumIter=40)
        given = self.folder(atom + POLARISED + "%Occupations\n 1 | 1\n 1 | 0\n%\n").run(MaximumIter=40)
        self.assert_close(run["energy.total"], given["energy.total"], 1e-7, "the energies")
        # Clementi and Roetti's 3p level is at -0.210 Ha, which the box raises. A shared electron's is near zero.
        self.assert_close(run["eigenvalues"][0][1], -0.21, 0.015, "the highest levels")
        self.assertIn("a state is partly filled", self.folder(atom).run(ConvRelDens=1e-2).log)

    def test_what_is_refused(self):
        for text, cause in ((SODIUM + HARTREE_FOCK + "XCFunctional = lda_x\n", "lda_x holds exchange"),
                            (SODIUM + PBE0 + "SICCorrection = sic_adsic\n", "sic_adsic"),
                            (SILICON + HSE + "%KPointsReduced\n 1 | 0.1 | 0 | 0\n%\n", "regular grid")):
            self.assertIn(cause, self.folder(text).run(status=2).log)


class Crystals(Case):
    def test_a_grid_of_k_points_equals_its_supercell(self):
        atoms = [(0.02, 0, -0.01), (0.25, 0.27, 0.25)]

        def run(cells, points):
            rows = "".join(f' "Si" | {(x + n) / cells} | {y} | {z}\n' for n in range(cells) for x, y, z in atoms)
            lattice = FCC.replace("a | a | a", f"{cells}*a | a | a")
            return self.folder(f"{lattice}{CAM}a = 10.26\nSpacing = a/sqrt(2)/12\n%ReducedCoordinates\n{rows}%\n"
                               f"%KPointsGrid\n {points} | 1 | 1\n%\nConvRelDens = 1e-6\n").run()

        grid, supercell = run(1, 3), run(3, 1)
        self.assert_close(3 * grid["energy.total"], supercell["energy.total"], 1e-7, "the energies")
        self.assert_close(3 * grid["forces"], supercell["forces"], 1e-5, "the forces")

    def test_symmetry_changes_nothing_and_unocc_finds_the_same_levels(self):
        text = diamond(12, "3 | 3 | 1", PBE0 + "ConvRelDens = 1e-6\n")
        whole = self.folder(text + "KPointsUseSymmetries = no\n").run()
        folder = self.folder(text + "KPointsUseSymmetries = yes\n")
        reduced = folder.run()
        self.assertLess(len(reduced["eigenvalues"]), len(whole["eigenvalues"]))
        self.assert_close(reduced["energy.total"], whole["energy.total"], 1e-7, "the energies")
        folder.write("inp", diamond(12, "1 | 1 | 1", PBE0 + "CalculationMode = unocc\nExtraStates = 1\n"))
        self.assert_close(folder.run()["eigenvalues"][0][:4], whole["eigenvalues"][0], 1e-5, "the levels")

    def test_the_bands_that_a_local_potential_inverts_are_put_in_order(self):
        text = diamond(12, "2 | 2 | 2\n 0 | 0 | 0", PBE0 + "KPointsUseSymmetries = yes\nExtraStates = 1\n")
        arsenide = text.replace("10.26", "11.45").replace('"Si"', '"In"', 1).replace('"Si"', '"As"')
        after_lda = self.folder(arsenide)
        after_lda.run(XCFunctional="lda_x + lda_c_pz", ConvRelDens=1e-3)
        for folder in self.folder(arsenide), after_lda:
            run = folder.run(ConvRelDens=1e-4)
            self.assertIn("there is no gap before exact exchange", run.log)
            at_gamma = run["eigenvalues"][0]
            self.assert_close(at_gamma[1:4], [at_gamma[2]] * 3, 1e-4, "the threefold top of the valence band")


class Propagations(Case):
    def test_a_kicked_molecule_keeps_its_energy_and_resumes(self):
        whole = self.ground_state(SODIUM + HARTREE_FOCK).copy(KICK + "TDMaxSteps = 30\nTDEnergyUpdateIter = 1\n")
        halves = whole.copy()
        whole.run()
        energies = column(whole, "energy", 2)
        self.assert_close(energies[1] - energies[0], 0.05**2, 2e-4, "the energies of the kick")
        self.assert_close(energies[2:], [energies[1]] * 29, 5e-7, "the energies")
        halves.run(TDMaxSteps=20)
        halves.run()
        self.assert_same_tables(halves, whole, 1e-5)


class SlowForces(Strains):
    def test_a_polarised_molecule(self):
        self.compare(f"BoxShape = sphere\nRadius = 6\nSpacing = 0.6\n{CAM}{POLARISED}ExcessCharge = 1\n", HYDRIDE, [1])

    def test_a_crystal(self):
        self.compare(f"{FCC}{K_POINTS}a = 10.26\nSpacing = 0.6\n{HSE}", SILICON_ATOMS, [0])

    def test_the_stress_of_a_triclinic_crystal(self):
        def strained(size, more=""):
            edges = [[x + size * sum(s * y for s, y in zip(row, edge)) for x, row in zip(edge, STRAIN)]
                     for edge in TRICLINIC]
            atoms = ' "Si" | 0.02 | -0.03 | 0.01\n "Si" | 0.27 | 0.26 | 0.22\n'
            return self.folder(LRC + UNFILTERED + K_POINTS + crystal(edges, 12, atoms) + more).run()

        a, b, c = TRICLINIC
        volume = abs(sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3)))
        step, stress = 2e-4, strained(0, "Output = stress\n")["stress"]
        slope = (strained(step)["energy.free"] - strained(-step)["energy.free"]) / (2 * step * volume)
        self.assert_close(sum(stress[i][j] * STRAIN[i][j] for i in range(3) for j in range(3)), slope,
                          0.05 * GIGAPASCAL, "the stress")


class SlowFigures(Case):
    def test_the_first_peak_of_the_sodium_dimer_is_that_of_pyscf(self):
        """The one line holds nearly all the strength, so the dipole's first period gives its frequency."""
        folder = self.ground_state(DIMER + PBE0).copy(KICK + "TDDeltaStrength = 0.002\nTDPropagationTime = 90\n")
        folder.run()
        times, dipoles = column(folder, "multipoles", 1), column(folder, "multipoles", 5)

        def misfit(omega):
            wave = [math.sin(omega * t) for t in times]
            return -sum(w * d for w, d in zip(wave, dipoles)) ** 2 / sum(w * w for w in wave)

        self.assert_close(min((n / 1000 for n in range(1000, 4000)), key=lambda e: misfit(e / EV)), DIMER_PEAK, 0.05,
                          "the peaks in eV")

    def test_the_gaps_of_silicon_are_those_of_quantum_espresso(self):
        roots = os.environ.get("CUTTLE_PSEUDO_PATH", "").split(":")
        if not any(root and Path(root, "quantum-simulation.org/sg15").is_dir() for root in roots):
            self.skipTest("it needs the set sg15 in CUTTLE_PSEUDO_PATH")
        run = self.folder(diamond(16, "4 | 4 | 4\n 0 | 0 | 0", HSE + "PseudopotentialSet = sg15\nExtraStates = 1\n"
                                  "DerivativesOrder = 6\nKPointsUseSymmetries = yes\nConvRelDens = 1e-5\n")).run()
        # Version 7.5 at 24 Ry, with screening_parameter = 0.11, nqx = 4 and x_gamma_extrapolation = .false.
        self.assert_close([EV * run["gap.indirect"], EV * run["gap.direct"]], [1.319, 3.342], 0.05, "the gaps in eV")


class SlowMemory(Estimates):
    def test_a_molecule(self):
        folder = self.folder(SILANE + PBE0 + "Spacing = 0.25\nExtraStates = 8\nConvRelDens = 1e-6\n")
        self.compare(folder)
        self.compare(folder.copy(PROPAGATION))


class SlowOpencl(Case):
    def test_it_agrees_with_the_host(self):
        for text in SILANE + CAM, diamond(12, "2 | 2 | 2\n 0 | 0 | 0", HSE + "KPointsUseSymmetries = yes\n"):
            on_device, on_host = (self.folder(text).run(backend=backend) for backend in ("opencl", "host"))
            self.assert_close(on_device["energy.total"], on_host["energy.total"], 1e-9, "the energies")


class SlowMpiSplits(Splits):
    def test_a_molecule(self):
        self.compare(SILANE + PBE0, LASER + MOVING_IONS, [(1, 3, 1), (1, 1, 3)])

    def test_a_crystal(self):
        self.compare(SILICON + HSE, VECTOR_POTENTIAL, [(3, 1, 1), (2, 1, 2)])


if __name__ == "__main__":
    main()
