"""Runs `proofhouse serve` on a free loopback port, and talks to it."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import contract
from harness import PROGRAMS

# Only a test that is failing ever waits this long.
PATIENCE = 60


def eventually(condition):
    """Gives the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.003)
    return value


def environment(**more):
    """This process's, without a token or a trace that it may have inherited."""
    ours = ("PROOFHOUSE_TOKEN", "ASSAY_TRACE")
    return {name: value for name, value in os.environ.items() if name not in ours} | more


class Reply:
    def __init__(self, response):
        self.status, self.headers = response.status, response.headers
        self.body = response.read()
        is_binary = self.headers.get_content_type() == "application/octet-stream"
        self.text = "" if is_binary else self.body.decode()
        is_json = self.text and self.headers.get_content_type() == "application/json"
        self.json = json.loads(self.text) if is_json else None
        self.code = self.json.get("code") if is_json else None

    def __repr__(self):
        return f"{self.status} {self.text[:2000]}"


class Call:
    """A request whose reply is read later."""

    def __init__(self, server, method, target, body=None, headers=None):
        self.server, self.method, self.target = server, method, target
        self.connection = server.connect()
        self.connection.request(method, target, body, server.headers | (headers or {}))

    def reply(self):
        reply = Reply(self.connection.getresponse())
        self.hang_up()
        self.server.seen.add(contract.check(self.method, self.target, reply))
        return reply

    def hang_up(self):
        self.connection.close()


class Server:
    """Every reply that it gives is held to the OpenAPI file."""

    def __init__(self, folder, *options, variables=None, tls=None, prefix=(), **popen):
        self.headers, self.seen, self.tls = {}, set(), tls
        descriptor, name = tempfile.mkstemp(".log", dir=folder)
        self.log_path = Path(name)
        command = [PROGRAMS / "proofhouse", "serve", "--listen", "127.0.0.1:0", *map(str, options)]
        self.process = subprocess.Popen(
            [*prefix, *command],
            cwd=folder,
            stderr=descriptor,
            env=environment(**variables or {}),
            **popen,
        )
        os.close(descriptor)
        eventually(lambda: self._address() or self.process.poll() is not None)
        assert self._address(), self.log
        self.url, self.host, port = self._address().groups()
        self.port = int(port)

    def _address(self):
        return re.search(r'listening on (https?://\[?(.+?)\]?:(\d+))(?:"\})?\n', self.log)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection(
                self.host, self.port, timeout=PATIENCE, context=self.tls
            )
        return http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)

    def send(self, data):
        """Gives a new socket on which these bytes were sent."""
        peer = socket.create_connection((self.host, self.port), PATIENCE)
        peer.sendall(data)
        return peer

    def call(self, method, target, body=None, headers=None):
        return Call(self, method, target, body, headers)

    def request(self, method, target, body=None, headers=None):
        return self.call(method, target, body, headers).reply()

    def get(self, target, headers=None):
        return self.request("GET", target, None, headers)

    def post(self, circuit, body, query="", headers=None):
        return self.request("POST", f"/v1/circuits/{circuit}/jobs{query}", body, headers)

    def submit(self, circuit, body, query="", headers=None):
        reply = self.post(circuit, body, query, headers)
        assert reply.status == 202, reply
        return reply.json["id"]

    def job(self, identity, query=""):
        reply = self.get(f"/v1/jobs/{identity}{query}")
        assert reply.status == 200, reply
        return reply.json

    def finished(self, identity):
        return self.job(identity, "?wait=1")

    def cancel(self, identity):
        return self.request("DELETE", f"/v1/jobs/{identity}")

    def metrics(self):
        lines = self.get("/metrics").text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def await_metric(self, name, value):
        eventually(lambda: self.metrics()[f"proofhouse_{name}"] == value)

    def reload(self, expected):
        """Sends SIGHUP, and gives what is logged until the `expected` pattern has been."""
        start = len(self.log)
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: re.search(expected, self.log[start:]))
        return self.log[start:]

    def start_draining(self):
        self.process.terminate()
        eventually(lambda: self.get("/healthz").code == "stopping")

    def await_exit(self):
        """A sanitizer's finding shows here, as a status."""
        assert self.process.wait(PATIENCE) == 0, self.log

    def kill(self):
        self.process.kill()
        assert self.process.wait(PATIENCE) == -signal.SIGKILL, self.log

    def stop(self):
        """At once, as after two signals."""
        if self.process.returncode is None:
            self.process.terminate()
            self.process.send_signal(signal.SIGINT)
            self.await_exit()
