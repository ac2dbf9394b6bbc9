"""A program for rapidsnark's interface, built against an installed and then moved prefix."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["PROOFHOUSE_BUILD"])
STRICT = "-Wall -Wextra -Wpedantic -Werror"
FLAGS = "$(pkg-config --cflags --libs proofhouse-rapidsnark)"
ALIASES = "moved/lib/proofhouse/rapidsnark"
FUNCTIONS = [
    "groth16_proof_size",
    "groth16_prover",
    "groth16_prover_create",
    "groth16_prover_create_zkey_file",
    "groth16_prover_destroy",
    "groth16_prover_prove",
    "groth16_prover_zkey_file",
    "groth16_public_size_for_zkey_buf",
    "groth16_public_size_for_zkey_file",
    "groth16_verify",
]

CONSUMER = """
cmake_minimum_required(VERSION 3.18)
project(consumer C)
find_package(proofhouse REQUIRED)
foreach(library rapidsnark rapidsnark_static)
  add_executable(with_${library} client.c)
  target_link_libraries(with_${library} proofhouse::${library})
endforeach()
"""


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        shutil.copy(Path(__file__).with_name("client.c"), cls.folder)
        cls.shell(f"cmake --install {shlex.quote(str(BUILD))} --prefix first && mv first moved")
        cls.shell("cp moved/share/doc/proofhouse/examples/factors.* .")
        cls.shell("moved/bin/proofhouse setup factors.r1cs key.zkey")
        cls.shell("moved/bin/proofhouse export-vk key.zkey vk.json")

    @classmethod
    def shell(cls, command):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(cls.folder / "moved/lib/pkgconfig")}
        result = subprocess.run(
            command, shell=True, cwd=cls.folder, env=environment, capture_output=True, text=True
        )
        if result.returncode != 0:
            raise AssertionError(f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def assert_proves(self, program):
        signals, proof = self.shell(f"{program} key.zkey factors.wtns vk.json").splitlines()
        (self.folder / "public.json").write_text(signals)
        (self.folder / "proof.json").write_text(proof)
        verdict = self.shell("moved/bin/proofhouse verify vk.json public.json proof.json")
        self.assertEqual(verdict, "valid\n")

    def test_c_cpp_and_the_older_sizes(self):
        for compiler in ("cc -std=c99", "cc -DPROOFHOUSE_LONG_SIZES", "c++ -x c++ -std=c++11"):
            self.shell(f"{compiler} {STRICT} client.c {FLAGS} -o client")
            self.assert_proves("LD_LIBRARY_PATH=moved/lib ./client")

    def test_the_archive(self):
        archive = f"{ALIASES}/librapidsnark.a $(pkg-config --libs jansson libsodium yajl) -pthread"
        self.shell(f"cc client.c $(pkg-config --cflags proofhouse-rapidsnark) {archive} -o alone")
        self.assert_proves("./alone")

    def test_the_cmake_package(self):
        (self.folder / "CMakeLists.txt").write_text(CONSUMER)
        self.shell('cmake -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved" && cmake --build out')
        self.assert_proves("out/with_rapidsnark")
        self.assert_proves("out/with_rapidsnark_static")

    def test_a_program_linked_to_another_librapidsnark_runs_on_ours(self):
        (self.folder / "other.c").write_text("".join(f"void {f}(void) {{}}" for f in FUNCTIONS))
        self.shell("cc -shared -fPIC other.c -Wl,-soname,librapidsnark.so -o other.so")
        self.shell("cc client.c $(pkg-config --cflags proofhouse-rapidsnark) other.so -o old")
        self.assert_proves(f"LD_LIBRARY_PATH={ALIASES} ./old")

    def test_both_libraries_export_only_the_interface(self):
        for command in (f"nm -D {ALIASES}/librapidsnark.so", f"nm -g {ALIASES}/librapidsnark.a"):
            lines = [line.split() for line in self.shell(f"{command} --defined-only").splitlines()]
            self.assertEqual(sorted(words[2] for words in lines if len(words) == 3), FUNCTIONS)

    def test_rapidsnarks_names_stay_in_our_own_folders(self):
        names = "-name 'librapidsnark*' -o -name prover.h -o -name verifier.h"
        folders = {str(Path(path).parent) for path in self.shell(f"find moved {names}").split()}
        self.assertEqual(folders, {ALIASES, "moved/include/proofhouse/rapidsnark"})
        dynamic = self.shell(f"LC_ALL=C readelf -d {ALIASES}/librapidsnark.so")
        self.assertIn("soname: [libproofhouse-rapidsnark.so.0]", dynamic)


if __name__ == "__main__":
    unittest.main()
