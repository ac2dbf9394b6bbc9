"""Standard streams, pipes and the terminal."""

import contextlib
import json
import os
import pty
import socket
import time

from circuits import Circuit
from curves import BN254
from harness import DONE, EXPORT_VK, PROVE, SETUP, VERIFY, ProgramTest, finish, replacing, start

ERASE_LINE = "\r\033[K"
PROVE_FROM_STDIN = replacing(PROVE, "witness.wtns", "-")


class StandardStreams(ProgramTest):
    def test_any_input_may_be_piped(self):
        for command, inputs in ((PROVE, 2), (VERIFY, 3), (SETUP, 1)):
            for name in command[1 : 1 + inputs]:
                with self.subTest(file=name):
                    self.succeeds(*replacing(command, name, "-"), feed=self.read(name))

    def test_standard_input_may_be_a_file(self):
        with open(self.folder / "witness.wtns", "rb") as witness:
            self.assert_proves(PROVE_FROM_STDIN, stdin=witness)

    def test_standard_input_may_be_a_socket_that_does_not_block(self):
        """Node.js gives its children sockets, which cannot be opened again by name."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            theirs.setblocking(False)
            process = start(self.folder, *PROVE_FROM_STDIN, stdin=theirs)
            time.sleep(0.2)  # So that it may find the socket empty.
            ours.sendall(self.read("witness.wtns"))
        result = finish(process)
        self.assertEqual(result.returncode, DONE, result.stderr)

    def test_standard_output_may_be_a_socket_that_does_not_block(self):
        self.use_circuit(Circuit(BN254, public=range(500)))
        self.succeeds(*SETUP)
        ours, theirs = socket.socketpair()
        with theirs:
            theirs.setblocking(False)
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
            process = start(self.folder, "export-vk", "key.zkey", "-", stdout=theirs)
        with ours, ours.makefile("rb", buffering=0) as stream:
            text = b"".join(iter(lambda: stream.read(16), b""))
        self.assertEqual(finish(process).returncode, DONE)
        self.assertEqual(json.loads(text)["nPublic"], 500)

    def test_outputs_may_go_to_standard_output(self):
        exported = self.succeeds(*replacing(EXPORT_VK, "vk.json", "-")).stdout
        self.assertEqual(exported.encode(), self.read("vk.json"))
        self.write(
            "proof.json", self.succeeds(*replacing(PROVE, "proof.json", "-")).stdout.encode()
        )
        self.assert_verifies()
        self.assertIn("traceEvents", json.loads(self.succeeds(*PROVE, "--trace", "-").stdout))

    def test_redirected_output_is_appended_to(self):
        self.write("log", b"before\n")
        with open(self.folder / "log", "ab") as log:
            self.succeeds("export-vk", "key.zkey", "-", stdout=log)
        self.assertEqual(self.read("log"), b"before\n" + self.read("vk.json"))

    def test_a_pipe_without_a_reader_is_an_error_and_not_a_signal(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.refuses(replacing(PROVE, "public.json", "-"), "Broken pipe", stdout=writer)
        self.refuses(VERIFY, "standard output", "Broken pipe", stdout=writer)

    def test_closed_streams_do_not_spill_into_outputs(self):
        self.assert_proves((*PROVE, "--timings"), preexec_fn=lambda: os.closerange(0, 3))


class ProgressBar(ProgramTest):
    def prove_slowly(self, terminal_type, **options):
        """Holds back the witness for longer than the bar waits before it appears."""
        environment = {**os.environ, "TERM": terminal_type}
        result = self.run_held(
            PROVE, "witness.wtns", lambda _: time.sleep(0.6), env=environment, **options
        )
        self.assertEqual((result.returncode, result.stdout), (DONE, ""))
        return result.stderr

    def shown_on_terminal(self, terminal_type):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.prove_slowly(terminal_type, stderr=terminal)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while chunk := os.read(screen, 4096):
                shown += chunk
        return shown.decode()

    def test_it_is_drawn_on_a_terminal_and_then_erased(self):
        before, *frames, after = self.shown_on_terminal("xterm").split(ERASE_LINE)
        self.assertEqual((before, after), ("", ""))
        self.assertTrue(frames)
        for frame in frames:
            self.assertRegex(frame, r"\A[\w ]+ \[#* *\] +\d+% +\d+\.\d s\Z")

    def test_it_is_absent_from_a_dumb_terminal(self):
        self.assertEqual(self.shown_on_terminal("dumb"), "")

    def test_it_is_absent_from_a_pipe(self):
        self.assertEqual(self.prove_slowly("xterm"), "")
