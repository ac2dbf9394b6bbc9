"""Mock servers for assay to load."""

import socket
import threading

from assay_case import AssayCase
from mock_server import MockServer


class LoadCase(AssayCase):
    def serve(self, **faults):
        """Starts a server in this process, as `self.server`, and returns its URL."""
        self.server = MockServer(0, **faults)
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        return f"http://127.0.0.1:{self.server.server_address[1]}/"

    def reserve_port(self):
        """A port that refuses connections, and that only a mock server can take."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]
