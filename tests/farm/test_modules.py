"""NAME.wasm beside NAME.zkey, in the front's folder and in each worker's."""

import json

from circuits import SECRET
from modules import data, factors, key_files, product

from farm import SHORT_ACK_WAIT, FarmTest


class ModuleTest(FarmTest):
    def install(self, keys, name, r1cs, module):
        (keys / f"{name}.zkey").write_bytes(key_files(bytes(r1cs))[0])
        (keys / f"{name}.wasm").write_bytes(module)

    def post(self, circuit, content):
        body = content if isinstance(content, bytes) else json.dumps(content)
        status, reply = self.call("POST", f"/v1/circuits/{circuit}/jobs", body)
        self.ids[0] = json.loads(reply).get("id")
        return status, json.loads(reply)

    def outcome(self, circuit, content):
        status, reply = self.post(circuit, content)
        self.assertEqual(status, 202, reply)
        job = self.await_end(0)
        self.assertNotIn(str(self.folder), json.dumps(job))
        return job

    def test_the_front_checks_the_names_and_a_worker_computes_the_witness(self):
        self.start_farm()
        self.install(self.keys, "factors", factors("r1cs"), factors("wasm"))
        (self.keys / "factors.sym").write_bytes(factors("sym"))
        status, reply = self.post("factors", {"a": 3})
        self.assertEqual((status, reply["code"]), (400, "bad_input"))
        self.assertIn("needs the input b", reply["error"])
        self.start_workers(1)
        self.assertEqual(self.outcome("factors", {"a": 3, "b": "0x5"})["public"], ["15"])
        job = self.outcome("factors", {"a": 3, "b": SECRET})
        self.assertEqual((job["code"], job["fault"]), ("unsatisfied", "input"))
        self.assertRegex(job["error"], r"Factor, line 14.*main\.second")
        self.assert_streams_empty()

    def test_a_worker_with_a_damaged_module_leaves_json_to_another(self):
        self.start_farm(*SHORT_ACK_WAIT)
        damaged = self.make_keys("damaged")
        self.install(self.keys, "product", product().r1cs(), data("product.wasm"))
        self.install(damaged, "product", product().r1cs(), b"not a module")
        [worker] = self.start_workers(1, keys=damaged)
        self.assertEqual(self.outcome("product", bytes(product().wtns()))["public"], ["16"])
        self.post("product", {"a": -3, "b": -7})
        worker.await_log("product.wasm is in an unknown format")
        self.start_workers(1)
        self.assertEqual(self.await_end(0)["public"], ["22"])

    def test_a_stale_key_is_not_the_fault_of_the_input_and_stays_in_use(self):
        self.start_farm(*SHORT_ACK_WAIT)
        self.install(self.keys, "product", product(offset=2).r1cs(), data("product.wasm"))
        self.start_workers(1)
        self.post("product", {"a": 3, "b": 5})
        self.assert_failed(0, "do not belong together")
        self.assertEqual(self.outcome("product", bytes(product(offset=2).wtns()))["public"], ["17"])
