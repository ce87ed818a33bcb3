"""Nothing that an earlier run has left passes for a result of this input, and no two runs share a folder."""

import os
import re
import shutil
import signal
from pathlib import Path

from harness import NOTE_PID, Case, main, wait_until
from systems import KICK, LASER, SODIUM

STEPS = "TDTimeStep = 0.05\nTDMaxSteps = 4\n"
ENDLESS = KICK + "TDTimeStep = 0.05\nTDMaxSteps = 10000000\nRestartWriteInterval = 5\nTDLogInterval = 1\n"
SMALL = SODIUM + "Radius = 5.5\nSpacing = 1.25\n"
FIELD = "%StaticElectricField\n 0 | 0 | 0.01\n%\n"
TRIPLET = "%Occupations\n 1 | 1\n 0 | 0\n%\n"
LITHIUM_HYDRIDE = """\
Spacing = 0.55
Radius = 5
ExtraStates = 1
%Coordinates
 "Li" | 0 | 0 | -1.6
 "H" | 0 | 0 | 1.6
%
"""
SHIFTED = """\
PeriodicDimensions = 3
Spacing = 0.8
%LatticeParameters
 5.6 | 5.6 | 5.6
%
%ReducedCoordinates
 "Mg" | 0 | 0 | 0
%
%KPointsGrid
 1 | 1 | 3
 0 | 0 | 0.5
%
"""


def moments(first, second):
    return f"GuessMagnetDensity = user_defined\n%AtomsMagnetDirection\n {first}\n {second}\n%\n"


def files(folder):
    return {str(path.relative_to(folder.path)) for path in folder.path.rglob("*") if path.is_file()}


class Propagation(Case):
    def test_occupations_that_came_later(self):
        folder = self.ground_state(LITHIUM_HYDRIDE).copy(
            "CalculationMode = td\nTDDeltaStrength = 0.01\nTDPolarizationDirection = 3\nTDMaxSteps = 2\n")
        folder.run()
        folder = folder.copy("%Occupations\n 1 | 1\n%\n")
        self.assertRegex(folder.run(TDMaxSteps=4, status=2).log, "Occupations is not given in .* but 1 1 in")
        self.assert_close(folder.run(FromScratch="yes")["energy.total"], -0.493, 1e-3, "the energy")

    def test_each_change_is_refused(self):
        absorber = "AbsorbingBoundaries = cap\nABWidth = 1.5\n"
        species = '%Species\n "Na" | species_pseudo | mass | 30\n%\n'
        folder = self.ground_state(SMALL).copy(STEPS + KICK + absorber + "MoveIons = yes\n")
        folder.run()
        for change, named in [("AbsorbingBoundaries = mask", "the absorber is a cap"),
                              ("ABWidth = 1.6", "the absorber is"),
                              ("ABCapHeight = -0.3", "the absorber is"),
                              (FIELD, "the list of terms is .*static_field"),
                              (species, "the list of masses is"),
                              (SMALL.replace("3.2", "3.2 | no"), "the list of fixed coordinates is empty"),
                              ("RestartFixedOccupations = no", "RestartFixedOccupations is yes")]:
            with self.subTest(change):
                run = folder.copy(change + "\n").run(TDMaxSteps=6, status=2)
                self.assertRegex(run.log, f"cannot be resumed: {named}.*FromScratch")
        self.assertNotRegex(folder.run(TDMaxSteps=6).log, "checkpoint.h5 (is|has)|another ground")

    def test_the_strength_of_a_static_field(self):
        folder = self.ground_state(SMALL + FIELD)
        switched_off = folder.copy(STEPS + KICK + FIELD.replace("0.01", "0"))
        self.assertRegex(switched_off.run().log, "not stationary.*static_field")
        folder = folder.copy(STEPS + KICK)
        folder.run()
        self.assertRegex(folder.copy(FIELD.replace("0.01", "0.02")).run(status=2).log,
                         r"the term static_field is \(0, 0, 0.01\)")

    def test_a_change_of_the_past_fields_stays_known(self):
        fields = """\
CalculationMode = td
slope = 1
height = 0
%TDFunctions
 "steady" | tdf_cw | 0.01
 "spike" | tdf_from_expr | "height*step(0.001 - abs(t - 0.1))"
%
%TDExternalFields
 scalar_potential | "slope*z" | 0 | "steady"
 electric_field | 1 | 0 | 0 | 0 | "spike"
%
"""
        first = self.ground_state(SMALL).copy(STEPS + fields)
        first.run(TDMaxSteps=5)
        self.assertNotIn("other TDExternalFields", first.run(TDMaxSteps=7).log)
        for change in "slope = 2\n", "height = 0.1\n":
            folder = first.copy(change)
            for steps in 9, 11:
                self.assertRegex(folder.run(TDMaxSteps=steps).log, "Warning: .*other TDExternalFields")

    def test_which_ground_state_it_came_from(self):
        folder = self.folder(SMALL + STEPS + KICK)
        folder.run(CalculationMode="gs", MaximumIter=2, status=4)
        folder.run()
        folder.run(CalculationMode="gs")
        for steps in 6, 8:
            self.assertIn("began from another ground state", folder.run(TDMaxSteps=steps).log)
        folder.run(FromScratch="yes")
        folder.run(CalculationMode="gs", FromScratch="yes", ConvRelDens=1e-6)
        self.assertNotIn("another ground state", folder.run(TDMaxSteps=6).log)

    def test_a_table_with_a_gap(self):
        whole = self.ground_state(SMALL).copy(STEPS + KICK)
        whole.run()
        lines = whole.read("td.general/energy").splitlines(keepends=True)
        for kept, missing in (lines[:-2], 3), (lines[:-3] + lines[-2:], 2):
            folder = whole.copy()
            folder.write("td.general/energy", "".join(kept))
            self.assertIn(f"energy lacks the row of step {missing}", folder.run(TDMaxSteps=6, status=2).log)
        (whole.path / "td.general/energy").unlink()
        self.assertIn("Warning: td.general/energy lacks the first steps", whole.run(TDMaxSteps=6).log)

    def test_kicks_of_unequal_length(self):
        folder = self.ground_state(SMALL).copy(STEPS + KICK + "FromScratch = yes\n")
        for direction, steps in (1, 8), (2, 5):
            folder.run(TDPolarizationDirection=direction, TDMaxSteps=steps)
            (folder.path / "td.general/multipoles").rename(folder.path / f"multipoles.{direction}")
        self.assertRegex(folder.run("spectrum").log,
                         "Warning: multipoles.1 .* 0.4, but is cut at 0.25, where multipoles.2")
        self.assertNotIn("is cut", folder.run("spectrum", PropagationSpectrumEndTime=0.2).log)


class Stationary(Case):
    def test_constraints_that_came_later(self):
        folder = self.folder(LITHIUM_HYDRIDE + "CalculationMode = go\nGOMethod = cg_bfgs\nGOMaxIter = 2\n")
        folder.run(status=4)
        folder = folder.copy('%GOConstrains\n "Li" | 1 | 1 | 1\n "H" | 0 | 0 | 0\n%\n')
        self.assertRegex(folder.run(status=2).log, "fixed coordinates is empty in .* but 1 xyz in")
        self.assertEqual(folder.run(FromScratch="yes", status=4)["positions"][0], [0, 0, -1.6])
        self.assertRegex(folder.read("last.xyz"), r":move_mask:L:3\n +Li .* F F F\n +H .* T T T\n")

    def test_other_changes_of_a_relaxation(self):
        folder = self.folder(SMALL + "CalculationMode = go\nGOMaxIter = 2\nExtraStates = 1\n")
        folder.run(status=4)
        for change, named in [("XCFunctional = lda_x", "theory is"), (FIELD, "the list of terms is"),
                              ("%Occupations\n 1 | 1\n%", "Occupations is"), ("GOCenter = yes", "GOCenter is"),
                              ("SmearingFunction = fermi_dirac", "the smearing is none")]:
            with self.subTest(change):
                self.assertIn(named, folder.copy(change + "\n").run(status=2).log)
        self.assertIn("other masses", folder.copy().run(GOFireMass=3, status=4).log)
        self.assertNotRegex(folder.run(GOMaxIter=3, GOTolerance=1e-5, status=4).log, r"Geometry +1 |other masses")

    def test_other_first_moments_or_occupations_start_afresh(self):
        apart = SMALL.replace("-2.9", "-6").replace("3.2", "6") + \
            "BoxShape = minimum\nSpinComponents = spin_polarized\nExtraStates = 1\nConvRelDens = 1e-6\n"
        folder = self.ground_state(apart + moments(1, 1))
        opposed = folder.copy(moments(1, -1)).run()
        self.assertIn("starting afresh, because the list of first moments is 1 1", opposed.log)
        self.assert_close(opposed["magnetic_moment"], 0, 1e-6, "the moment")
        self.assertIn("starting afresh, because Occupations", folder.copy(TRIPLET).run().log)
        self.assertRegex(folder.copy(moments(1, -1) + STEPS + KICK).run().log, "Warning: .*not that of this input")
        self.assertIn("Starting from restart/gs", folder.run(ConvRelDens=1e-7).log)

    def test_unoccupied_states_of_another_potential(self):
        folder = self.ground_state(SMALL).copy("CalculationMode = unocc\nExtraStates = 2\n")
        folder.run()
        self.assertIn("Starting from restart/unocc", folder.run().log)
        folder = folder.copy(FIELD)
        self.assertIn("not stationary", folder.copy().run().log)
        folder.run(CalculationMode="gs")
        self.assertIn("Starting from restart/gs", folder.run().log)


class FromScratch(Case):
    FIELDS = "Output = density + potential + wfs + wfs_sqmod + geometry + forces + dos\n" \
             "OutputFormat = cube + xcrysden + axis_x + plane_z + xyz\nOutputInterval = 2\n"

    def check(self, clean, earlier, mine, **variables):
        """After a run with more output, only the user's file is left beside those of a run in a clean folder."""
        used = clean.copy(earlier)
        used.run(status=None)
        used.write(mine, "")
        used.write("inp", clean.read("inp"))
        before = files(used)
        for folder in clean, used:
            folder.run(FromScratch="yes", status=None, **variables)
        self.assertGreater(len(before - files(used)), 20)
        self.assertEqual(files(used), files(clean) | {mine})

    def test_a_ground_state(self):
        self.check(self.folder(SMALL + "SpinComponents = spin_polarized\n"), self.FIELDS, "static/density-old.cube",
                   RestartWrite="no")

    def test_a_relaxation(self):
        self.check(self.folder(SMALL + "CalculationMode = go\nGOMaxIter = 1\nRestartWrite = no\n"),
                   self.FIELDS + "GOMaxIter = 3\n", "geom/mine.xyz")

    def test_a_propagation(self):
        self.check(self.ground_state(SMALL).copy(STEPS + KICK), self.FIELDS + LASER, "td.general/multipoles.1")

    def test_a_propagation_that_cannot_start_removes_nothing(self):
        folder = self.ground_state(SMALL).copy(STEPS + KICK)
        folder.run()
        before = files(folder)
        folder.run(FromScratch="yes", Spacing=1.2, status=2)
        self.assertEqual(files(folder), before)


class Released(Case):
    """released/ has what the first release wrote for its inp: a ground state, 6 steps and 2 geometries."""

    def setUp(self):
        self.old = self.folder("")
        shutil.copytree(Path(__file__).parent / "released", self.old.path, dirs_exist_ok=True)

    def test_a_ground_state(self):
        run = self.old.run()
        self.assertRegex(run.log, "(?s)earlier cuttle, which did not record.*Starting from restart/gs")
        self.assertLessEqual(run["scf.iterations"], 4)

    def test_a_propagation_ends_as_it_did_then(self):
        excited = self.old.copy("%Occupations\n 1 | 1\n%\n")
        self.assertIn("other occupations", excited.run(CalculationMode="td", status=2).log)
        for folder, scratch in (self.old.copy(), "yes"), (self.old, "no"):
            run = folder.run(CalculationMode="td", FromScratch=scratch)
            self.assert_close([folder.table("td.general/multipoles")[12][2:], run["energy.total"]],
                              [1.8744539677628409, 0.12435025770713772, 0.1990245714749781, 0.1124793957935584,
                               -0.17242549586210668], 1e-9, "the last step")
        self.assertRegex(run.log, "(?s)did not record the absorber.*Resuming from step 6")
        self.assertNotIn("other TDExternalFields", run.log)

    def test_a_propagation_with_the_long_step_scheme(self):
        (self.old.path / "exp_mid4.h5").replace(self.old.path / "restart/td/checkpoint.h5")
        whole = self.old.copy("CalculationMode = td\nTDPropagator = exp_mid4\n")
        resumed = whole.copy()
        whole.run(FromScratch="yes")
        self.assertIn("Resuming from step 6", resumed.run().log)
        self.assert_close(*(folder.table("td.general/multipoles")[12] for folder in (resumed, whole)), 1e-5)

    def test_the_message_gives_the_setting_of_a_former_meaning(self):
        """shifted.h5 is the ground state of this input, whose shift along z was counted from the zone centre."""
        folder = self.folder(SHIFTED + STEPS + "CalculationMode = td\n")
        (folder.path / "restart/gs").mkdir(parents=True)
        (self.old.path / "shifted.h5").replace(folder.path / "restart/gs/checkpoint.h5")
        shift = re.search(r"write the shift as (.*)\.$", folder.run(status=2).log, re.M)[1]
        folder.copy(f"%KPointsGrid\n 1 | 1 | 3\n {shift}\n%\n").run()

    def test_a_relaxation(self):
        folder = self.old.copy("CalculationMode = go\nGOMaxIter = 3\n")
        fixed = folder.copy('%GOConstrains\n "Na" | 1 | 1 | 1\n "Na" | 0 | 0 | 0\n%\n')
        self.assertIn("it has moved atom 1", fixed.run(status=2).log)
        self.assertNotRegex(folder.run(status=4).log, r"Geometry +1 ")
        self.assert_close(folder.table("geom/optimization.log")[2][1], -0.28585404, 1e-7, "the third energy")


class Busy(Case):
    def check(self, ranks):
        folder = self.ground_state(SMALL).copy(ENDLESS)
        first = folder.start(ranks=ranks, prefix=NOTE_PID if ranks > 1 else ())
        first.wait_for(r"^Step +12 ")
        (folder.path / "log").rename(folder.path / "first")
        for variables in {"FromScratch": "yes"}, {"Spacing": "mistake"}, {"ranks": ranks}:
            second = folder.run(status=3, **variables)
            self.assertRegex(second.log, r"another run of cuttle \(process \d+ on .*\) is using this folder")
            self.assertIsNone(second.results)
        folder.run("check")
        self.assertFalse(first.ended())
        if ranks > 1:
            os.kill(int(folder.read("pid.0")), signal.SIGKILL)
        else:
            first.signal(signal.SIGKILL)
        wait_until(first.ended)
        self.assertIn("Resuming from step", folder.run(TDMaxSteps=1).log)
        self.assertNotIn(".cuttle-lock", files(folder))


class BusyFolder(Busy):
    def test_a_second_run_is_refused_until_the_first_is_killed(self):
        self.check(ranks=1)


class MpiBusyFolder(Busy):
    def test_a_second_run_is_refused_until_the_first_is_killed(self):
        self.check(ranks=2)


if __name__ == "__main__":
    main()
