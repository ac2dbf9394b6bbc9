"""The service at twice its capacity, for ten minutes or OVERLOAD_SECONDS."""

import http.client
import json
import os
import re
import statistics
import sys
import tempfile
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from serving import service
from tools import proofhouse

sys.path.append(str(Path(__file__).resolve().parent.parent / "cli"))
from circuits import SECRET, Circuit
from container import scalar
from curves import BN254

SECONDS = float(os.environ.get("OVERLOAD_SECONDS", 600))
LIMIT_MIB = 128
QUEUE = 32
BLANK_TAG = 0x7A67_7A67_7A67_7A67


def tagged_circuit():
    """Its first public signal is free, so each request can have its own."""
    circuit = Circuit(BN254, public=[BLANK_TAG])
    x = circuit.private(SECRET)
    for i in range(16000):
        x = circuit.multiply([(x, 1)], [(x, 1), (0, i)])
    return circuit


class Overload(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        circuit = tagged_circuit()
        self.witness = bytes(circuit.wtns())
        (self.folder / "circuit.r1cs").write_bytes(bytes(circuit.r1cs()))
        proofhouse("setup", self.folder / "circuit.r1cs", self.folder / "tagged.zkey")
        proofhouse("export-vk", self.folder / "tagged.zkey", self.folder / "vk.json")
        limits = ("--memory-limit", f"{LIMIT_MIB}M", "--max-queue", QUEUE)
        stack = ExitStack()
        self.addCleanup(stack.close)
        self.server = stack.enter_context(
            service(self.folder, "--keys", ".", "--state", "state", *limits)
        )

    def submit(self, tag):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port)
        body = self.witness.replace(scalar(BLANK_TAG), scalar(tag), 1)
        connection.request("POST", "/v1/circuits/tagged/jobs?wait=1", body)
        reply = connection.getresponse()
        answer = reply.status, reply.getheader("Retry-After"), json.loads(reply.read())
        connection.close()
        return answer

    def mebibytes(self, field):
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024

    def find_capacity(self):
        start = time.monotonic()
        with ThreadPoolExecutor(4) as clients:
            self.assertEqual({answer[0] for answer in clients.map(self.submit, range(40))}, {200})
        return 40 / (time.monotonic() - start)

    def overload(self, rate):
        """Returns the answer for each tag, and the resident size as each was sent."""
        answers, sizes = [], []
        start = time.monotonic()
        with ThreadPoolExecutor(4 * QUEUE) as clients:
            for tag in range(int(rate * SECONDS)):
                time.sleep(max(0, start + tag / rate - time.monotonic()))
                answers.append(clients.submit(self.submit, tag))
                sizes.append(self.mebibytes("VmRSS"))
        return [answer.result() for answer in answers], sizes

    def verify(self, tag, job):
        self.assertEqual((job["state"], job["public"]), ("done", [str(tag)]))
        files = [self.folder / f"{name}-{tag}.json" for name in ("public", "proof")]
        for file, name in zip(files, ("public", "proof")):
            file.write_text(json.dumps(job[name]))
        proofhouse("verify", self.folder / "vk.json", *files, "--threads", 1)

    def test_memory_is_flat_the_excess_is_refused_and_each_proof_is_its_own(self):
        capacity = self.find_capacity()
        answers, sizes = self.overload(2 * capacity)
        statuses = Counter(status for status, _, _ in answers)
        quarter = len(sizes) // 4
        means = [statistics.mean(sizes[i * quarter : (i + 1) * quarter]) for i in range(4)]
        peak = self.mebibytes("VmHWM")
        print(f"\ncapacity {capacity:.1f}/s, statuses {dict(statuses)}, peak {peak:.1f} MiB")
        print("mean RSS by quarter:", *(f"{mean:.1f}" for mean in means), "MiB")
        self.assertEqual(set(statuses), {200, 429})
        self.assertTrue(all(retry for status, retry, _ in answers if status == 429))
        self.assertLess(peak, LIMIT_MIB)
        self.assertLess(means[3], means[1] + 4)
        proved = [(tag, job) for tag, (status, _, job) in enumerate(answers) if status == 200]
        with ThreadPoolExecutor(2) as verifiers:
            list(verifiers.map(lambda pair: self.verify(*pair), proved))
