"""Every reply in these tests is held to the OpenAPI file. Here the file is held to the server."""

import re

import contract
from container import Container
from service_case import JOBS, ServiceTest, key_files, witness

UNKNOWN_JOB = "/v1/jobs/" + "0" * 32


def example(pattern):
    return pattern.replace("{name}", "plain").replace("/v1/jobs/{id}", UNKNOWN_JOB)


class OpenApi(ServiceTest):
    def test_the_file_has_just_the_routes_and_codes_of_the_source(self):
        source = contract.ROOT / "src"
        routes = re.findall(r'\{"([A-Z]+)", "(/[^"]*)"', (source / "http/routes.c").read_text())
        self.assertEqual(set(routes), set(contract.OPERATIONS))
        codes = re.findall(r'\{[45]\d\d, \w+, "(\w+)"', (source / "http/problem.c").read_text())
        self.assertIn("queue_full", codes)
        for page in ("docs/proofhouse/openapi.json", "docs/proofhouse/service.md"):
            text = (contract.ROOT / page).read_text()
            self.assertEqual([code for code in codes if code not in text], [], page)

    def test_it_is_served_and_other_methods_and_paths_are_refused(self):
        server = self.serve()
        self.assertEqual(server.get("/openapi.json").json, contract.DOCUMENT)
        for pattern, item in contract.DOCUMENT["paths"].items():
            reply = server.request("PATCH", example(pattern))
            self.assert_refused(reply, 405, "wrong_method")
            methods = {method.upper() for method in item} | ({"HEAD"} if "get" in item else set())
            self.assertEqual(set(reply.headers["Allow"].split(", ")), methods)
        self.assertEqual(server.request("HEAD", "/healthz").status, 200)
        self.assert_refused(server.get("/v1/jobs"), 404, "no_such_route")

    def test_the_check_notices_a_reply_that_differs(self):
        job = self.serve().post("plain", witness(1), "?wait=1").json
        schema = contract.DOCUMENT["components"]["schemas"]["Job"]
        self.assertTrue(contract.conforms(job, schema))
        for change in ({"more": 1}, {"state": "over"}, {"public": [1]}, {"seconds": {}}):
            self.assertFalse(contract.conforms(job | change, schema), change)

    def provoke_ordinary_replies(self, server):
        for method, pattern in contract.OPERATIONS:
            server.request(method, example(pattern))
            server.request(method, example(pattern.replace("{name}", "absent")))
            server.request(method, example(pattern), None, {"Origin": "null"})
        server.get(f"{UNKNOWN_JOB}?wait=2")
        server.request("POST", "/v1/circuits/large/preload")
        server.post("plain", bytes(2000))
        key = {"Idempotency-Key": "once"}
        server.cancel(server.post("plain", witness(1), "?wait=1", key).json["id"])
        server.post("plain", witness(2), "", key)

    def provoke_busy_replies(self, server):
        identity = self.hold(server, 1)
        server.job(identity)
        server.post("plain", witness(2))
        waiter = server.call("GET", f"/v1/jobs/{identity}?wait=1")
        server.await_metric("waiting_requests", 1)
        server.start_draining()
        server.request("POST", JOBS, witness(2))
        server.get("/readyz")
        server.stop()
        waiter.reply()

    def test_every_reply_in_the_file_can_happen(self):
        with open(self.keys / "large.zkey", "wb") as large:
            key = Container.parse(key_files(0)[0])
            key.sections[99] = b""
            large.write(bytes(key)[:-8] + (1 << 31).to_bytes(8, "little"))
            large.truncate(large.tell() + (1 << 31))
        server = self.serve("--max-queue", 1, "--max-body", "1K", "--memory-limit", "1G")
        self.provoke_ordinary_replies(server)
        self.provoke_busy_replies(server)
        guarded = self.serve(variables={"PROOFHOUSE_TOKEN": "secret"})
        for method, pattern in contract.OPERATIONS:
            guarded.request(method, example(pattern))
        promised = {
            (name, status)
            for name, operation in contract.OPERATIONS.items()
            for status in operation["responses"]
            if status != "default"
        }
        needs_a_crowd = {(("GET", "/v1/jobs/{id}"), "429")}  # test_limits.py gathers one.
        needs_a_broker = {(("GET", "/livez"), "503")}  # tests/farm/test_watching.py has one.
        self.assertEqual(promised - server.seen - guarded.seen, needs_a_crowd | needs_a_broker)
