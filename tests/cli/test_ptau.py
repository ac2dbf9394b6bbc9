"""Reading and verifying powers of tau."""

import json

from ceremony import SETUP, VERIFY, VERIFY_INIT, VERIFY_PTAU, CeremonyTest, powers
from container import Container, u32
from curves import BLS12_381, BN254
from harness import INVALID

HEADER, TAU_G1, TAU_G2, ALPHA, BETA, BETA_G2, CONTRIBUTIONS = range(1, 8)
POWERS, LAGRANGE = range(2, 6), range(12, 16)
IN_G2 = (TAU_G2, BETA_G2, 13)


class Ptau(CeremonyTest):
    def assert_fails(self, ptau, *fragments):
        with self.case("powers.ptau", ptau, fragments=fragments):
            self.refuses(VERIFY_PTAU, "powers.ptau is not valid", *fragments, status=INVALID)

    def with_point(self, section, index, change):
        ptau, in_g2 = self.read_container("powers.ptau"), section in IN_G2
        at = index * self.points.g1_bytes * (1 + in_g2) % len(ptau.sections[section])
        return self.points.changed(ptau, section, at, change, in_g2)

    def test_info(self):
        described = json.loads(self.succeeds("info", "powers.ptau", "--json").stdout)
        self.assertEqual(len(described.pop("contribution_1_next_challenge")), 128)
        expected = {"format": "powers of tau (ptau)", "curve": "BN254", "power": 4}
        expected |= {"largest_domain_size": 16, "ceremony_power": 4, "prepared_for_phase_2": "yes"}
        self.assertEqual(described, expected | {"contributions": 1, "contribution_1_name": "Known"})

    def test_an_unusable_file_gets_its_cause_and_the_way_out(self):
        ptau = self.read_container("powers.ptau")
        exact = Container.parse(powers(BN254, 3))
        early = exact.with_section(12, exact.sections[12][: 15 * 64])
        for content, *fragments in (
            (powers(BN254, 2), "too small", "needs 2^3", "power 3 or more"),
            (ptau.keeping(range(1, 8)), "not prepared", "snarkjs powersoftau prepare phase2"),
            (bytes(ptau)[:-1], "is truncated", "Download or copy it again"),
            (bytes(ptau)[: ptau.offset_of(12) - 12], "is truncated", "Download or copy it again"),
            (powers(BLS12_381, 3), "for the curve BLS12-381", "Use a .ptau for BN254"),
            (early, "snarkjs powersoftau convert"),
            (ptau.keeping([*range(1, 8), 12, 13, 15]), "section 14", "missing"),
            (ptau.patched(HEADER, 36, u32(5, 5)), "section 2 (tauG1)"),
            (ptau.patched(HEADER, 36, u32(64, 64)), "Powers run from 1 to 28"),
            (b"<Error>Access denied</Error>", "a web page"),
        ):
            with self.case("powers.ptau", content, fragments=fragments):
                for command in (SETUP, VERIFY, VERIFY_INIT):
                    self.refuses(command, "powers.ptau", *fragments)

    def test_setup_names_a_damaged_point_that_it_needs(self):
        for section, index in ((TAU_G1, 9), (ALPHA, 0), (12, 8), (12, 16), (13, 7), (15, 9)):
            damaged = self.with_point(section, index, lambda point: b"\1" * len(point))
            with self.case("powers.ptau", damaged, section=section):
                self.refuses(SETUP, f"section {section} (", f"number {index}, that is not on")

    def test_another_valid_point_in_each_section(self):
        for _ in self.each_curve():
            for section in (*POWERS, BETA_G2):
                doctored = self.with_point(section, 0, self.points.negated)
                self.assert_fails(doctored, f"section {section} (", "does not start with")
            for section in POWERS:
                for index in (1, -1):
                    doctored = self.with_point(section, index, self.points.negated)
                    self.assert_fails(doctored, f"section {section} (", "tau times the one before")
            for section in LAGRANGE:
                for index, log_size in ((0, 0), (5, 2), (-1, 5 if section == 12 else 4)):
                    doctored = self.with_point(section, index, self.points.negated)
                    self.assert_fails(doctored, f"section {section} (", f"2^{log_size} rows")

    def test_every_point_is_checked_for_its_subgroup(self):
        self.use_sample(BLS12_381)
        for section in (*POWERS, *LAGRANGE):
            outside = self.points.outside_g2()
            change = (lambda _, p=outside: p) if section in IN_G2 else self.points.plus_order_three
            self.assert_fails(self.with_point(section, 9, change), "number 9", "subgroup")

    def test_each_part_of_a_record(self):
        ptau = self.read_container("powers.ptau")
        # Offsets are in points of G1.
        for offset, in_g2, cause in (
            (0, False, "tau in G1 is not"),
            (1, True, "tau in G2 is not"),
            (7, False, "proof of knowledge of tau"),
            (10, False, "proof of knowledge of alpha"),
            (17, True, "proof of knowledge of beta"),
        ):
            at = 4 + 64 * offset
            doctored = self.points.changed(ptau, CONTRIBUTIONS, at, self.points.negated, in_g2)
            self.assert_fails(doctored, "in contribution 1 (Known)", cause)
        for offset, section, cause in (
            (3, ALPHA, "alpha is"),
            (4, BETA, "beta in G1 is"),
            (5, BETA_G2, "beta in G2 is"),
        ):
            both = self.with_point(section, 0, self.points.negated)
            both = self.points.changed(
                both, CONTRIBUTIONS, 4 + 64 * offset, self.points.negated, section in IN_G2
            )
            self.assert_fails(both, cause)
        for at in (4 + 19 * 64 + 128, 4 + 19 * 64 + 216):
            self.assert_fails(ptau.patched(CONTRIBUTIONS, at, b"\0\0"), "next challenge")
        self.assert_fails(ptau.with_section(CONTRIBUTIONS, u32(0)), "no contribution", "forge")

    def test_a_beacon_is_replayed(self):
        self.write("powers.ptau", powers(BN254, 4, "beacon"))
        ptau = self.read_container("powers.ptau")
        at = len(ptau.sections[CONTRIBUTIONS]) - 1
        self.assert_fails(ptau.patched(CONTRIBUTIONS, at, b"\0"), "its beacon gives")

    def test_an_unprepared_file_is_valid_with_a_warning(self):
        self.write("powers.ptau", self.read_container("powers.ptau").keeping(range(1, 8)))
        self.assertIn("not prepared", self.succeeds(*VERIFY_PTAU).stderr)
