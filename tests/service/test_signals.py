"""SIGHUP's effect on the processes. test_access.py has what it reloads."""

import os
import signal
import subprocess

from harness import PROGRAMS
from server import PATIENCE, environment, eventually
from service_case import ServiceTest

NOTHING = "SIGHUP has no effect"


class Hangups(ServiceTest):
    def start(self, *arguments):
        self.log = self.folder / "process.log"
        with self.log.open("w") as log:
            process = subprocess.Popen(
                [PROGRAMS / "proofhouse", *arguments],
                cwd=self.folder,
                stderr=log,
                env=environment(),
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_it_neither_starts_nor_ends_the_drain(self):
        server = self.serve()
        identity = self.hold(server, 1)
        server.reload(NOTHING)
        self.assertEqual(server.get("/healthz").status, 200)
        server.start_draining()
        server.reload(NOTHING)
        self.release(1)
        self.assert_proves(server.finished(identity), 1)
        server.await_exit()

    def test_one_during_the_start_is_kept_for_later_and_a_pipe_is_not_read_again(self):
        os.mkfifo(self.folder / "token")
        process = self.start("serve", "--keys=keys", "--listen=127.0.0.1:0", "--token-file=token")
        with open(self.folder / "token", "w") as pipe:
            process.send_signal(signal.SIGHUP)
            pipe.write("secret")
        eventually(lambda: "keeping" in self.log.read_text() or process.poll() is not None)
        self.assertRegex(self.log.read_text(), "listening on .*\n.*old token: .*not a regular file")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_it_kills_submit(self):
        server = self.serve()
        (self.folder / "input.json").write_bytes(self.signals(1, held=True))
        process = self.start("submit", "square", "input.json", "proof.json", "--url", server.url)
        self.await_start(1)
        process.send_signal(signal.SIGHUP)
        self.assertEqual(process.wait(PATIENCE), -signal.SIGHUP)

    def test_a_generator_has_it_neither_blocked_nor_ignored_even_under_nohup(self):
        report = self.folder / "status"
        (self.keys / "square").write_text(f"#!/bin/sh\nexec cp /proc/self/status {report}\n")
        server = self.serve(prefix=("nohup",), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        server.post("square", self.signals(1), "?wait=1")
        fields = dict(line.split(":", 1) for line in report.read_text().splitlines())
        self.assertEqual([int(fields[name], 16) & 1 for name in ("SigBlk", "SigIgn")], [0, 0])
        server.reload(NOTHING)
