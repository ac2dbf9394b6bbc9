"""A key that is doctored anywhere fails `zkey verify`, with a message that says where."""

import circuits
from ceremony import (
    BEACON,
    CONTRIBUTE,
    SETUP,
    VERIFY,
    VERIFY_ALONE,
    VERIFY_INIT,
    CeremonyTest,
    powers,
)
from container import u32
from curves import BLS12_381, BN254
from harness import COULD_NOT_RUN, INVALID, replacing
from zkey import B1, B2, COEFFICIENTS, CONTRIBUTIONS, HEADER, IC, PROTOCOL, A, C, H, header_fields

FIRST_RECORD = 68


class KeyVerification(CeremonyTest):
    def assert_fails(self, key, *fragments, commands=(VERIFY, VERIFY_INIT), status=INVALID):
        with self.case("final.zkey", key, fragments=fragments):
            for command in commands:
                self.refuses(command, "final.zkey", *fragments, status=status)

    def finite_points(self, key, section):
        size = self.points.g1_bytes * (2 if section == B2 else 1)
        payload = key.sections[section]
        return [(at // size, at) for at in range(0, len(payload), size) if any(payload[at:][:size])]

    def test_another_valid_point_in_each_array(self):
        for _ in self.each_curve():
            key = self.read_container("final.zkey")
            for section in (IC, A, B1, B2, C, H):
                first, *_, last = self.finite_points(key, section)
                for index, at in (first, last):
                    doctored = self.points.changed(
                        key, section, at, self.points.negated, section == B2
                    )
                    cause = "divided by delta" if section in (C, H) else f"from number {index} on"
                    self.assert_fails(doctored, f"section {section} (", cause)

    def test_changes_that_cancel_in_a_plain_sum(self):
        key, size = self.read_container("final.zkey"), self.points.g1_bytes
        for section in (C, H):
            payload = key.sections[section]
            swapped = key.patched(section, 0, payload[size : 2 * size] + payload[:size])
            self.assert_fails(swapped, f"section {section} (")

    def test_a_component_of_small_order_which_no_pairing_sees(self):
        self.use_sample(BLS12_381)
        key = self.read_container("final.zkey")
        for section in (IC, A, B1, C, H):
            index, at = self.finite_points(key, section)[-1]
            self.assert_fails(
                self.points.changed(key, section, at, self.points.plus_order_three),
                f"section {section} (",
                f"number {index}, that is not in the prime-order subgroup",
                commands=(VERIFY, VERIFY_INIT, VERIFY_ALONE),
            )
        doctored = self.points.changed(
            key, CONTRIBUTIONS, FIRST_RECORD, self.points.plus_order_three
        )
        self.assert_fails(doctored, "in contribution 1 (Alice)", "subgroup")

    def test_points_outside_g2_or_off_the_curve(self):
        for _ in self.each_curve():
            key = self.read_container("final.zkey")
            self.assert_fails(key.patched(B2, 0, self.points.outside_g2()), "B2", "subgroup")
            self.assert_fails(key.patched(H, 0, b"\1" * 8), "H points", "not on the curve")

    def test_each_field_of_the_header(self):
        key, fields = self.read_container("final.zkey"), header_fields(BN254)
        causes = {"alpha": "alpha", "beta1": "beta in G1", "beta": "beta in G2", "gamma": "gamma"}
        causes |= {"delta1": "delta in G1 is not", "delta": "delta in G2 does not"}
        for name, cause in causes.items():
            at, size = fields[name]
            doctored = self.points.changed(key, HEADER, at, self.points.negated, size > 64)
            self.assert_fails(doctored, cause)
        self.assert_fails(key.patched(HEADER, fields["delta"][0], bytes(128)), "infinity")
        for doctored in (
            key.patched(HEADER, fields["public"][0], u32(1)),
            key.patched(PROTOCOL, 0, u32(2)),
        ):
            self.assert_fails(doctored, status=COULD_NOT_RUN)

    def test_a_coefficient(self):
        key = self.read_container("final.zkey")
        count = (len(key.sections[COEFFICIENTS]) - 4) // 44
        for index in (0, count - 1):
            doctored = key.patched(COEFFICIENTS, 4 + 44 * index + 12, b"\7\7")
            self.assert_fails(doctored, "section 4 (coefficients)", f"from number {index} on")

    def test_each_part_of_a_record(self):
        key, every = self.read_container("final.zkey"), (VERIFY, VERIFY_INIT, VERIFY_ALONE)
        second = FIRST_RECORD + 5 * 64 + 64 + 8 + len("..Alice")

        def negating(at, in_g2=False):
            return self.points.changed(key, CONTRIBUTIONS, at, self.points.negated, in_g2)

        beacon = key.sections[CONTRIBUTIONS].rindex(b"\x0a\x0b\x0c")
        for doctored, *fragments in (
            (negating(FIRST_RECORD + 64), "contribution 1 (Alice)", "transcript"),
            (negating(FIRST_RECORD), "contribution 2 (The end)", "transcript"),
            (negating(second), "contribution 2", "delta is not the previous one"),
            (negating(second + 192, True), "contribution 2", "proof of knowledge"),
            (key.patched(CONTRIBUTIONS, second + 64, bytes(128)), "contribution 2", "infinity"),
            (key.patched(CONTRIBUTIONS, second + 320, b"\0\0"), "contribution 2", "transcript"),
            (key.patched(CONTRIBUTIONS, beacon, b"\x0b"), "contribution 2", "its beacon"),
            (key.patched(CONTRIBUTIONS, beacon - 3, b"\x0b"), "contribution 2", "its beacon"),
        ):
            self.assert_fails(doctored, *fragments, commands=every)
        earlier = self.read_container("1.zkey").sections[CONTRIBUTIONS]
        self.assert_fails(key.with_section(CONTRIBUTIONS, earlier), "delta in G1 is not")
        for doctored, cause in (
            (key.patched(CONTRIBUTIONS, second + 384, u32(0)), "malformed"),
            (key.with_section(CONTRIBUTIONS, key.sections[CONTRIBUTIONS] + b"\0"), "goes on"),
            (key.keeping(range(1, CONTRIBUTIONS)), "no section of contributions"),
        ):
            self.assert_fails(doctored, cause, status=COULD_NOT_RUN)
        with self.case("final.zkey", key.patched(CONTRIBUTIONS, beacon - 3, b"\x3f")):
            self.refuses(VERIFY, "2^63 times", "limit is 2^40")

    def test_a_whole_ceremony_on_another_circuit_hash(self):
        initial = self.read_container("0.zkey")
        with self.case("0.zkey", initial.patched(CONTRIBUTIONS, 0, b"\0\0")):
            self.succeeds(*CONTRIBUTE)
            self.succeeds(*BEACON)
        self.assert_fails(self.read("final.zkey"), "its circuit hash is not")

    def test_another_circuit_or_another_ptau(self):
        with self.case("circuit.r1cs", circuits.chain(BN254, 5).r1cs()):
            self.refuses(VERIFY, "8 wires", "another circuit", status=INVALID)
        changed = circuits.chain(BN254)
        changed.constraints[2][2][0] = (changed.constraints[2][2][0][0], 2)
        with self.case("circuit.r1cs", changed.r1cs()):
            self.refuses(VERIFY, "section 8 (C points)", status=INVALID)
        other = self.points.changed(self.read_container("powers.ptau"), 4, 0, self.points.negated)
        with self.case("powers.ptau", other):
            self.refuses(VERIFY, "alpha", "another .ptau", status=INVALID)
            self.refuses(VERIFY_INIT, "0.zkey was not made from powers.ptau")
        self.refuses(replacing(VERIFY, "circuit.r1cs", "0.zkey"), "`proofhouse zkey verify init`")
        self.refuses(replacing(VERIFY_INIT, "0.zkey", "1.zkey"), "1.zkey has contributions")
        self.refuses(replacing(VERIFY, "final.zkey", "key.zkey"), "no ceremony", status=INVALID)

    def test_h_may_differ_in_the_coefficient_that_no_proof_uses(self):
        """An exact-fit .ptau lacks the power for it."""
        with self.case("powers.ptau", powers(BN254, 3)):
            self.succeeds(*replacing(SETUP, "0.zkey", "fit.zkey"))
            self.succeeds(*VERIFY)
        keys = (self.read_container(name).sections[H] for name in ("0.zkey", "fit.zkey"))
        self.assertNotEqual(*keys)


class Warnings(CeremonyTest):
    EXPORT = ("zkey", "export", "solidityverifier", "final.zkey", "verifier.sol")

    def assert_forgeable(self, cause):
        for command in (VERIFY, VERIFY_INIT, VERIFY_ALONE, ("export-vk", "final.zkey", "vk.json")):
            self.assertRegex(
                self.succeeds(*command).stderr, f"warning: .*{cause}.*anyone can forge"
            )
        self.assertRegex(self.succeeds("info", "final.zkey").stdout, f"warning: .*{cause}")
        self.refuses(self.EXPORT, cause, "--force")
        self.assertIn(cause, self.succeeds(*self.EXPORT, "--force").stderr)
        self.assertRegex(self.read("verifier.sol").decode(), f"// WARNING: .*{cause}")

    def test_a_key_with_no_contribution(self):
        self.write("final.zkey", self.read("0.zkey"))
        self.assert_forgeable("gamma equals delta")

    def test_a_beacon_does_not_count(self):
        self.assertEqual(self.succeeds(*BEACON).stderr, "")
        result = self.succeeds(*replacing(BEACON, "1.zkey", "0.zkey"))
        self.assertIn("no secret contribution", result.stderr)
        self.assert_forgeable("no secret contribution")
        self.write(
            "final.zkey", self.read_container("final.zkey").patched(CONTRIBUTIONS, 0, bytes(64))
        )
        self.refuses(self.EXPORT, "no secret contribution", "--force")

    def test_nor_does_one_in_the_ptau(self):
        self.write("powers.ptau", powers(BN254, 4, "beacon"))
        for command in (SETUP, VERIFY, VERIFY_INIT, ("ptv", "powers.ptau")):
            self.assertIn(".ptau has no secret contribution", self.succeeds(*command).stderr)

    def test_a_key_from_a_single_party(self):
        self.assertIn("for development only", self.succeeds("zkc", "key.zkey", "final.zkey").stderr)
        for name in ("key.zkey", "final.zkey"):
            for command in (self.EXPORT, ("export-vk", "final.zkey", "vk.json")):
                result = self.succeeds(*replacing(command, "final.zkey", name))
                self.assertIn("for development only", result.stderr)

    def test_a_key_without_its_history_still_has_a_verification_key(self):
        self.write("final.zkey", self.read_container("final.zkey").keeping(range(1, CONTRIBUTIONS)))
        self.assertIn("unreadable", self.succeeds("export-vk", "final.zkey", "vk.json").stderr)
        self.assertIn("unreadable", self.succeeds("info", "final.zkey").stdout)
        self.refuses(self.EXPORT, "unreadable", "--force")
