"""The Unix socket's file, and the list of allowed networks."""

import os
import signal
import socket
import stat

from broker import PATIENCE
from daemon_case import DaemonTest


class Listening(DaemonTest):
    def assert_does_not_start(self, cause, *options):
        refused = self.launch_service(*options)
        self.assertEqual(refused.wait(), 2)
        self.assertIn(cause, refused.log())

    def is_greeted(self, source):
        """An HTTP/2 server speaks first."""
        host, port = self.address.split(":")
        with socket.create_connection((host, int(port)), PATIENCE, (source, 0)) as peer:
            return bool(peer.recv(1))

    def test_only_the_owner_and_the_group_may_use_the_socket_whatever_the_umask(self):
        for mask in (0o077, 0):
            before = os.umask(mask)
            try:
                self.serve()
            finally:
                os.umask(before)
            self.assertEqual(stat.S_IMODE(self.socket.stat().st_mode), 0o660)
            self.assertEqual(stat.S_IMODE(self.socket.parent.stat().st_mode), 0o755)
            self.service.send(signal.SIGTERM)
            self.assertEqual(self.service.wait(), 0)
            self.assertFalse(self.socket.exists())

    def test_a_stale_socket_is_replaced_and_a_live_one_is_not(self):
        self.serve()
        inode = self.socket.stat().st_ino
        self.assert_does_not_start("another process is listening")
        self.assertEqual(self.socket.stat().st_ino, inode)
        self.service.kill()
        self.assertTrue(self.socket.is_socket())
        self.serve()

    def test_no_other_file_is_replaced_or_removed(self):
        self.serve()
        self.socket.unlink()
        self.socket.write_text("mine")
        self.assert_does_not_start("is not a socket")
        self.service.send(signal.SIGTERM)
        self.assertEqual(self.service.wait(), 0)
        self.assertEqual(self.socket.read_text(), "mine")

    def test_a_folder_with_no_parameters_is_a_warning(self):
        for key in self.keys.glob("*.params"):
            key.unlink()
        self.serve()
        self.assertIn("has none of Filecoin's parameters", self.service.log())

    def test_a_long_path_is_refused(self):
        self.assert_does_not_start("may have 107 bytes", f"--grpc=unix://{self.folder}/{'x' * 108}")

    def test_only_listed_networks_may_connect(self):
        self.serve("--grpc=127.0.0.1:0", "--grpc-allow=127.0.0.2/31")
        self.assertTrue(self.is_greeted("127.0.0.3"))
        self.assertFalse(self.is_greeted("127.0.0.1"))
        self.service.await_log(r"from 127.0.0.1:\d+, because --grpc-allow does not list it")

    def test_a_list_needs_an_address(self):
        options = ("--listen=127.0.0.1:0", "--keys", self.keys, "--grpc-allow=127.0.0.1")
        refused = self.launch("serve", *options)
        self.assertEqual(refused.wait(), 2)
        self.assertIn("--grpc-allow needs --grpc", refused.log())
