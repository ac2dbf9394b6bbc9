"""Credentials and TLS reach the broker, and no log."""

import shutil
import subprocess
import unittest

from nkeys import make_operator

from farm import FarmTest

PASSWORD = "correct-horse"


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
        options[-1].write_text(credentials)
        self.assert_admitted(*options)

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
