"""What `make install` and the .deb give a user, away from the source and build folders."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from test_links import broken_links

BUILD = Path(os.environ["PROOFHOUSE_BUILD"])
HAS_SERVICE = (BUILD / "bin/proofhouse-service").exists()
HAS_ASSAY = (BUILD / "bin/assay").exists()

CONSUMER = """
cmake_minimum_required(VERSION 3.18)
project(consumer C)
find_package(proofhouse 0.1 REQUIRED)
foreach(library proofhouse static)
  add_executable(with_${library} embed.c)
  target_link_libraries(with_${library} proofhouse::${library})
endforeach()
"""


class Installed(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = dict(os.environ)

    def shell(self, command):
        result = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def prove_the_example(self, prefix):
        self.environment["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
        self.environment["PKG_CONFIG_PATH"] = f"{prefix}/lib/pkgconfig"
        shutil.copytree(prefix / "share/doc/proofhouse/examples", self.folder, dirs_exist_ok=True)
        self.shell("proofhouse setup factors.r1cs factors.zkey")
        self.shell("proofhouse prove factors.zkey factors.wtns proof.json public.json")
        self.shell("proofhouse export-vk factors.zkey vk.json")
        self.assertEqual(self.shell("proofhouse verify vk.json public.json proof.json"), "valid\n")
        sample = "proofhouse filecoin sample 2KiB - | proofhouse filecoin synth -"
        self.assertIn("2,687,961 rows", self.shell(sample))
        if HAS_SERVICE:
            self.assertIn("- alert: ", (prefix / "share/proofhouse/alerts.yml").read_text())
        if HAS_ASSAY:
            self.assertRegex(self.shell("assay --version"), r"^assay \d")

    def install(self):
        """Installs, then moves the prefix, so that no absolute path can be relied on."""
        self.shell(f"cmake --install {shlex.quote(str(BUILD))} --prefix first && mv first moved")
        self.prove_the_example(self.folder / "moved")

    def assert_docs_are_whole(self, prefix):
        docs = prefix / "share/doc/proofhouse"
        self.assertEqual([link for page in docs.rglob("*.md") for link in broken_links(page)], [])
        text = "".join(page.read_text() for page in docs.rglob("*.md"))
        self.assertIn("(`experiments` in the source)", text)
        self.assertNotIn("(`examples/", text)

    def assert_proves(self, program):
        self.assertIn('"pi_a"', self.shell(f"{program} factors.zkey factors.wtns"))

    def test_pkg_config_for_c_and_for_cpp(self):
        self.install()
        for compiler in ("cc -std=c99", "c++ -x c++ -std=c++11"):
            flags = "-Wall -Wextra -Wpedantic -Werror $(pkg-config --cflags --libs proofhouse)"
            self.shell(f"{compiler} embed.c {flags} -o embed")
            self.assert_proves("LD_LIBRARY_PATH=moved/lib ./embed")
        self.shell(f"cc -std=c99 sector.c {flags} -o sector")
        self.shell("cc embed.c $(pkg-config --cflags --libs proofhouse-static) -o embed")
        self.assert_proves("./embed")
        self.shell("rm moved/lib/libproofhouse.so*")
        self.shell("cc embed.c $(pkg-config --static --cflags --libs proofhouse) -o embed")
        self.assert_proves("./embed")

    def test_the_cmake_package(self):
        self.install()
        (self.folder / "CMakeLists.txt").write_text(CONSUMER)
        self.shell('cmake -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved" && cmake --build out')
        self.assert_proves("out/with_proofhouse")
        self.assert_proves("out/with_static")

    def test_the_library_exports_just_what_the_header_and_manual_declare(self):
        self.install()
        listing = self.shell("nm -D --defined-only moved/lib/libproofhouse.so").splitlines()
        names = [line.split()[2].split("@")[0] for line in listing if " T " in line]
        self.assertIn("proofhouse_prove", names)
        for page in ("include/proofhouse/proofhouse.h", "share/man/man3/libproofhouse.3"):
            text = (self.folder / "moved" / page).read_text()
            self.assertEqual([name for name in names if f"{name}(" not in text], [])

    def test_the_manual_has_every_command_and_option(self):
        self.install()
        self.assert_docs_are_whole(self.folder / "moved")
        manual = (self.folder / "moved/share/man/man1/proofhouse.1").read_text().replace("\\-", "-")
        overview = self.shell("proofhouse --help")
        names = re.findall(r"--[a-z]+", overview)
        names += re.findall(r"^  proofhouse ((?:filecoin )?\S+)", overview, re.M)
        self.assertLessEqual({"--threads", "--params", "export-vk", "filecoin synth"}, set(names))
        self.assertEqual([name for name in names if name not in manual], [])

    @unittest.skipUnless(HAS_SERVICE, "the service was not built")
    def test_the_service_is_found_and_takes_its_units_command(self):
        self.shell(f"cmake --install {shlex.quote(str(BUILD))} --prefix first && mv first moved")
        self.shell("ln -s moved/bin/proofhouse linked")
        unit = (self.folder / "moved/lib/systemd/system/proofhouse.service").read_text()
        options = re.search(r"^ExecStart=proofhouse (.+)$", unit, re.M)[1]
        self.assertIn("--max-queue", self.shell(f"./linked {options} --help"))
        self.assertIn("\nExecReload=kill -HUP $MAINPID\n", unit)
        self.assertNotIn("microhttpd", self.shell("ldd moved/bin/proofhouse"))

    @unittest.skipUnless(shutil.which("systemd-analyze"), "checking the unit needs systemd")
    def test_systemd_accepts_the_unit(self):
        unit = (Path(__file__).parents[2] / "systemd/proofhouse.service").read_text()
        built = unit.replace("ExecStart=proofhouse", f'ExecStart="{BUILD}/bin/proofhouse"')
        (self.folder / "proofhouse.service").write_text(built)
        said = self.shell("systemd-analyze verify --man=no ./proofhouse.service 2>&1")
        self.assertNotIn("proofhouse.service", said)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "making a .deb needs dpkg-dev")
    def test_the_debian_package(self):
        self.shell(f"cpack --config {shlex.quote(str(BUILD))}/CPackConfig.cmake -B packages")
        depends = self.shell("dpkg-deb --field packages/proofhouse_*.deb Depends")
        for library in ("libjansson", "libsodium", "libyajl"):
            self.assertIn(library, depends)
        self.shell("dpkg-deb --extract packages/proofhouse_*.deb root")
        self.prove_the_example(self.folder / "root/usr")
        self.assertLessEqual(depends.count("libcurl4"), 1)
        self.assert_docs_are_whole(self.folder / "root/usr")
        if shutil.which("lintian"):
            self.assertEqual(self.shell("lintian --allow-root packages/proofhouse_*.deb"), "")


if __name__ == "__main__":
    unittest.main()
