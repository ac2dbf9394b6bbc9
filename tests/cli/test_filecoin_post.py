"""WindowPoSt and WinningPoSt through the command, on sectors that Filecoin's crates sealed."""

import base64
import hashlib
import json
import os
import struct
import unittest

from harness import INVALID, ProgramTest

from filecoin import SEALED, R

SYNTH = ("filecoin", "synth", "request.json")
PROVE = ("filecoin", "prove", "request.json", "proof.bin", "--params", "keys")
VERIFY = ("filecoin", "verify", "request.json", "proof.bin", "--params", "keys")
WINDOWS = ("window-full", "window-short", "window-v1-full", "window-v1-short", "window-v1-second")
SIZES = ("2KiB", "8MiB", "512MiB", "32GiB", "64GiB")

# From parameters.json in the filecoin-proofs crate, by size.
NAMES = {
    "window": (
        "8-0-0-0170db1f394b35d995252228ee359194b13199d259380541dc529fb0099096b0",
        "8-0-0-5294475db5237a2e83c3e52fd6c2b03859a1831d45ed08c4f35dbf9a803165a9",
        "8-0-0-0cfb4f178bbb71cf2ecfcd42accce558b27199ab4fb59cb78f2483fe21ef36d9",
        "8-8-0-0377ded656c6f524f1618760bffe4e0a1c51d5a70c4509eedae8a27555733edc",
        "8-8-2-2627e4006b67f99cef990c0a47d5426cb7ab0a0ad58fc1061547bf2d28b09def",
    ),
    "winning": (
        "8-0-0-3ea05428c9d11689f23529cde32fd30aabd50f7d2c93657c1d3650bca3e8ea9e",
        "8-0-0-50c7368dea9593ed0989e70974d28024efa9d156d585b7eea1be22b2e753f331",
        "8-0-0-7d739b8cf60f1b0709eeebee7730e297683552e4b69cab6984ec0285663c5781",
        "8-8-0-559e581f022bb4e4ec6e719e563bf0e026ad6de42e56c18714a2c692b1b88d7e",
        "8-8-2-b62098629d07946e9028127e70295ed996fe3ed25b0f9f88eb610a0ab4385a3c",
    ),
}

# Offsets in a 2 KiB sector's vanilla proof, and then within one of its Merkle proofs.
COMM_R, SECTOR_LIST, PATH_LIST, PATHS, COMM_C = 8, 40, 48, 56, -64
ROOT, LEAF, FIRST_SIBLING, FIRST_POSITION, PATH_BYTES = 4, 36, 84, 308, 556


def key_name(kind, size):
    name = NAMES[kind][SIZES.index(size)]
    return f"v28-proof-of-spacetime-fallback-merkletree-poseidon_hasher-{name}"


def request(name, **changes):
    """A change to None removes the member."""
    merged = json.loads(SEALED.with_name(f"{name}.json").read_text()) | changes
    return {key: value for key, value in merged.items() if value is not None}


def edited(name, edit):
    """The request, with edit(bytes) in place of its last vanilla proof."""
    *others, last = request(name)["vanilla_proofs"]
    proof = base64.b64encode(edit(base64.b64decode(last))).decode()
    return request(name, vanilla_proofs=[*others, proof])


def flipped(name, offset):
    return edited(name, lambda old: old[:offset] + bytes([old[offset] ^ 1]) + old[offset:][1:])


def overwritten(name, offset, new):
    return edited(name, lambda old: old[:offset] + new + old[offset + len(new) :])


def public_inputs(document):
    """What the network's verifier computes, from the randomness and each sector's comm_r."""
    sectors = []
    for position, text in enumerate(document["vanilla_proofs"]):
        proof = base64.b64decode(text)
        comm_r = int.from_bytes(proof[COMM_R:SECTOR_LIST], "little")
        start = bytes.fromhex(document["randomness"]) + proof[:COMM_R]
        first = 0
        if 5 <= document["registered_proof"] < 10:
            first = 10 * (2 * document["partition_index"] + position)
        digests = (hashlib.sha256(start + struct.pack("<Q", first + i)) for i in range(66))
        nodes = [int.from_bytes(d.digest(), "little") % 64 for d in digests]
        if document["kind"] == "winning":
            return [str(value) for node in nodes for value in (comm_r, node)]
        sectors.append([comm_r, *nodes[:10]])
    return [str(value) for value in sectors[0] + sectors[-1]]


class Post(ProgramTest):
    def assert_refused(self, document, *fragments, **options):
        self.write("request.json", document)
        with self.subTest(expected=fragments):
            self.refuses(SYNTH, "request.json: ", *fragments, **options)

    def assert_invalid(self, document, *fragments):
        self.assert_refused(document, *fragments, status=INVALID)

    def assert_proves(self, document):
        self.write("request.json", document)
        self.assertEqual(self.succeeds(*PROVE, "--public", "inputs.json").stderr, "")
        self.assertEqual(self.read_json("inputs.json"), [public_inputs(document)])
        self.assertEqual(len(self.read("proof.bin")), 192)
        self.assertEqual(self.succeeds(*VERIFY).stdout, "valid\n")

    def set_up_keys(self, kind):
        self.succeeds("filecoin", "setup", "--kind", kind, "2KiB", "keys")
        names = {key_name(kind, "2KiB") + extension for extension in (".params", ".vk")}
        self.assertEqual(set(os.listdir(self.folder / "keys")), names)

    def test_full_and_short_window_partitions_are_proved_in_both_versions(self):
        self.set_up_keys("window")
        for name in WINDOWS:
            with self.subTest(request=name):
                self.assert_proves(request(name))
        self.write("request.json", request("window-v1-short"))
        self.refuses(VERIFY, "the pairing equation does not hold", status=INVALID)
        self.write("request.json", flipped("window-full", PATHS + LEAF))
        self.refuses(PROVE, "sector 5, challenge 0: ", status=INVALID)

    @unittest.skipIf(os.environ.get("PROOFHOUSE_SANITIZE"), "setup is slow under sanitizers")
    def test_a_winning_post_is_proved(self):
        self.set_up_keys("winning")
        self.assert_proves(request("winning"))
        self.write("request.json", flipped("winning", COMM_R))
        self.refuses(VERIFY, "the pairing equation does not hold", status=INVALID)

    def test_samples_are_satisfied_and_ask_for_filecoins_files(self):
        (self.folder / "keys").mkdir()
        for kind, size in [("winning", size) for size in SIZES] + [
            ("window", size) for size in SIZES[:3]
        ]:
            with self.subTest(kind=kind, size=size):
                self.succeeds("filecoin", "sample", "--kind", kind, size, "request.json")
                self.succeeds(*SYNTH)
                self.assertIn(key_name(kind, size) + ".params", self.run_program(*PROVE).stderr)

    def test_the_large_window_parameters_have_filecoins_names(self):
        (self.folder / "keys").mkdir()
        for size in ("32GiB", "64GiB"):
            name = key_name("window", size) + ".params"
            self.write(f"keys/{name}", b"")
            result = self.run_program("filecoin", "setup", "--kind", "window", size, "keys")
            self.assertIn(f"{name} already exists", result.stderr)

    def test_the_top_two_bits_of_the_randomness_are_ignored(self):
        for name in ("window-full", "winning"):
            self.write("request.json", request(name, randomness="35" * 31 + "f5"))
            self.succeeds(*SYNTH)
            self.assert_invalid(request(name, randomness="35" * 31 + "15"), "this randomness")

    def test_an_input_that_opens_other_nodes_is_refused(self):
        other = "the Merkle path does not start at node"
        for document, place in (
            (request("window-full", registered_proof=5), "sector 5, challenge 0"),
            (request("window-v1-full", registered_proof=10), "sector 5, challenge 0"),
            (request("window-v1-short", partition_index=1), "sector 8, challenge 0"),
            (request("window-v1-second", partition_index=None), "sector 8, challenge 0"),
            (flipped("window-short", 0), "sector 9, challenge 0"),
            (flipped("window-full", PATHS + 9 * PATH_BYTES + FIRST_POSITION), "5, challenge 9"),
            (flipped("winning", PATHS + 65 * PATH_BYTES + FIRST_POSITION), "3, challenge 65"),
        ):
            self.assert_invalid(document, f"{place}: {other}")
        self.write("request.json", request("window-short", partition_index=7))
        self.succeeds(*SYNTH)

    def test_a_wrong_value_is_named(self):
        astray = "the leaf and Merkle path do not lead to comm_r_last"
        for name, sector, last in (("window-full", 5, 9), ("winning", 3, 65)):
            path = PATHS + last * PATH_BYTES
            place = f"sector {sector}, challenge {last}: "
            self.assert_invalid(flipped(name, path + LEAF), place + astray)
            self.assert_invalid(flipped(name, path + FIRST_SIBLING), place + astray)
            self.assert_invalid(flipped(name, path + ROOT), place, "states is not comm_r_last")
            for offset in (COMM_R, COMM_C):
                self.assert_invalid(flipped(name, offset), f"sector {sector}: comm_r is not")

    def test_a_malformed_vanilla_proof_is_named(self):
        name = "window-full"
        path = PATHS + 4 * PATH_BYTES
        for document, *fragments in (
            (edited(name, lambda old: b""), "the sector's number", "cut short"),
            (edited(name, lambda old: old[:-1]), "comm_r_last", "cut short"),
            (edited(name, lambda old: old + b"\0"), "should end after 5,680"),
            (overwritten(name, COMM_R, R.to_bytes(32, "little")), "comm_r", "out of range"),
            (overwritten(name, SECTOR_LIST, b"\2"), "the list of sectors", "should have 1"),
            (overwritten(name, PATH_LIST, b"\xff" * 8), "Merkle proofs", "should have 10"),
            (overwritten(name, path, b"\1"), "challenge 4: the variant"),
            (overwritten(name, path + FIRST_POSITION, b"\x08"), "challenge 4: a position"),
        ):
            self.assert_refused(document, "vanilla_proofs[1]: ", *fragments)
        self.assert_refused(request(name, registered_proof=11), "challenge 0: the list of levels")
        self.assert_refused(request("winning", kind="window", registered_proof=10), "has 66 items")

    def test_a_malformed_request_is_named(self):
        first, second = request("window-full")["vanilla_proofs"]
        (winning,) = request("winning")["vanilla_proofs"]
        for name, changes, fragment in (
            ("window-full", {"vanilla_proofs": [second, first]}, "sector 3 comes after sector 5"),
            ("window-full", {"vanilla_proofs": [first, first]}, "ascending order, each once"),
            ("window-full", {"vanilla_proofs": [first] * 3}, "2KiB sectors has 1 to 2"),
            ("window-full", {"registered_proof": 4}, "the types of WindowPoSt are 5 to 14"),
            ("window-full", {"registered_proof": 15}, "the types of WindowPoSt are 5 to 14"),
            ("window-full", {"partition_index": 2**32}, "it must be below 2^32"),
            ("window-full", {"randomness": None}, "needs its randomness"),
            ("winning", {"vanilla_proofs": [winning] * 2}, "there are 2 vanilla proofs"),
            ("winning", {"registered_proof": 5}, "the types of WinningPoSt are 0 to 4"),
            ("winning", {"partition_index": 1}, "it must be 0"),
        ):
            self.assert_refused(request(name, **changes), fragment)
