"""Spinors: non-collinear magnetism and spin-orbit coupling."""

import math
import os
import re
from pathlib import Path

from harness import Case, flatten, main
from systems import FCC, KICK, VECTOR_POTENTIAL

ELECTRON_VOLT = 0.0367493254
SPEED_OF_LIGHT = 137.035999
SPINORS = "SpinComponents = spinors\n"
SPIN_ORBIT = SPINORS + "RelativisticCorrection = spin_orbit\n"
PBE = "XCFunctional = gga_x_pbe + gga_c_pbe\n"


def block(name, rows):
    return f"%{name}\n" + "".join(" " + " | ".join(map(str, row)) + "\n" for row in rows) + "%\n"


def moments(rows):
    return "GuessMagnetDensity = user_defined\n" + block("AtomsMagnetDirection", rows)


def sodium(positions):
    return ("BoxShape = sphere\nRadius = 10\nSpacing = 1.25\nConvRelDens = 1e-8\n"
            + block("Coordinates", [['"Na"', *position] for position in positions]))


# So stretched that each atom keeps a moment: opposed in the pair, and fanned out in the ring.
PAIR = sodium([[0.2, 0, -4.9], [0, 0.3, 5.1]])
RING = [[5.6, 0.1, 0], [-2.7, 4.8, 0.2], [-2.8, -4.9, 0]]
FAN = [[1, 0, 0], [-0.5, 0.866, 0], [-0.5, -0.866, 0]]


def heavy_molecule(z=2.7):
    return (SPIN_ORBIT + "BoxShape = sphere\nRadius = 6.4\nSpacing = 0.8\nConvRelDens = 1e-8\n"
            + block("Coordinates", [['"Tl"', 0.1, 0, -2.8], ['"Au"', 0, 0.3, z]]))


def zincblende(points=8, a=12.2):
    """InSb, whose spins are split because it has no centre of inversion."""
    return (FCC + SPIN_ORBIT + f"a = {a}\nSpacing = 12.2/sqrt(2)/{points}*1.01\nConvRelDens = 1e-8\n"
            + block("ReducedCoordinates", [['"In"', 0, 0, 0], ['"Sb"', 0.25, 0.25, 0.25]])
            + "GuessMagnetDensity = paramagnetic\n")


def column(folder, name, index):
    return [row[index] for row in folder.table("td.general/" + name)]


class Magnetism(Case):
    def test_opposed_spins_along_any_axis_are_the_collinear_ones(self):
        axis = [0.48, -0.6, 0.64]
        collinear = self.folder(PAIR + PBE + "SpinComponents = spin_polarized\n" + moments([[1], [-1]])).run()
        folder = self.folder(PAIR + PBE + SPINORS + moments([axis, [-x for x in axis]]))
        run = folder.run(Output="density + potential + wfs + magnetization", OutputFormat="axis_z")
        self.assert_close([run["energy.total"], run["forces"]], [collinear["energy.total"], collinear["forces"]], 1e-7,
                          "the energy and the forces")
        self.assertGreater(collinear["local_moments"][0], 0.3)
        self.assert_close(run["local_moments"], [[m * x for x in axis] for m in collinear["local_moments"]], 1e-4,
                          "the moments")
        self.assert_close([abs(sum(s * x for s, x in zip(spin, axis))) for spin in run["spins"][0]], [0.5, 0.5], 1e-4,
                          "the spins")

        info = folder.read("static/info")
        self.assertRegex(info, r"Occupation   <Sx>    <Sy>    <Sz>\n   1   --    -0\.\d{6}      1\.00    [ -]0\.2400 ")
        self.assert_close([float(x) for x in re.search(r"mz\n +1 +Na(.*)", info)[1].split()], run["local_moments"][0],
                          1e-6, "the printed moments")
        up, down, real, imaginary = (folder.table(f"static/density-sp{n}.x=0,y=0")[3][1] for n in (1, 2, 3, 4))
        m = [folder.table(f"static/magnetization-{x}.x=0,y=0")[3][1] for x in "xyz"]
        self.assert_close([2 * real, -2 * imaginary, up - down], m, 1e-12, "the density's components")
        self.assertTrue((folder.path / "static/wf-st00002-sp2.x=0,y=0").exists())

    def test_a_closed_shell_leaves_the_triplet_that_it_starts_from(self):
        dimer = sodium([[0, 0, -2.9], [0, 0, 2.9]]) + "ConvRelDens = 1e-6\n"
        self.assert_close(self.folder(dimer + SPINORS).run()["energy.total"], self.folder(dimer).run()["energy.total"],
                          1e-8, "the energies")

    def test_turning_the_spins_of_a_ring_changes_nothing(self):
        flat = self.folder(sodium(RING) + SPINORS + moments(FAN)).run()
        turned = self.folder(sodium(RING) + SPINORS + moments([[0.6 * x, y, 0.8 * x] for x, y, _ in FAN])).run()
        self.assert_close([turned["energy.total"], turned["forces"]], [flat["energy.total"], flat["forces"]], 1e-7,
                          "the energy and the forces")
        cosines = [sum(a * b for a, b in zip(first, second)) / math.hypot(*first) / math.hypot(*second)
                   for first, second, _ in (flat["local_moments"], turned["local_moments"])]
        self.assert_close(*cosines, 1e-4, "the angles between two moments")
        self.assertTrue(-0.9 < cosines[0] < -0.1, cosines)

    def test_a_spin_lies_against_a_magnetic_field(self):
        atom = sodium([[0, 0, 0]]) + SPINORS + block("StaticMagneticField", [[0.3, 0, -0.4]])
        run = self.folder(atom).run()
        self.assert_close(run["magnetic_moment"], [-0.6, 0, 0.8], 1e-5, "the moment")
        self.assert_close(run["energy.zeeman"], -2.0023193 * 0.5 / (4 * SPEED_OF_LIGHT), 1e-8, "Zeeman's energy")

    def test_what_has_no_form_for_spinors_is_refused(self):
        for more, cause in [("SICCorrection = sic_adsic\n", "sic_adsic has no form for spinors"),
                            ("XCFunctional = mgga_x_r2scan + mgga_c_r2scan\n", "meta-GGA"),
                            ("XCFunctional = hyb_gga_xc_pbeh\n", "exact exchange"),
                            (moments([[1], [-1]]), r"mx \| my \| mz"),
                            ("SpinComponents = spin_polarized\nRelativisticCorrection = spin_orbit\n", "needs Spin")]:
            self.assertRegex(self.folder(PAIR + SPINORS + more).run("check", status=2).log, cause)


class SpinOrbit(Case):
    def test_xenon_has_the_splitting_of_octopus(self):
        run = self.folder(SPIN_ORBIT + 'BoxShape = sphere\nRadius = 6.6\nSpacing = 0.55\n'
                          'FilterPotentials = filter_none\n%Coordinates\n "Xe" | 0 | 0 | 0\n%\n').run()
        levels = run["eigenvalues"][0]
        self.assert_close(levels[2:], [levels[2]] * 2 + [levels[7]] * 4, 1e-5, "the multiplets")
        # Octopus, with the same HGH potential at a spacing of 0.4 and a radius of 9.
        self.assert_close(levels[4] - levels[3], 0.046616, 1e-3, "the splitting of 5p")
        # A state of j = 1/2 in a p shell has a spin of 1/6.
        self.assert_close(math.hypot(*run["spins"][0][2]), 1 / 6, 1e-3, "the spin")

    def test_the_soft_filter_keeps_that_splitting(self):
        run = self.folder(SPIN_ORBIT + 'Accuracy = low\n%Coordinates\n "Xe" | 0 | 0 | 0\n%\n').run()
        self.assert_close(run["eigenvalues"][0][4] - run["eigenvalues"][0][3], 0.046616, 0.05 * ELECTRON_VOLT,
                          "the splitting of 5p")

    def test_the_force_is_the_slope_and_a_kicked_molecule_keeps_its_energy(self):
        folder = self.folder(heavy_molecule() + "GuessMagnetDensity = paramagnetic\n")
        force = folder.run()["forces"][1][2]
        more, less = (self.folder(heavy_molecule(2.7 + step) + "GuessMagnetDensity = paramagnetic\n").run()
                      for step in (0.002, -0.002))
        self.assert_close(force, (less["energy.total"] - more["energy.total"]) / 0.004, 1e-5, "the force")

        kick = KICK + "TDDeltaStrengthMode = kick_spin\nTDTimeStep = 0.2\nTDEnergyUpdateIter = 1\n"
        kick += "TDOutput = energy + multipoles + spin + local_mag_moments\n"
        whole, resumed = folder.copy(kick), folder.copy(kick)
        whole.run(TDMaxSteps=16)
        energies = column(whole, "energy", 2)[1:]
        self.assert_close(energies, [energies[0]] * 16, 1e-6, "the energy")
        resumed.run(TDMaxSteps=9)
        resumed.run(TDMaxSteps=16)
        self.assert_same_tables(resumed, whole, 1e-10)
        last = whole.table("td.general/multipoles")[-1]
        self.assertGreater(abs(last[5] - last[9]), 0.05)
        self.assert_close(whole.table("td.general/spin")[-1][2:], [last[10], -last[14], (last[2] - last[6]) / 2], 1e-12,
                          "the spin")

    def test_symmetry_and_time_reversal_change_nothing(self):
        crystal = zincblende() + block("KPointsGrid", [[3, 1, 1]]) + "ExtraStates = 2\nSCFCalculateStress = yes\n"
        crystal += block("SymmetryBreakDir", [[0.6, 0, 0.8]]) + "KPointsUseTimeReversal = yes\n"
        full, reduced = self.folder(crystal), self.folder(crystal + "KPointsUseSymmetries = yes\n")
        runs = [full.run(), reduced.run()]
        self.assertEqual([len(run["kpoints.weights"]) for run in runs], [3, 2])
        self.assert_close(*[[run["energy.total"], run["forces"], run["stress"]] for run in runs], 1e-7, "the results")
        currents = []
        for folder in full, reduced:
            driven = folder.copy(VECTOR_POTENTIAL + "TDTimeStep = 0.1\nTDMaxSteps = 8\n")
            driven.run(TDOutput="total_current + spin + energy")
            currents.append([driven.table("td.general/" + name)[-1][2:5] for name in ("total_current", "spin")])
        self.assert_close(*currents, 1e-6, "the current and the spin")

    def test_bands_split_the_spins_and_mixed_precision_agrees(self):
        folder = self.ground_state(zincblende() + "ExtraStates = 2\n")
        bands = folder.copy("CalculationMode = unocc\n" + block("KPointsPath", [[2], [-0.2, -0.1, 0], [0.2, 0.1, 0]]))
        run = bands.run(FromScratch="yes", Precision="mixed")
        before, centre, after = run["eigenvalues"]
        self.assert_close(centre, folder.run()["eigenvalues"][0], 1e-7, "the levels at the zone's centre")
        self.assertGreater(after[7] - after[6], 1e-4)
        self.assert_close(before, after, 1e-7, "the levels at -k")
        self.assert_close(run["spins"][0][7], [-s for s in run["spins"][2][7]], 1e-3, "the spin at -k")
        self.assertIn("<Sx>", bands.read("static/eigenvalues"))


class MpiSpinors(Case):
    def test_every_split_gives_the_same(self):
        text = zincblende() + block("KPointsGrid", [[3, 1, 1]]) + PBE + "SCFCalculateStress = yes\n"
        text += moments([[0, 0.5, 0.5], [1, 0, 0]]) + "MaximumIter = 4\n"
        drive = VECTOR_POTENTIAL + "TDTimeStep = 0.1\nTDMaxSteps = 3\nTDOutput = total_current + spin + energy\n"
        found = []
        for split in [{}, *({"ranks": 3, name: 3} for name in ("ParKPoints", "ParStates", "ParDomains"))]:
            folder = self.folder(text)
            run = folder.run(status=None, **split)
            driven = folder.copy(drive)
            driven.run(**split)
            found.append([run[key] for key in ("energy.total", "forces", "stress", "local_moments", "spins")]
                         + [driven.table("td.general/" + name) for name in ("total_current", "spin", "energy")])
        self.assert_close(found[1:], [found[0]] * 3, 1e-7, "the results")


class SlowSpinors(Case):
    def test_the_forces_on_a_ring_in_a_gga_are_the_slopes_and_its_energy_is_kept(self):
        def ring(step):
            return self.folder(sodium([[RING[0][0] + step, *RING[0][1:]], *RING[1:]]) + SPINORS + PBE + moments(FAN))

        folder = ring(0)
        slope = (ring(0.005).run()["energy.total"] - ring(-0.005).run()["energy.total"]) / 0.01
        self.assert_close(folder.run()["forces"][0][0], -slope, 1e-5, "the force")
        kicked = folder.copy(KICK + "TDDeltaStrengthMode = kick_spin\nTDTimeStep = 0.25\nTDMaxSteps = 200\n")
        kicked.run(TDEnergyUpdateIter=1, TDOutput="energy + spin")
        energies = column(kicked, "energy", 2)[1:]
        self.assert_close(energies, [energies[0]] * 200, 1e-6, "the energy")
        spins = [row[2:] for row in kicked.table("td.general/spin")[1:]]
        self.assert_close(spins, [spins[0]] * 200, 1e-5, "the total spin")

    def test_the_stress_is_the_slope(self):
        def crystal(a):
            return self.folder(zincblende(12, a) + PBE + "SCFCalculateStress = yes\nFilterPotentials = filter_none\n"
                               + "SpeciesProjectorSphereThreshold = 1e-7\n"
                               + block("KPointsReduced", [[1, 0.3, 0.2, 0.1]])).run()

        slope = (crystal(12.21)["energy.total"] - crystal(12.19)["energy.total"]) / 0.02
        trace = sum(flatten(crystal(12.2)["stress"])[::4])
        self.assert_close(trace, 12.2 * slope / (12.2**3 / 4), 1e-7, "the trace of the stress")

    def test_a_magnet_keeps_only_the_symmetry_that_its_moment_allows(self):
        crystal = (FCC + SPIN_ORBIT + 'a = 18\nSpacing = a/sqrt(2)/12\n%ReducedCoordinates\n "Tl" | 0 | 0 | 0\n%\n'
                   + block("KPointsGrid", [[2, 2, 2]]) + moments([[1, 1, 1]])
                   + "SmearingFunction = fermi_dirac\nSmearing = 0.002\nExtraStates = 7\nConvRelDens = 1e-7\n")
        full, reduced = self.folder(crystal).run(), self.folder(crystal).run(KPointsUseSymmetries="yes")
        self.assertEqual(len(reduced["kpoints.weights"]), 4)
        self.assertGreater(reduced["magnetic_moment"][0], 0.05)
        self.assert_close(reduced["energy.free"], full["energy.free"], 1e-7, "the energy")
        self.assert_close(reduced["magnetic_moment"], full["magnetic_moment"], 1e-3, "the moment")


class SlowAgainstQuantumEspresso(Case):
    """Its figures are from pw.x with the same UPF files and k-points, at a cutoff of 70 Ry."""

    def potential(self, name):
        for root in os.environ.get("CUTTLE_PSEUDO_PATH", "").split(":"):
            if (path := Path(root, "pseudo-dojo.org/nc-fr-04_pbe_standard", name)).exists():
                return path.resolve()
        self.skipTest(f"it needs {name} of the set pseudodojo_pbe_fr in CUTTLE_PSEUDO_PATH")

    def levels_at_gamma(self, text):
        run = self.folder(FCC + SPIN_ORBIT + "PseudopotentialSet = pseudodojo_pbe_fr\nKPointsUseSymmetries = yes\n"
                          + "GuessMagnetDensity = paramagnetic\nConvRelDens = 1e-5\n"
                          + block("KPointsGrid", [[2, 2, 2]]) + text).run()
        self.assertEqual(run["kpoints.reduced"][0], [0, 0, 0])
        return [level / ELECTRON_VOLT for level in run["eigenvalues"][0]]

    def test_gallium_arsenide(self):
        self.potential("Ga.upf")
        e = self.levels_at_gamma("a = 10.68\nSpacing = a/sqrt(2)/28\nExtraStates = 2\n"
                                 + block("ReducedCoordinates", [['"Ga"', 0, 0, 0], ['"As"', 0.25, 0.25, 0.25]]))
        self.assert_close([e[9] - e[0], e[19] - e[10], e[24] - e[23]], [0.7290, 0.4745, 0.3281], 0.05,
                          "the splittings of As 3d, Ga 3d and the top of the valence band")

    def test_gold_from_either_format(self):
        crystal = ("a = 7.71\nSpacing = a/sqrt(2)/20\nExtraStates = 7\nSmearingFunction = fermi_dirac\n"
                   + "Smearing = 0.01\n" + block("ReducedCoordinates", [['"Au"', 0, 0, 0]]))
        for name in "Au.upf", "Au.psp8":
            e = self.levels_at_gamma(crystal + block("Species", [['"Au"', "species_pseudo", "file",
                                                                  f'"{self.potential(name)}"']]))
            self.assert_close([e[4] - e[3], e[14] - e[13], e[16] - e[15]], [16.5574, 1.1705, 1.2814], 0.05,
                              f"the splittings of 5p and 5d from {name}")


if __name__ == "__main__":
    main()
