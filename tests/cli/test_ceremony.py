"""Setup, contributions and beacons, as a project runs them."""

import hashlib
import json
import re

import circuits
from ceremony import (
    BEACON,
    CONTRIBUTE,
    SETUP,
    VERIFY,
    VERIFY_ALONE,
    VERIFY_INIT,
    VERIFY_PTAU,
    CeremonyTest,
    powers,
)
from circuits import SECRET
from curves import BLS12_381, BN254
from harness import EXPORT_VK, PROVE, available_backends, replacing
from zkey import CONTRIBUTIONS, C, H

# SHA-256 of what snarkjs 0.7.6 writes for these circuits, from make-ptau's files.
# tests/peers/test_ceremony.py compares with snarkjs itself.
SNARKJS_DIGESTS = {
    "BN254 setup": "497c2e2c170bfb848ce626d48d7cf02e38c9692d7a054169bfd7e3773aac16ed",
    "BN254 beacon": "97d0355779a4d545205223743c7dbedb8cf627f189f439d9d24fa50267db24d7",
    "BLS12-381 setup": "4fcb096639ae3ad165002b95570c137809ca6987bed10c4dd49d418069264b08",
    "BLS12-381 beacon": "ab5e5b1b8285fe38fd18eed319082a55f6d2da9e9679f46ee41cb88219866fdb",
    "BN254 mixed": "1913beb27acf42d11862d9311c3d4568674817063e1edf663d779af8080a7862",
    "BLS12-381 mixed": "8cdcf14afc787009af1dd1631968dc1be753a02578d4b1cc9d5a2de132030d84",
}


def hashes_in(text):
    return [re.sub(r"\s", "", block) for block in re.findall(r"(?:\n\t\t[0-9a-f ]{35}){4}", text)]


class Ceremony(CeremonyTest):
    def assert_as_snarkjs(self, name, label):
        self.assertEqual(hashlib.sha256(self.read(name)).hexdigest(), SNARKJS_DIGESTS[label], label)

    def test_the_final_key_verifies_and_proves(self):
        for curve in self.each_curve():
            with self.subTest(curve=curve.name):
                for command in (VERIFY, VERIFY_INIT, VERIFY_ALONE, VERIFY_PTAU):
                    self.assertEqual(self.succeeds(*command).stderr, "")
                self.write("key.zkey", self.read("final.zkey"))
                self.assertEqual(self.succeeds(*EXPORT_VK).stderr, "")
                self.assert_proves(PROVE)

    def test_setup_and_a_beacon_give_the_bytes_of_snarkjs_on_every_back_end(self):
        for curve in self.each_curve():
            for backend in available_backends():
                self.succeeds(*SETUP, "--backend", backend)
                self.assert_as_snarkjs("0.zkey", f"{curve.name} setup")
                self.succeeds(*replacing(BEACON, "1.zkey", "0.zkey"), "--backend", backend)
                self.assert_as_snarkjs("final.zkey", f"{curve.name} beacon")

    def test_threads_do_not_change_the_key_of_a_larger_circuit(self):
        for curve in self.each_curve():
            self.use_circuit(circuits.mixed(curve, 200))
            self.write("powers.ptau", powers(curve, 8))
            for threads in ("1", "5"):
                self.succeeds(*SETUP, "--threads", threads)
                self.assert_as_snarkjs("0.zkey", f"{curve.name} mixed")

    def test_circuits_with_no_constraint_or_no_private_wire(self):
        for public in ([], [7]):
            self.use_circuit(circuits.Circuit(BN254, public))
            for command in (SETUP, CONTRIBUTE, BEACON, VERIFY, VERIFY_INIT):
                self.succeeds(*command)

    def test_verify_lists_the_hashes_that_contributors_saw(self):
        circuit_hash = hashes_in(self.succeeds(*SETUP).stdout)
        first = hashes_in(self.succeeds(*CONTRIBUTE).stdout)
        second = hashes_in(self.succeeds(*BEACON).stdout)
        self.assertEqual([first[0], second[0]], 2 * circuit_hash)
        text = self.succeeds(*VERIFY).stdout
        self.assertEqual(hashes_in(text), [*circuit_hash, second[1], first[1]])
        self.assertIn("contribution #1 Alice:\n", text)
        self.assertIn("Beacon generator: 0a0b0c\nBeacon iterations Exp: 10\n", text)
        self.assertTrue(text.endswith("ZKey Ok!\n"))
        described = json.loads(self.succeeds("info", "final.zkey", "--json").stdout)
        self.assertEqual([described["circuit_hash"], described["contribution_1_hash"]], first)
        self.assertEqual(described["contribution_2_name"], "The end")
        self.assertEqual(described["contribution_2_beacon"], "0a0b0c, hashed 2^10 times")

    def test_the_same_entropy_never_gives_the_same_secret(self):
        seen = set()
        for options, feed in ((["-e=x"], None), (["-e=x"], None), (["-e", "-"], b"x"), ([], b"x")):
            result = self.succeeds(*CONTRIBUTE[:4], *options, feed=feed)
            self.assertEqual("system's generator alone" in result.stderr, not options)
            seen.add(self.read_container("1.zkey").sections[H])
        self.assertEqual(len(seen), 4)
        self.refuses(("zkc", "-", "1.zkey", "-e=-"), "gave nothing", feed=self.read("0.zkey"))

    def test_entropy_is_never_printed(self):
        for command in (CONTRIBUTE[:4], CONTRIBUTE[:3], BEACON):
            for spelling in ("-e", "--entropy", "-entropy", "--e"):
                result = self.run_program(*command, f"{spelling}={SECRET}", "-v")
                self.assertNotIn(str(SECRET), result.stdout + result.stderr)

    def name_after(self, *options):
        self.succeeds(*CONTRIBUTE[:4], *options)
        return json.loads(self.succeeds("info", "1.zkey", "--json").stdout)["contribution_1_name"]

    def test_every_spelling_of_a_name(self):
        for words in (["-n=a=b"], ["--n=a=b"], ["-name=a=b"], ["--name=a=b"], ["--name", "a=b"]):
            self.assertEqual(self.name_after(*words), "a=b")
        self.assertEqual(self.name_after("-n=2024"), "2024")

    def test_a_name_is_cut_as_snarkjs_cuts_it_and_is_printed_as_text(self):
        self.assertEqual(self.name_after("-n=" + "é" * 65), "é" * 64)
        self.assertEqual(self.name_after("-n=a" + "😀" * 32), "a" + "😀" * 31 + "\ufffd")
        self.assertIn("64 characters", self.succeeds(*CONTRIBUTE, "-n=" + "a" * 65).stderr)
        self.assertEqual(self.name_after("-n=a\nwarning: \x1b[2J"), "a?warning: ?[2J")
        self.succeeds(*BEACON)
        self.assertNotIn("\x1b", self.succeeds(*VERIFY).stdout)
        self.refuses((*CONTRIBUTE, b"-n=\xff"), "not valid UTF-8")

    def test_the_arguments_of_a_beacon(self):
        final = self.read("final.zkey")
        self.succeeds(*replacing(BEACON, "0a0b0c", "0x0A0B0C"))
        self.assertEqual(self.read("final.zkey"), final)
        self.succeeds(*replacing(BEACON, "0a0b0c", "ff" * 255))
        self.succeeds(*VERIFY)
        for bad in ("", "0x", "abc", "0g", "-", "ff" * 256):
            self.refuses(replacing(BEACON, "0a0b0c", bad), "1 to 255 bytes")
        for bad in ("9", "41", "ten", "10.5"):
            self.refuses(replacing(BEACON, "10", bad), "EXPONENT", "10", "40")
        self.refuses(BEACON[:5], "wrong number of arguments")

    def test_short_forms_and_default_files(self):
        self.write("powersoftau.ptau", self.read("powers.ptau"))
        for name in ("groth16 setup", "g16s", "zkn", "ZKEY NEW"):
            self.succeeds(*name.split())
            self.assertEqual(self.read("circuit_0000.zkey"), self.read("0.zkey"))
            (self.folder / "circuit_0000.zkey").unlink()
        self.write("circuit_0000.zkey", self.read("0.zkey"))
        self.succeeds("ZKC", "0.zkey", "1.zkey")
        self.succeeds("zkb", "1.zkey", "circuit_final.zkey", "01", "10")
        for name in ("zkey verify", "zkey verify r1cs", "zkv", "zkvr", "zkey verify init", "zkvi"):
            self.assertIn("ZKey Ok!", self.succeeds(*name.split()).stdout)
        self.assertIn("Powers of Tau Ok!", self.succeeds("ptv", "powers.ptau").stdout)

    def test_verbose_logs_each_phase(self):
        log = self.succeeds(*SETUP, "-v").stderr
        for phase in ("coefficients", "H points", "B2 points"):
            self.assertIn(f"proofhouse: {phase}, 0%, at ", log)

    def test_a_key_on_standard_output_stays_whole(self):
        with open(self.folder / "piped.zkey", "wb") as out:
            result = self.succeeds(*replacing(SETUP, "0.zkey", "-"), stdout=out)
        self.assertEqual(self.read("piped.zkey"), self.read("0.zkey"))
        self.assertIn("Circuit hash", result.stderr)

    def test_a_default_file_that_is_missing_is_explained(self):
        self.refuses(("zkv", "final.zkey"), "powersoftau.ptau", "left out", "Usage:")

    def test_setup_warns_before_it_replaces_contributions(self):
        self.assertEqual(self.succeeds(*SETUP).stderr, "")
        result = self.succeeds(*replacing(SETUP, "0.zkey", "final.zkey"))
        self.assertIn("final.zkey has 2 contributions, and will be replaced", result.stderr)

    def test_no_input_is_replaced(self):
        self.refuses(replacing(CONTRIBUTE, "1.zkey", "0.zkey"), "0.zkey")
        self.refuses(replacing(CONTRIBUTE, "1.zkey", "powers.ptau"), "would be replaced by a key")
        self.refuses(("g16s", "powers.ptau", "circuit.r1cs", "0.zkey"), "in the right order")

    def test_a_bad_point_is_refused_before_the_secret_is_used(self):
        self.use_sample(BLS12_381)
        key = self.read_container("0.zkey")
        for section in (C, H):
            doctored = self.points.changed(key, section, 0, self.points.plus_order_three)
            with self.case("0.zkey", doctored, section=section):
                self.refuses(CONTRIBUTE, f"section {section}", "not in the prime-order subgroup")
        with self.case("0.zkey", key.with_section(CONTRIBUTIONS, b"\1" * 68)):
            self.refuses(CONTRIBUTE, "more than it has room for")
