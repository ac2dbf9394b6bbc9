"""Overload, large bodies, and clients that stall or vanish."""

import contextlib
import http.client
import json
import os
import re
import resource
import select
import socket
import sqlite3
import time
import unittest
from pathlib import Path

from server import PATIENCE, Reply, eventually
from service_case import JOBS, ServiceTest, run, witness

IS_SANITIZED = bool(os.environ.get("PROOFHOUSE_SANITIZE"))


def head(length, *more, target=JOBS):
    lines = (f"POST {target} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *more)
    return "\r\n".join((*lines, "", "")).encode()


def read_reply(peer):
    response = http.client.HTTPResponse(peer)
    response.begin()
    return Reply(response)


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10


class Refusals(ServiceTest):
    def test_a_full_queue(self):
        server = self.serve("--max-queue", 2, "--lookahead", 0)
        self.hold(server, 1)
        queued = server.submit("plain", witness(2))
        reply = server.post("plain", witness(3))
        self.assert_refused(reply, 429, "queue_full", "2 jobs")
        self.assertEqual(reply.headers["Retry-After"], "1")
        server.cancel(queued)
        server.submit("plain", witness(3))

    def test_a_queue_that_fills_during_an_upload(self):
        server = self.serve("--max-queue", 1, "--state", "state")
        with server.send(head(len(witness(2)))) as peer:
            eventually(self.stored_witnesses)
            identity = self.hold(server, 1)
            peer.sendall(witness(2))
            self.assert_refused(read_reply(peer), 429, "queue_full")
        self.assertEqual(self.stored_witnesses(), [identity])

    def test_a_refusal_needs_no_body_and_reaches_a_client_that_is_still_sending(self):
        server = self.serve("--max-body", "1K", "--state", "state")
        for more in ((), ("Expect: 100-continue",)):
            with server.send(head(1025, *more)) as peer:
                self.assertEqual(peer.makefile("rb").read(12), b"HTTP/1.1 413")
        with server.send(head(1024, "Expect: 100-continue")) as peer:
            self.assertEqual(peer.makefile("rb").read(12), b"HTTP/1.1 100")
        large = bytes(24 << 20)
        self.assert_refused(server.post("plain", large), 413, "body_too_large", "1,024 bytes")
        self.assert_refused(server.post("plain", iter([large])), 413, "body_too_large")
        eventually(lambda: not self.stored_witnesses())

    def test_a_job_that_can_never_fit_is_told_what_it_needs(self):
        with open(self.keys / "square.dat", "wb") as constants:
            constants.truncate(1 << 30)
        server = self.serve("--memory-limit", "1G")
        self.assert_refused(server.post("square", self.signals(1)), 413, "over_budget", "2.")
        self.assert_proves(server.post("square", witness(1), "?wait=1").json, 1)
        self.refuses_to_serve(("--memory-limit", "8M"), "8.0 MiB", "Raise --memory-limit")

    @unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory differs from one start to the next")
    def test_the_limit_that_a_refusal_names_is_enough(self):
        with open(self.keys / "square.dat", "wb") as constants:
            constants.truncate(1 << 27)
        body = self.signals(1)
        refusal = self.serve("--memory-limit", "64M").post("square", body).json["error"]
        named = int(re.search(r"--memory-limit (\d+)M", refusal)[1])
        self.assert_proves(
            self.serve("--memory-limit", f"{named}M").post("square", body, "?wait=1").json, 1
        )
        self.assertEqual(
            self.serve("--memory-limit", f"{named - 8}M").post("square", body).status, 413
        )

    def test_a_limit_on_file_size_refuses_the_job_and_harms_no_other(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        server = self.serve("--state", "state", preexec_fn=limit_files)
        self.assert_refused(server.post("plain", bytes(2 << 20)), 500, "internal", "cannot store")
        self.assertEqual(self.stored_witnesses(), [])
        self.assert_proves(server.post("plain", witness(1), "?wait=1").json, 1)

    def test_a_result_waits_until_the_store_can_take_it(self):
        server = self.serve("--state", "state")
        identity = self.hold(server, 1)
        with contextlib.closing(sqlite3.connect(self.folder / "state/jobs.sqlite")) as store:
            store.executescript("ALTER TABLE results RENAME TO elsewhere")
            self.release(1)
            eventually(lambda: "the job store failed" in server.log)
            store.executescript("ALTER TABLE elsewhere RENAME TO results")
        self.assert_proves(server.finished(identity), 1)
        self.assertEqual((server.get("/healthz").status, self.started()), (200, [1]))


class Clients(ServiceTest):
    def test_those_that_stall_or_trickle_are_put_out(self):
        server = self.serve("--client-timeout", "0.3", "--state", "state", "--max-body", "1M")
        silent = [server.send(data) for data in (b"", head(1000) + b"wtns")]
        starts = (b"GET /healthz HTTP/1.1\r\nPadding: ", head(1 << 20), head(1 << 30))
        trickling = [server.send(data) for data in starts]
        deadline = time.monotonic() + PATIENCE
        while trickling and time.monotonic() < deadline:
            for peer in list(trickling):
                try:
                    peer.send(b"x")
                except OSError:
                    trickling.remove(peer)
                    peer.close()
            time.sleep(0.02)
        self.assertEqual(trickling, [])
        for peer in silent:
            with peer:
                self.assertEqual(peer.recv(1), b"")
        eventually(lambda: not self.stored_witnesses())

    def test_waiting_for_a_job_is_not_stalling(self):
        server = self.serve("--client-timeout", "0.5")
        waiter = server.call("POST", f"{JOBS}?wait=1", self.signals(1, held=True))
        self.await_start(1)
        with server.send(b"") as later:
            self.assertEqual(later.recv(1), b"")
        self.release(1)
        self.assertEqual(waiter.reply().json["state"], "done")

    def test_a_vanished_client_holds_nothing(self):
        server = self.serve("--state", "state")
        with server.send(head(1000) + b"wtns"):
            eventually(self.stored_witnesses)
        waiter = server.call("POST", f"{JOBS}?wait=1", self.signals(1, held=True))
        self.await_start(1)
        waiter.hang_up()
        server.await_metric('jobs_ended_total{state="cancelled"}', 1)
        for name in ("waiting_requests", "partitions_admitted"):
            server.await_metric(name, 0)
        server.await_metric("connections", 1)
        self.assertEqual(self.stored_witnesses(), [])

    def test_a_job_that_can_be_asked_for_again_outlives_its_waiters(self):
        server = self.serve()
        key, body = {"Idempotency-Key": "mine"}, self.signals(1, held=True)
        first = server.call("POST", f"{JOBS}?wait=1", body, key)
        self.await_start(1)
        identity = server.submit("square", body, "", key)
        second = server.call("GET", f"/v1/jobs/{identity}?wait=1")
        server.await_metric("waiting_requests", 2)
        first.hang_up()
        second.hang_up()
        server.await_metric("waiting_requests", 0)
        self.release(1)
        self.assert_proves(server.finished(identity), 1)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory does not fit so small a limit")
    def test_memory_stays_under_the_limit_among_crowds_and_large_bodies(self):
        server = self.serve("--memory-limit", "64M")
        identity = self.hold(server, 1)
        self.assert_refused(server.post("plain", iter([bytes(1 << 20)] * 80)), 400, "bad_input")
        calls = [server.call("GET", f"/v1/jobs/{identity}?wait=1") for _ in range(150)]
        server.await_metric('refusals_total{code="queue_full"}', 102)
        self.release(1)
        statuses = [call.reply().status for call in calls]
        self.assertEqual(sorted(statuses), [200] * 48 + [429] * 102)
        self.assertLess(peak_memory(server), 64 << 20)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory does not fit so small a limit")
    def test_idle_connections_make_way_when_room_is_short(self):
        server = self.serve("--memory-limit", "64M", "--client-timeout", "1h")
        idle = [server.send(b"") for _ in range(70)]
        self.assertEqual(server.get("/healthz").status, 200)
        self.assertIn(idle[0], select.select(idle, [], [], 0)[0])
        for peer in idle:
            peer.close()


@unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory does not fit so small a limit")
class LargeReplies(ServiceTest):
    def start_reading(self, server, target):
        """Gives a reply of which only the headers have been read."""
        peer = socket.socket()
        self.addCleanup(peer.close)
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1024)  # It keeps buffers small.
        peer.settimeout(PATIENCE)
        peer.connect((server.host, server.port))
        peer.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        response = http.client.HTTPResponse(peer)
        self.addCleanup(response.close)
        return response

    def test_slow_readers_of_a_large_result_cost_little_memory(self):
        body, public = self.install_wide(20000)
        server = self.serve(
            "--memory-limit", "64M", "--rapidsnark-routes", "--client-timeout", "1h"
        )
        with contextlib.closing(server.connect()) as connection:
            connection.request("POST", "/input/wide", body)
            connection.getresponse().read()
        server.await_metric('jobs_ended_total{state="done"}', 1)
        statuses = [self.start_reading(server, "/status") for _ in range(25)]
        for response in statuses:
            response.begin()
        identity = server.post("wide", body, "?wait=1").json["id"]
        jobs = [self.start_reading(server, f"/v1/jobs/{identity}") for _ in range(25)]
        for response in jobs:
            response.begin()
        self.assertEqual(Reply(jobs[0]).json["public"], public)
        self.assertEqual(json.loads(Reply(statuses[0]).json["pubData"]), public)
        self.assertLess(peak_memory(server), 64 << 20)

    def test_slow_readers_of_a_large_verification_key_cost_little_memory(self):
        self.install_wide(20000)
        server = self.serve("--memory-limit", "64M", "--client-timeout", "1h")
        keys = [self.start_reading(server, "/v1/circuits/wide/verification-key") for _ in range(50)]
        for response in keys:
            response.begin()
        run(self.folder, "export-vk", "keys/wide.zkey", "vk.json")
        self.install_key("wide")
        server.get("/v1/circuits")
        self.assertTrue(keys[0].read() == (self.folder / "vk.json").read_bytes())
        self.assertLess(peak_memory(server), 64 << 20)

    def test_readers_of_many_keys_cost_little_memory(self):
        for n in range(2000):
            os.link(self.keys / "plain.zkey", self.keys / f"{n:x>240}.zkey")
        server = self.serve("--memory-limit", "48M", "--client-timeout", "1h")
        unread = [
            self.start_reading(server, target) for target in ("/", "/metrics", "/v1/circuits") * 8
        ]
        while unread:
            response = select.select(unread, [], [], PATIENCE)[0][0]
            unread.remove(response)
            response.begin()
            self.assertEqual(response.read().count(b"x" * 200), 2000)
        self.assertLess(peak_memory(server), 48 << 20)
