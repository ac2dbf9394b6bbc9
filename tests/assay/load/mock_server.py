"""An HTTP server on loopback whose faults are planted: mock_server.py PORT [NAME=VALUE...].

Requests get the `replies` in rotation: a status, `wrong`, `random`, `hang`, `drop` or `die`.
"""

import os
import socketserver
import sys
import threading
import time


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        while first := self.rfile.readline():
            lines = list(iter(lambda: self.rfile.readline().strip(), b""))
            headers = dict(line.decode().split(": ", 1) for line in lines)
            body = self.rfile.read(int(headers.get("Content-Length", 0)))
            if not self.answer(first.decode().split(), headers, body):
                return

    def answer(self, first, headers, body):
        server = self.server
        is_warming = time.monotonic() < server.born + float(server.faults.get("warming", 0))
        if is_warming or first[1] == "/ready":
            return self.reply(503 if is_warming else 200, "")
        with server.lock:
            replies = server.faults.get("replies", "200").split(",")
            kind = replies[len(server.seen) % len(replies)]
            server.seen.append((first[0], headers, body))
            time.sleep(float(server.faults.get("service", 0)))
            if len(server.seen) == 2:
                time.sleep(float(server.faults.get("freeze", 0)))
        if kind == "die":
            os._exit(7)
        if kind == "hang":
            self.rfile.read()
        if kind in ("hang", "drop"):
            return self.wfile.write(b"HTTP/1.1 200 -\r\nContent-Length: 9\r\n\r\n") < 0
        texts = {"wrong": "wrong", "random": f"right\nat {time.monotonic()}"}
        return self.reply(int(kind) if kind.isdigit() else 200, texts.get(kind, "right"))

    def reply(self, status, text):
        return self.wfile.write(
            f"HTTP/1.1 {status} -\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
        )


class MockServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, port, **faults):
        super().__init__(("127.0.0.1", port), Handler)
        self.faults, self.seen, self.lock, self.born = (
            faults,
            [],
            threading.Lock(),
            time.monotonic(),
        )

    def handle_error(self, *_):
        """A client that gives up is expected."""


if __name__ == "__main__":
    MockServer(int(sys.argv[1]), **dict(word.split("=") for word in sys.argv[2:])).serve_forever()
