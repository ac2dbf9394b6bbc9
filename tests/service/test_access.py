"""Addresses, tokens, origins and TLS."""

import base64
import shutil
import socket
import ssl
import subprocess
import unittest

from service_case import JOBS, ServiceTest, run, witness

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


class TokenFiles(ServiceTest):
    OPTIONS = ("--token-file", "token", "--read-token-file", "read")

    def write_tokens(self, main, read):
        (self.folder / "token").write_text(main)
        (self.folder / "read").write_text(read)

    def test_the_read_only_token_touches_no_job_and_no_key(self):
        self.write_tokens(TOKEN, "reader")
        server = self.serve(*self.OPTIONS, "--rapidsnark-routes")
        server.headers = bearer(TOKEN)
        identity = self.hold(server, 1)
        plain, job = "/v1/circuits/plain", f"/v1/jobs/{identity}"
        for target in (
            "/",
            "/metrics",
            "/openapi.json",
            "/v1/circuits",
            f"{plain}/verification-key",
        ):
            self.assertEqual(server.get(target, bearer("reader")).status, 200, target)
        password = {"Authorization": "Basic " + base64.b64encode(b":reader").decode()}
        self.assertEqual(server.get("/", password).status, 200)
        posts = (JOBS, f"{plain}/preload", f"{plain}/evict", "/input/plain", "/cancel")
        others = (("GET", job), ("DELETE", job), ("GET", "/status"))
        for method, target in (*others, *(("POST", target) for target in posts)):
            reply = server.request(method, target, None, bearer("reader"))
            self.assert_refused(reply, 403, "read_only_token")
        self.assertEqual(server.job(identity)["state"], "running")

    def test_the_read_only_token_needs_another_main_one(self):
        self.write_tokens(TOKEN, TOKEN)
        self.refuses_to_serve(self.OPTIONS, "holds the main token")
        self.refuses_to_serve(self.OPTIONS[2:], "needs a main token")

    def test_sighup_takes_good_tokens_and_keeps_the_old_for_bad_ones(self):
        def statuses():
            tokens = ("main-1", "main-2", "read-1", "read-2")
            return [server.request("DELETE", "/v1/jobs/0", None, bearer(t)).status for t in tokens]

        self.write_tokens("main-1", "read-1")
        server = self.serve(*self.OPTIONS)
        identity = self.hold(server, 1, "", bearer("main-1"))
        waiter = server.call("GET", f"/v1/jobs/{identity}?wait=1", None, bearer("main-1"))
        server.headers = bearer("read-1")
        server.await_metric("waiting_requests", 1)
        for main, read, logged, expected in (
            ("read-1", "read-1", "keeping the old tokens: .*main token", [404, 401, 403, 401]),
            ("", "read-2", "old token: .*no token\n.*reloaded the read", [404, 401, 401, 403]),
            ("main-2", "a b", "reloaded the token\n.*old read.*one word", [401, 404, 401, 403]),
        ):
            self.write_tokens(main, read)
            server.reload(logged)
            self.assertEqual(statuses(), expected, logged)
        self.release(1)
        self.assert_proves(waiter.reply().json, 1)
        self.assertNotRegex(server.log, r"(main|read)-\d")


@unittest.skipUnless(shutil.which("openssl"), "making a certificate needs the openssl command")
class Tls(ServiceTest):
    def make_certificate(self, name):
        command = (
            "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 "
            f"-subj /CN={name} "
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

    def test_sighup_takes_a_good_certificate_for_new_connections(self):
        def install(chain, key):
            (self.folder / "chain").write_text(chain)
            (self.folder / "key").write_text(key)

        def presented(version):
            tls.maximum_version = version
            with tls.wrap_socket(server.send(b""), server_hostname=server.host) as peer:
                return ssl.DER_cert_to_PEM_cert(peer.getpeercert(binary_form=True))

        for name in ("old", "new"):
            self.make_certificate(name)
        old, old_key, new, new_key = (
            (self.folder / name).read_text()
            for name in ("old.pem", "old.key", "new.pem", "new.key")
        )
        install(old, old_key)
        tls = ssl.create_default_context(cadata=old + new)
        server = self.serve("--tls-cert", "chain", "--tls-key", "key", tls=tls)
        waiter = server.call("POST", f"{JOBS}?wait=1", self.signals(1, held=True))
        self.await_start(1)
        for chain, key in (
            (new, old_key),
            (new[:300], new_key),
            (new + old[:300], new_key),
            (new, new_key[:100]),
            ("", ""),
        ):
            install(chain, key)
            server.reload("keeping the old certificate: .*GnuTLS says")
            self.assertEqual(presented(ssl.TLSVersion.TLSv1_3), old)
        install(new, new_key)
        server.reload("reloaded the certificate")
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            self.assertEqual(presented(version), new)
        self.release(1)
        self.assert_proves(waiter.reply().json, 1)
