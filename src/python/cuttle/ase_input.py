"""What ASE's atoms and `kpts` say, as variables of the input."""

import numbers
from typing import Any

import numpy as np
from ase import Atoms
from ase.calculators.calculator import kpts2sizeandoffsets
from ase.units import Bohr

from ._core import InputError
from .frame import MOST_DRIFT, MOST_WIDENING, Frame
from .variables import is_block

KPOINT_VARIABLES = {"KPointsGrid", "KPoints", "KPointsReduced", "KPointsPath"}
DIRECTIONLESS_BLOCKS = {"Species", "Occupations", "Output"}
"""They mean the same in any frame."""
LEAST_CHARGE = 1e-3
"""A smaller sum of the atoms' charges is rounding."""


def grid_variables(options: dict[str, Any], atoms: Atoms, frame: Frame) -> dict[str, Any]:
    """A Monkhorst-Pack grid, from ASE's size, density, gamma and even."""
    if unknown := sorted(options.keys() - {"size", "density", "gamma", "even"}):
        raise InputError(f"kpts has no key {unknown[0]!r}. Use size, density, gamma and even.")
    given = np.asarray(options.get("size", [1, 1, 1]))
    if given.shape != (3,) or np.any(given < 1) or np.any(given % 1 != 0):
        raise InputError(f"kpts: the size must be three whole numbers above zero, not {options['size']!r}.")
    if np.any(given[~atoms.pbc] > 1):
        raise InputError("kpts has more than one point along an axis that is not periodic. Change it, or atoms.pbc.")
    size, offsets = np.array(kpts2sizeandoffsets(atoms=atoms, **options), dtype=float)
    axes = frame.order[:frame.periodic]
    if not axes:
        return {}
    # Both count from the edge of the zone, but Monkhorst and Pack begin half a step inside it.
    shifts = np.round(0.5 + offsets * size, 12) % 1
    centred = np.all(shifts[axes] == size[axes] % 2 / 2)
    return {"KPointsGrid": [size[axes].astype(int)] + ([] if centred else [shifts[axes]])}


def kpoint_variables(kpts: Any, atoms: Atoms, frame: Frame) -> dict[str, Any]:
    if hasattr(kpts, "path") or (isinstance(kpts, dict) and "path" in kpts):
        raise InputError("kpts: a band path does not sample the zone. For bands, run cuttle with KPointsPath.")
    if isinstance(kpts, numbers.Real):
        return grid_variables({"density": kpts}, atoms, frame)
    if isinstance(kpts, dict) and "kpts" not in kpts:
        return grid_variables(kpts, atoms, frame)
    points = np.asarray(kpts["kpts"] if isinstance(kpts, dict) else getattr(kpts, "kpts", kpts), dtype=float)
    if points.ndim == 1:
        return grid_variables({"size": kpts}, atoms, frame)
    if points.ndim != 2 or points.shape[1] not in (3, 4):
        raise InputError("kpts: each point must be three reduced coordinates, and may have a weight after them.")
    if np.any(points[:, :3][:, ~atoms.pbc] != 0):
        raise InputError("kpts has a part along an axis that is not periodic. Change it, or atoms.pbc.")
    weights = points[:, 3] if points.shape[1] == 4 else np.ones(len(points))
    return {"KPointsReduced": np.column_stack([weights, points[:, frame.order]])} if frame.periodic else {}


def spin_variables(given: dict[str, Any], atoms: Atoms, frame: Frame) -> dict[str, Any]:
    moments = atoms.get_initial_magnetic_moments()
    spin = str(given.get("SpinComponents", "spinors" if moments.ndim == 2 else "spin_polarized")).strip().lower()
    if not moments.any() or spin in ("unpolarized", "1"):
        return {}
    if spin in ("spinors", "non_collinear", "3"):
        moments = frame.to_solver(moments if moments.ndim == 2 else np.outer(moments, [0, 0, 1]))
    return {"SpinComponents": spin, "GuessMagnetDensity": "user_defined",
            "AtomsMagnetDirection": moments.reshape(len(atoms), -1)}


def box_variables(given: dict[str, Any], atoms: Atoms) -> dict[str, Any]:
    """A molecule that has a cell lies somewhere in it, and a box round the origin would miss it."""
    shape = str(given.get("BoxShape", "minimum")).strip().lower()
    if atoms.pbc.any() or not atoms.cell.any() or shape in ("minimum", "3"):
        return {}
    box = {"BoxCenter": (atoms.positions.min(axis=0) + atoms.positions.max(axis=0)) / 2 / Bohr}
    if shape == "parallelepiped" and atoms.cell.orthorhombic and atoms.cell.rank == 3:
        box["Lsize"] = atoms.cell.lengths() / 2 / Bohr
    return {name: value for name, value in box.items() if name not in given}


def box_serves(first: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether the box of the first variables is near enough to that of the others."""
    most = {"BoxCenter": MOST_DRIFT / 2, "Lsize": MOST_WIDENING / 2}
    return first.keys() == wanted.keys() and all(abs(wanted[name] - first[name]).max() * Bohr < most[name]
                                                 for name in first)


def turned_variables(given: dict[str, Any], frame: Frame) -> dict[str, Any]:
    """The user's variables in the solver's frame. A direction that cannot be turned is refused."""
    turned = dict(given)
    for name, value in given.items():
        if not frame.is_turned or not is_block(value) or name in DIRECTIONLESS_BLOCKS:
            continue
        if name != "StaticElectricField" or np.asarray(value).dtype.kind not in "fi" or np.size(value) != 3:
            raise InputError(f"{name} needs the periodic axes first: a wire along x, or a sheet in the xy plane.")
        turned[name] = frame.to_solver(np.ravel(value))
    return turned


def input_variables(given: dict[str, Any], kpts: Any, atoms: Atoms, frame: Frame) -> dict[str, Any]:
    """`given` has proper names, and wins over what the atoms say."""
    implied = spin_variables(given, atoms, frame) | box_variables(given, atoms)
    if abs(charge := float(atoms.get_initial_charges().sum())) > LEAST_CHARGE:
        implied["ExcessCharge"] = round(charge, 9)
    if kpts is not None:
        if clash := sorted(given.keys() & KPOINT_VARIABLES):
            raise InputError(f"Both kpts and {clash[0]} are set. Keep one of them.")
        implied |= kpoint_variables(kpts, atoms, frame)
    return implied | turned_variables(given, frame)
