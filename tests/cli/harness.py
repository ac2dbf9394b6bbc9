"""Runs the program in a scratch folder, and checks what every run must get right."""

import contextlib
import functools
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import circuits
from container import Container
from curves import BN254, CURVES

PROGRAMS = Path(os.environ["PROOFHOUSE_BIN"])
DONE, INVALID, COULD_NOT_RUN = range(3)

SETUP = ("setup", "circuit.r1cs", "key.zkey", "--force")
EXPORT_VK = ("export-vk", "key.zkey", "vk.json")
PROVE = ("prove", "key.zkey", "witness.wtns", "proof.json", "public.json")
VERIFY = ("verify", "vk.json", "public.json", "proof.json")
CHECK = ("check", "circuit.r1cs", "witness.wtns")

PIPE = "input.fifo"
_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def start(folder, *arguments, **options):
    command = [PROGRAMS / "proofhouse", *arguments]
    return subprocess.Popen(command, cwd=folder, **{**_PIPES, **options})


def finish(process, feed=None):
    out, err = ((text or b"").decode() for text in process.communicate(feed))
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def snapshot(folder):
    """Every entry, with the bytes of those that are files."""
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


@functools.cache
def sample_files(curve):
    """The files of one whole run, under the names that the commands above use."""
    circuit = circuits.chain(curve)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").write_bytes(bytes(circuit.r1cs()))
        Path(folder, "witness.wtns").write_bytes(bytes(circuit.wtns()))
        for command in (SETUP, EXPORT_VK, PROVE):
            result = finish(start(folder, *command))
            assert result.returncode == DONE, result.stderr
        return snapshot(folder)


@functools.cache
def available_backends():
    """Fastest first, going by the kernel's account of the processor rather than the program's."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    adx = {"adx", "bmi2"}
    needs = {"ifma": adx | {"avx512ifma"}, "avx2": adx | {"avx2"}, "adx": adx, "portable": set()}
    return [name for name, needed in needs.items() if needed <= flags]


def replacing(command, old, new):
    return tuple(new if word == old else word for word in command)


class ProgramTest(unittest.TestCase):
    """Each test starts in a folder that holds BN254's sample files."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.use_sample(BN254)

    def use_sample(self, curve):
        for name, data in sample_files(curve).items():
            self.write(name, data)

    def each_curve(self):
        for curve in CURVES:
            self.use_sample(curve)
            yield curve

    def use_circuit(self, circuit):
        self.write("circuit.r1cs", circuit.r1cs())
        self.write("witness.wtns", circuit.wtns())

    def read(self, name):
        return (self.folder / name).read_bytes()

    def read_json(self, name):
        return json.loads(self.read(name))

    def read_container(self, name):
        return Container.parse(self.read(name))

    def write(self, name, content):
        """Takes bytes, a container, or a document to write as JSON."""
        is_binary = isinstance(content, (bytes, Container))
        data = bytes(content) if is_binary else json.dumps(content).encode()
        (self.folder / name).write_bytes(data)

    @contextlib.contextmanager
    def case(self, name, content, **labels):
        """A subtest in which one file has other content."""
        original = self.read(name)
        self.write(name, content)
        with self.subTest(file=name, **labels):
            yield
        self.write(name, original)

    def run_program(self, *arguments, feed=None, **options):
        return finish(start(self.folder, *arguments, **options), feed)

    def run_held(self, command, name, meanwhile, **options):
        """Feeds the input `name` through a pipe, calling meanwhile(process) while it is awaited."""
        os.mkfifo(self.folder / PIPE)
        process = start(self.folder, *replacing(command, name, PIPE), **options)
        with open(self.folder / PIPE, "wb") as pipe:
            (self.folder / PIPE).unlink()
            meanwhile(process)
            pipe.write(self.read(name))
        return finish(process)

    def succeeds(self, *arguments, **options):
        result = self.run_program(*arguments, **options)
        self.assertEqual(result.returncode, DONE, result.stderr)
        return result

    def assert_complaint(self, result, fragments, status=COULD_NOT_RUN):
        """One line on standard error, with every fragment and nothing of the witness."""
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        # A service that fails late in its start has logged its devices first.
        complaint = re.sub(r"\Aproofhouse: proving on .*\n", "", result.stderr)
        self.assertRegex(complaint, r"\Aproofhouse: [^\x00-\x1f]+\n\Z")
        for fragment in fragments:
            self.assertIn(fragment, complaint)
        self.assertNotRegex(result.stderr, r"[0-9a-fA-F]{16}|(,\d{3}){7}")

    def refuses(self, command, *fragments, status=COULD_NOT_RUN, **options):
        """The command complains, and leaves the folder exactly as it was."""
        before = snapshot(self.folder)
        self.assert_complaint(self.run_program(*command, **options), fragments, status)
        self.assertEqual(snapshot(self.folder), before)

    def assert_verifies(self, *options):
        self.assertEqual(self.succeeds(*VERIFY, *options).stdout, "valid\n")

    def assert_proves(self, command=PROVE, **options):
        (self.folder / "proof.json").unlink()
        self.succeeds(*command, **options)
        self.assert_verifies()

    def assert_whole_flow(self, circuit, *options):
        self.use_circuit(circuit)
        self.assertEqual(self.succeeds(*CHECK, *options).stdout, "satisfied\n")
        for command in (SETUP, EXPORT_VK, PROVE):
            self.succeeds(*command, *options)
        self.assertEqual(self.read_json("public.json"), [str(value) for value in circuit.public])
        self.assert_verifies(*options)
