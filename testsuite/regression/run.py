"""Run one regression case with the whole program, and compare what it writes with the case's figures.

    run.py cases/methane.yaml --backend host -- mpirun -np 2 /path/to/cuttle

README.md describes the cases. The exit status is 0 if all holds, 77 if the case cannot run here, and 1 otherwise.
"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

SKIPPED = 77
BACKENDS = {
    "host": "DisableAccel = yes",
    "opencl": "AccelBackend = opencl\nAccelDevice = cpu",
    "opencl-gpu": "AccelBackend = opencl\nAccelDevice = gpu",
    "cuda": "AccelBackend = cuda",
}
OUTPUTS = shutil.ignore_patterns("restart")


def info_section(folder, title):
    """The words of each line under a title of static/info, up to the next empty line."""
    found = re.search(rf"^{title}.*\n((?:.*\S.*\n)+)", (folder / "static/info").read_text(), re.M)
    if not found:
        raise LookupError(f"static/info has no section {title}")
    return [line.split() for line in found[1].splitlines()]


def info_value(folder, name):
    found = re.search(rf"^\s*{re.escape(name)}\s*=\s*(\S+)", (folder / "static/info").read_text(), re.M)
    if not found:
        raise LookupError(f"static/info has no line {name}")
    return [float(found[1])]


def info_rows(folder, title, columns):
    return [float(words[c]) for words in info_section(folder, title) if words[0].isdigit() for c in columns]


def table_cells(path, rows, columns):
    table = [line.split() for line in path.read_text().splitlines() if line.strip() and line.lstrip()[0] != "#"]
    return [float(table[row][column]) for row in rows for column in columns]


def result(folder, key):
    value = yaml.safe_load((folder / "results.yaml").read_text())
    for part in key.split("."):
        value = value[part]
    return value


def measure(folder, check):
    """The numbers that a check is about."""
    if "result" in check:
        return [float(result(folder, check["result"]))]
    if "info" in check:
        return info_value(folder, check["info"])
    if "table" in check:
        return table_cells(folder / check["table"], check["rows"], check["columns"])
    if "levels" in check:
        levels = info_rows(folder, "Eigenvalues \\[", [2])
        return [levels[i] for i in check["levels"]]
    if "forces" in check:
        forces = info_rows(folder, "Forces on the ions", [2, 3, 4])
        return [forces[3 * atom + axis] for atom in check["forces"] for axis in range(3)]
    return [float(info_section(folder, "Dipole:")[axis][2]) for axis in check["dipole"]]


def figures(folder, check):
    values = measure(folder, check)
    return [value - values[0] for value in values[1:]] if check.get("from_first") else values


def holds(work, run, check):
    """Prints the outcome of one check."""
    label = f"{run}: " + ", ".join(f"{key} {check[key]}" for key in check if key not in ("equals", "within"))
    try:
        got = figures(work / run, check)
        want = figures(work / check["as_in"], check) if "as_in" in check else check["equals"]
    except (OSError, LookupError, ValueError) as error:
        print(f"FAIL {label}: cannot be read: {error!r}")
        return False
    want = [float(x) for x in (want if isinstance(want, list) else [want])]
    errors = [abs(a - b) for a, b in zip(got, want)]
    error = max(errors) if errors and len(got) == len(want) and all(map(math.isfinite, errors)) else math.inf
    good = error <= float(check["within"])
    print(f"{'ok  ' if good else 'FAIL'} {label}: off by {error:.1e} of {float(check['within']):.0e}")
    if not good:
        print(f"     got  {got}\n     want {want}")
    return good


def run_case(case, backend, command, work):
    """The runs share one folder, as a user's do. What each leaves is copied to a folder of its name."""
    folder = work / "current"
    folder.mkdir(parents=True)
    for name, text in case.get("files", {}).items():
        (folder / name).write_text(text)
    good = True
    for name, run in case["runs"].items():
        (folder / "inp").write_text(f"{case['system']}{run['input']}{BACKENDS[backend]}\n")
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")
        (folder / "log").write_text(done.stdout)
        if done.returncode:
            print(f"{done.stdout[-6000:]}\n{name} exited with status {done.returncode}")
            no_device = backend != "host" and done.returncode == 3 and "The devices of " in done.stdout
            return SKIPPED if no_device else 1
        ran = (result(folder, "status"), result(folder, "accel.backend"))
        if ran != ("finished", backend.removesuffix("-gpu")):
            print(f"FAIL {name}: the status and back end are {ran}")
            return 1
        shutil.copytree(folder, work / name, ignore=OUTPUTS)
        good &= all([holds(work, name, check) for check in run.get("expect", [])])
    return 0 if good else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", type=Path)
    parser.add_argument("--backend", choices=BACKENDS, default="host")
    parser.add_argument("--keep", type=Path, help="run in this new folder and keep it")
    parser.add_argument("command", nargs="+", help="the program's command line, with absolute paths")
    args = parser.parse_args()
    case = yaml.safe_load(args.case.read_text())
    if "needs_set" in case and not os.environ.get("CUTTLE_PSEUDO_PATH"):
        print(f"Skipped: set CUTTLE_PSEUDO_PATH to a folder with the pseudopotential set {case['needs_set']}")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        return run_case(case, args.backend, args.command, args.keep or Path(scratch))


if __name__ == "__main__":
    sys.exit(main())
