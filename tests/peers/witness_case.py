"""Compares the interpreter and the tape, each alone, with snarkjs."""

import functools
import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from peer_case import PeerCase
from tools import BIN, JS, PEERS, node_program, proofhouse, run

WTNS_HEADER_BYTES = 76
WIRE_BYTES = 32
REFUSED = b"refused"


@functools.cache
def each_way():
    """`make test-peers` builds no test programs, so this links one against the static library."""
    folder = tempfile.TemporaryDirectory()
    root, build = PEERS.parent, BIN.parent
    libraries = run("pkg-config", "--libs", "jansson", "libsodium", "yajl")[1].split()
    run(
        *("cc", "-std=c17", "-D_GNU_SOURCE", "-pthread", "-o", Path(folder.name, "each-way")),
        *(f"-I{path}" for path in (root / "src", root / "include", build)),
        *(
            root / "tests/peers/each_way.c",
            build / "lib/libproofhouse.a",
            *libraries,
            "-ldl",
            "-lm",
        ),
    )
    return folder


def as_strings(value):
    """snarkjs rounds a bare number above 2^53."""
    if isinstance(value, dict):
        return {name: as_strings(member) for name, member in value.items()}
    return list(map(as_strings, value)) if isinstance(value, list) else str(value)


def beside(path, extension):
    return path.with_name(f"{path.name}.{extension}")


class WitnessCase(PeerCase):
    def write_inputs(self, inputs):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        paths = [folder / f"{index}.json" for index in range(len(inputs))]
        for path, values in zip(paths, inputs):
            path.write_text(json.dumps(as_strings(values)))
        return paths

    def ask_snarkjs(self, module, paths):
        node_program("snarkjs")
        run("node", JS / "witnesses.js", module, *paths)

    def assert_same_wires(self, ours, theirs, what):
        if ours == theirs:
            return
        if REFUSED in (ours, theirs):
            self.fail(f"{what}: only {'we refuse' if ours == REFUSED else 'snarkjs refuses'} it")
        self.assertEqual(len(ours), len(theirs), what)
        for start in range(0, len(ours), WIRE_BYTES):
            values = (
                int.from_bytes(x[start : start + WIRE_BYTES], "little") for x in (ours, theirs)
            )
            self.assertEqual(*values, f"{what}: wire {start // WIRE_BYTES}")

    def assert_commands_agree(self, module, path, expected):
        """The second run records the tape, and the third finds it in the cache."""
        output = self.folder / "witness.wtns"
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=tempfile.mkdtemp(dir=self.folder)):
            for options in (["--no-cache"], [], []):
                proofhouse("wtns", "calculate", module, path, output, *options)
                self.assertTrue(output.read_bytes() == expected, f"{module} {options}")
                output.unlink()

    def compare(self, module, inputs, has_tape=True, ours=None):
        """Returns whether each input is accepted. `ours` spells the same inputs another way."""
        paths = self.write_inputs(inputs)
        our_paths = self.write_inputs(ours) if ours else paths
        self.ask_snarkjs(module, paths)
        run(Path(each_way().name, "each-way"), module, *our_paths)
        self.assertEqual(beside(our_paths[0], "tape").exists(), has_tape, f"{module} has a tape")
        accepted = []
        for path, our_path in zip(paths, our_paths):
            wtns = beside(path, "wtns")
            expected = wtns.read_bytes()[WTNS_HEADER_BYTES:] if wtns.exists() else REFUSED
            what = f"{module} on {path.read_text()[:1500]}"
            for way in ("interpreter", "tape") if has_tape else ("interpreter",):
                self.assert_same_wires(
                    beside(our_path, way).read_bytes(), expected, f"{way}, {what}"
                )
            printed = beside(our_path, "printed").read_text()
            self.assertEqual(printed, beside(path, "log").read_text(), what)
            if wtns.exists() and not any(accepted):
                self.assert_commands_agree(module, our_path, wtns.read_bytes())
            accepted.append(wtns.exists())
        return accepted
