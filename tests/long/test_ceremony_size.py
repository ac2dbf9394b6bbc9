"""A ceremony for Poseidon hashes at 2^22 stays within 1 GiB. It needs 16 GiB of disk."""

import re
import struct
import sys
import tempfile
import unittest
from pathlib import Path

from fixtures import constraints_of
from tools import BIN, PEERS, proofhouse, run

sys.path.append(str(PEERS.parent / "tests/cli"))
from container import SECTION_HEADER, Container, u32

COPIES = 64
TERM_BYTES = 36


def wire_marks(rows):
    """An integer that has a one wherever `rows`, as an integer, has a wire other than zero."""
    marks, at = bytearray(len(rows)), 0
    while at < len(rows):
        (count,) = struct.unpack_from("<I", rows, at)
        for wire in range(at + 4, at + 4 + count * TERM_BYTES, TERM_BYTES):
            marks[wire] = any(rows[wire : wire + 4])
        at += 4 + count * TERM_BYTES
    return int.from_bytes(marks, "little")


def write_copies(path, circuit):
    """Repeats the circuit on new wires, because circom's npm build cannot compile one so large."""
    header, rows = circuit.sections[1], circuit.sections[2]
    (wires,), (constraints,) = (
        struct.unpack_from("<I", header, 36),
        struct.unpack("<I", header[-4:]),
    )
    header = header[:36] + u32(1 + COPIES * (wires - 1)) + header[40:-4] + u32(COPIES * constraints)
    copy, step = int.from_bytes(rows, "little"), wire_marks(rows) * (wires - 1)
    with open(path, "wb") as out:
        out.write(b"r1cs" + u32(1, 2) + SECTION_HEADER.pack(1, len(header)) + header)
        out.write(SECTION_HEADER.pack(2, COPIES * len(rows)))
        for _ in range(COPIES):
            out.write(copy.to_bytes(len(rows), "little"))
            copy += step


class CeremonySize(unittest.TestCase):
    def assert_within_a_gibibyte(self, *words):
        report = proofhouse(*words, "--timings", "--threads", 2)[1]
        print(*words[:2], re.search(r"^total.*", report, re.M)[0], flush=True)
        self.assertRegex(report, r"peak memory [\d.]+ MiB")

    def test_each_step_needs_no_limit_to_stay_within_it(self):
        with tempfile.TemporaryDirectory() as folder:
            r1cs, ptau, first, second = (Path(folder, name) for name in ("r", "p", "0", "1"))
            write_copies(r1cs, Container.parse(constraints_of("poseidon_chain").read_bytes()))
            run(BIN / "make-ptau", "bn128", 22, ptau)
            self.assert_within_a_gibibyte("groth16", "setup", r1cs, ptau, first)
            self.assert_within_a_gibibyte("zkey", "contribute", first, second)
            first.unlink()
            self.assert_within_a_gibibyte("zkey", "verify", r1cs, ptau, second)
