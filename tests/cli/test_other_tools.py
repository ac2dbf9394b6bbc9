"""Files as other tools, and other versions of them, write them."""

from container import Container, overwrite, u32
from harness import CHECK, COULD_NOT_RUN, INVALID, PROVE, VERIFY, ProgramTest


def in_solidity_order(point):
    return [coordinate[::-1] for coordinate in point[:2]] + point[2:]


class OtherTools(ProgramTest):
    def test_zero_bytes_after_the_text_as_from_rapidsnark(self):
        proof, public = self.read("proof.json"), self.read("public.json")
        for count in (1, 4095, 4096, 4097, 20_000):
            self.write("proof.json", proof.rstrip() + bytes(count))
            self.write("public.json", public + bytes(count))
            self.assert_verifies()
        self.write("proof.json", proof + bytes(5) + b"{}")
        self.refuses(VERIFY, "proof.json", "more text follows")

    def test_the_names_of_snarkjs_before_0_3(self):
        key, proof = self.read_json("vk.json"), self.read_json("proof.json")
        fingerprint = self.succeeds("info", "vk.json").stdout
        key = {name.replace("alpha", "alfa"): value for name, value in key.items()}
        for name, document in (("vk.json", key), ("proof.json", proof)):
            del document["curve"]
            self.write(name, document | {"protocol": "groth"})
        self.assert_verifies()
        self.assertEqual(self.succeeds("info", "vk.json").stdout, fingerprint)

    def test_solidity_order_is_named(self):
        members = [("proof.json", "pi_b", INVALID)]
        members += [("vk.json", f"vk_{n}_2", COULD_NOT_RUN) for n in ("beta", "gamma", "delta")]
        for _ in self.each_curve():
            for name, member, status in members:
                document = self.read_json(name)
                with self.case(name, document | {member: in_solidity_order(document[member])}):
                    self.refuses(VERIFY, name, member, "Solidity's order", status=status)

    def test_other_conventions_are_named(self):
        proof = self.read_json("proof.json")
        for name, document, description in (
            ("proof.json", {"Ar": {"X": "1"}, "Krs": {}, "Bs": {}}, "a proof in gnark's JSON"),
            ("vk.json", {"G1": {"K": []}, "G2": {}}, "a verification key in gnark's JSON"),
            ("proof.json", {"scheme": "g16", "proof": {}, "inputs": []}, "ZoKrates"),
            ("vk.json", {"scheme": "g16", "alpha": [], "gamma_abc": []}, "ZoKrates"),
            ("proof.json", {"proof": proof, "publicSignals": []}, "in one object"),
        ):
            with self.case(name, document, description=description):
                self.refuses(VERIFY, name, description)
                self.refuses(("info", name), name, description)

    def test_a_count_of_sections_that_is_too_high_as_from_some_circom(self):
        circuit = self.read("circuit.r1cs")
        self.write("circuit.r1cs", overwrite(circuit, 8, u32(5)))
        self.assertEqual(self.succeeds(*CHECK).stdout, "satisfied\n")
        self.write("circuit.r1cs", circuit[: Container.parse(circuit).offset_of(1) - 12])
        self.refuses(CHECK, "is truncated", "after 1 of its 3 sections")

    def test_a_zeroed_section_table_is_not_called_truncated(self):
        self.write("witness.wtns", overwrite(self.read("witness.wtns"), 12, bytes(12)))
        for command in (PROVE, ("info", "witness.wtns")):
            self.refuses(command, "witness.wtns has a damaged section table")
