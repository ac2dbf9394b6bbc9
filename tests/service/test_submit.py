"""`proofhouse submit`, and the command line of all three commands."""

import base64
import http.server
import json
import re
import shutil
import signal
import socket
import subprocess
import threading
import time

import contract
import harness
from server import PATIENCE, environment
from service_case import ServiceTest, key_files, run, witness, wrong_witness

OUTPUTS = ("proof.json", "public.json")


class Scripted(http.server.BaseHTTPRequestHandler):
    """Gives its server's replies in turn, and keeps the requests."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((time.monotonic(), self.headers["Idempotency-Key"], body))
        self.server.paths.append(self.path.lower())  # libcurl may change the case of escapes.
        status, document = self.server.replies.pop(0)
        document = document() if callable(document) else document
        self.send_response(status)
        self.send_header("Retry-After", "2")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    do_DELETE = do_GET = do_POST = answer

    def log_message(self, *_):
        pass


class Submit(ServiceTest):
    def start(self, url, circuit, body, *more, **variables):
        (self.folder / "input").write_bytes(body)
        command = ("submit", circuit, "input", "--url", url, *(more or OUTPUTS))
        return harness.start(self.folder, *command, env=environment(**variables))

    def submit(self, *arguments, **variables):
        return harness.finish(self.start(*arguments, **variables))

    def assert_wrote(self, result, n):
        self.assertEqual(result.returncode, 0, result.stderr)
        proof, public = (json.loads((self.folder / name).read_text()) for name in OUTPUTS)
        self.assert_proves({"state": "done", "error": None, "proof": proof, "public": public}, n)

    def scripted(self, *replies):
        mock = http.server.HTTPServer(("127.0.0.1", 0), Scripted)
        mock.replies, mock.requests, mock.paths = list(replies), [], []
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(mock.server_close)
        self.addCleanup(mock.shutdown)
        return mock, f"http://127.0.0.1:{mock.server_port}"

    def test_it_writes_what_prove_does(self):
        def shapes():
            return [re.sub(r"\d+", "0", (self.folder / name).read_text()) for name in OUTPUTS]

        self.install_key("a b?")
        server = self.serve(variables={"PROOFHOUSE_TOKEN": "secret"})
        self.assert_complaint(self.submit(server.url, "a b?", witness(1)), ["--token-file"])
        result = self.submit(server.url + "/", "a b?", witness(1), PROOFHOUSE_TOKEN="secret")
        submitted = shapes()
        self.assert_wrote(result, 1)
        self.assertEqual(run(self.folder, "prove", "keys/plain.zkey", "input", *OUTPUTS).stderr, "")
        self.assertEqual(submitted, shapes())

    def test_failures_have_the_usual_statuses_and_write_nothing(self):
        url = self.serve().url
        self.assert_complaint(self.submit(url, "plain", wrong_witness()), ["satisfy"], status=1)
        for arguments, fragment in (
            (("absent", witness(1)), 'no circuit "absent"'),
            (("plain", b"nonsense"), "unknown format"),
            (("plain", witness(1), "keys/plain.zkey"), "would be replaced"),
            (("plain", witness(1), "input"), "input"),
            (("plain", witness(1), "p.json", "--priority", "top"), "--priority"),
        ):
            self.assert_complaint(self.submit(url, *arguments), [fragment])
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
            self.assert_complaint(self.submit(nowhere, "plain", b"x"), ["cannot reach"])
        self.assert_complaint(self.submit("file:///x", "plain", b"x"), ["http://"])
        self.assertEqual(list(self.folder.glob("*.json")), [])
        self.assertEqual((self.keys / "plain.zkey").read_bytes(), key_files(0)[0])

    def test_it_honours_retry_after_and_writes_a_binary_proof(self):
        busy = (429, {"error": "the queue is full", "code": "queue_full"})
        proof = bytes(range(192))
        job = {"id": "a", "state": "done", "proof": base64.b64encode(proof).decode(), "public": []}
        mock, url = self.scripted(busy, busy, (202, {"id": "a"}), (200, job), (200, "other"))
        impatient = self.submit(url, "sector", b"c1", "proof.bin", "--retry-for", "1")
        self.assert_complaint(impatient, ["the queue is full"])
        self.assertEqual(self.submit(url, "sector", b"c1", "proof.bin").returncode, 0)
        self.assertEqual((self.folder / "proof.bin").read_bytes(), proof)
        other, refused, repeated, _ = mock.requests
        self.assertGreaterEqual(repeated[0] - refused[0], 2)
        self.assertEqual(repeated[1:], refused[1:])
        self.assertNotEqual(other[1], refused[1])
        self.assert_complaint(self.submit(url, "sector", b"c1"), ["not a proving service"])

    def test_the_url_may_have_a_path_and_loopback_never_uses_a_proxy(self):
        job = {"id": "a/b", "state": "done", "proof": "AAAA", "public": []}
        proxy, proxy_url = self.scripted()
        for spelling, circuit, path in (
            ("127.0.0.1:{}", "a b?", "/v1/circuits/a%20b%3f"),
            ("HTTP://localhost:{}/behind/proxy//", "..", "/behind/proxy/v1/circuits/.."),
            ("http://user:word@127.0.0.1:{}", "plain", "/v1/circuits/plain"),
        ):
            with self.subTest(spelling):
                mock, _ = self.scripted((202, job), (200, job))
                url = spelling.format(mock.server_port)
                result = self.submit(
                    url, circuit, b"c1", "p.bin", http_proxy=proxy_url, no_proxy=""
                )
                self.assertEqual((result.returncode, proxy.paths), (0, []), result.stderr)
                waiting = path.split("/circuits")[0] + "/jobs/a%2fb?wait=1"
                self.assertEqual(mock.paths, [path + "/jobs?priority=normal", waiting])
        refused = self.submit("http://user:hunter2@127.0.0.1:port", "plain", b"c1")
        self.assert_complaint(refused, ["--url takes a URL"])
        self.assertNotIn("hunter2", refused.stderr)

    def test_it_outlasts_a_restart(self):
        server = self.serve("--state", "state")
        client = self.start(server.url, "square", self.signals(1, held=True))
        server.await_metric("waiting_requests", 1)
        server.kill()
        self.release(1)
        self.serve("--state", "state", "--listen", f"127.0.0.1:{server.port}")
        self.assert_wrote(harness.finish(client), 1)

    def test_an_interruption_cancels_the_job(self):
        server = self.serve()
        client = self.start(server.url, "square", self.signals(1, held=True))
        server.await_metric("waiting_requests", 1)
        client.send_signal(signal.SIGINT)
        self.assert_complaint(harness.finish(client), ["the job was cancelled"])
        self.assertEqual(server.metrics()['proofhouse_jobs_ended_total{state="cancelled"}'], 1)

    def test_an_interruption_before_the_receipt_cancels_the_job_too(self):
        has_input, may_reply = threading.Event(), threading.Event()

        def receipt():
            has_input.set()
            may_reply.wait(PATIENCE)
            return {"id": "a"}

        mock, url = self.scripted((202, receipt), (200, {"id": "a"}))
        client = self.start(url, "plain", b"input")
        has_input.wait(PATIENCE)
        client.send_signal(signal.SIGINT)
        notice = client.stderr.readline()
        may_reply.set()
        self.assertIn("waiting for the job's id", str(notice))
        self.assert_complaint(harness.finish(client), ["the job was cancelled"])
        self.assertEqual((mock.paths[1], mock.requests[1][2]), ("/v1/jobs/a", b""))


class CommandLine(ServiceTest):
    def test_help_and_the_docs_have_every_option(self):
        overview = run(self.folder, "--help").stdout
        manual = (contract.ROOT / "man/proofhouse.1").read_text().replace("\\-", "-")
        page = (contract.ROOT / "docs/proofhouse/service.md").read_text()
        for name in ("serve", "worker", "submit"):
            text = run(self.folder, "help", name).stdout
            self.assertIn(re.match(r"Usage: proofhouse (.+) \[OPTION", text)[1], overview)
            options = set(re.findall(r"^  (--[a-z-]+)", text, re.M))
            self.assertGreater(len(options), 4)
            self.assertEqual({option for option in options if option not in manual}, set())
            own = {option for option in options if not re.match("--(nats|farm|tries|ack)", option)}
            self.assertEqual({option for option in own if f"`{option}" not in page}, set())

    def test_mistakes(self):
        for words, fragment in (
            ("serve", "--keys is missing"),
            ("serve --keys", "--keys needs a value"),
            ("serve --keys absent --listen 127.0.0.1:0", "cannot open the key folder absent"),
            ("serve --keys keys extra", "wrong number"),
            ("serve --keys keys --max-que=3", "no option --max-que."),
            ("serve --keys keys --max-queue 0", "from 1 to"),
            ("serve --keys keys --memory-limit 8X", "such as 512M"),
            ("serve --keys keys --batch-wait -1", "such as 2.5"),
            ("serve --keys keys --client-timeout 0", "from 0.1s"),
            ("serve --keys keys --tries 2", "--tries needs --nats"),
            ("worker --keys keys", "--nats is missing"),
            ("submit a b c --keys keys", "submit has no option --keys"),
            ("submit a b", "wrong number"),
        ):
            with self.subTest(words):
                self.assert_complaint(run(self.folder, *words.split()), [fragment])

    def test_a_missing_service_program_is_named(self):
        alone = shutil.copy(harness.PROGRAMS / "proofhouse", self.folder)
        result = subprocess.run([alone, "serve"], capture_output=True, text=True)
        self.assert_complaint(result, ["proofhouse-service", "missing"])
