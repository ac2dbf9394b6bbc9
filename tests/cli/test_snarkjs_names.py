"""snarkjs's spellings, short forms and default files."""

import json
import re

from ceremony import powers
from circuits import SECRET
from curves import BN254
from harness import INVALID
from json_key import json_key
from modules import ModuleTest, factors

PUBLIC = [str(40009 * 65521)]


class Names(ModuleTest):
    def setUp(self):
        super().setUp()
        self.write("circuit_final.zkey", self.read("key.zkey"))
        self.write("verification_key.json", self.read("vk.json"))

    def each_spelling(self, *names, outputs=()):
        """Runs each name with no files, and gives what it printed."""
        for words in (*(name.split() for name in names), [*names[0].upper().split(), "-v"]):
            for output in outputs:
                (self.folder / output).unlink(missing_ok=True)
            yield self.succeeds(*words).stdout

    def test_the_commands_that_prove(self):
        full = ("groth16 fullprove", "g16f --verbose", "G16i", "fullprove")
        plain = ("groth16 prove", "g16p -verbose", "zpw", "zksnark proof", "proof")
        for names in (full, plain):
            for _ in self.each_spelling(*names, outputs=("proof.json", "public.json")):
                self.assertEqual(self.read_json("public.json"), PUBLIC)
            self.assert_verifies()

    def test_groth16_verify(self):
        self.succeeds("g16p")
        self.assertEqual(set(self.each_spelling("groth16 verify", "g16v")), {"OK!\n"})
        self.write("public.json", ["1"])
        self.refuses(("g16v",), "proof.json", status=INVALID)

    def test_wtns_calculate(self):
        names = ("wtns calculate", "wc", "calculatewitness")
        for _ in self.each_spelling(*names, outputs=["witness.wtns"]):
            self.assertEqual(self.read("witness.wtns"), factors("wtns"))

    def test_only_the_last_files_take_their_defaults(self):
        self.write("other.json", {"a": 3, "b": 5})
        self.succeeds("g16f", "other.json")
        self.assertEqual(self.read_json("public.json"), ["15"])
        self.refuses(("wc", "a", "b", "c", "d"), "wrong number of files", "wtns calculate")

    def test_wtns_check(self):
        self.assertEqual(set(self.each_spelling("wtns check", "wchk")), {"WITNESS IS CORRECT\n"})
        self.refuses(("wchk", "circuit.r1cs", "key.zkey"), "key.zkey is a proving key")
        self.write("witness.wtns", self.read_container("witness.wtns").patched(2, 32, b"\0"))
        self.refuses(("wchk",), "does not satisfy", status=INVALID)

    def test_wtns_export_json(self):
        values = self.read_container("witness.wtns").sections[2]
        wires = [int.from_bytes(values[i : i + 32], "little") for i in range(0, len(values), 32)]
        expected = json.dumps(list(map(str, wires)), indent=1).encode()
        for _ in self.each_spelling("wtns export json", "wej", outputs=["witness.json"]):
            self.assertEqual(self.read("witness.json"), expected)

    def test_r1cs_info(self):
        expected = (
            "Curve: bn-128\n# of Wires: 38\n# of Constraints: 37\n# of Private Inputs: 2\n"
            "# of Public Inputs: 0\n# of Labels: 42\n# of Outputs: 1\n"
        )
        self.assertEqual(set(self.each_spelling("r1cs info", "ri")), {expected})

    def test_zkey_export_verificationkey(self):
        names = ("zkey export verificationkey", "zkev")
        for _ in self.each_spelling(*names, outputs=["circuit_vk.json"]):
            self.assertEqual(self.read("circuit_vk.json"), self.read("vk.json"))

    def test_a_lacking_command_says_so_and_repeats_no_argument(self):
        options = (f"--name={SECRET}", f"-e={SECRET}", "-v", hex(SECRET))
        for name in ("zkey import bellman", "ZKIB", "powersoftau new", "plonk prove", "wtns debug"):
            for words in (name.split(), [*name.split(), "a.zkey", *options]):
                with self.subTest(words):
                    self.refuses(words, "is a snarkjs command that proofhouse does not have")
        self.refuses(("g16p", options[0]), "groth16 prove has no option --name")
        self.refuses(("g16p", f"--nome={SECRET}"), "there is no option --nome.")
        self.refuses(("groth16", "other"), 'no command "groth16 other"', "groth16 --help")

    def test_help_gives_short_forms_and_default_files(self):
        for words in (("help", "wc"), ("wtns", "calculate", "-h"), ("wtns", "help", "calculate")):
            text = self.succeeds(*words).stdout
            self.assertIn("Short forms: wc, calculatewitness\n", text)
            self.assertIn("Default files: circuit.wasm, input.json, witness.wtns\n", text)
        family = self.succeeds("groth16", "--help").stdout
        self.assertIn("groth16 verify VK.json", family)
        self.assertNotIn("wtns calculate", family)
        self.assertIn("zkey export verificationkey", self.succeeds("--help").stdout)

    def test_the_examples_in_the_help_run(self):
        (self.folder / "circuit_js").mkdir()
        self.write("circuit_js/circuit.wasm", factors("wasm"))
        self.write("circuit.zkey", self.read("key.zkey"))
        self.write("powers.ptau", powers(BN254, 6))
        self.write("old_key.json", json_key(self.read_container("key.zkey")))
        self.write("old_vk.json", self.read("vk.json"))
        for family in ("wtns", "groth16", "r1cs", "zkey", "powersoftau"):
            examples = re.findall(r"^  proofhouse (.+)$", self.succeeds(family, "-h").stdout, re.M)
            self.assertTrue(examples)
            for example in examples:
                self.succeeds(*example.split())
