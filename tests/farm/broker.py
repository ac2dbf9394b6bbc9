"""A nats-server of the test's own on loopback, and just enough of a client to look inside it."""

import base64
import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import time
import unittest

SERVER = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")
STREAMS = ("work", "payloads", "results")
PATIENCE = 120  # Seconds before a test gives up. None passes by being fast.

needs_a_farm = unittest.skipUnless(
    SERVER and os.environ.get("PROOFHOUSE_LACKS_FARM") != "1",
    "the farm was not built, or nats-server is not installed",
)


def until(condition, what):
    """Polls for a true value, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.01)
    return value


class Process:
    """A program whose output goes to a file."""

    def __init__(self, command, log_path, variables=None):
        self.log_path = log_path
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=os.environ | (variables or {})
            )
        self.pid = self.process.pid

    def log(self):
        return self.log_path.read_text()

    def await_log(self, pattern):
        def search():
            was_alive = self.is_alive()
            found = re.search(pattern, self.log())
            assert found or was_alive, self.log()
            return found

        return until(search, f"the log has {pattern}")

    def is_alive(self):
        return self.process.poll() is None

    def send(self, number):
        self.process.send_signal(number)

    def wait(self):
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.wait()


class Broker:
    def __init__(self, folder, settings="", jetstream=""):
        self.folder = folder
        self.store = folder / "jetstream-store"
        self.settings = f'{settings}\njetstream {{ store_dir: "{self.store}"\n{jetstream} }}\n'
        self.port = -1  # Any that is free.
        self.start()

    def start(self):
        config = self.folder / "nats.conf"
        config.write_text(f"host: 127.0.0.1\nport: {self.port}\n{self.settings}")
        self.server = Process([SERVER, "--config", config], self.folder / "nats.log")
        self.port = int(self.server.await_log(r"client connections on 127.0.0.1:(\d+)")[1])
        self.server.await_log("Server is ready")
        self.url = f"nats://127.0.0.1:{self.port}"

    def kill(self):
        self.server.kill()

    def stop(self):
        self.server.process.terminate()
        self.server.wait()

    def request(self, subject, body=b""):
        """Takes bytes or a document, and gives the JSON reply."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            inbox = b"test.%d" % connection.getsockname()[1]
            connection.sendall(
                b'CONNECT {"verbose":false,"headers":true,"no_responders":true}\r\n'
                b"SUB %s 1\r\nPUB %s %s %d\r\n%s\r\n"
                % (inbox, subject.encode(), inbox, len(body), body)
            )
            with connection.makefile("rb") as lines:
                header = next(line for line in lines if line.startswith((b"MSG", b"HMSG")))
                reply = lines.read(int(header.split()[-1]))
        return json.loads(reply) if header.startswith(b"MSG") else {}

    def publish(self, subject):
        """Sends an empty message."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(
                b'CONNECT {"verbose":false}\r\nPUB %s 0\r\n\r\nPING\r\n' % subject.encode()
            )
            with connection.makefile("rb") as lines:
                assert b"PONG\r\n" in lines

    def subjects(self, stream):
        """Those that have a message, or None if there is no such stream."""
        info = self.request(f"$JS.API.STREAM.INFO.proofhouse-{stream}", {"subjects_filter": ">"})
        return sorted(info["state"].get("subjects", {})) if "state" in info else None

    def _get(self, stream, subject):
        api = f"$JS.API.STREAM.MSG.GET.proofhouse-{stream}"
        return self.request(api, {"last_by_subj": subject})["message"]

    def last_message(self, stream, subject):
        return json.loads(base64.b64decode(self._get(stream, subject)["data"]))

    def delete(self, stream, subject):
        api = f"$JS.API.STREAM.MSG.DELETE.proofhouse-{stream}"
        assert self.request(api, {"seq": self._get(stream, subject)["seq"]})["success"]

    def consumers(self, priority=""):
        listed = self.request("$JS.API.CONSUMER.LIST.proofhouse-work").get("consumers", [])
        return [consumer for consumer in listed if consumer["name"].endswith(priority)]

    def count_waiting(self, priority):
        return sum(consumer["num_pending"] for consumer in self.consumers(priority))

    def count_deliveries(self):
        return sum(consumer["delivered"]["consumer_seq"] for consumer in self.consumers())

    @contextlib.contextmanager
    def listen(self, subject):
        """Gives the JSON messages that are sent to the subject from now on."""

        def read(lines):
            for line in lines:
                if line.startswith(b"MSG"):
                    yield json.loads(lines.read(int(line.split()[-1])))
                assert time.monotonic() < deadline, f"gave up listening to {subject}"

        deadline = time.monotonic() + PATIENCE
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(b'CONNECT {"verbose":false}\r\nSUB %s 1\r\n' % subject.encode())
            with connection.makefile("rb") as lines:
                yield read(lines)

    def await_heartbeat(self, worker, condition=bool):
        with self.listen("proofhouse.heartbeat") as heartbeats:
            own = (each for each in heartbeats if each["name"].endswith(f"-{worker.pid}"))
            return next(filter(condition, own))

    def is_empty(self):
        return all(self.subjects(stream) == [] for stream in STREAMS)
