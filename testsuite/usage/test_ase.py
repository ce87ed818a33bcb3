"""ASE's own Octopus calculator drives cuttle, and ASE reads its files."""

import re
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

try:
    import numpy as np
    from ase import Atoms
    from ase.build import bulk, molecule
    from ase.calculators.octopus import Octopus, OctopusProfile
    from ase.io import read
    from ase.io.cube import read_cube
    from ase.io.xsf import read_xsf
    from ase.optimize import BFGS
    from ase.units import Bohr, Hartree
    from numpy.testing import assert_allclose
except ImportError as missing:
    print(f"Skipped: {missing}. Configure with CUTTLE_ASE_PYTHON set to a Python that has ASE 3.23 or later.")
    sys.exit(77)

FIELDS = {"Output": "density + geometry + forces", "OutputFormat": "cube + xcrysden + xyz"}


class Calculator(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def attach(self, atoms: Atoms, **variables: Any) -> Octopus:
        calculator = Octopus(profile=OctopusProfile("cuttle"), directory=self.folder, **variables)
        atoms.calc = calculator
        return calculator

    def check_files(self, atoms: Atoms, electrons: int) -> None:
        static = self.folder / "static"
        with open(static / "density.cube") as file:
            cube = read_cube(file)
        with open(static / "density.xsf") as file:
            values, origin, spans, in_xsf = read_xsf(file, read_data=True)
        with_forces = [read(static / "forces.xyz"), read(static / "forces.xsf")]
        for other in [cube["atoms"], in_xsf, read(static / "geometry.xyz"), *with_forces]:
            self.assertEqual(list(other.numbers), list(atoms.numbers))
            assert_allclose(other.positions, atoms.positions, atol=1e-6)
            if atoms.pbc.all():
                assert_allclose(other.cell, atoms.cell, atol=1e-6)
        for other in with_forces:
            assert_allclose(other.get_forces(), atoms.get_forces(), atol=1e-5)
        density = cube["data"]
        self.assertAlmostEqual(density.sum() * abs(np.linalg.det(cube["spacing"] / Bohr)), electrons, 4)
        assert_allclose(values[tuple(map(slice, density.shape))], density, rtol=1e-5)
        assert_allclose(origin, cube["origin"], atol=1e-6)
        assert_allclose(spans / (np.array(values.shape)[:, None] - 1), cube["spacing"], atol=1e-6)

    def test_molecule(self) -> None:
        water = molecule("H2O")
        water.rotate(30, (1, 2, 0))
        calculator = self.attach(water, Spacing=0.3, Radius=5, ExtraStates=1, **FIELDS)
        total = re.compile(r"^energy:\n(?:  .*\n)*?  total: (\S+)", re.M)
        energy = water.get_potential_energy()
        self.assertAlmostEqual(energy, float(total.findall((self.folder / "results.yaml").read_text())[0]) * Hartree, 5)
        self.assertAlmostEqual(energy / Hartree, -17.15, delta=0.15)
        assert_allclose(calculator.results["occupations"], [[[2, 2, 2, 2, 0]]])
        levels = calculator.get_eigenvalues()
        self.assertTrue(levels[3] - 1e-4 <= calculator.get_fermi_level() < levels[4])
        self.check_files(water, 8)

        with open(self.folder / "static/density.cube") as file:
            cube = read_cube(file)
        points = cube["origin"] + np.moveaxis(np.indices(cube["data"].shape), 0, -1) @ cube["spacing"]
        electrons = 8 * np.tensordot(cube["data"], points, 3) / cube["data"].sum()
        assert_allclose(water.get_dipole_moment(), np.array([6, 1, 1]) @ water.positions - electrons, atol=1e-4)
        self.assertAlmostEqual(float(np.linalg.norm(water.get_dipole_moment())), 0.385, delta=0.06)

    def test_magnetic_molecule(self) -> None:
        dimer = Atoms("Si2", [(0, 0, -1.12), (0, 0, 1.12)])
        occupations = [[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]]
        calculator = self.attach(
            dimer, Spacing=0.5, Radius=7, SpinComponents="spin_polarized", ExtraStates=1, Occupations=occupations,
            UnitsOutput="eV_Angstrom")
        self.assertAlmostEqual(dimer.get_potential_energy() / Hartree, -7.7, delta=0.1)
        self.assertAlmostEqual(calculator.results["magmom"], 2, 5)
        first, second = calculator.results["magmoms"]
        self.assertAlmostEqual(first, second, 3)
        self.assertTrue(0.1 < first < 1)
        # ASE's reader orders the levels [k][spin], but get_eigenvalues and get_number_of_spins expect [spin][k].
        self.assertEqual(calculator.results["nspins"], 2)
        ((up, down),) = calculator.results["eigenvalues"]
        self.assertLess(up[0], down[0])
        assert_allclose(calculator.results["occupations"], [occupations])

    def test_crystal(self) -> None:
        silicon = bulk("Si")
        silicon.positions[1] += (0.05, 0, 0)
        calculator = self.attach(silicon, Spacing=0.5, kpts=(2, 2, 2), ExtraStates=2, **FIELDS)
        self.assertAlmostEqual(silicon.get_potential_energy() / Hartree, -7.93, delta=0.02)
        forces = silicon.get_forces()
        assert_allclose(forces, [(0.7, 0, 0), (-0.7, 0, 0)], atol=0.15)
        assert_allclose(abs(calculator.get_ibz_k_points()), 0.25)
        self.assertAlmostEqual(calculator.get_k_point_weights().sum(), 1, 3)
        levels = calculator.results["eigenvalues"]
        self.assertEqual(levels.shape, (len(calculator.get_ibz_k_points()), 1, 6))
        self.assertTrue(levels[..., 3].max() - 1e-4 <= calculator.get_fermi_level() < levels[..., 4].min())
        self.check_files(silicon, 8)

        bands = self.attach(silicon, CalculationMode="unocc", Spacing=0.5, KPointsReduced=[[1, 0, 0, 0]], ExtraStates=4)
        silicon.get_potential_energy()
        self.assertEqual(bands.results["eigenvalues"].shape, (1, 1, 8))
        self.assertAlmostEqual(bands.get_eigenvalues()[3] - bands.get_eigenvalues()[0], 12, delta=0.5)

    def test_relaxation(self) -> None:
        dimer = Atoms("Na2", [(0, 0, -1.7), (0, 0, 1.7)])
        self.attach(dimer, BoxShape="sphere", Spacing=0.7, Radius=13)
        start = dimer.get_potential_energy()
        self.assertTrue(BFGS(dimer, logfile=None, alpha=3).run(fmax=0.005, steps=20))
        self.assertLess(dimer.get_potential_energy(), start)
        self.assertAlmostEqual(dimer.get_distance(0, 1), 2.95, delta=0.12)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
