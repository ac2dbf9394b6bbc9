"""A folder of keys for a tiny circuit, with a generator that can hold a job for as long as needed.

Job n proves that it knows the square root of its own public signal, so a mixed-up result shows.
"""

import functools
import json
import tempfile
import unittest
from pathlib import Path

import harness
from circuits import SECRET, Circuit
from curves import BN254
from server import Server, environment, eventually

GENERATOR = """#!/bin/sh
here=${0%/*}/../generator
n=$(tr -dc 0-9 <"$1")
echo "$n" >>"$here/started"
while [ -e "$here/hold-$n" ]; do sleep 0.01; done
cat "$here/$n.wtns" >"$2"
"""
JOBS = "/v1/circuits/square/jobs"


def square(n):
    root = (SECRET + n) % BN254.r
    circuit = Circuit(BN254, public=[root * root % BN254.r])
    wire = circuit.private(root)
    circuit.constrain([(wire, 1)], [(wire, 1)], [(1, 1)])
    return circuit


def witness(n):
    return bytes(square(n).wtns())


def wrong_witness():
    circuit = square(0)
    circuit.values[1] += 1
    return bytes(circuit.wtns())


def run(folder, *arguments, feed=None, **variables):
    process = harness.start(folder, *map(str, arguments), env=environment(**variables))
    return harness.finish(process, feed)


@functools.cache
def key_files(generation):
    """The .zkey and the verification key of one setup."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").write_bytes(bytes(square(0).r1cs()))
        for command in (harness.SETUP, harness.EXPORT_VK):
            result = run(folder, *command)
            assert result.returncode == 0, result.stderr
        return Path(folder, "key.zkey").read_bytes(), Path(folder, "vk.json").read_bytes()


@functools.cache
def wide(count):
    """A circuit with so many public signals, and its .zkey."""
    circuit = Circuit(BN254, public=[BN254.r - 1 - i for i in range(count)])
    circuit.multiply([(1, 1)], [(2, 1)])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").write_bytes(bytes(circuit.r1cs()))
        assert run(folder, *harness.SETUP).returncode == 0
        return circuit, Path(folder, "key.zkey").read_bytes()


class ServiceTest(unittest.TestCase):
    """The circuit `square` has a generator, and `plain` is the same without one."""

    assert_complaint = harness.ProgramTest.assert_complaint

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.keys, self.generator = self.folder / "keys", self.folder / "generator"
        self.keys.mkdir()
        self.generator.mkdir()
        (self.generator / "started").touch()
        self.install_key("square")
        self.install_key("plain")
        (self.keys / "square").write_text(GENERATOR)
        (self.keys / "square").chmod(0o755)

    def install_key(self, name, generation=0):
        (self.folder / "new.zkey").write_bytes(key_files(generation)[0])
        (self.folder / "new.zkey").replace(self.keys / f"{name}.zkey")

    def install_wide(self, count):
        """Adds the circuit `wide`, and gives a witness and its public signals."""
        circuit, key = wide(count)
        (self.keys / "wide.zkey").write_bytes(key)
        return bytes(circuit.wtns()), [str(value) for value in circuit.public]

    def serve(self, *options, **more):
        server = Server(self.folder, "--keys", self.keys, "--threads", 2, *options, **more)
        self.addCleanup(self.assert_discreet, server)
        self.addCleanup(server.stop)
        return server

    def assert_discreet(self, server):
        """No whole id, and nothing as long as a value of a witness."""
        self.assertNotRegex(server.log, r"[0-9a-fA-F]{32}")

    def refuses_to_serve(self, options, *fragments, **variables):
        command = ("serve", "--keys", self.keys, "--listen", "127.0.0.1:0", *options)
        self.assert_complaint(run(self.folder, *command, **variables), fragments)

    def signals(self, n, held=False):
        """The input JSON of job n. If held, its synthesis lasts until release(n)."""
        (self.generator / f"{n}.wtns").write_bytes(witness(n))
        if held:
            (self.generator / f"hold-{n}").touch()
        return json.dumps({"n": n}).encode()

    def release(self, n):
        (self.generator / f"hold-{n}").unlink()

    def started(self):
        return [int(line) for line in (self.generator / "started").read_text().split()]

    def await_start(self, n, times=1):
        eventually(lambda: self.started().count(n) >= times)

    def hold(self, server, n, query="", headers=None):
        """Gives the id of job n, which is running and stays so."""
        identity = server.submit("square", self.signals(n, held=True), query, headers)
        self.await_start(n)
        return identity

    def stored_witnesses(self):
        return sorted(path.name for path in (self.folder / "state/witnesses").iterdir())

    def assert_proves(self, job, n, generation=0):
        self.assertEqual((job["state"], job["error"]), ("done", None))
        self.assertEqual(job["public"], [str(square(n).public[0])])
        (self.folder / "vk.json").write_bytes(key_files(generation)[1])
        for name in ("proof", "public"):
            (self.folder / f"{name}.json").write_text(json.dumps(job[name]))
        self.assertEqual(run(self.folder, *harness.VERIFY).stdout, "valid\n")

    def assert_refused(self, reply, status, code, fragment=""):
        self.assertEqual((reply.status, reply.code), (status, code), reply)
        self.assertIn(fragment, reply.json["error"])
        self.assertNotIn(str(self.folder), reply.text)
        self.assertNotRegex(reply.text, r"[0-9]{20}")
