"""Keys, witnesses and ceremonies from before snarkjs 0.7."""

import ceremony
from curves import BN254
from harness import CHECK, INVALID, PROVE, SETUP, VERIFY, ProgramTest, replacing
from json_key import json_key
from zkey import CONTRIBUTIONS

IMPORT = ("zkey", "import", "json", "old.json", "vk.json", "key.zkey", "--force")
# snarkjs 0.6.11 printed this for the sample ceremony's circuit and .ptau.
EARLY_CIRCUIT_HASH = """13ff801d 61b94cc1 ffb2d939 03f3d94d 9183709c 4ea6c0e2 81f4d2fe 1b8ea95e
                        6103291f cad73362 190af262 69c2fc10 f13aaae4 53e92f23 0decf661 e96f08f3"""


class JsonKeys(ProgramTest):
    def setUp(self):
        super().setUp()
        self.key = json_key(self.read_container("key.zkey"))
        self.write("old.json", self.key)

    def changed(self, member, index, item):
        return self.key | {
            member: [*self.key[member][:index], item, *self.key[member][index + 1 :]]
        }

    def test_the_converted_key_proves_under_the_same_verification_key(self):
        h = self.key["hExps"]
        for points in (h, h + h[:2]):
            self.write("old.json", self.key | {"hExps": points})
            (self.folder / "key.zkey").unlink()
            self.succeeds(*IMPORT)
            self.assert_proves()
        self.succeeds("check", "circuit.r1cs", "key.zkey")

    def test_it_replaces_a_key_only_when_forced(self):
        before = self.read("key.zkey")
        self.refuses(IMPORT[:-1], "key.zkey already exists. Pass --force")
        self.assertEqual(self.read("key.zkey"), before)
        self.succeeds(*IMPORT[:-2], "new.zkey")

    def test_other_commands_name_the_conversion(self):
        self.refuses(replacing(PROVE, "key.zkey", "old.json"), "zkey import json")
        self.refuses(("info", "old.json"), "zkey import json")
        self.refuses(replacing(VERIFY, "vk.json", "old.json"), "a proving key of snarkjs before")

    def test_the_wrong_pair_of_files(self):
        self.refuses((*IMPORT[:3], "vk.json", "old.json", "new.zkey"), "is a verification key")
        self.succeeds(*SETUP)
        self.succeeds("export-vk", "key.zkey", "vk.json")
        self.refuses(IMPORT, "not from the same setup")

    def test_each_fault_is_named(self):
        for content, fragment in (
            (self.key | {"protocol": "kimleeoh"}, "only Groth16"),
            (self.key | {"vk_alfadelta_1": self.key["vk_alfa_1"]}, "a key for kimleeoh"),
            (self.key | {"nVars": 2**32}, "nVars is missing, or is not a number below"),
            (self.key | {"nVars": 2}, "nPublic is not below nVars"),
            (self.key | {"nVars": 9}, "polsA has 8 items, where 9"),
            (self.key | {"domainSize": 12}, "not a power of two"),
            (self.key | {"domainSize": 2**31}, "hExps has 7 items"),
            (self.key | {"vk_beta_1": None}, "vk_beta_1 is not a list"),
            (self.key | {"B1": {}}, "B1 has 0 items"),
            (self.changed("A", 3, ["1", "3", "1"]), "item 3 of A is not on the curve"),
            (self.changed("C", 3, None), "item 3 of C is not a list"),
            (self.changed("hExps", 6, {"1": "2"}), "item 6 of hExps is not a list"),
            (self.changed("polsA", 1, ["1"]), "item 1 of polsA is not an object"),
            (self.changed("polsB", 2, {"8": "1"}), "item 2 of polsB has a row that is not"),
            (self.changed("polsB", 2, {"-0": "1"}), "has a row that is not"),
            (self.changed("polsB", 2, {"1": {"1": "1"}}), "has a coefficient that"),
            (self.changed("polsB", 2, {"1": str(BN254.r)}), "has a coefficient that"),
            (self.changed("polsB", 2, {"1": "1", "01": "1"}), "item 2 of polsB has row 1 twice"),
        ):
            with self.case("old.json", content, fragment=fragment):
                self.refuses(IMPORT, "old.json", fragment)


class JsonWitnesses(ProgramTest):
    def export(self):
        self.succeeds("wtns", "export", "json", "witness.wtns", "witness.json")
        return self.read_json("witness.json")

    def test_they_prove(self):
        for _ in self.each_curve():
            self.export()
            self.assert_proves(replacing(PROVE, "witness.wtns", "witness.json"))
            self.succeeds(*replacing(CHECK, "witness.wtns", "witness.json"))

    def test_faults_are_named_without_their_values(self):
        values = self.export()
        prove = replacing(PROVE, "witness.wtns", "witness.json")
        for content, fragment in (
            (values[:-1], "has 7 values, but key.zkey expects 8"),
            ([*values[:-1], str(BN254.r)], "signal 8 of 8"),
            ({"a": values[3]}, "`proofhouse wtns calculate` makes one"),
        ):
            with self.case("witness.json", content, fragment=fragment):
                self.refuses(prove, fragment)
        self.write("witness.json", ["2", *values[1:]])
        self.refuses(prove, "wire 0 must be", status=INVALID)


class Ceremonies(ceremony.CeremonyTest):
    def test_the_circuit_hash_before_0_7(self):
        early = bytes.fromhex(EARLY_CIRCUIT_HASH)
        initial = self.read_container("0.zkey")
        self.write("0.zkey", initial.patched(CONTRIBUTIONS, 0, early))
        self.assertNotEqual(self.read("0.zkey"), bytes(initial))
        for command in (ceremony.CONTRIBUTE, ceremony.BEACON, ceremony.VERIFY):
            self.succeeds(*command)

    def test_a_ptau_without_the_doubled_domain_serves_smaller_circuits(self):
        ptau, initial = self.read_container("powers.ptau"), self.read("0.zkey")
        self.write("powers.ptau", ptau.with_section(12, ptau.sections[12][: 31 * 64]))
        for command in (ceremony.VERIFY_PTAU, ceremony.SETUP, ceremony.VERIFY):
            self.succeeds(*command)
        self.assertEqual(self.read("0.zkey"), initial)
