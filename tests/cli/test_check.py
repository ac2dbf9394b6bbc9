"""`check` with names and with a key, and what `info` says about which files belong together."""

import json

from curves import BLS12_381
from harness import CHECK, INVALID, SETUP
from modules import EXAMPLES, ModuleTest, data, factors, product

CHECK_KEY = ("check", "circuit.r1cs", "key.zkey")
CHECK_BOTH = (*CHECK_KEY, "witness.wtns")


class Names(ModuleTest):
    def setUp(self):
        super().setUp()
        self.use_r1cs(product().r1cs())
        self.write("witness.wtns", product(offset=2).wtns())

    def explanation(self, *options):
        result = self.run_program(*CHECK, *options)
        self.assertEqual(result.returncode, INVALID, result.stderr)
        self.assertIn("constraint 0 is the first to fail", result.stderr)
        return result.stdout

    def test_a_sym_gives_the_constraint_in_names_and_values_are_shown_only_on_request(self):
        self.assertEqual(self.explanation(), "")
        self.write("names", b"1,1,0,main.c\n2,2,0,main.a\n3,3,0,main.b\n")
        constraint = "constraint 0: main.a * main.b = main.c - 1\n"
        self.assertEqual(self.explanation("--sym", "names"), constraint)
        self.write("circuit.sym", self.read("names"))
        self.assertEqual(self.explanation(), constraint)
        values = "  main.a = 3\n  main.b = 5\n  main.c = 17\n"
        self.assertEqual(self.explanation("--show-values"), constraint + values)

    def test_a_stale_sym_gives_no_names(self):
        self.write("circuit.sym", b"1,1,0,main.c\n3,2,0,main.a\n4,3,0,main.b\n")
        text = self.explanation()
        self.assertIn("circuit.sym cannot be used", text)
        self.assertIn("wire[2] * wire[3] = wire[1] - 1\n", text)


class Keys(ModuleTest):
    def test_a_key_matches_its_circuit(self):
        self.assertIn("does not hold matrix C", self.succeeds(*CHECK_KEY).stdout)
        self.assertIn("proves the witness", self.succeeds(*CHECK_BOTH).stdout)

    def test_any_of_the_three_files_may_be_a_pipe(self):
        for i in (1, 2, 3):
            command = (*CHECK_BOTH[:i], "-", *CHECK_BOTH[i + 1 :])
            result = self.succeeds(*command, feed=self.read(CHECK_BOTH[i]))
            self.assertIn("proves the witness", result.stdout)

    def test_a_stale_key_is_named(self):
        self.use_r1cs(product().r1cs())
        scaled, wider, longer = product(), product(), product()
        scaled.constraints[0][1][0] = (3, 2)
        wider.private(0)
        longer.constrain([(2, 1)], [(0, 1)], [(2, 1)])
        for circuit, fragment in (
            (scaled, "constraint 0 is the first to differ"),
            (longer, "constraint 1 is the first to differ"),
            (wider, "wires is 4, and the circuit's 5"),
            (product(curve=BLS12_381), "BN254, and the circuit for BLS12-381"),
        ):
            with self.case("circuit.r1cs", circuit.r1cs(), fragment=fragment):
                stale = "key.zkey was not made from circuit.r1cs"
                self.refuses(CHECK_KEY, stale, fragment, status=INVALID)

    def test_only_a_witness_shows_an_edit_to_matrix_c(self):
        self.use_r1cs(product().r1cs())
        self.use_circuit(product(offset=2))
        self.succeeds(*CHECK_KEY)
        self.refuses(CHECK_BOTH, "key.zkey was not made from circuit.r1cs", status=INVALID)
        self.write("witness.wtns", product(offset=3).wtns())
        self.refuses(CHECK_BOTH, "witness.wtns does not satisfy", status=INVALID)

    def test_three_files_must_be_in_order(self):
        self.refuses((*CHECK, "key.zkey"), "where a proving key (.zkey) was expected")
        self.refuses((*CHECK_KEY, "key.zkey"), "where a witness (.wtns) was expected")


class Info(ModuleTest):
    def describe(self, name):
        return json.loads(self.succeeds("info", "--json", name).stdout)

    def test_fingerprints_tell_files_apart(self):
        first = self.describe("key.zkey")["fingerprint"]
        self.assertRegex(first, r"\A[0-9a-f]{32}\Z")
        self.assertEqual(self.describe("vk.json")["fingerprint"], first)
        self.succeeds(*SETUP)
        self.write("other.wasm", data("product.wasm"))
        others = [self.describe(name) for name in ("key.zkey", "circuit.wasm", "other.wasm")]
        self.assertEqual(len({first, *(facts["fingerprint"] for facts in others)}), 4)

    def test_a_module_is_described(self):
        self.write("unnamed", factors("wasm"))
        facts = {"curve": "BN254", "compiler": "circom 2.2.3", "wires": 38, "input_values": 2}
        self.assertLessEqual(facts.items(), self.describe("unnamed").items())

    def test_json_has_every_line_for_every_format(self):
        self.succeeds("g16p", "key.zkey")
        filecoin = EXAMPLES.parent / "tests/filecoin/data"
        names = [path.name for path in self.folder.iterdir() if path.name != "input.json"]
        for name in (*names, filecoin / "2KiB.vk", filecoin / "2KiB.json"):
            with self.subTest(name):
                lines = [
                    line.split(": ", 1) for line in self.succeeds("info", name).stdout.splitlines()
                ]
                members = [(key, str(value)) for key, value in self.describe(name).items()]
                self.assertEqual(members, [(key.replace(" ", "_"), text) for key, text in lines])
