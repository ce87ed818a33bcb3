"""Born-Oppenheimer dynamics, and thermostats."""

import math
import signal

from harness import Case, main
from systems import FCC, LASER, SILANE, SILICON, SODIUM

BO = """\
CalculationMode = td
TDDynamics = bo
"""
WARM = "RandomVelocityTemp = 600\n"
BATH = """\
%TDFunctions
 "temperature" | tdf_from_expr | "300 + t"
%
"""
SODIUM_AT_WORK = SODIUM + BO + WARM + "TDTimeStep = 40\nTDMaxSteps = 8\n"
METAL = FCC + BO + WARM + """\
a = 10.5
Spacing = a/sqrt(2)/10
%ReducedCoordinates
 "Na" | 0.03 | 0 | 0
 "Na" | 0.5 | 0.45 | 0.5
%
%KPointsGrid
 2 | 2 | 1
%
SmearingFunction = fermi_dirac
Smearing = 0.02
ExtraStates = 5
TDTimeStep = 20
TDMaxSteps = 10
"""


def column(folder, table, index=2):
    return [row[index] for row in folder.table("td.general/" + table)]


def spread(values):
    return max(values) - min(values)


class Dynamics(Case):
    def assert_conserves(self, folder, share):
        """To a share of the energy that has gone into or out of the ions' motion."""
        moved = spread(column(folder, "energy", 3)) + spread(column(folder, "conserved_energy", 3))
        self.assert_close(spread(column(folder, "conserved_energy")) / moved, 0, share, "the conserved energy")


class BornOppenheimer(Dynamics):
    def test_sodium_swings_at_the_frequency_of_pyscf(self):
        """PySCF 2 with gth-pade-q1, lda_x + lda_c_pz and an 8s6p3d basis, at its minimum of 5.549 bohr."""
        folder = self.folder(BO + 'BoxShape = sphere\nRadius = 13\nSpacing = 0.8\nTDTimeStep = 200\nTDMaxSteps = 29\n'
                             '%Coordinates\n "Na" | 0 | 0 | -2.75\n "Na" | 0 | 0 | 2.75\n%\n'
                             '%Velocities\n "Na" | 0 | 0 | -1e-5\n "Na" | 0 | 0 | 1e-5\n%\n')
        run = folder.run()
        # Half a period apart, the force passes through zero.
        force = column(folder, "coordinates", 19)
        zeros = [n + a / (a - b) for n, (a, b) in enumerate(zip(force, force[1:])) if a * b < 0]
        self.assertEqual(len(zeros), 2)
        self.assert_close(math.pi / (200 * (zeros[1] - zeros[0])) * 219474.63, 165.4, 1.5, "the frequency")
        self.assertLess(run["td.scf_iterations_per_step"], 5)
        self.assert_conserves(folder, 0.01)

    def test_each_step_has_the_ground_state_of_its_positions(self):
        folder = self.folder(SILANE + BO + WARM + "TDMaxSteps = 5\nSpinComponents = spin_polarized\nExcessCharge = 1\n"
                             "SmearingFunction = fermi_dirac\nSmearing = 0.02\nExtraStates = 2\nConvRelDens = 1e-7\n"
                             "%StaticElectricField\n 0 | 0.01 | 0\n%\n")
        run = folder.run()
        self.assert_conserves(folder, 0.02)
        rows = "".join(f' "{name}" | {x} | {y} | {z}\n' for name, (x, y, z) in zip(["Si", *"HHHH"], run["positions"]))
        text = folder.read("inp")
        start, end = text.index("%Coordinates"), text.index("ConvRelDens")
        fresh = self.folder(f"{text[:start]}%Coordinates\n{rows}%\n{text[end:]}").run(CalculationMode="gs")
        self.assert_close(run["forces"], fresh["forces"], 1e-6, "the forces")
        self.assert_close(run["energy.total"] - run["energy.ion_kinetic"], fresh["energy.total"], 1e-6, "the energy")

    def test_a_metal_conserves_its_free_energy_and_gives_up_its_symmetry(self):
        folder = self.folder(METAL)
        folder.run()
        self.assert_conserves(folder, 0.005)
        symmetric = METAL.replace("0.03", "0").replace("0.45", "0.5") + "TDMaxSteps = 2\n"
        plain, reduced = self.folder(symmetric), self.folder(symmetric + "KPointsUseSymmetries = yes\n")
        plain.run()
        self.assertIn("moving atoms break the symmetry", reduced.run().log)
        self.assert_same_tables(reduced, plain, 1e-9)

    def test_a_stopped_run_goes_on_and_a_changed_one_is_refused(self):
        text = SODIUM_AT_WORK + BATH + "Thermostat = nose_hoover\nThermostatMass = 100\n"
        parts = self.folder(text)
        run = parts.start(TDMaxSteps=100000, TDLogInterval=1)
        run.wait_for(r"^Step +2 ")
        run.signal(signal.SIGTERM)
        self.assertEqual(run.finish()["status"], "stopped")
        steps = run["td.steps"] + 3
        self.assertEqual(parts.run(TDMaxSteps=steps)["remarks"], run["remarks"])
        whole = self.folder(text)
        whole.run(TDMaxSteps=steps)
        for table in "coordinates", "conserved_energy":
            self.assert_close(parts.table("td.general/" + table), whole.table("td.general/" + table), 1e-7, table)
        for change in {"TDTimeStep": 30}, {"RandomVelocitySeed": 1}, {"TDDynamics": "ehrenfest"}, {"Spacing": 0.9}:
            self.assertIn("cannot be resumed", parts.run(status=2, **change).log)
        self.assertIn("another thermostat", parts.run(TDMaxSteps=steps + 1, Thermostat="none").log)

    def test_seeds_give_other_velocities_of_the_same_temperature(self):
        folder = self.folder(SODIUM_AT_WORK + "TDMaxSteps = 0\nFromScratch = yes\n")
        first, second = folder.run(), folder.run(RandomVelocitySeed=7)
        self.assert_close(column(folder, "temperature"), [600], 1e-9)
        self.assertNotEqual(first["velocities"], second["velocities"])

    def test_what_cannot_work_is_named(self):
        folder = self.folder(SODIUM_AT_WORK)
        self.assertIn("TDExternalFields", folder.copy(LASER).run(status=2).log)
        self.assertIn("TDDeltaStrength", folder.run(status=2, TDDeltaStrength=0.01, TDPolarizationDirection=1).log)
        self.assertIn("nothing else moves", folder.run(status=2, MoveIons="no").log)
        self.assertIn("needs a temperature", folder.run(status=2, Thermostat="nose_hoover").log)
        self.assertIn("write 300 without", folder.run(status=2, RandomVelocityTemp="300*kelvin").log)
        self.assertIn("only a potential", folder.run(status=2, XCFunctional="gga_x_lb").log)
        self.assertIn("nearer to the wall", folder.run(RandomVelocityTemp=30000, TDMaxSteps=40, TDTimeStep=100,
                                                       ConvRelDens=1e-4, RestartWrite="no").log)
        self.assertIn("unstable", self.folder(SILANE + BO + WARM).run(status=4, TDTimeStep=250, ConvRelDens=1e-5).log)


class Thermostats(Dynamics):
    def test_scaling_follows_the_temperature_function(self):
        folder = self.folder(SODIUM_AT_WORK + BATH + "Thermostat = velocity_scaling\n")
        folder.run()
        self.assert_close(column(folder, "temperature")[1:], [300 + 40 * n for n in range(1, 9)], 1e-8)
        self.assert_conserves(folder, 0.002)

    def test_ehrenfest_ions_feel_it_as_those_on_the_ground_state_do(self):
        text = SODIUM + WARM + BATH + "Thermostat = nose_hoover\nThermostatMass = 0.1\nTDEnergyUpdateIter = 1\n"
        ehrenfest, adiabatic = self.ground_state(text), self.folder(text + BO)
        parts = ehrenfest.copy()
        run = ehrenfest.run(CalculationMode="td", TDTimeStep=0.2, TDMaxSteps=40)
        self.assertGreater(run["energy.heat"], 0.3 * column(ehrenfest, "energy", 3)[0])
        self.assertLess(abs(run["td.energy_drift"]), 1e-3 * run["energy.heat"])
        self.assert_conserves(ehrenfest, 0.001)
        adiabatic.run(TDTimeStep=2, TDMaxSteps=4)
        self.assert_close(column(ehrenfest, "temperature")[::10], column(adiabatic, "temperature"), 1, "kelvins")
        for steps in 17, 40:
            parts.run(CalculationMode="td", TDTimeStep=0.2, TDMaxSteps=steps)
        self.assert_same_tables(parts, ehrenfest, 1e-9)


class DriftSlow(Case):
    def test_eight_silicon_atoms_keep_their_energy(self):
        sites = [(x + shift, y + shift, z + shift) for shift in (0, 0.25)
                 for x, y, z in ((0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0))]
        folder = self.folder(BO + WARM + "PeriodicDimensions = 3\na = 10.26\nSpacing = a/20\nTDMaxSteps = 400\n"
                             "TDTimeStep = 0.5*femtosecond\n%LatticeParameters\n a | a | a\n%\n"
                             "%KPointsReduced\n 1 | 0.25 | 0.25 | 0.25\n%\n%ReducedCoordinates\n"
                             + "".join(f' "Si" | {x} | {y} | {z}\n' for x, y, z in sites) + "%\n")
        self.assertLess(folder.run()["td.scf_iterations_per_step"], 4)
        energy = column(folder, "conserved_energy")
        # The middles of the two halves are 0.1 ps apart.
        drift = (sum(energy[201:]) - sum(energy[1:201])) / 200 / 0.1 / 8
        self.assert_close(drift, 0, 1e-5, "the drift in Ha an atom and picosecond")


class Parallel(Dynamics):
    def assert_same_as_serial(self, *variants):
        text = SILICON + BO + WARM + "TDTimeStep = 40\nTDMaxSteps = 3\nConvRelDens = 1e-8\n"
        serial = self.folder(text)
        iterations = serial.run(backend="host")["td.scf_iterations_per_step"]
        for variant in variants:
            folder = self.folder(text)
            self.assert_close(folder.run(**variant)["td.scf_iterations_per_step"], iterations, 1, "the iterations")
            self.assert_close(folder.table("td.general/coordinates"), serial.table("td.general/coordinates"), 1e-7)


class DynamicsMpiSlow(Parallel):
    def test_every_split_gives_the_same_path(self):
        self.assert_same_as_serial(*({"ranks": 3, split: 3} for split in ("ParStates", "ParKPoints", "ParDomains")))


class DynamicsOpenclSlow(Parallel):
    def test_opencl_gives_the_same_path(self):
        self.assert_same_as_serial({"backend": "opencl"})


if __name__ == "__main__":
    main()
