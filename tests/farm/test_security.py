"""Credentials and TLS reach the broker, and no log."""

import itertools
import json
import shutil
import socket
import subprocess
import unittest

from broker import PATIENCE
from nkeys import Key, encode_part, make_operator

from farm import FarmTest

PASSWORD = "correct-horse"


def challenge(listener, nonce):
    """Greets the next client as a broker would, admits it, and hangs up. Gives its first line."""
    connection = listener.accept()[0]
    with connection, connection.makefile("rb") as lines:
        greeting = {"nonce": nonce, "proto": 1, "headers": True, "max_payload": 1 << 20}
        connection.sendall(b"INFO %s\r\n" % json.dumps(greeting).encode())
        try:
            answer = lines.readline()
        except ConnectionResetError:  # libnats hangs up with a reset.
            return b""
        if answer and lines.readline() == b"PING\r\n":
            connection.sendall(b"PONG\r\n")
        return answer


class SecurityTest(FarmTest):
    def assert_admitted(self, *options):
        self.connection_options = options
        self.start_front()
        self.start_workers(1)
        self.submit(1)
        self.assert_proved(1)

    def assert_refused(self, cause, *options):
        self.connection_options = options
        for command in (["worker"], ["serve", "--listen=127.0.0.1:0"]):
            program = self.launch(*command)
            self.assertEqual(program.wait(), 2, program.log())
            self.assertRegex(program.log(), cause)

    def make_certificate(self, name):
        """One that is its own authority."""
        files = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1,DNS:127.0.0.1"]
        command = ["openssl", *request.split(), *names, "-out", files[0], "-keyout", files[1]]
        subprocess.run(command, check=True, capture_output=True)
        return files

    def test_a_password_in_the_url(self):
        settings = f'authorization {{ user: prover, password: "{PASSWORD}" }}'
        self.start_farm(settings=settings, front=False)
        address = f"127.0.0.1:{self.broker.port}"
        self.assert_refused("Authorization", "--nats", f"nats://prover:{PASSWORD}x@{address}")
        self.assert_refused("--nats takes", "--nats", f"nats://127.0.0.1:{PASSWORD}")
        self.assert_admitted("--nats", f"nats://prover:{PASSWORD}@{address}")

        worker = self.programs[-1]
        self.broker.settings = self.broker.settings.replace(PASSWORD, "another")
        self.restart_broker()
        self.assertEqual(worker.wait(), 2)
        self.assertIn("for good", worker.log())
        self.front.await_log("for good")
        status, health = self.call("GET", "/healthz")
        self.assertEqual(status, 503)
        for text in (health.decode(), *(program.log() for program in self.programs)):
            self.assertNotIn(PASSWORD, text)

    def test_a_credentials_file(self):
        settings, credentials = make_operator()
        self.start_farm(settings=settings, front=False)
        options = ("--nats", self.broker.url, "--nats-creds", self.folder / "user.creds")
        self.assert_refused("cannot read .*user.creds", *options)
        options[-1].write_text(make_operator()[1])
        self.assert_refused("Authorization", *options)
        for text, lack in (("", "JWT"), (credentials.partition("\n\n")[0], "seed")):
            options[-1].write_text(text)
            self.assert_refused(f"user.creds has no user {lack}", *options)
        options[-1].write_text(credentials.replace("\n", "\r\n"))
        self.assert_admitted(*options)

    def test_credentials_do_no_harm_where_none_are_asked_for(self):
        self.start_farm(front=False)
        (self.folder / "user.creds").write_text(make_operator()[1])
        self.assert_admitted("--nats", self.broker.url, "--nats-creds", self.folder / "user.creds")

    def test_a_signature_that_starts_with_a_zero_byte_is_never_sent_empty(self):
        user = Key("U")
        settings, credentials = make_operator(user)
        self.start_farm(settings=settings, front=False)
        (self.folder / "user.creds").write_text(credentials)
        unlucky = next(n for n in map(str, itertools.count()) if user.sign(n)[0] == 0)
        self.broker.kill()
        with socket.create_server(("127.0.0.1", self.broker.port)) as stand_in:
            stand_in.settimeout(PATIENCE)
            worker = self.launch("worker", "--nats-creds", self.folder / "user.creds")
            for _ in range(2):
                self.assertEqual(challenge(stand_in, unlucky), b"")
            lucky = next(n for n in map(str, itertools.count()) if user.sign(n)[0] != 0)
            self.assertIn(encode_part(user.sign(lucky)).encode(), challenge(stand_in, lucky))
            for _ in range(2):
                self.assertEqual(challenge(stand_in, unlucky), b"")
        self.broker.start()
        self.connection_options += ("--nats-creds", self.folder / "user.creds")
        self.start_front()
        self.submit(1)
        self.assert_proved(1)
        self.assertTrue(worker.is_alive())

    def test_a_broker_that_hangs_up_while_it_starts_is_tried_again(self):
        self.start_farm(front=False)
        self.broker.kill()
        with socket.create_server(("127.0.0.1", self.broker.port)) as stand_in:
            stand_in.settimeout(PATIENCE)
            worker = self.launch("worker")
            for greeting in (b"", b"", b'INFO {"proto":1}\r\n', b"INF", b""):
                with stand_in.accept()[0] as connection:
                    connection.sendall(greeting)
        self.broker.start()
        worker.await_log("connected to NATS")

    @unittest.skipUnless(shutil.which("openssl"), "openssl is needed to make certificates")
    def test_tls_in_both_directions(self):
        server, server_key = self.make_certificate("server")
        client, client_key = self.make_certificate("client")
        settings = f"""tls {{
            cert_file: "{server}", key_file: "{server_key}", ca_file: "{client}"
            verify: true, timeout: 60
        }}"""
        self.start_farm(settings=settings, front=False)
        url = ("--nats", f"tls://127.0.0.1:{self.broker.port}")
        identity = ("--nats-cert", client, "--nats-key", client_key)
        self.assert_refused("certificate", *url, "--nats-ca", client, *identity)
        self.assert_refused("certificate", *url, "--nats-ca", server)
        self.assert_refused("go together", *url, "--nats-cert", client)
        self.assert_admitted(*url, "--nats-ca", server, *identity)

    def test_tls_is_not_given_up_for_a_broker_without_it(self):
        self.start_farm(front=False)
        self.assert_refused("(?i)secure", "--nats", f"tls://127.0.0.1:{self.broker.port}")
