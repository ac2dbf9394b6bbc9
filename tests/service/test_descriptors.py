"""Many keys, jobs and connections, under a low limit on open files."""

import json
import os
import resource
import unittest
from pathlib import Path

from modules import factors, key_files
from service_case import ServiceTest, witness
from test_limits import IS_SANITIZED, head, peak_memory, read_reply

LIMIT = 200
FILES = resource.RLIMIT_NOFILE
SIGNALS = json.dumps({"a": 3, "b": 5}).encode()


def limit_files(most=LIMIT):
    return {"preexec_fn": lambda: resource.setrlimit(FILES, (most, most))}


def open_files(server):
    return {int(path.name) for path in Path(f"/proc/{server.process.pid}/fd").iterdir()}


class Descriptors(ServiceTest):
    def copy_keys(self, count):
        for n in range(count):
            os.link(self.keys / "plain.zkey", self.keys / f"key{n}.zkey")

    def install_factors(self, name, padding=b""):
        (self.keys / f"{name}.zkey").write_bytes(key_files(factors("r1cs"))[0])
        (self.keys / f"{name}.wasm").write_bytes(factors("wasm") + padding)

    def test_idle_keys_are_closed_and_the_most_recently_used_stay(self):
        self.copy_keys(LIMIT + 10)
        server = self.serve(**limit_files())
        for n in range(LIMIT + 10):
            self.assertEqual(server.request("POST", f"/v1/circuits/key{n}/preload").status, 200)
            self.assertEqual(server.request("POST", "/v1/circuits/plain/preload").status, 200)
        self.assertEqual(server.metrics()["proofhouse_key_loads_total"], LIMIT + 11)
        self.assert_proves(server.post("key0", witness(1), "?wait=1").json, 1)

    def test_a_full_queue_and_many_connections_fail_no_accepted_job(self):
        self.copy_keys(LIMIT)
        server = self.serve("--lookahead", 0, "--client-timeout", "1h", **limit_files())
        jobs = [self.hold(server, 1), server.submit("square", self.signals(2))]
        while (reply := server.post(f"key{len(jobs)}", witness(3))).status == 202:
            jobs.append(reply.json["id"])
        self.assert_refused(reply, 429, "queue_full", "limit on open files")
        self.assertEqual(server.get("/healthz").status, 200)
        peers = [server.send(b"") for _ in range(100)]
        self.release(1)
        self.await_start(2)
        for peer in peers:
            peer.close()
        self.assertEqual({server.finished(each)["state"] for each in jobs}, {"done"})

    def test_a_restart_under_a_lower_limit_resumes_every_job(self):
        server = self.serve("--state", "state", "--lookahead", 0)
        jobs = [self.hold(server, 1), *(server.submit("plain", witness(2)) for _ in range(130))]
        server.kill()
        server = self.serve("--state", "state", "--lookahead", 0, **limit_files(128))
        self.release(1)
        self.assertEqual({server.finished(each)["state"] for each in jobs}, {"done"})

    def test_a_lack_of_descriptors_is_reported_and_not_remembered(self):
        self.install_factors("factors")
        server = self.serve(**limit_files())
        with server.send(b"") as peer:

            def ask(data):
                peer.sendall(data)
                return read_reply(peer)

            check = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
            self.assertEqual(ask(check).status, 200)
            free = sorted(set(range(LIMIT)) - open_files(server))
            for spare in range(3):  # The key needs two, and its module one more.
                resource.prlimit(server.process.pid, FILES, (free[spare], LIMIT))
                self.assert_refused(ask(check), 503, "unhealthy", "Too many open files")
                reply = ask(head(0, target="/v1/circuits/factors/preload"))
                self.assert_refused(
                    reply, 500, "internal", "factors.wasm" if spare == 2 else "zkey"
                )
            resource.prlimit(server.process.pid, FILES, (LIMIT, LIMIT))
            self.assertEqual(ask(check).status, 200)
        self.assertEqual(server.post("factors", SIGNALS, "?wait=1").json["public"], ["15"])

    @unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory does not fit so small a limit")
    def test_the_modules_of_other_keys_refuse_no_job_for_good(self):
        for n in range(12):
            self.install_factors(f"large{n}", b"\0\x80\x80\x80\x02" + bytes(1 << 22))
        server = self.serve("--memory-limit", "64M", "--lookahead", 0)
        for n in range(12):
            self.assertEqual(
                server.post(f"large{n}", SIGNALS, "?wait=1").json.get("public"), ["15"]
            )
        jobs = [self.hold(server, 1)]
        while (reply := server.post(f"large{len(jobs)}", SIGNALS)).status == 202:
            jobs.append(reply.json["id"])
        self.assert_refused(reply, 429, "queue_full", "keys of other jobs")
        self.release(1)
        self.assertEqual({server.finished(each)["state"] for each in jobs}, {"done"})
        self.assertLess(peak_memory(server), 64 << 20)
