"""Jobs and keys, as a client sees them."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import circuits
from circuits import SECRET
from curves import BN254
from server import Reply, eventually
from service_case import JOBS, ServiceTest, key_files, square, witness, wrong_witness


class Jobs(ServiceTest):
    def test_a_job_is_queued_then_runs_then_is_done(self):
        server = self.serve("--lookahead", 0)
        first = self.hold(server, 1)
        reply = server.post("plain", witness(2))
        second = reply.json["id"]
        self.assertEqual(reply.headers["Location"], f"/v1/jobs/{second}")
        self.assertEqual(server.job(first)["state"], "running")
        queued = server.job(second)
        self.assertEqual((queued["state"], queued["proof"]), ("queued", None))
        self.assertGreater(queued["seconds"]["queued"], 0)
        self.release(1)
        for n, identity in enumerate((first, second), 1):
            job = server.finished(identity)
            self.assert_proves(job, n)
            self.assertEqual(server.job(identity), job)
            self.assertGreater(min(job["seconds"]["synthesising"], job["seconds"]["proving"]), 0)

    def test_a_witness_may_be_a_json_list(self):
        server = self.serve()
        values = [str(value) for value in square(1).values]
        for circuit, encoding in (("plain", "utf-8"), ("square", "utf-16")):
            body = json.dumps(values).encode(encoding)
            self.assert_proves(server.post(circuit, body, "?wait=1").json, 1)
        for wrong, fragment in ((values[:2], "has 2 values"), ([*values[:2], "x"], "3 of 3")):
            reply = server.post("plain", json.dumps(wrong).encode())
            self.assert_refused(reply, 400, "bad_input", fragment)

    def test_each_of_many_clients_gets_its_own_proof(self):
        server = self.serve("--batch-size", 3, "--batch-wait", "5ms", "--lookahead", 2)
        with ThreadPoolExecutor(8) as pool:
            jobs = list(
                pool.map(lambda n: server.post("plain", witness(n), "?wait=1").json, range(16))
            )
        for n, job in enumerate(jobs):
            self.assertEqual(job["public"], [str(square(n).public[0])])
        self.assert_proves(jobs[-1], 15)
        self.assertEqual(len({job["id"][:8] for job in jobs}), len(jobs))

    def test_one_connection_serves_many_requests_and_a_chunked_body(self):
        connection = self.serve().connect()
        self.addCleanup(connection.close)
        connection.request("GET", "/v1/jobs/unknown")
        self.assertEqual(Reply(connection.getresponse()).status, 404)
        first_socket = connection.sock
        connection.request("POST", f"{JOBS}?wait=true", iter([witness(3)[:50], witness(3)[50:]]))
        self.assert_proves(Reply(connection.getresponse()).json, 3)
        self.assertIs(connection.sock, first_socket)

    def test_a_bad_request_gets_its_cause(self):
        server = self.serve("--state", "state")
        other_circuit = bytes(circuits.chain(BN254).wtns())
        for circuit, body, fragment in (
            ("plain", b"", "empty"),
            ("plain", b"nonsense", "unknown format"),
            ("plain", witness(1)[:-9], "the input"),
            ("plain", other_circuit, "8 values"),
            ("plain", key_files(0)[0], "takes a witness"),
            ("plain", b'{"n": 1}', "no witness generator"),
            ("square", b'{"n": %d oops}' % SECRET, "byte"),
        ):
            with self.subTest(fragment):
                self.assert_refused(server.post(circuit, body), 400, "bad_input", fragment)
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        self.assert_refused(server.post("plain", b"--x", "", form), 400, "bad_input", "form")
        for query, fragment in (("?wait=2", "1 or 0"), ("?priority=top", "urgent"), ("?w", "only")):
            self.assert_refused(
                server.post("plain", witness(1), query), 400, "bad_request", fragment
            )
        self.assertEqual(self.stored_witnesses(), [])
        self.assertEqual(server.metrics()["proofhouse_jobs_accepted_total"], 0)

    def test_a_job_that_fails_says_why(self):
        server = self.serve("--generator-timeout", "50ms")
        job = server.post("plain", wrong_witness(), "?wait=1").json
        self.assertEqual((job["state"], job["code"], job["proof"]), ("failed", "unsatisfied", None))
        self.assertRegex(job["error"], "does not satisfy .* or else that key is damaged")
        self.assertEqual(job["fault"], "input")
        job = server.post("square", self.signals(1, held=True), "?wait=1").json
        self.assertEqual((job["code"], job["fault"]), ("could_not_prove", "machine"))
        self.assertIn("timed out", job["error"])

    def test_cancelling(self):
        server = self.serve("--lookahead", 0, "--state", "state")
        running = self.hold(server, 1)
        queued = server.submit("square", self.signals(2))
        waiter = server.call("GET", f"/v1/jobs/{running}?wait=1")
        for identity in (queued, running, running):
            self.assertEqual(server.cancel(identity).json["state"], "cancelled")
        self.assertEqual(waiter.reply().json["state"], "cancelled")
        self.assertEqual(self.stored_witnesses(), [])
        done = server.post("square", self.signals(3), "?wait=1").json
        self.assertEqual(self.started(), [1, 3])
        self.assertEqual(server.cancel(done["id"]).json, done)

    def test_priorities_come_from_the_query_or_a_header(self):
        server = self.serve("--lookahead", 0)
        jobs = [
            self.hold(server, 0, "?priority=urgent"),
            server.submit("square", self.signals(1), "?priority=low", {"Priority": "urgent"}),
            server.submit("square", self.signals(2), "", {"Priority": "u=1, i"}),
            server.submit("square", self.signals(3), "", {"Priority": "high"}),
        ]
        self.release(0)
        priorities = [server.finished(identity)["priority"] for identity in jobs]
        self.assertEqual(priorities, ["urgent", "low", "normal", "high"])
        self.assertEqual(self.started(), [0, 3, 2, 1])

    def test_an_idempotency_key_makes_one_job(self):
        server = self.serve("--max-queue", 1, "--state", "state")
        key = {"Idempotency-Key": "'); DROP TABLE jobs; --"}
        body = self.signals(1, held=True)
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(lambda _: server.post("square", body, "", key), range(6)))
        self.assertEqual([reply.status for reply in replies], [202] * 6)
        (identity,) = {reply.json["id"] for reply in replies}
        self.assertEqual(self.stored_witnesses(), [identity])
        for circuit, other, what in (("square", b'{"n": 2}', "input"), ("plain", body, "circuit")):
            reply = server.post(circuit, other, "", key)
            self.assert_refused(reply, 409, "idempotency_conflict", f"another {what}")
        self.release(1)
        self.assertEqual(server.post("square", body, "?wait=1", key).json["id"], identity)
        self.assertEqual(self.started(), [1])
        too_long = {"Idempotency-Key": "k" * 256}
        self.assert_refused(server.post("square", body, "", too_long), 400, "bad_request", "255")

    def test_results_expire_and_live_jobs_do_not(self):
        server = self.serve("--result-lifetime", "100ms")
        live = self.hold(server, 1)
        key = {"Idempotency-Key": "again"}
        ended = server.submit("plain", witness(2), "", key)
        server.cancel(ended)
        eventually(lambda: server.get(f"/v1/jobs/{ended}").code == "no_such_job")
        self.assertEqual(server.job(live)["state"], "running")
        self.assertNotEqual(server.submit("plain", witness(3), "", key), ended)


class Keys(ServiceTest):
    def residents(self, server):
        listed = server.get("/v1/circuits").json["circuits"]
        return [circuit["name"] for circuit in listed if circuit["resident"]]

    def test_listing_preloading_and_evicting(self):
        server = self.serve("--preload", "plain")
        common = {"scheme": "circom", "bytes": len(key_files(0)[0])}
        self.assertEqual(
            server.get("/v1/circuits").json["circuits"],
            [
                {"name": "plain", "resident": True, "generator": False, **common},
                {"name": "square", "resident": False, "generator": True, **common},
            ],
        )
        self.assertTrue(server.request("POST", "/v1/circuits/square/preload").json["resident"])
        self.assertFalse(server.request("POST", "/v1/circuits/plain/evict").json["resident"])
        self.assertEqual(self.residents(server), ["square"])
        self.assertEqual(self.residents(self.serve("--preload", "all")), ["plain", "square"])
        self.refuses_to_serve(("--preload", "plain,absent"), "cannot preload absent")

    def test_a_replaced_key_serves_new_jobs_and_the_old_one_finishes_its_own(self):
        server = self.serve()
        before = self.hold(server, 1)
        self.install_key("square", generation=1)
        after = server.submit("square", witness(2))
        self.release(1)
        self.assert_proves(server.finished(before), 1)
        self.assert_proves(server.finished(after), 2, generation=1)

    def test_a_damaged_key_is_the_services_fault(self):
        (self.keys / "plain.zkey").write_bytes(key_files(0)[0][:200])
        self.assert_refused(self.serve().post("plain", witness(1)), 500, "bad_key", "plain.zkey")

    def test_a_name_cannot_leave_the_folder(self):
        Path(self.folder, "outside.zkey").write_bytes(key_files(0)[0])
        self.install_key("a b+é")
        server = self.serve()
        absolute = str(self.folder / "outside").replace("/", "%2F")
        for name in ("../outside", "..%2Foutside", "%2e%2e%2foutside", absolute, "plain%00", "%ff"):
            with self.subTest(name):
                self.assertEqual(server.post(name, witness(1)).status, 404)
        for name in ("", "..", "plain%", "plain%2", "plain.zkey", "x" * 300):
            self.assertEqual(server.post(name, witness(1)).status, 404)
        self.assertEqual(
            server.post("a%20b+%C3%a9", witness(1), "?wait=1").json["circuit"], "a b+é"
        )
