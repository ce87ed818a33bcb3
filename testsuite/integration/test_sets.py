"""`cuttle pseudos`, and CP2K's GTH potentials. Downloads come from a server of the test's own, on 127.0.0.1."""

import functools
import http.server
import io
import subprocess
import tarfile
import threading
import zipfile

from harness import ENVIRONMENT, Case, main
from test_input import HGH

DIMER = """\
BoxShape = sphere
Radius = 7
Spacing = 1
%Coordinates
 "Na" | -2.8 | 0 | 0
 "Na" | 2.8 | 0 | 0
%
"""
# The same published parameters as HGH, in CP2K's layout. The second potential is made up.
LIBRARY = """\
# A library
Na GTH-PADE-q1 GTH-LDA-q1
    1
    0.885509  1  -1.238867
    2
    0.661104  2   1.847271  -0.225409
                             0.582004   # the second row
    0.857119  1   0.471133
#
Na GTH-PBE-q3 GTH-PBE
    1  2
    0.9  0
    0
"""
FOLDER = "data/cuttle/pseudopotentials"


def archive(files, mode="w:gz"):
    """Texts by name."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class Sets(Case):
    def setUp(self):
        self.place = self.folder(DIMER)
        self.environment = {"XDG_DATA_HOME": str(self.place.path / "data"), "CUTTLE_PSEUDO_PATH": "",
                            "XDG_DATA_DIRS": str(self.place.path / "system"), "CP2K_DATA_DIR": "", "no_proxy": "*"}

    def pseudos(self, *words, status=0):
        done = subprocess.run(["cuttle", "pseudos", *words], cwd=self.place.path, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env={**ENVIRONMENT, **self.environment})
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def run_with(self, *words, **variables):
        return self.place.run(*words, environment=self.environment, FromScratch="yes", **variables)

    def installed(self):
        root = self.place.path / FOLDER
        return sorted(str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir())

    def serve(self):
        handler = functools.partial(QuietHandler, directory=str(self.place.path))
        server = http.server.HTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/"

    def test_a_download_is_found_by_runs(self):
        missing = self.run_with(PseudopotentialSet="hgh_lda_sc", status=2)
        self.assertIn("`cuttle pseudos install hgh_lda_sc`", missing.log)
        self.assertRegex(self.pseudos(), "hgh_lda_sc +not found")
        self.place.write("all.tar.xz", archive({"all/HGH/lda/Na.hgh": "another set", "all/HGH/lda_sc/Na_sc.hgh": HGH,
                                                "all/HGH/lda_sc/notes.txt": ""}, "w:xz"))
        url = self.serve()
        self.assertIn("404", self.pseudos("install", "hgh_lda_sc", url + "absent.tgz", status=3))
        self.assertIn("Phys. Rev. B 58, 3641", self.pseudos("install", "hgh_lda_sc", url + "all.tar.xz"))
        self.assertEqual(self.installed(), ["HGH/lda_sc/Na_sc.hgh"])
        self.assertRegex(self.pseudos(), rf"hgh_lda_sc +\S+/{FOLDER}/HGH/lda_sc \(1 element\)")
        self.assertIn(FOLDER, self.run_with("check", PseudopotentialSet="hgh_lda_sc").log)

    def test_a_folder_or_a_zip_file_replaces_the_set(self):
        (self.place.path / "mine").mkdir()
        self.place.write("mine/Na_1.hgh", HGH)
        self.pseudos("install", "hgh_lda_sc", "mine")
        with zipfile.ZipFile(self.place.path / "set.zip", "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("Na_2.hgh", HGH)
        self.pseudos("install", "hgh_lda_sc", "--from", "set.zip")
        self.assertEqual(self.installed(), ["HGH/lda_sc/Na_2.hgh"])

    def test_one_elements_file_joins_the_set(self):
        for element, number in ("Na", 11), ("K", 19):
            self.place.write(f"{element}.hgh", HGH.replace("11 1", f"{number} 1"))
            self.pseudos("install", "hgh_lda_sc", f"{element}.hgh")
        self.assertEqual(self.installed(), ["HGH/lda_sc/K.hgh", "HGH/lda_sc/Na.hgh"])

    def test_what_fails_the_checks_changes_nothing(self):
        self.place.write("good.tgz", archive({"Na.hgh": HGH}))
        self.pseudos("install", "hgh_lda_sc", "good.tgz")
        for name, contents, cause in [("hgh_lda_sc", archive({"Na_2.hgh": HGH, "K.hgh": HGH}), "atomic number 11"),
                                      ("hgh_lda_sc", archive({"Na_2.hgh": HGH[:60]}), "Na_2.hgh:"),
                                      ("hgh_lda_sc", archive({"Na_2.hgh": HGH})[:100], "damaged"),
                                      ("hgh_lda_sc", b"<html>Moved</html>", "has no file"),
                                      ("pseudodojo_pbe", archive({"Na.hgh": HGH}), "is for gga_x_pbe"),
                                      ("dojo", b"", "there is no set")]:
            self.place.write("bad.tgz", contents)
            self.assertIn(cause, self.pseudos("install", name, "bad.tgz", status=2))
            self.assertEqual(self.installed(), ["HGH/lda_sc/Na.hgh"])
        self.place.write("mixed.tgz", archive({"Na_2.hgh": HGH, "K.hgh": HGH}))
        self.assertIn("left out: K.hgh", self.pseudos("install", "hgh_lda_sc", "mixed.tgz", "--skip-bad"))
        self.assertEqual(self.installed(), ["HGH/lda_sc/Na_2.hgh"])

    def test_only_a_files_name_and_contents_are_taken(self):
        outside = self.place.path / "outside"
        for name in "../../../../../outside/Na.hgh", str(outside / "Na.hgh"):
            self.place.write("paths.tgz", archive({name: HGH}))
            self.pseudos("install", "hgh_lda_sc", "paths.tgz")
            self.assertFalse(outside.exists())
            self.assertEqual(self.installed(), ["HGH/lda_sc/Na.hgh"])
        with tarfile.open(self.place.path / "link.tar", "w") as tar:
            link = tarfile.TarInfo("Na.hgh")
            link.type, link.linkname = tarfile.SYMTYPE, str(self.place.path / "inp")
            tar.addfile(link)
        self.assertIn("has no file", self.pseudos("install", "hgh_lda_sc", "link.tar", status=2))

    def test_cp2ks_library_as_a_set_gives_the_built_in_energy(self):
        self.assertIn("cp2k-data", self.run_with(PseudopotentialSet="gth_lda", status=2).log)
        self.place.write("GTH_POTENTIALS", LIBRARY.replace("\n", "\r\n"))
        self.pseudos("install", "gth_lda", self.serve() + "GTH_POTENTIALS")
        want = self.run_with(XCFunctional="lda_xc_teter93")["energy.total"]
        self.assert_close([self.run_with(PseudopotentialSet="gth_lda")["energy.total"]], [want], 1e-6, "the energy")
        self.assertIn("6 electrons; gga_x_pbe + gga_c_pbe", self.run_with("check", PseudopotentialSet="gth_pbe").log)

    def test_cp2ks_library_by_file(self):
        def check(library, more, status):
            self.place.write("library", library)
            self.place.write("inp", DIMER + f'%Species\n "Na" | species_pseudo | file | "library" {more}\n%\n')
            return self.run_with("check", status=status).log

        name = '| gth_name | "gth-lda-q1"'
        self.assertIn("GTH-PADE-q1 from", check(LIBRARY, name, 0))
        self.assertIn("Choose among GTH-PADE-q1, GTH-PBE-q3", check(LIBRARY, "", 2))
        self.assertIn("truncated", check(LIBRARY.replace("    0.857119  1   0.471133\n", ""), name, 2))
        self.assertIn("more lines", check(LIBRARY.replace("0.471133\n", "0.471133\n 0.002623\n"), name, 2))
        self.assertIn("NLCC", check(LIBRARY.replace("    2\n", " NLCC 1\n 0.3 1 50\n 2\n", 1), name, 2))


if __name__ == "__main__":
    main()
