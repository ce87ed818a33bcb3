"""cuttle.ase.Cuttle, against the program, finite differences and ASE's own k-points."""

import copy
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import yaml
    from ase import Atoms
    from ase.build import bulk
    from ase.calculators.calculator import PropertyNotImplementedError, kpts2ndarray
    from ase.optimize import BFGS
    from ase.units import Bohr, Hartree
    from numpy.testing import assert_allclose
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(77)

import cuttle

METAL = {"SmearingFunction": "fermi_dirac", "Smearing": 0.02, "ExtraStates": 3}


def attach(atoms, **variables):
    atoms.calc = cuttle.ase.Cuttle(**{"Spacing": 0.9, "DisableAccel": True, "ConvRelDens": 1e-8, **variables})
    return atoms


def run_program(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "inp").write_text(f"Spacing = 0.9\nDisableAccel = yes\nConvRelDens = 1e-8\n{text}")
        subprocess.run(["cuttle"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return yaml.safe_load(Path(folder, "results.yaml").read_text())


class Molecules(unittest.TestCase):
    def test_an_ion_has_the_programs_results(self):
        ion = Atoms("NaK", np.array([(0, 0.3, -3), (0.2, 0, 3)]) * Bohr, charges=[1, 0], magmoms=[0.5, 0.5])
        calculator = attach(ion, Radius=8).calc
        expected = run_program('Radius = 8\nExcessCharge = 1\nSpinComponents = spin_polarized\n'
                               '%Coordinates\n"Na" | 0 | 0.3 | -3\n"K" | 0.2 | 0 | 3\n%')
        self.assertAlmostEqual(ion.get_potential_energy() / Hartree, expected["energy"]["total"], 7)
        assert_allclose(ion.get_forces() * Bohr / Hartree, expected["forces"], atol=1e-6)
        assert_allclose(ion.get_dipole_moment() / Bohr, expected["dipole"], atol=1e-5)
        self.assertAlmostEqual(ion.get_magnetic_moment(), 1, 8)
        self.assertEqual(calculator.get_number_of_spins(), 2)
        self.assertEqual([calculator.get_occupation_numbers(spin=spin)[0] for spin in (0, 1)], [1, 0])
        density = calculator.get_density()
        centre = np.tensordot(density.values[0], density.points(), 3) * density.volume_element
        assert_allclose(ion.positions.sum(axis=0) - centre, ion.get_dipole_moment(), atol=1e-8)
        with self.assertRaises(PropertyNotImplementedError):
            ion.get_stress()

    def test_opposed_moments_stay_opposed(self):
        pair = attach(Atoms("Na2", [(0, 0, -3), (0, 0, 3)], magmoms=[-1, 1]), Radius=7)
        assert_allclose(pair.get_magnetic_moments(), [-0.9, 0.9], atol=0.1)
        pair.set_initial_magnetic_moments([1, 1])
        self.assertAlmostEqual(pair.get_magnetic_moment(), 2, 6)

    def test_moments_that_are_vectors_make_spinors(self):
        direction = np.array([2, -1, 2]) / 3
        collinear = attach(Atoms("Na2", [(0, 0, -2), (0, 0, 2)], magmoms=[0.5, 0.5]), Radius=7, ExcessCharge=1)
        turned = attach(Atoms("Na2", collinear.positions, magmoms=[direction / 2] * 2), Radius=7, ExcessCharge=1)
        found = turned.get_magnetic_moment()
        self.assertAlmostEqual(np.linalg.norm(found), 1, 6)
        self.assertGreater(found @ direction, 0.999)  # Turning it costs no energy, so the SCF may do so a little.
        assert_allclose(turned.get_magnetic_moments(), np.outer(collinear.get_magnetic_moments(), found), atol=1e-5)

    def test_bfgs_finds_sodiums_bond_and_writes_no_files(self):
        dimer = attach(Atoms("Na2", [(0, 0, -1.8), (0, 0, 1.8)]), Radius=9, ConvRelDens=1e-6)
        with tempfile.TemporaryDirectory() as folder:
            self.addCleanup(os.chdir, os.getcwd())
            os.chdir(folder)
            dimer.get_forces()
            first = dimer.calc.iterations
            self.assertTrue(BFGS(dimer, logfile=None, alpha=3).run(fmax=0.005, steps=15))
            self.assertEqual(os.listdir(), [])
        self.assertAlmostEqual(dimer.get_distance(0, 1), 3.0, delta=0.15)  # The measured bond is 3.08 angstrom.
        self.assertLess(dimer.calc.iterations, first)

    def test_a_box_finds_a_molecule_in_its_cell(self):
        dimer = Atoms("Na2", [(0, 0, -1.5), (0, 0, 1.5)])
        expected = attach(dimer.copy(), BoxShape="parallelepiped", Lsize=[7, 7, 9]).get_potential_energy()
        dimer.cell = np.array([14, 14, 18]) * Bohr
        dimer.translate(8 * 0.9 * Bohr)
        self.assertAlmostEqual(attach(dimer, BoxShape="parallelepiped").get_potential_energy(), expected, 7)
        dimer.center(vacuum=5)
        fresh = attach(dimer.copy(), BoxShape="parallelepiped")
        self.assertAlmostEqual(dimer.get_potential_energy(), fresh.get_potential_energy(), 7)

    def test_in_a_field_the_energy_of_a_neutral_molecule_does_not_depend_on_its_place(self):
        energies = [attach(Atoms("Na2", [(0, 0, z - 1.5), (0, 0, z + 1.5)]), Radius=7,
                           StaticElectricField=[0, 0, 0.003]).get_potential_energy() for z in (0, 4 * 0.9 * Bohr)]
        self.assertAlmostEqual(*energies, 6)

    def test_a_path_among_the_variables_can_be_stored(self):
        calculator = cuttle.ase.Cuttle(Species=[["Na", "species_pseudo", "file", Path("Na.upf")]])
        self.assertIn('"Na.upf"', json.dumps(calculator.todict()))

    def test_no_result_is_stale(self):
        dimer = attach(Atoms("Na2", [(0, 0, -1.5), (0, 0, 1.5)]), Radius=7)
        energy, level = dimer.get_potential_energy(), dimer.calc.get_eigenvalues()[0]
        self.assertEqual(dimer.calc.set(radius=7), {})
        twin = copy.deepcopy(dimer)
        self.assertAlmostEqual(twin.calc.get_eigenvalues()[0], level, 6)
        twin.calc.set(xcfunctional="lda_x")
        self.assertGreater(twin.get_potential_energy(), energy + 1)
        twin.calc.set(XCFunctional=None)
        self.assertAlmostEqual(twin.get_potential_energy(), energy, 8)

        dimer.positions[1, 2] = -1.5
        for ask in (dimer.get_potential_energy, dimer.get_forces, dimer.calc.get_eigenvalues):
            self.assertRaisesRegex(cuttle.InputError, "same spot", ask)
        dimer.positions[1, 2] = 1.5
        self.assertAlmostEqual(dimer.get_potential_energy(), energy, 8)
        dimer.symbols[0] = "K"
        self.assertGreater(abs(dimer.get_potential_energy() - energy), 0.5)


class Crystals(unittest.TestCase):
    def test_kpts_mean_what_they_do_in_ase(self):
        def keys(points):
            return sorted(map(tuple, np.round(points * 24).astype(int) % 24))

        for kpts in [(2, 3, 1), {"size": (2, 3, 1), "gamma": True}, {"size": (2, 3, 1), "gamma": False},
                     {"density": 0.5, "even": True}, [(0.25, 0, 0), (0, 0.125, 0.5)]]:
            with self.subTest(kpts):
                metal = attach(bulk("Na"), kpts=kpts, TheoryLevel="independent_particles", ConvRelDens=0.1, **METAL)
                metal.get_potential_energy()
                self.assertEqual(keys(metal.calc.get_ibz_k_points()), keys(kpts2ndarray(kpts, metal)))
                self.assertAlmostEqual(metal.calc.get_number_of_electrons(), 1, 8)
        for kpts, cause in [((2, 2, 2), "not periodic"), ((0, 1, 1), "whole numbers"), ({"path": "GX"}, "band path")]:
            with self.assertRaisesRegex(cuttle.InputError, cause):
                attach(Atoms("Na", cell=(3, 3, 3), pbc=(1, 1, 0)), kpts=kpts).get_potential_energy()

    def test_stress_and_forces_are_slopes_even_if_a_step_breaks_the_symmetry(self):
        metal = attach(bulk("Na", a=4.0, cubic=True), kpts=(2, 2, 2), KPointsUseSymmetries=True, **METAL)
        metal.get_potential_energy()
        self.assertEqual(len(metal.calc.get_k_point_weights()), 1)
        metal.positions[1] += (0.1, 0.2, 0)
        forces, stress = metal.get_forces(), metal.get_stress(voigt=False)
        self.assertGreater(len(metal.calc.get_k_point_weights()), 1)
        cell, positions, volume = metal.get_cell(), metal.get_positions(), metal.get_volume()
        strain = 1e-3 * np.array([[1, 2, 0], [2, -0.5, 0], [0, 0, 3]])

        def free_energy(strain, shift):
            metal.cell, metal.positions = cell @ (np.eye(3) + strain), positions @ (np.eye(3) + strain)
            metal.positions[1, 0] += shift
            return metal.get_potential_energy(force_consistent=True)

        assert_allclose((free_energy(strain, 0) - free_energy(-strain, 0)) / 2, volume * np.sum(stress * strain), 2e-3)
        assert_allclose((free_energy(0, -0.002) - free_energy(0, 0.002)) / 0.004, forces[1, 0], 2e-3)

    def test_the_density_spans_the_cell_from_its_origin(self):
        for shear in (0, 3):
            cell = [(3.3, 0, 0), (3.3 * shear, 3.3, 0), (0, 0, 3.3)]
            crystal = attach(Atoms("H2", [(0.5, 1, 2), (1.2, 1, 2)], cell=cell, pbc=True), Spacing=0.55)
            crystal.get_potential_energy()
            values = crystal.calc.get_pseudo_density()
            self.assertAlmostEqual(values.mean() * crystal.get_volume(), 2, 3)
            peak = np.array(np.unravel_index(values.argmax(), values.shape)) / values.shape @ cell
            assert_allclose(peak % 3.3, (0.85, 1, 2), atol=0.4)

    def test_any_axes_may_be_the_periodic_ones(self):
        for pbc, kpts, cell in [((1, 1, 0), (2, 1, 1), (3.5, 4, 9)), ((1, 0, 0), (2, 1, 1), (3.5, 9, 9.5))]:
            upright = Atoms("NaK", [(0, 0, 0), (1.5, 1.2, 0.8)], cell=cell, pbc=pbc)
            order = [2, 0, 1]
            turned = Atoms("NaK", upright.positions, cell=upright.cell[order], pbc=upright.pbc[order])
            turned.rotate(40, (1, 0, 0) if pbc[1] else (0, 0, 1), rotate_cell=True)
            rotation = np.linalg.solve(upright.cell[order], turned.cell)
            field = np.array([0, 0, 0.002])
            coarse = {"Spacing": 1.2, "ConvRelDens": 1e-7, **METAL}
            attach(upright, kpts=kpts, StaticElectricField=field, **coarse)
            attach(turned, kpts=np.array(kpts)[order], StaticElectricField=field @ rotation, **coarse)
            with self.subTest(pbc):
                self.assertAlmostEqual(turned.get_potential_energy(), upright.get_potential_energy(), 5)
                assert_allclose(turned.get_forces(), upright.get_forces() @ rotation, atol=1e-4)
                assert_allclose(turned.get_dipole_moment(), upright.get_dipole_moment() @ rotation, atol=1e-4)
                assert_allclose(turned.calc.get_ibz_k_points(), upright.calc.get_ibz_k_points()[:, order])
                assert_allclose(turned.calc.get_pseudo_density(),
                                upright.calc.get_pseudo_density().transpose(order), atol=1e-6)
        with self.assertRaisesRegex(cuttle.InputError, "periodic axes first"):
            attach(turned, Spacing=[1, 1, 0.9]).get_potential_energy()


if __name__ == "__main__":
    unittest.main(warnings="ignore")
