"""Filecoin's files, read and made without the program: phase-1 outputs, keys and proofs."""

import base64
import functools
import gzip
import json
import os
import struct
from pathlib import Path

from curves import BLS12_381
from harness import INVALID, ProgramTest, sample_files

Q, R = BLS12_381.q, BLS12_381.r
SEALED = Path(__file__).parent.parent / "filecoin/data/2KiB.json"

SYNTH = ("filecoin", "synth", "c1.json")
PROVE = ("filecoin", "prove", "c1.json", "proof.bin")
VERIFY = ("filecoin", "verify", "c1.json", "proof.bin")

# From parameters.json in the filecoin-proofs crate.
_NAMES = {
    "2KiB": ("8-0-0", "032d3138d22506ec0082ed72b2dcba18df18477904e35bafee82b3793b06832f"),
    "8MiB": ("8-0-0", "ecd683648512ab1765faa2a5f14bab48f676e633467f0aa8aad4b55dcb0652bb"),
    "512MiB": ("8-0-0", "6babf46ce344ae495d558e7770a585b2382d54f225af8ed0397b8be7c3fcd472"),
    "32GiB": ("8-8-0", "82a357d2f2ca81dc61bb45f4a762807aedee1b0a53fd6c4e77b46a01bfef7820"),
    "64GiB": ("8-8-2", "96f1b4a04c5c51e4759bbf224bbc2ef5a42c7100f16ec0637123f16a845ddfb2"),
}
# The lengths of a .params file's arrays.
COUNTS_2KIB = {"h": 2**22 - 1, "l": 2685673, "a": 2674948, "b_g1": 685522, "b_g2": 685522}


def key_name(size, extension):
    tree, digest = _NAMES[size]
    circuit = f"stacked-proof-of-replication-merkletree-poseidon_hasher-{tree}-sha256_hasher"
    return f"v28-{circuit}-{digest}.{extension}"


def unwrap(wrapper):
    return base64.b64decode(json.loads(wrapper)["Phase1Out"])


def wrap(text, **more):
    return {"Phase1Out": base64.b64encode(text).decode(), **more}


def sealed():
    """A fresh copy of the bare output that rust-fil-proofs made."""
    return json.loads(unwrap(SEALED.read_bytes()))


def sealed_in_bincode():
    return gzip.decompress(SEALED.with_suffix(".bincode.gz").read_bytes())


def miners_sector(version):
    """The c1.json of miner 1000's sector 7, for "V1", "V1_1" or "V1_1_Feat_SyntheticPoRep"."""
    return gzip.decompress(SEALED.with_name(f"f01000-2KiB{version}.json.gz").read_bytes())


def porep_request(phase1, **more):
    proofs = [base64.b64encode(phase1).decode()]
    return {"version": 1, "kind": "porep", **more, "vanilla_proofs": proofs}


def partitions(phase1):
    (found,) = phase1["vanilla_proofs"].values()
    return found


def body(proof):
    (found,) = proof["data"].values()
    return found


def levels(proof):
    parts = ("path", "base_proof", "sub_proof", "top_proof")
    return [level for part in parts for level in body(proof).get(part, {}).get("path", ())]


def leaf_index(proof):
    index = 0
    for level in reversed(levels(proof)):
        index = index * (len(level["hashes"]) + 1) + level["index"]
    return index


def public_inputs(phase1, partition):
    names = ("replica_id", "comm_d", "comm_r")
    inputs = [int.from_bytes(bytes(phase1[name]), "little") for name in names]
    for challenge in partitions(phase1)[partition]:
        columns = challenge["replica_column_proofs"]
        inputs.append(leaf_index(challenge["comm_d_proofs"]))
        inputs += [p["column"]["index"] for p in columns["drg_parents"] + columns["exp_parents"]]
        inputs.append(challenge["labeling_proofs"][0]["node"])
        inputs.append(leaf_index(challenge["comm_r_last_proof"]))
        inputs.append(columns["c_x"]["column"]["index"])
    return inputs


def _add(first, second):
    if first is None:
        return second
    (x1, y1), (x2, y2) = first, second
    rise, run = (3 * x1 * x1, 2 * y1) if first == second else (y2 - y1, x2 - x1)
    slope = rise * pow(run, -1, Q)
    x = (slope * slope - x1 - x2) % Q
    return x, (slope * (x1 - x) - y1) % Q


def _multiply(point, scalar):
    total = None
    for bit in f"{scalar % R:b}":
        total = _add(total, total)
        total = _add(total, point) if bit == "1" else total
    return total


@functools.cache
def _generators():
    """Some point G of G1, and some H of G2 with its imaginary parts first."""
    vk = json.loads(sample_files(BLS12_381)["vk.json"])
    h = [int(part) for coordinate in vk["vk_beta_2"][:2] for part in reversed(coordinate)]
    return tuple(map(int, vk["vk_alpha_1"][:2])), tuple(h)


def _encode(numbers):
    return b"".join(number.to_bytes(48, "big") for number in numbers)


def _compress(point):
    x, y = point[: len(point) // 2], point[len(point) // 2 :]
    data = _encode(x)
    return bytes([data[0] | (0xA0 if y[0] > Q - y[0] else 0x80)]) + data[1:]


def toy_vk(public_count=39):
    """Its secrets are all 1 and input i has the point (i + 1) G, so toy_proof() can forge."""
    g, h = _generators()
    points = [g]
    for _ in range(public_count):
        points.append(_add(points[-1], g))
    fixed = _encode(g + g + h + h + g + h)
    return fixed + struct.pack(">I", len(points)) + b"".join(map(_encode, points))


def toy_proof(inputs):
    g, h = _generators()
    weighted = sum(weight * value for weight, value in enumerate([1, *inputs], start=1))
    return _compress(_multiply(g, weighted + 2)) + _compress(h) + _compress(g)


def write_hollow_params(path, counts):
    """A sparse file with a true verifying key and these counts, but zeros for points."""
    with open(path, "wb") as file:
        file.write(toy_vk())
        for name, count in counts.items():
            file.write(struct.pack(">I", count))
            file.seek(count * (192 if name == "b_g2" else 96), os.SEEK_CUR)
        file.truncate()


class FilecoinTest(ProgramTest):
    """Each test also has the sealed sector's c1.json, and a toy proof.bin whose .vk is in the
    parameter cache. That is a folder below, so that refuses() does not read its large files."""

    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        self.cache.mkdir()
        self.params = self.cache / key_name("2KiB", "params")
        self.vk = self.cache / key_name("2KiB", "vk")
        self.vk.write_bytes(toy_vk())
        self.write("c1.json", SEALED.read_bytes())
        self.write("proof.bin", toy_proof(public_inputs(sealed(), 0)))

    def run_program(self, *arguments, **options):
        options.setdefault("env", {**os.environ, "FIL_PROOFS_PARAMETER_CACHE": "cache"})
        return super().run_program(*arguments, **options)

    def assert_complaint(self, result, fragments, status):
        """The hash in a key's name is not from the witness."""
        for size, (_, digest) in _NAMES.items():
            result.stderr = result.stderr.replace(digest, size)
            fragments = [fragment.replace(digest, size) for fragment in fragments]
        super().assert_complaint(result, fragments, status)

    def assert_valid(self, command=VERIFY, **options):
        self.assertEqual(self.succeeds(*command, **options).stdout, "valid\n")

    def rejects(self, command, *fragments):
        self.refuses(command, *fragments, status=INVALID)
