"""JSON takes the memory that its job needs, whatever its shape."""

import os
import subprocess
import sys
import unittest

import circuits
from curves import BN254
from harness import COULD_NOT_RUN, DONE, INVALID, PROGRAMS, VERIFY, ProgramTest, replacing

SIZE = 8 << 20
# A child's peak starts at its parent's, so the parent is a small process.
MEASURE = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], {}), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)"""


def long_list(item):
    return b"[" + (item + b",") * (SIZE // (len(item) + 1)) + item + b"]"


def with_field(text, name, value):
    return text.rstrip()[:-1] + b',"' + name + b'":' + value + b"}"


@unittest.skipIf(os.environ.get("PROOFHOUSE_SANITIZE"), "sanitizers add memory of their own")
class Memory(ProgramTest):
    def measure(self, command):
        words = [sys.executable, "-S", "-c", MEASURE, PROGRAMS / "proofhouse", *command]
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=True)
        status, peak_kib = map(int, result.stdout.split()[-2:])
        return status, peak_kib << 10, result.stdout + result.stderr

    def setUp(self):
        super().setUp()
        self.usual_peak = self.measure(VERIFY)[1]

    def assert_small(self, command, content, status, fragment, allowed=SIZE // 2):
        self.write("large.json", content)
        with self.subTest(command=command, start=content[:20]):
            actual, peak, output = self.measure(command)
            self.assertEqual(actual, status, output)
            self.assertIn(fragment, output)
            self.assertLess(peak - self.usual_peak, allowed)

    def test_junk_is_refused(self):
        members = b"{" + b",".join(b'"%d":0' % i for i in range(200_000)) + b"}"
        for content, cause in (
            *((long_list(item), "signal 1 of") for item in (b"{}", b"[]", b'""')),
            (b"[" + long_list(b"[]") + b"]", "signal 1 of 1 "),
            (b'{"pi_a":' + long_list(b"[0]") + b"}", "pi_a is not a list of three"),
            (members, "at most 1,000 fields"),
            (b'["' + b"1" * SIZE + b'"]', "over 1 MiB long"),
            (b"[" * SIZE, "2,048 levels"),
        ):
            self.assert_small(("info", "large.json"), content, COULD_NOT_RUN, cause)

    def test_signals_are_kept_only_if_the_key_has_as_many(self):
        verify = replacing(VERIFY, "public.json", "large.json")
        self.assert_small(verify, long_list(b"0"), INVALID, "has 4,194,305 public signals")
        self.assert_small(("info", "large.json"), long_list(b"0"), DONE, "signals: 4194305")

    def test_a_key_is_refused_at_its_first_bad_point(self):
        key = self.read("vk.json").replace(b'"IC"', b'"old"').replace(b"nPublic", b"older")
        content = with_field(key, b"IC", long_list(b"[1,3]"))
        self.assert_small(("info", "large.json"), content, COULD_NOT_RUN, "IC point 0 is not on")

    def test_unknown_fields_are_skipped(self):
        for name in ("vk.json", "proof.json"):
            content = with_field(self.read(name), b"note", long_list(b'{"IC":[],"pi_a":0}'))
            self.assert_small(replacing(VERIFY, name, "large.json"), content, DONE, "valid")

    def test_filecoin_input_holds_little_more_than_its_text(self):
        content = b'{"vanilla_proofs":' + long_list(b"{}") + b"}"
        cause = "too many values. The limit is 65,536"
        self.assert_small(("info", "large.json"), content, COULD_NOT_RUN, cause, allowed=2 * SIZE)


class Limits(ProgramTest):
    def test_many_signals_verify(self):
        self.assert_whole_flow(circuits.Circuit(BN254, [pow(3, i, BN254.r) for i in range(2000)]))

    def test_a_proof_at_every_limit_verifies(self):
        proof = self.read_json("proof.json") | {"long": "x" * (2**20 - 2)}
        self.write("proof.json", proof | {str(i): i for i in range(999 - len(proof))})
        deep = with_field(self.read("proof.json"), b"deep", b"[" * 2047 + b"]" * 2047)
        self.write("proof.json", deep)
        self.assert_verifies()
        self.write("proof.json", with_field(deep, b"one more", b"0"))
        self.refuses(VERIFY, "proof.json", "at most 1,000 fields")
