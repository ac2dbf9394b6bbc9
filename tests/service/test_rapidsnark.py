"""The routes of rapidsnark's proverServer, which --rapidsnark-routes adds."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from circuits import SECRET
from server import Reply, eventually
from service_case import ServiceTest, witness, wrong_witness

ROUTES = (
    ("POST", "/input/square"),
    ("GET", "/status"),
    ("POST", "/cancel"),
    ("POST", "/start"),
    ("POST", "/stop"),
)
READY, BUSY, ABORTED = ({"status": name} for name in ("ready", "busy", "aborted"))
CANCELLED = 'proofhouse_jobs_ended_total{state="cancelled"}'


def request(server, method, target, body=None, headers=None):
    """Unlike Server.request, it does not hold the reply to openapi.json, which lacks the routes."""
    with closing(server.connect()) as connection:
        connection.request(method, target, body, server.headers | (headers or {}))
        return Reply(connection.getresponse())


class ProverServer(ServiceTest):
    def start(self, *options, **more):
        self.server = self.serve("--rapidsnark-routes", *options, **more)
        return self.server

    def post(self, target, body=None, headers=None):
        reply = request(self.server, "POST", target, body, headers)
        self.assertEqual((reply.status, reply.text), (200, ""))
        self.assertNotIn("Location", reply.headers)

    def status(self):
        reply = request(self.server, "GET", "/status")
        self.assertEqual((reply.status, reply.headers["Content-Type"]), (200, "application/json"))
        return reply.json

    def outcome(self):
        return eventually(lambda: (status := self.status()) != BUSY and status)

    def hold_input(self, n):
        self.post("/input/square", self.signals(n, held=True))
        self.await_start(n)

    def assert_succeeds(self, n):
        status = self.outcome()
        self.assertEqual(set(status), {"status", "proof", "pubData"}, status)
        self.assertEqual(status["status"], "success")
        proof, public = json.loads(status["proof"]), json.loads(status["pubData"])
        self.assertEqual(set(proof), {"pi_a", "pi_b", "pi_c", "protocol"})
        self.assert_proves({"state": "done", "error": None, "proof": proof, "public": public}, n)

    def assert_fails(self, fragment):
        status = self.outcome()
        self.assertEqual((set(status), status["status"]), ({"status", "error"}, "failed"))
        self.assertIn(fragment, status["error"])
        self.assertNotIn(str(self.folder), status["error"])
        self.assertNotRegex(status["error"] + self.server.log, r"[0-9]{20}")

    def test_the_routes_are_off_by_default(self):
        server = self.serve()
        for method, path in (*ROUTES, ("PATCH", "/status")):
            reply = request(server, method, path)
            self.assert_refused(reply, 404, "no_such_route", "--rapidsnark-routes")
        self.assertNotIn("rapidsnark", server.get("/other").text)
        self.refuses_to_serve(["--rapidsnark-routes=no"], "--rapidsnark-routes")

    def test_an_input_is_proved(self):
        server = self.start()
        for path in ("/start", "/stop", "/cancel"):
            self.post(path)
        self.assertEqual(self.status(), READY)
        self.hold_input(1)
        self.post("/stop")
        self.assertEqual(self.status(), BUSY)
        self.release(1)
        self.assert_succeeds(1)
        self.post("/cancel")
        self.assert_succeeds(1)
        self.post("/input/plain", iter([witness(2)[:50], witness(2)[50:]]))
        self.assert_succeeds(2)
        self.assert_refused(request(server, "GET", "/cancel"), 405, "wrong_method", "POST")

    def test_cancelling(self):
        self.start("--state", "state")
        self.hold_input(1)
        self.post("/cancel")
        self.assertEqual(self.status(), ABORTED)
        self.assertEqual(self.stored_witnesses(), [])
        self.post("/input/square", self.signals(2))
        self.assert_succeeds(2)

    def test_a_second_input_replaces_the_first_even_in_a_full_queue(self):
        for n, places in ((1, 1), (3, 8)):
            server = self.start("--max-queue", places)
            self.hold_input(n)
            self.post("/input/square", self.signals(n + 1))
            self.assert_succeeds(n + 1)
            self.assertEqual(server.metrics()[CANCELLED], 1)

    def test_concurrent_inputs_leave_one_job(self):
        server = self.start()
        body = self.signals(1, held=True)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: self.post("/input/square", body), range(16)))
        self.assertEqual((self.status(), server.metrics()[CANCELLED]), (BUSY, 15))
        self.release(1)
        self.assert_succeeds(1)

    def test_an_unfinished_upload_changes_nothing(self):
        server = self.start("--state", "state")
        self.hold_input(1)
        with server.send(b"POST /input/square HTTP/1.0\r\nContent-Length: 9\r\n\r\n{"):
            eventually(lambda: len(self.stored_witnesses()) == 2)
        eventually(lambda: len(self.stored_witnesses()) == 1)
        self.release(1)
        self.assert_succeeds(1)

    def test_a_bad_input_shows_in_the_status_in_place_of_the_last_proof(self):
        server = self.start("--max-body", "1K")
        for circuit, body, fragment in (
            ("absent", self.signals(1), "absent"),
            ("plain", self.signals(1), "generator"),
            ("square", b"", "empty"),
            ("square", f'{{"n": {SECRET}x'.encode(), "JSON"),
            ("square", bytes(1 << 20), "--max-body"),
            ("square", iter([bytes(2000)]), "--max-body"),
            ("square", b'{"n": 404}', "generator"),
            ("plain", wrong_witness(), "satisfy"),
        ):
            with self.subTest(circuit=circuit, fragment=fragment):
                self.post("/input/plain", witness(1))
                self.assertEqual(self.outcome()["status"], "success")
                self.post(f"/input/{circuit}", body)
                self.assert_fails(fragment)
        self.assertEqual(server.metrics()['proofhouse_refusals_total{code="body_too_large"}'], 2)

    def test_a_refused_input_cancels_the_job_that_it_replaces(self):
        server = self.start()
        self.hold_input(1)
        self.post("/input/absent", b"{}")
        self.assert_fails("absent")
        self.assertEqual(server.metrics()[CANCELLED], 1)

    def test_other_jobs_share_the_queue_and_are_out_of_reach(self):
        server = self.start("--max-queue", 1)
        key = {"Idempotency-Key": "shared"}
        identity = self.hold(server, 1, "", key)
        self.assertEqual(self.status(), READY)
        self.post("/cancel")
        self.post("/input/square", self.signals(1), key)
        self.assert_fails("the queue is full")
        self.post("/cancel")
        self.release(1)
        self.assert_proves(server.finished(identity), 1)
        self.assert_fails("the queue is full")

    def test_a_client_without_access_changes_nothing(self):
        for n, variables, headers, refusal in (
            (1, {}, {"Origin": "null"}, (403, "foreign_origin")),
            (2, {}, {"Host": "other.invalid"}, (403, "foreign_origin")),
            (3, {"PROOFHOUSE_TOKEN": "secret"}, {"Authorization": ""}, (401, "unauthorized")),
        ):
            server = self.start(variables=variables)
            server.headers = {"Authorization": "Bearer secret"}
            self.hold_input(n)
            for method, path in ROUTES:
                self.assert_refused(request(server, method, path, b"{}", headers), *refusal)
            self.release(n)
            self.assert_succeeds(n)

    def test_a_job_finishes_during_a_drain(self):
        server = self.start()
        self.hold_input(1)
        server.start_draining()
        self.release(1)
        self.assert_succeeds(1)
        server.await_exit()

    def test_an_input_is_refused_during_a_drain(self):
        server = self.start()
        self.hold(server, 1)
        server.start_draining()
        self.post("/input/plain", witness(2))
        self.assert_fails("stopping")

    def test_the_status_is_ready_after_expiry_and_after_a_restart(self):
        server = self.start("--state", "state", "--result-lifetime", 0.1)
        self.post("/input/plain", witness(1))
        eventually(lambda: self.status() == READY)
        self.hold_input(2)
        server.stop()
        self.start("--state", "state")
        self.assertEqual(self.status(), READY)
