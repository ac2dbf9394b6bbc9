"""Runs the service of stand_ins.c, on addresses of the test's own."""

import http.client
import json
import signal
import tempfile
import unittest
from pathlib import Path

from broker import PATIENCE, Process, until
from tools import BIN

SERVICE = BIN / "stand-in-service"
TREE = "merkletree-poseidon_hasher-8-0-0"
POST = f"v28-proof-of-spacetime-fallback-{TREE}"
KEY_NAMES = {
    "porep": f"v28-stacked-proof-of-replication-{TREE}-sha256_hasher-"
    "032d3138d22506ec0082ed72b2dcba18df18477904e35bafee82b3793b06832f",
    "snap": f"v28-empty-sector-update-{TREE}-"
    "fb9e095bebdd77511c0269b967b4d87ba8b8a525edaa0e165de23ba454510194",
    "window": f"{POST}-0170db1f394b35d995252228ee359194b13199d259380541dc529fb0099096b0",
    "winning": f"{POST}-3ea05428c9d11689f23529cde32fd30aabd50f7d2c93657c1d3650bca3e8ea9e",
}


class DaemonTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.socket = self.folder / "run/cuzk.sock"
        self.address = f"unix://{self.socket}"
        self.keys = self.folder / "keys"
        self.keys.mkdir()
        for kind in KEY_NAMES:
            self.key(kind).write_text("0")
        (self.keys / "log").touch()
        self.programs = []

    def tearDown(self):
        """Each must exit cleanly, as it does not after a sanitizer's finding."""
        running = [program for program in self.programs if program.process.returncode is None]
        for program in running:
            self.addCleanup(program.kill)
            program.send(signal.SIGTERM)
        for program in running:
            self.assertEqual(program.wait(), 0, program.log())

    def key(self, kind):
        return self.keys / f"{KEY_NAMES[kind]}.params"

    def launch(self, *arguments, program=SERVICE, prefix=()):
        log = self.folder / f"{len(self.programs)}.log"
        self.programs.append(Process([*prefix, program, *arguments], log))
        return self.programs[-1]

    def launch_service(self, *options, **launching):
        """Later options override earlier ones."""
        places = ("--listen=127.0.0.1:0", "--grpc", self.address, "--keys", self.keys)
        return self.launch("serve", *places, "--drain-timeout=0s", *options, **launching)

    def serve(self, *options, **launching):
        self.service = self.launch_service(*options, **launching)
        self.http_port = int(self.service.await_log(r"http://127.0.0.1:(\d+)\n")[1])
        self.address = self.service.await_log(r"serving gRPC on (.+)\n")[1]

    def http(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.http_port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, path, body)
        reply = connection.getresponse()
        text = reply.read().decode()
        return json.loads(text) if reply.headers.get_content_type() == "application/json" else text

    def await_waiters(self, count):
        """Waits until just so many calls are waiting for jobs."""
        wanted = f"\nproofhouse_job_waits {count}\n"
        until(lambda: wanted in self.http("GET", "/metrics"), f"{count} calls wait")

    def hold(self, miner, partition=0):
        (self.keys / f"hold-{miner}-{partition}").touch()

    def release(self, miner, partition=0):
        (self.keys / f"hold-{miner}-{partition}").unlink()

    def steps(self):
        """The miner and the partition of each proof that has started."""
        lines = (self.keys / "log").read_text().splitlines()
        return [tuple(map(int, line.split())) for line in lines]

    def await_step(self, miner, partition=0, times=1):
        until(lambda: self.steps().count((miner, partition)) >= times, f"{miner} is being proved")

    def proved_request(self, proof):
        return json.loads((self.keys / f"{proof[:32].hex()}.json").read_text())
