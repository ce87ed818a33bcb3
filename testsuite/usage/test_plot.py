"""cuttle-plot on small folders of results. The labels and ticks are read back from SVG."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

KICK = "# Iter t Electronic charge(1) <x>(1) <y>(1) <z>(1)\n#[Iter n.] [hbar/{}] Electrons [{}]\n"
FILES = {
    "static/convergence": "#iter energy energy_diff abs_dens rel_dens abs_ev rel_ev [H]\n"
    "1 -8 1 1 1 1 1\n2 -8 0 1e-3 1e-3 1e-3 1e-3\n",
    "static/info": "Fermi energy =     0.100000 H\n",
    "static/bandstructure": "# coord. kx ky kz (red. coord.), bands: 2 [H]\n"
    "0 0.5 0 0 -0.2 0.3\n0.5 0 0 0 -0.3 0.2\n1 0 0.5 0.5 -0.1 0.25\n",
    "static/total-dos.dat": "# energy [H], total DOS\n-0.3 0\n0 10\n0.3 0\n",
    "td.general/multipoles": KICK.format("H", "b") + "0 0 8 0 0 0\n1 413.41 8 18.9 0 0\n",
    "td.general/laser": "# Iter t E(1) E(2) E(3) A(1) A(2) A(3)\n#[Iter n.] [hbar/H]\n"
    "0 0 0 0 0 0 0 0\n1 9 1 0 0 1 0 0\n",
    "td.general/total_current": "# Iter t I(1) I(2) I(3)\n0 0 0 0 0\n1 1 1 0 0\n",
    "cross_section_vector": "# direction 2\n# [eV] [A^2]\n0 0 0 0 0\n10 1 700 1 1\n20 0 0 0 0\n",
    "accel-benchmark.yaml": "device: Card\nhost: Chip\nsections:\n- title: Transfers\n  rows:\n"
    "  - {name: copy, unit: GB/s, device: 900, host: 20, limit: 1000, correct: true}\n"
    "  - {name: upload, unit: GB/s, correct: false}\n",
}


class Plot(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def plot(self, files: dict[str, str]) -> subprocess.CompletedProcess[str]:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)
        return subprocess.run(["cuttle-plot", "-f", "svg"], cwd=self.folder, capture_output=True, text=True)

    def words(self, picture: str) -> list[str]:
        return re.findall(r"<!-- (.*) -->", (self.folder / f"{picture}.svg").read_text())

    def test_draws_each_result_with_units(self) -> None:
        done = self.plot(FILES)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        expected = {
            "convergence": {"Iteration", "Change of energy (eV)"},
            "dipole": {"Time (fs)", "Change of dipole (e Å)", "Electric field (V/Å)", "50"},
            "current": {"Particle current (Å/fs)", "Vector potential (atomic units)", "20"},
            "spectrum": {"Photon energy (eV)", "Cross-section along the kick (Å²)", "700"},
            "bands": {"Γ", "Energy above the Fermi level (eV)", "spin (1/eV)", "−10"},
            "benchmark": {"Card and Chip", "Transfers", "GB/s", "copy", "upload (FAILED)", "device", "host", "limit"},
        }
        self.assertEqual(done.stdout.split(), [f"{picture}.svg" for picture in expected])
        for picture, words in expected.items():
            self.assertLessEqual(words, set(self.words(picture)), picture)

    def test_gives_the_same_axes_for_both_units_and_a_running_job(self) -> None:
        name = "td.general/multipoles"
        self.assertEqual(self.plot({name: FILES[name]}).returncode, 0)
        atomic = self.words("dipole")
        running = KICK.format("eV", "A") + "0 0 8 0 0 0\n1 15.19 8 10 0 0\n2 3"
        self.assertEqual(self.plot({name: running}).returncode, 0)
        self.assertEqual(self.words("dipole"), atomic)
        self.assertEqual(atomic.count("10"), 2)

    def test_names_what_is_wrong(self) -> None:
        for files, cause in [({}, "no results"), ({"static/convergence": "1 2 three\n"}, "static/convergence")]:
            done = self.plot(files)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
