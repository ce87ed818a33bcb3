#!/usr/bin/python3
"""Runs clang-tidy on all C++ of the tree, leaving out the units that have passed with the same contents before.

A unity build gives one unit for each target, so the libraries' headers are parsed once a folder, not once a file.
"""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = "clang-tidy-14"


@dataclass
class Unit:
    source: Path
    flags: list[str]

    def inputs(self) -> list[Path]:
        """The source and all that it includes."""
        rule = subprocess.check_output(["c++", *self.flags, "-M", str(self.source)], text=True)
        return [Path(name).resolve() for name in shlex.split(rule.replace("\\\n", " "))[1:]]


def compiled_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        units.append(Unit(Path(entry["file"]), [word for word in words[1:words.index("-o")] if word != "-Werror"]))
    return units


def other_units(built: list[Unit], seen: set[Path]) -> list[Unit]:
    """The sources that this build leaves out, such as the fuzzers, with the include paths of all of it."""
    flags = ["-std=c++20", "-fopenmp"]
    for unit in built:
        flags += [word for word in unit.flags if word.startswith("-I")]
        folders = [folder for word, folder in zip(unit.flags, unit.flags[1:]) if word == "-isystem"]
        flags += ["-isystem" + folder for folder in folders if not Path(folder).is_relative_to(ROOT)]
    names = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True).splitlines()
    return [Unit(ROOT / name, list(dict.fromkeys(flags))) for name in names if ROOT / name not in seen]


def check(unit: Unit, passed: Path) -> bool:
    key = hashlib.sha256(subprocess.check_output([TIDY, "--version"]))
    files = [ROOT / ".clang-tidy", *unit.inputs()]
    for text in [" ".join(unit.flags).encode(), *map(Path.read_bytes, files)]:
        key.update(text.replace(bytes(ROOT), b""))
    stamp = passed / key.hexdigest()
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit.source), "--", *unit.flags]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{unit.source}:\n{done.stdout}{done.stderr}", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a unity build that is up to date")
    parser.add_argument("passed", type=Path, help="the folder that remembers what has passed")
    arguments = parser.parse_args()
    arguments.passed.mkdir(parents=True, exist_ok=True)
    units = compiled_units(arguments.build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units += other_units(units, {file for files in pool.map(Unit.inputs, units) for file in files})
        results = list(pool.map(lambda unit: check(unit, arguments.passed), units))
    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
