"""A whole farm in a scratch folder: a broker, a front, workers, and a generator that obeys files.

A job is known by a number, which is its one private input and gives its public output."""

import functools
import http.client
import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from broker import PATIENCE, Broker, Process, needs_a_farm, until
from circuits import SECRET, Circuit
from container import Container
from curves import BN254

PROOFHOUSE = Path(os.environ["PROOFHOUSE_BIN"], "proofhouse")
IS_SANITIZED = bool(os.environ.get("PROOFHOUSE_SANITIZE"))
SHORT_SECONDS = 1 if IS_SANITIZED else 0.3
SHORT_ACK_WAIT = ("--ack-wait", f"{SHORT_SECONDS}s")
# Longer than a test's patience, so that whatever happens was not a timeout's doing.
LONG_ACK_WAIT = ("--ack-wait", "1h")

GENERATOR = """#!/bin/sh
number=$(tr -dc 0-9 <"$1")
cd "{folder}"
echo "$number $PPID $$" >>runs
while [ -e "hold-$number" ]; do sleep 0.02; done
if [ -e "poison-$number" ]; then kill -KILL $PPID; fi
cat "$number.wtns" >"$2"
"""


def squares(number, outputs=1, length=4):
    """Says that each output is the number's square, beside `length` squarings of a secret."""
    circuit = Circuit(BN254, public=[number * number] * outputs)
    x = circuit.private(number)
    for output in range(outputs):
        circuit.constrain([(x, 1)], [(x, 1)], [(1 + output, 1)])
    y = circuit.private(SECRET)
    for _ in range(length):
        y = circuit.multiply([(y, 1)], [(y, 1)])
    return circuit


def run(folder, *arguments):
    return subprocess.run([PROOFHOUSE, *arguments], cwd=folder, capture_output=True, check=True)


def key_files(setup=0, **shape):
    """The .zkey and its verification key. Each `setup` gives another pair."""
    return make_key_files(setup, **shape)


@functools.cache
def make_key_files(_setup, **shape):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").write_bytes(bytes(squares(1, **shape).r1cs()))
        run(folder, "setup", "circuit.r1cs", "key.zkey")
        run(folder, "export-vk", "key.zkey", "vk.json")
        return Path(folder, "key.zkey").read_bytes(), Path(folder, "vk.json").read_bytes()


def damaged_keys(setup, length):
    """None differs in its first 4 KiB, so all have the sound key's fingerprint."""
    sound = Container.parse(key_files(setup, length=length)[0])
    coefficient = 4 + 44 * 300 + 12
    flipped = bytes([sound.sections[4][coefficient] ^ 1])
    return {
        "points at infinity": bytes(sound.patched(9, 0, bytes(1024))),
        "a flipped coefficient": bytes(sound.patched(4, coefficient, flipped)),
        "a point off its curve": bytes(sound.patched(9, 0, b"\1" * 8)),
    }


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@needs_a_farm
class FarmTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.programs = []
        self.ids = {}

    def start_farm(self, *options, settings="", jetstream="", front=True, **shape):
        """`options` are for the front and the workers, and `shape` is for squares()."""
        self.shape = shape
        self.keys = self.make_keys("keys", key_files(**shape)[0])
        (self.folder / "vk.json").write_bytes(key_files(**shape)[1])
        self.broker = Broker(self.folder, settings, jetstream)
        self.addCleanup(self.broker.kill)
        self.addCleanup(self.stop_programs)
        self.options = options or LONG_ACK_WAIT
        self.connection_options = ("--nats", self.broker.url)
        if front:
            self.start_front()

    def make_keys(self, name, zkey=None):
        keys = self.folder / name
        keys.mkdir()
        if zkey:
            (keys / "squares.zkey").write_bytes(zkey)
            (keys / "squares").write_text(GENERATOR.format(folder=self.folder))
            (keys / "squares").chmod(0o755)
        return keys

    def launch(self, command, *options, keys=None, disk=None):
        """`disk` is a SmallDisk for its TMPDIR."""
        arguments = ["--keys", keys or self.keys, "--threads", "1", *self.connection_options]
        log = self.folder / f"{len(self.programs)}-{command}.log"
        words = [*(disk.prefix if disk else ()), PROOFHOUSE, command, *arguments]
        variables = {"TMPDIR": str(disk.folder)} if disk else {}
        program = Process([*words, *self.options, *options], log, variables)
        self.programs.append(program)
        return program

    def start_front(self, durable=True):
        state = ("--state", self.folder / "state") if durable else ()
        self.front = self.launch("serve", "--listen=127.0.0.1:0", "--drain-timeout=0s", *state)
        self.port = int(self.front.await_log(r"http://127.0.0.1:(\d+)")[1])

    def start_workers(self, count, *options, **launching):
        workers = [self.launch("worker", *options, **launching) for _ in range(count)]
        for worker in workers:
            worker.await_log("connected to NATS")
        return workers

    def replace_key(self, keys, zkey):
        (keys / "new").write_bytes(zkey)
        (keys / "new").replace(keys / "squares.zkey")

    def stop_programs(self):
        """Each must exit cleanly, as it does not after a sanitizer's finding."""
        for hold in self.folder.glob("hold-*"):
            hold.unlink()
        alive = [program for program in self.programs if program.is_alive()]
        for program in alive:
            self.addCleanup(program.kill)
            program.send(signal.SIGCONT)
            program.send(signal.SIGTERM)
        for program in alive:
            self.assertEqual(program.wait(), 0, program.log())
        for program in self.programs:
            self.assertNotRegex(program.log(), f"Sanitizer|runtime error|{SECRET}|{SECRET:x}")

    def call(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body)
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def submit(
        self, number, priority="normal", held=False, poison=False, witness=None, circuit="squares"
    ):
        """Submits JSON for the generator, unless `witness` is given."""
        for name, is_wanted in (("hold", held), ("poison", poison)):
            if is_wanted:
                (self.folder / f"{name}-{number}").touch()
        (self.folder / f"{number}.wtns").write_bytes(self.witness(number))
        body = witness or json.dumps({"x": number})
        status, reply = self.call("POST", f"/v1/circuits/{circuit}/jobs?priority={priority}", body)
        self.assertEqual(status, 202, reply)
        self.ids[number] = json.loads(reply)["id"]

    def witness(self, number):
        return bytes(squares(number, **self.shape).wtns())

    def release(self, *numbers):
        for number in numbers:
            (self.folder / f"hold-{number}").unlink()

    def cancel(self, number):
        status, reply = self.call("DELETE", f"/v1/jobs/{self.ids[number]}")
        self.assertLess(status, 300, reply)

    def runs(self, number=None):
        """(number, worker's pid, generator's pid) for each start of the generator, in order."""
        path = self.folder / "runs"
        lines = path.read_text().splitlines() if path.exists() else []
        runs = [tuple(map(int, line.split())) for line in lines]
        return [run for run in runs if number in (None, run[0])]

    def await_holder(self, number, run=1):
        """The worker that started the job for the `run`th time."""
        until(lambda: len(self.runs(number)) >= run, f"job {number} starts")
        return next(p for p in self.programs if p.pid == self.runs(number)[run - 1][1])

    def await_queue(self, count):
        """Waits for so many work items, and gives their subjects."""
        until(lambda: len(self.broker.subjects("work") or []) == count, f"{count} are queued")
        return self.broker.subjects("work")

    def job(self, number):
        status, reply = self.call("GET", f"/v1/jobs/{self.ids[number]}")
        self.assertEqual(status, 200, reply)
        return json.loads(reply)

    def await_end(self, number):
        until(lambda: self.job(number)["state"] not in ("queued", "running"), f"{number} ends")
        return self.job(number)

    def assert_proved(self, number):
        job = self.await_end(number)
        self.assertEqual(job["state"], "done", job)
        self.assertEqual(job["public"], [str(number * number)] * self.shape.get("outputs", 1))
        for name in ("public", "proof"):
            (self.folder / f"{name}.json").write_text(json.dumps(job[name]))
        verdict = run(self.folder, "verify", "vk.json", "public.json", "proof.json")
        self.assertEqual(verdict.stdout, b"valid\n")
        return job

    def assert_failed(self, number, cause, fault="machine"):
        job = self.await_end(number)
        self.assertEqual((job["state"], job["fault"]), ("failed", fault), job)
        self.assertRegex(job["error"], cause)

    def assert_streams_empty(self):
        until(self.broker.is_empty, "the streams are empty")

    def restart_broker(self, loses_disk=False):
        self.broker.kill()
        if loses_disk:
            shutil.rmtree(self.broker.store)
        self.broker.start()
