"""Addresses, tokens, origins and TLS."""

import base64
import shutil
import socket
import ssl
import subprocess
import unittest

from service_case import ServiceTest, run, witness

TOKEN = "correct-horse"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


class Addresses(ServiceTest):
    def test_any_address_but_loopback_needs_a_token(self):
        for address in ("0.0.0.0:0", "[::]:0"):
            self.refuses_to_serve(("--listen", address), "not a loopback address", "--token-file")

    def test_a_bad_or_busy_address(self):
        for address in ("8716", ":8716", "::1:8716", "[::1", "localhost:65536", "localhost:x"):
            self.refuses_to_serve(("--listen", address), "HOST:PORT", address)
        taken = f"127.0.0.1:{self.serve('--listen', 'localhost:0').port}"
        self.refuses_to_serve(("--listen", taken), f"cannot listen on {taken}", "in use")

    @unittest.skipUnless(has_ipv6(), "this machine has no IPv6 loopback")
    def test_ipv6(self):
        server = self.serve("--listen", "[::1]:0")
        self.assertEqual(server.url, f"http://[::1]:{server.port}")
        self.assertEqual(server.get("/v1/circuits").status, 200)

    def test_a_page_of_another_origin_cannot_use_a_service_without_a_token(self):
        server = self.serve()
        for headers in (
            {"Origin": "https://elsewhere.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "http://127.0.0.1"},
            {"Origin": f"127.0.0.1:{server.port}"},
            {"Origin": f"http://elsewhere.example@127.0.0.1:{server.port}"},
            {"Origin": f"{server.url}@elsewhere.example"},
            {"Origin": f"{server.url}/page"},
            {"Host": "rebound.example", "Origin": "http://rebound.example"},
            {"Host": "127.0.0.1.rebound.example"},
            {"Host": "localhost:80@rebound.example"},
        ):
            with self.subTest(headers):
                reply = server.post("plain", witness(1), "", headers)
                self.assert_refused(reply, 403, "foreign_origin")
        for headers in (
            {"Origin": server.url},
            {"Host": "LocalHost:9"},
            {"Host": "[::1]"},
            {"Host": "LocalHost:9", "Origin": "https://localhost:9"},
            {"Host": "[::1]:80", "Origin": "http://[::1]"},
        ):
            self.assertEqual(server.get("/v1/circuits", headers).status, 200)
        self.assertEqual(server.get("/healthz", {"Host": "balancer.example"}).status, 200)
        self.assertEqual(server.metrics()["proofhouse_jobs_accepted_total"], 0)


class Tokens(ServiceTest):
    def test_only_the_token_opens_the_service(self):
        server = self.serve(variables={"PROOFHOUSE_TOKEN": TOKEN})
        wrong = [bearer(guess) for guess in ("", TOKEN[:-1], TOKEN + "x", TOKEN.upper())]
        for headers in ({}, {"Authorization": TOKEN}, *wrong):
            self.assert_refused(server.post("plain", witness(1), "", headers), 401, "unauthorized")
        self.assertEqual(server.get("/nowhere").status, 401)
        self.assertEqual(server.get("/healthz").status, 200)
        proxied = {"Authorization": f"bearer  {TOKEN}", "Host": "prover.example"}
        self.assert_proves(server.post("plain", witness(1), "?wait=1", proxied).json, 1)
        self.assertNotIn(TOKEN[:-1], server.log)

    def test_a_browser_gives_it_as_a_password_and_only_for_the_page(self):
        def basic(pair):
            return {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}

        server = self.serve(variables={"PROOFHOUSE_TOKEN": TOKEN})
        self.assertIn("Basic", server.get("/").headers["WWW-Authenticate"])
        self.assertEqual(server.get("/", basic(f"anyone:{TOKEN}")).status, 200)
        self.assertEqual(server.get("/", basic(f"{TOKEN}:")).status, 401)
        self.assertEqual(server.get("/metrics", basic(f"anyone:{TOKEN}")).status, 401)

    def test_the_file_as_editors_save_it(self):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            (self.folder / "token").write_bytes(f" {TOKEN}\r\n\r\n".encode(encoding))
            server = self.serve("--token-file", "token", variables={"PROOFHOUSE_TOKEN": "other"})
            statuses = [server.get("/metrics", bearer(each)).status for each in (TOKEN, "other")]
            self.assertEqual(statuses, [200, 401])

    def test_a_file_without_one_token_is_refused_and_not_quoted(self):
        for text, fragment in (("", "no token"), (" \n", "no token"), ("hush\nhush", "one word")):
            (self.folder / "token").write_text(text)
            result = run(self.folder, "serve", "--keys", "keys", "--token-file", "token")
            self.assert_complaint(result, [fragment])
            self.assertNotIn("hush", result.stderr)


@unittest.skipUnless(shutil.which("openssl"), "making a certificate needs the openssl command")
class Tls(ServiceTest):
    def make_certificate(self, name):
        command = (
            "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=t "
            f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        )
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)

    def test_clients_that_trust_the_certificate_are_served(self):
        self.make_certificate("ours")
        self.make_certificate("other")
        tls = ssl.create_default_context(cafile=self.folder / "ours.pem")
        files = ("--tls-cert", "ours.pem", "--tls-key", "ours.key")
        server = self.serve(*files, "--max-body", "1K", tls=tls)
        self.assert_proves(server.post("plain", witness(1), "?wait=1").json, 1)
        self.assert_refused(server.post("plain", bytes(8 << 20)), 413, "body_too_large")
        submit = ("submit", "plain", "-", "p.json", "--url", server.url, "--tls-ca")
        self.assertEqual(run(self.folder, *submit, "ours.pem", feed=witness(1)).returncode, 0)
        self.assert_complaint(run(self.folder, *submit, "other.pem", feed=b"x"), ["certificate"])
        self.refuses_to_serve((*files[:3], "other.key"), "cannot start TLS", "other.key")
        self.refuses_to_serve(files[:2], "go together")
