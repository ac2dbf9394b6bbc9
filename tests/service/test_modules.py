"""NAME.wasm beside NAME.zkey, which makes input JSON work."""

import json
import unittest

import harness
from circuits import SECRET
from curves import BN254
from modules import data, factors, key_files, product
from server import eventually
from service_case import ServiceTest, run
from test_limits import IS_SANITIZED, peak_memory
from test_rapidsnark import BUSY, request

RESERVED = "proofhouse_memory_reserved_bytes"
PADDING_HEADER = b"\0\x80\x80\x80\x20"  # A custom section of 2^26 bytes.


def body(**signals):
    return json.dumps(signals).encode()


class Modules(ServiceTest):
    """The circuit `factors` has a module, and `product` has only its key."""

    def setUp(self):
        super().setUp()
        self.circuits = {"factors": factors("r1cs"), "product": bytes(product().r1cs())}
        for name, r1cs in self.circuits.items():
            self.install(f"{name}.zkey", key_files(r1cs)[0])
        self.install("factors.wasm", factors("wasm"))

    def install(self, name, content):
        (self.folder / "new").write_bytes(content)
        (self.folder / "new").replace(self.keys / name)

    def assert_public(self, job, circuit, value):
        self.assertEqual((job.get("state"), job.get("public")), ("done", [str(value)]), job)
        (self.folder / "vk.json").write_bytes(key_files(self.circuits[circuit])[1])
        for name in ("proof", "public"):
            (self.folder / f"{name}.json").write_text(json.dumps(job[name]))
        self.assertEqual(run(self.folder, *harness.VERIFY).stdout, "valid\n")

    def assert_gives(self, server, circuit, content, value):
        self.assert_public(server.post(circuit, content, "?wait=1").json, circuit, value)

    def assert_fails(self, job, code, fault, *fragments):
        self.assertEqual((job["state"], job["code"], job["fault"]), ("failed", code, fault), job)
        for fragment in fragments:
            self.assertIn(fragment, job["error"])
        self.assertNotIn(str(self.folder), job["error"])
        self.assertNotRegex(job["error"], r"[0-9]{20}")

    def test_input_json_and_a_witness_both_work(self):
        server = self.serve(variables={"XDG_CACHE_HOME": str(self.folder / "cache")})
        self.assert_gives(server, "factors", body(a="0x10", b=3 - BN254.r), 48)
        self.assert_gives(server, "factors", factors("wtns"), 40009 * 65521)
        listed = server.get("/v1/circuits").json["circuits"]
        has_generator = {circuit["name"]: circuit["generator"] for circuit in listed}
        self.assertEqual((has_generator["factors"], has_generator["product"]), (True, False))
        self.assertFalse((self.folder / "cache").exists())

    def test_a_wrong_signal_is_refused_at_once(self):
        server = self.serve()
        for content, fragment in (
            (body(a=3, c=SECRET), 'factors.wasm has no input called "c"'),
            (body(a=3, b=[SECRET, 1]), "b has 2 values"),
            (body(a=SECRET), "only 1 of the 2 values"),
        ):
            self.assert_refused(server.post("factors", content), 400, "bad_input", fragment)
        self.install("factors.sym", factors("sym"))
        self.assert_refused(server.post("factors", body(a=3)), 400, "bad_input", "the input b")
        self.install("factors.sym", data("shapes.sym"))
        reply = server.post("factors", body(a=3))
        self.assert_refused(reply, 400, "bad_input", "factors.sym cannot be used")

    def test_a_failed_assertion_is_unsatisfied(self):
        self.install("factors.sym", factors("sym"))
        server = self.serve()
        job = server.finished(server.submit("factors", body(a=3, b=SECRET)))
        self.assert_fails(job, "unsatisfied", "input", "Factor, line 14", "main.second")

    def test_a_bad_module_is_not_the_fault_of_the_input(self):
        server = self.serve()
        for module, fragment in (
            (b"", "product.wasm is empty"),
            (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
            (data("product.wasm")[:9000], "truncated or damaged"),
            (data("product-bls12381.wasm"), "do not belong together"),
            (factors("wasm"), "do not belong together"),
        ):
            with self.subTest(fragment):
                self.install("product.wasm", module)
                self.assert_refused(
                    server.post("product", body(a=3, b=5)), 500, "bad_key", fragment
                )
                self.assert_gives(server, "product", bytes(product().wtns()), 16)

    def test_nor_is_a_stale_key_of_the_same_size(self):
        self.circuits["product"] = bytes(product(offset=2).r1cs())
        self.install("product.zkey", key_files(self.circuits["product"])[0])
        self.install("product.wasm", data("product.wasm"))
        server = self.serve()
        job = server.finished(server.submit("product", body(a=3, b=5)))
        self.assert_fails(job, "could_not_prove", "machine", "do not belong together")
        self.assert_gives(server, "product", bytes(product(offset=2).wtns()), 17)

    def test_adding_replacing_and_removing_the_module_take_effect(self):
        server = self.serve()
        signals = body(a=-3, b=-5)
        self.assert_gives(server, "product", bytes(product().wtns()), 16)
        self.assert_refused(server.post("product", signals), 400, "bad_input", ".wasm")
        self.install("product.wasm", factors("wasm"))
        self.assert_refused(server.post("product", signals), 500, "bad_key")
        self.install("product.wasm", data("product.wasm"))
        self.assert_gives(server, "product", signals, 16)
        (self.keys / "product.wasm").unlink()
        self.assert_refused(server.post("product", signals), 400, "bad_input", ".wasm")

    def test_the_module_is_counted_until_it_is_removed(self):
        server = self.serve()

        def reserved_for_the_key():
            self.assert_refused(server.post("factors", bytes(product().wtns())), 400, "bad_input")
            return server.metrics()[RESERVED]

        with_module = reserved_for_the_key()
        (self.keys / "factors.wasm").unlink()
        self.assertGreater(with_module - reserved_for_the_key(), len(factors("wasm")))

    @unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory does not fit so small a limit")
    def test_a_module_that_does_not_fit_the_limit_is_left_unread(self):
        with open(self.keys / "product.wasm", "wb") as module:
            module.write(data("product.wasm") + PADDING_HEADER)
            module.truncate(module.tell() + (1 << 26))
        server = self.serve("--memory-limit", "64M")
        reply = server.post("product", body(a=3, b=5))
        self.assert_refused(reply, 413, "over_budget", "product.wasm has 64.0 MiB")
        self.assert_gives(server, "product", bytes(product().wtns()), 16)
        self.assert_gives(server, "factors", body(a=3, b=5), 15)
        self.assertLess(peak_memory(server), 64 << 20)

    def test_an_endless_loop_times_out_or_is_cancelled(self):
        circuit = product()
        for _ in range(3):
            circuit.private(0)
        self.install("shapes.zkey", key_files(bytes(circuit.r1cs()))[0])
        self.install("shapes.wasm", data("shapes.wasm"))
        endless = body(any=SECRET, grid=[0] * 6, point=[0, 0], rounds=2**200)
        server = self.serve("--generator-timeout", "50ms")
        job = server.finished(server.submit("shapes", endless))
        self.assert_fails(job, "could_not_prove", "machine", "shapes.wasm timed out")
        self.assertNotIn("any is", server.log)
        server = self.serve("--generator-timeout", "1h", "--lookahead", 0)
        identity = server.submit("shapes", endless)
        eventually(lambda: server.job(identity)["state"] == "running")
        server.cancel(identity)
        self.assert_gives(server, "factors", body(a=3, b=5), 15)

    def test_a_queued_input_survives_a_crash(self):
        server = self.serve("--state", "state", "--lookahead", 0)
        self.hold(server, 1)
        identity = server.submit("factors", body(a=3, b=5))
        server.kill()
        self.release(1)
        self.assert_public(self.serve("--state", "state").finished(identity), "factors", 15)

    def test_a_native_generator_comes_first_and_gets_no_negative_number(self):
        self.install("product.wasm", data("product.wasm"))
        (self.folder / "native.wtns").write_bytes(bytes(product(7, 7).wtns()))
        script = f'#!/bin/sh\ncd "{self.folder}"\ncat "$1" >seen.json\ncat native.wtns >"$2"\n'
        self.install("product", script.encode())
        (self.keys / "product").chmod(0o755)
        self.assert_gives(self.serve(), "product", body(a=-1, other=["-2", 3]), 50)
        seen = json.loads((self.folder / "seen.json").read_text())
        self.assertEqual(seen, {"a": str(BN254.r - 1), "other": [str(BN254.r - 2), "3"]})

    def test_the_routes_of_rapidsnark_use_it(self):
        server = self.serve("--rapidsnark-routes")

        def outcome(content):
            self.assertEqual(request(server, "POST", "/input/factors", content).status, 200)
            return eventually(
                lambda: (now := request(server, "GET", "/status").json) != BUSY and now
            )

        self.assertEqual(json.loads(outcome(body(a=3, b=5))["pubData"]), ["15"])
        self.assertIn('no input called "c"', outcome(body(a=3, c=5))["error"])
        self.assertIn("template Factor", outcome(body(a=3, b=1))["error"])
