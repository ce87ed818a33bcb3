"""A calculator for ASE. Its results are in ASE's units, and its variables in those of the input."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, Sequence, TextIO

import numpy as np
from ase import Atoms
from ase.calculators.calculator import Calculator, PropertyNotImplementedError, all_changes, compare_atoms
from ase.units import Bohr, Hartree

from ._core import Error, InputError
from .ase_input import box_serves, box_variables, input_variables
from .calculation import Calculation, Communicator
from .frame import Frame
from .results import Array, Grid, Levels
from .variables import proper_names

__all__ = ["Cuttle"]

VOIGT = ([0, 1, 2, 1, 0, 0], [0, 1, 2, 2, 2, 1])


def without_paths(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [without_paths(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class Live(NamedTuple):
    """A calculation, and the atoms that it has now."""

    calculation: Calculation
    frame: Frame
    atoms: Atoms
    box: dict[str, Array]
    """As box_variables gave it for the first atoms."""


class Cuttle(Calculator):  # type: ignore[misc]
    """`Cuttle(kpts=(4, 4, 4), XCFunctional="gga_x_pbe + gga_c_pbe")` takes any variables of the input.

    It writes no files, and each geometry starts from the states of the one before.
    """

    implemented_properties = ["energy", "free_energy", "forces", "stress", "dipole", "magmom", "magmoms"]
    results: dict[str, Any]

    def __init__(self, *, atoms: Atoms | None = None, kpts: Any = None, communicator: Communicator | None = None,
                 log: TextIO | None = None, **variables: Any) -> None:
        self._communicator, self._log = communicator, log
        self._live: Live | None = None
        self.iterations = 0
        """Of the SCF of the last geometry."""
        super().__init__(atoms=atoms)
        self.set(kpts=kpts, **variables)

    def set(self, **variables: Any) -> dict[str, Any]:
        """Changes variables or `kpts`, and removes those that are None. The next result is found afresh."""
        changed = {}
        for spelling, value in variables.items():
            (name,) = proper_names({spelling: True})
            if repr(np.array(self.parameters.get(name), object).tolist()) != repr(np.array(value, object).tolist()):
                changed[name] = value
            self.parameters[name] = value
            if value is None:
                del self.parameters[name]
        if changed:
            self._live, self.results = None, {}
        return changed

    def todict(self, skip_default: bool = True) -> dict[str, Any]:
        """For ASE's files, which cannot hold a path."""
        return {name: without_paths(value) for name, value in super().todict(skip_default).items()}

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the variables and the results, but not the states."""
        return {**self.__dict__, "_live": None, "_log": None}

    def calculate(self, atoms: Atoms | None = None, properties: Sequence[str] = ("energy",),
                  system_changes: Sequence[str] = all_changes) -> None:
        if atoms is not None:
            self.atoms: Atoms = atoms.copy()
        if self.atoms is None:
            raise Error("The calculator has no atoms. Ask atoms.get_potential_energy() first.")
        # ASE's list of changes is not used: after an error or Ctrl-C it may count from other atoms than the solver's.
        changes = compare_atoms(self._live.atoms if self._live else None, self.atoms)
        if changes:
            self.results = {}
            self._follow(self.atoms, changes)
        if "energy" not in self.results:
            self._solve()
        if "stress" in properties:
            self.results["stress"] = self._stress()
        if "magmoms" in properties:
            self.results["magmoms"] = self._moments(self.calculation.atomic_moments())

    def _follow(self, atoms: Atoms, changes: Sequence[str]) -> None:
        """Moves the calculation to these atoms, or makes a new one."""
        cell, positions = np.array(atoms.cell), atoms.get_positions()
        if len(atoms) == 0 or not np.isfinite(np.vstack([cell, positions])).all():
            raise InputError("There are no atoms, or a position or a vector of the cell is not finite.")
        box = box_variables(self.parameters, atoms)
        if (self._live and set(changes) <= {"positions", "cell"} and self._live.frame.serves(cell, positions)
                and box_serves(self._live.box, box)):
            calculation, frame, _, box = self._live
            if "cell" in changes and frame.periodic:
                calculation.move_cell(frame.lattice(cell) / Bohr, frame.to_solver(positions) / Bohr)
            else:
                calculation.move_atoms(frame.to_solver(positions) / Bohr)
        else:
            self._live = None  # so that the new one can have its memory
            frame = Frame(cell, [bool(flag) for flag in atoms.pbc], positions)
            given = dict(self.parameters)
            kpts = given.pop("kpts", None)
            calculation = Calculation(atoms.get_chemical_symbols(), frame.to_solver(positions) / Bohr,
                                      frame.lattice(cell) / Bohr, frame.periodic, communicator=self._communicator,
                                      log=self._log, **input_variables(given, kpts, atoms, frame))
        self._live = Live(calculation, frame, atoms.copy(), box)

    def _solver(self) -> tuple[Calculation, Frame]:
        if self._live is None or self.atoms is None or compare_atoms(self._live.atoms, self.atoms):
            self.calculate()
        assert self._live is not None
        return self._live.calculation, self._live.frame

    @property
    def calculation(self) -> Calculation:
        """That of the last atoms, in atomic units and with its periodic axes first. Use it to propagate."""
        return self._solver()[0]

    def _solve(self) -> None:
        calculation, frame = self._solver()
        self.iterations = calculation.solve()
        results = {"energy": calculation.energy() * Hartree, "free_energy": calculation.free_energy() * Hartree,
                   "forces": frame.from_solver(calculation.forces()) * Hartree / Bohr,
                   "magmom": self._moments(calculation.magnetic_moment())}
        if frame.periodic < 3:
            dipole = calculation.dipole() * Bohr
            dipole[:frame.periodic] = 0
            results["dipole"] = frame.from_solver(dipole)
        self.results.update(results)

    def _stress(self) -> Array:
        calculation, frame = self._solver()
        if frame.periodic < 2 or self.atoms.cell.rank < 3:
            raise PropertyNotImplementedError("Only a crystal, or a sheet whose cell has a volume, has a stress.")
        # The box of a sheet need not have the cell's volume.
        volumes = abs(np.linalg.det(calculation.lattice() * Bohr)) / self.atoms.get_volume()
        stress = frame.rotation.T @ calculation.stress() @ frame.rotation
        return np.asarray(stress[VOIGT] * volumes * Hartree / Bohr**3)

    def _moments(self, vectors: Array) -> Any:
        """ASE has vectors for spinors, and otherwise numbers."""
        calculation, frame = self._solver()
        if calculation.has_spinors():
            return frame.from_solver(vectors)
        return vectors[:, 2] if vectors.ndim == 2 else float(vectors[2])

    def _levels(self) -> Levels:
        return self.calculation.levels()

    def get_eigenvalues(self, kpt: int = 0, spin: int = 0) -> Array:
        return np.asarray(self._levels().eigenvalues[spin, kpt] * Hartree)

    def get_occupation_numbers(self, kpt: int = 0, spin: int = 0) -> Array:
        """Without the weight of the k-point."""
        return np.asarray(self._levels().occupations[spin, kpt])

    def get_fermi_level(self) -> float:
        return float(self._levels().fermi_energy * Hartree)

    def get_ibz_k_points(self) -> Array:
        return self._levels().kpoints[:, np.argsort(self._solver()[1].order)]

    def get_k_point_weights(self) -> Array:
        return self._levels().weights

    def get_number_of_spins(self) -> int:
        return self._levels().eigenvalues.shape[0]

    def get_spin_polarized(self) -> bool:
        return self.get_number_of_spins() == 2

    def get_number_of_bands(self) -> int:
        return self._levels().eigenvalues.shape[2]

    def get_number_of_electrons(self) -> float:
        levels = self._levels()
        return float(levels.occupations.sum(axis=(0, 2)) @ levels.weights)

    def get_density(self) -> Grid:
        """In electrons for each cubic angstrom. Along a periodic axis it begins at the origin and spans the cell."""
        calculation, frame = self._solver()
        grid, count = calculation.density(), frame.periodic
        first = np.round(np.linalg.solve(grid.steps.T, grid.origin)).astype(int)[:count]
        values = np.roll(grid.values, tuple(first), tuple(range(1, 1 + count))) if count else grid.values
        axes = np.argsort(frame.order)
        values = values.transpose(0, *(1 + axes)) / Bohr**3
        origin = frame.from_solver(grid.origin - first @ grid.steps[:count]) * Bohr
        steps = frame.from_solver(grid.steps[axes]) * Bohr
        # Across a wire or a sheet, the solver's axis may point against the cell's.
        for axis in range(3):
            if count and steps[axis] @ self.atoms.cell[axis] < 0:
                origin += (values.shape[1 + axis] - 1) * steps[axis]
                values, steps[axis] = np.flip(values, 1 + axis), -steps[axis]
        return Grid(values, origin, steps)

    def get_pseudo_density(self, spin: int | None = None, pad: bool = True) -> Array:
        """The values of get_density, for one spin or for their sum. `pad` is ASE's, and has no effect."""
        values = self.get_density().values[:2]
        return np.asarray(values.sum(axis=0) if spin is None else values[spin])
