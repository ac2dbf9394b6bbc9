"""SnapDeals requests: a real one, samples, and what is said of wrong ones."""

import base64
import functools
import json
import os
import struct
import tempfile
from pathlib import Path

from harness import DONE, finish, start

from filecoin import SEALED, FilecoinTest, R, toy_proof, toy_vk

UPDATED = SEALED.with_name("snap-2KiB.json")
SYNTH = ("filecoin", "synth", "snap.json")
PROVE = ("filecoin", "prove", "snap.json", "proof.bin")
VERIFY = ("filecoin", "verify", "snap.json", "proof.bin")
TREES = ("r_old", "d_new", "r_new")

# From parameters.json in the filecoin-proofs crate.
NAMES = {
    "2KiB": "8-0-0-fb9e095bebdd77511c0269b967b4d87ba8b8a525edaa0e165de23ba454510194",
    "8MiB": "8-0-0-92180959e1918d26350b8e6cfe217bbdd0a2d8de51ebec269078b364b715ad63",
    "512MiB": "8-0-0-61fa69f38b9cc771ba27b670124714b4ea77fbeae05e377fb859c4a43b73a30c",
    "32GiB": "8-8-0-3b7f44a9362e3985369454947bc94022e118211e49fd672d52bec1cbfd599d18",
    "64GiB": "8-8-2-102e1444a7e9a97ebf1e3d6855dcc77e66c011ea66f936d9b2c508f87f2f83a7",
}
PARTITIONS = {"2KiB": 1, "8MiB": 4, "512MiB": 16, "32GiB": 16, "64GiB": 16}


def real():
    return json.loads(UPDATED.read_bytes())


@functools.cache
def sample_text(size):
    with tempfile.TemporaryDirectory() as folder:
        result = finish(start(folder, "filecoin", "sample", "--kind", "snap", size, "snap.json"))
        assert result.returncode == DONE, result.stderr
        return Path(folder, "snap.json").read_bytes()


def sample(size):
    return json.loads(sample_text(size))


def vanilla(request, partition=0):
    return base64.b64decode(request["vanilla_proofs"][partition])


def with_vanilla(request, data, partition=0):
    proofs = list(request["vanilla_proofs"])
    proofs[partition] = base64.b64encode(data).decode()
    return {**request, "vanilla_proofs": proofs}


def flipped(request, offset, partition=0, bits=1):
    data = bytearray(vanilla(request, partition))
    data[offset] ^= bits
    return with_vanilla(request, data, partition)


class Layout:
    """The offsets of a partition's items, for sizes whose Merkle proofs have one list of levels."""

    def __init__(self, data):
        self.data, self.offset = data, 32
        self.apex_leaves = [self.skip(32) for _ in range(self.length())]
        count = self.length()
        self.challenges = [{tree: self.merkle_proof() for tree in TREES} for _ in range(count)]
        assert self.offset == len(data)

    def skip(self, size):
        self.offset += size
        return self.offset - size

    def length(self):
        return struct.unpack_from("<Q", self.data, self.skip(8))[0]

    def merkle_proof(self):
        proof = {"variant": self.skip(4), "root": self.skip(32), "leaf": self.skip(32)}
        levels = [(self.skip(32 * self.length()), self.skip(8)) for _ in range(self.length())]
        proof["siblings"], proof["positions"] = zip(*levels)
        return proof


def toy_proofs(request, first_input):
    values = [int.from_bytes(bytes.fromhex(request[f"comm_{tree}"]), "little") for tree in TREES]
    count = len(request["vanilla_proofs"])
    return b"".join(toy_proof([first_input + k, *values]) for k in range(count))


class SnapTest(FilecoinTest):
    def setUp(self):
        super().setUp()
        self.request = real()
        self.layout = Layout(vanilla(self.request))
        self.write("snap.json", self.request)

    def write_vk(self, size):
        name = f"v28-empty-sector-update-merkletree-poseidon_hasher-{NAMES[size]}.vk"
        (self.cache / name).write_bytes(toy_vk(4))


class Accepted(SnapTest):
    def test_a_real_update_satisfies_every_row(self):
        result = self.succeeds(*SYNTH, "--check")
        self.assertIn("partition 0: 1,705,044 rows checked", result.stdout)

    def test_the_key_has_filecoins_name_and_the_inputs_filecoins_order(self):
        """The first input is the partition plus a bit that selects rho's prefix."""
        for size, first_input in zip(NAMES, (1, 32, 128, 128, 128)):
            with self.subTest(size=size):
                request = real() if size == "2KiB" else sample(size)
                self.write_vk(size)
                self.write("snap.json", request)
                self.write("proof.bin", toy_proofs(request, first_input))
                result = self.succeeds(*VERIFY)
                self.assertEqual((result.stdout, result.stderr), ("valid\n", ""))

    def test_partition_proofs_in_another_order_are_invalid(self):
        request = sample("8MiB")
        proofs = toy_proofs(request, 32)
        self.write_vk("8MiB")
        self.write("snap.json", request)
        self.write("proof.bin", proofs[:384] + proofs[576:] + proofs[384:576])
        self.rejects(VERIFY, "invalid in partition 2")


class Samples(SnapTest):
    def test_each_size_satisfies_its_last_partition(self):
        for size, count in PARTITIONS.items():
            if count == 16 and os.environ.get("PROOFHOUSE_SANITIZE"):
                continue  # These have 57 to 85 million rows.
            with self.subTest(size=size):
                self.write("snap.json", sample_text(size))
                self.assertEqual(len(sample(size)["vanilla_proofs"]), count)
                result = self.succeeds(*SYNTH, "--partition", str(count - 1))
                self.assertIn(f"partition {count - 1}: ", result.stdout)

    def test_the_data_is_nonzero_and_differs_between_partitions(self):
        request = sample("8MiB")
        apex_leaves, earlier = set(), {bytes(32)}
        for k in range(4):
            data = vanilla(request, k)
            layout = Layout(data)
            apex_leaves |= {data[at : at + 32] for at in layout.apex_leaves}
            leaves = {data[proofs["d_new"]["leaf"] :][:32] for proofs in layout.challenges}
            self.assertFalse(leaves & earlier)
            earlier |= leaves
        self.assertEqual(len(apex_leaves), 4 * 128)

    def test_a_sample_is_the_same_each_time_and_states_the_miner(self):
        self.succeeds("filecoin", "sample", "--kind=snap", "2KiB", "again.json", "--miner=1234")
        self.assertEqual(self.read_json("again.json"), {**sample("2KiB"), "miner": 1234})


class WrongValues(SnapTest):
    """Synthesis finds these."""

    def test_a_wrong_sibling_or_leaf_is_named(self):
        path = "the leaf and Merkle path of proof_{} do not lead to {}".format
        encoding = "the leaf of proof_r_new is not the encoding"
        proofs = self.layout.challenges[7]
        for offset, message in (
            (proofs["r_old"]["siblings"][1], path("r_old", "its root")),
            (proofs["r_old"]["leaf"], path("r_old", "its root")),
            (proofs["r_new"]["siblings"][0], path("r_new", "its root")),
            (proofs["d_new"]["siblings"][2], path("d_new", "its apex leaf")),
            (proofs["d_new"]["leaf"], encoding),
            (proofs["r_new"]["leaf"], encoding),
        ):
            with self.case("snap.json", flipped(self.request, offset), offset=offset):
                self.rejects(SYNTH, f"partition 0, challenge 7: {message}")

    def test_a_wrong_apex_leaf_is_named(self):
        self.write("snap.json", flipped(self.request, self.layout.apex_leaves[5]))
        self.rejects(SYNTH, "partition 0: the apex leaves do not lead to comm_d_new")

    def test_a_later_partition_is_named(self):
        request = sample("8MiB")
        challenges = Layout(vanilla(request, 2)).challenges
        for offset, message in (
            (challenges[9]["r_new"]["siblings"][5], "partition 2, challenge 9: the leaf and"),
            (challenges[0]["d_new"]["siblings"][17], "partition 2: the apex leaves and the top"),
        ):
            with self.case("snap.json", flipped(request, offset, 2), offset=offset):
                self.rejects((*SYNTH, "--partition", "2"), message)


class WrongStatements(SnapTest):
    """These are refused before the parameters are looked for, and the cache has none."""

    def test_a_path_to_another_node_is_refused(self):
        for tree in TREES:
            offset = self.layout.challenges[9][tree]["positions"][1]
            with self.case("snap.json", flipped(self.request, offset), tree=tree):
                for command in (PROVE, VERIFY):
                    self.rejects(command, f"partition 0, challenge 9: proof_{tree} opens another")

    def test_true_paths_in_another_order_are_refused(self):
        data = vanilla(self.request)
        first, second, third = (c["r_old"]["variant"] for c in self.layout.challenges[3:6])
        swapped = data[:first] + data[second:third] + data[first:second] + data[third:]
        self.write("snap.json", with_vanilla(self.request, swapped))
        self.rejects(PROVE, "challenge 3: proof_r_old opens another node", "from comm_r_new")

    def test_partitions_in_another_order_are_refused(self):
        request = sample("8MiB")
        request["vanilla_proofs"][2:] = reversed(request["vanilla_proofs"][2:])
        self.write("snap.json", request)
        self.rejects(PROVE, "partition 2, challenge 0: ", "Are the vanilla proofs in order?")

    def test_swapped_commitments_are_named(self):
        for first, second in (("r_old", "d_new"), ("r_old", "r_new"), ("d_new", "r_new")):
            a, b = f"comm_{first}", f"comm_{second}"
            swapped = {**self.request, a: self.request[b], b: self.request[a]}
            with self.case("snap.json", swapped, first=first, second=second):
                self.rejects(PROVE, f"given as {b}, not to {a}", "Are the commitments swapped?")

    def test_a_commitment_of_another_sector_is_named(self):
        for tree in TREES:
            name = f"comm_{tree}"
            with self.case("snap.json", {**self.request, name: sample("2KiB")[name]}, tree=tree):
                self.rejects(PROVE, f"{name} is not ", f"the root of proof_{tree}")

    def test_a_wrong_comm_c_or_root_is_named(self):
        for offset, message in (
            (0, "partition 0: comm_r_old is not the hash of comm_c"),
            (self.layout.challenges[4]["r_new"]["root"], "challenge 4: proof_r_new states another"),
        ):
            with self.case("snap.json", flipped(self.request, offset), offset=offset):
                self.rejects(PROVE, message)


class Malformed(SnapTest):
    def test_each_fault_of_a_vanilla_proof_is_named(self):
        data = vanilla(self.request)
        last = self.layout.challenges[9]["d_new"]
        in_last = "partition 0, challenge 9: proof_d_new: "
        modulus = data[: last["leaf"]] + R.to_bytes(32, "little") + data[last["leaf"] + 32 :]
        for request, *fragments in (
            (with_vanilla(self.request, b""), "partition 0: comm_c, at byte 0, is cut short"),
            (with_vanilla(self.request, data[:-1]), "challenge 9: proof_r_new: ", "cut short"),
            (with_vanilla(self.request, data + b"\0"), "15,065 bytes, and should end after 15,064"),
            (with_vanilla(self.request, modulus), in_last + "the leaf", "is out of range"),
            (flipped(self.request, 32), "apex leaves, at byte 32, has 9 items, and should have 8"),
            (flipped(self.request, 39), "apex leaves, at byte 32, has too many items"),
            (flipped(self.request, 296), "list of challenges", "has 11 items, and should have 10"),
            (flipped(self.request, last["variant"]), in_last + "the variant"),
            (flipped(self.request, last["positions"][0], bits=2), in_last, "is not below 2"),
        ):
            with self.case("snap.json", request, fragments=fragments):
                self.refuses(PROVE, *fragments)

    def test_each_fault_of_the_request_is_named(self):
        for changes, message in (
            ({"comm_d_new": None}, "the SnapDeals request has no comm_d_new"),
            ({"comm_r_new": R.to_bytes(32, "little").hex()}, "comm_r_new is out of range"),
            ({"registered_proof": 5}, "the types of SnapDeals are 0 to 4"),
            ({"registered_proof": 3}, "1 vanilla proof, but SnapDeals at 32GiB needs 16"),
            ({"vanilla_proofs": self.request["vanilla_proofs"] * 2}, "has 2 vanilla proofs"),
        ):
            merged = {**self.request, **changes}
            request = {key: value for key, value in merged.items() if value is not None}
            with self.case("snap.json", request, message=message):
                self.refuses(PROVE, message)
