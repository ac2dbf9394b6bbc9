"""The Solidity verifier, compiled by solc and run on EthereumJS, beside snarkjs's."""

import json
import os
import re
import shutil
import sys

from fixtures import powers_of_tau
from peer_case import PeerCase, read_json
from tools import BIN, EVM, JS, PEERS, node_modules, node_program, proofhouse, run, snarkjs

sys.path.append(str(PEERS.parent / "tests/cli"))
import circuits
from curves import BN254

PLENTY = 10_000_000
MOST_SIGNALS = 250
OPTIMISED = {"optimizer": {"enabled": True}}
BUILDS = ({}, OPTIMISED, {**OPTIMISED, "viaIR": True})


def changed(calldata, change):
    """`change` edits the list of the call's words: A, B, C and then the signals."""
    a, b, c, signals = json.loads(f"[{calldata}]")
    words = [int(word, 16) for word in (*a, *b[0], *b[1], *c, *signals)]
    change(words)
    text = [hex(word) for word in words]
    return json.dumps([text[:2], [text[2:4], text[4:6]], text[6:8], text[8:]])[1:-1]


def setting(index, *values):
    def change(words):
        words[index : index + len(values)] = values

    return change


def adding(index, amount):
    def change(words):
        words[index] += amount

    return change


def bad_calls(calldata, signals):
    (x0, x1), (y0, y1), _ = BN254.g2_point_outside_subgroup()
    changes = {
        "another A": setting(0, 1, 2),
        "another C": setting(6, 1, 2),
        "all infinity": setting(0, *[0] * 8),
        "B outside G2": setting(2, *map(int, (x1, x0, y1, y0))),
        **{f"word {i} plus q": adding(i, BN254.q) for i in range(8)},
        **{f"word {i} off the curve": adding(i, 1) for i in (1, 5, 7)},
    }
    for i in {0, signals - 1} if signals else ():
        changes |= {f"signal {i} plus {n}": adding(8 + i, n) for n in (1, BN254.r)}
    if not signals:
        changes["a signal too many"] = lambda words: words.append(0)
    return {name: changed(calldata, change) for name, change in changes.items()}


class Contract(PeerCase):
    def setUp(self):
        super().setUp()
        (self.folder / "node_modules").symlink_to(node_modules(EVM))
        for script in (
            EVM / "calls.js",
            EVM / "package.json",
            PEERS.parent / "examples/call-contract.mjs",
        ):
            shutil.copy(script, self.folder)

    def export(self, signals):
        """Writes verifier.sol, and gives a valid proof's calldata."""
        circuit = circuits.Circuit(
            BN254, [(BN254.r - 1 - i) * (i % 7 != 2) for i in range(signals)]
        )
        circuit.multiply([(circuit.private(3), 1)], [(signals, 5)])
        (self.folder / "circuit.r1cs").write_bytes(bytes(circuit.r1cs()))
        (self.folder / "witness.wtns").write_bytes(bytes(circuit.wtns()))
        self.set_up_key(self.folder)
        self.prove(self.key, self.folder)
        proofhouse("zkey", "export", "solidityverifier", self.key, self.folder / "verifier.sol")
        return proofhouse("zkey", "export", "soliditycalldata", self.public, self.proof)[1]

    def call(self, *requests):
        (self.folder / "requests.json").write_text(json.dumps(requests))
        return json.loads(run("node", "calls.js", "requests.json", cwd=self.folder)[1])

    def test_it_accepts_only_good_proofs_and_costs_no_more_than_that_of_snarkjs(self):
        for signals in (0, 1, 50):
            good = self.export(signals)
            self.assertEqual(good, snarkjs("zkesc", self.public, self.proof)[1])
            bad = bad_calls(good, signals)
            theirs = self.folder / "theirs.sol"
            snarkjs("zkesv", self.key, theirs)
            # solc refuses snarkjs's array of no signals, so that contract gets our signature.
            theirs.write_text(
                theirs.read_text()
                .replace("uint[0]", "uint[]")
                .replace(
                    ", _pubSignals, pMem)", ", 0, pMem)" if signals == 0 else ", _pubSignals, pMem)"
                )
            )
            calls = [[calldata, PLENTY] for calldata in (good, *bad.values())]
            results = self.call(
                *(
                    {
                        "path": path,
                        "settings": settings,
                        "calls": calls[: None if is_checked else 1],
                    }
                    for settings in BUILDS
                    for path, is_checked in (
                        ("verifier.sol", settings == OPTIMISED),
                        ("theirs.sol", False),
                    )
                )
            )
            for settings, ours, peer in zip(BUILDS, results[::2], results[1::2]):
                with self.subTest(signals=signals, settings=settings):
                    (accepted, *refused), (reference,) = ours["calls"], peer["calls"]
                    self.assertEqual((ours["signature"], ours["warnings"]), (peer["signature"], []))
                    self.assertEqual([accepted["result"], reference["result"]], [True, True])
                    self.assertLessEqual(accepted["gas"], reference["gas"])
                    for name, outcome in zip(bad, refused):
                        self.assertIs(outcome["result"], False, name)
                        self.assertLess(outcome["gas"], accepted["gas"] + 210_000, name)

    def test_a_bad_point_gives_false_under_a_tight_gas_limit_or_a_new_price(self):
        good = self.export(1)
        bad = bad_calls(good, 1)
        points = [bad["B outside G2"], bad["word 1 off the curve"]]
        tight, *repriced = self.call(
            {"path": "verifier.sol", "calls": [[text, 200_000] for text in (good, *points)]},
            *(
                {
                    "path": "verifier.sol",
                    "price": price,
                    "calls": [[text, PLENTY] for text in (good, bad["another A"], *points)],
                }
                for price in (0.5, 5)
            ),
        )
        self.assertEqual([call["result"] for call in tight["calls"]], [True, False, False])
        for price, outcome in zip((0.5, 5), repriced):
            self.assertEqual([call["result"] for call in outcome["calls"]], [True, *[False] * 3])
            gas = [call["gas"] for call in outcome["calls"]]
            self.assertLess(max(gas), 220_000 + 2 * 181_000 * price)
            self.assertEqual(gas[0] > 905_000, price == 5)

    def test_the_oldest_compiler_and_the_most_signals_that_get_no_warning(self):
        for signals, compiler in ((1, "solc-0.7"), (0, "solc"), (MOST_SIGNALS, "solc")):
            calls = [[self.export(signals), PLENTY]]
            (outcome,) = self.call(
                {"path": "verifier.sol", "compiler": compiler, "settings": {}, "calls": calls}
            )
            self.assertIs(outcome["calls"][0]["result"], True)
        self.assertNotIn("24,576", proofhouse("zkesv", self.key, "-")[1])
        self.export(MOST_SIGNALS + 1)
        self.assertIn("24,576", proofhouse("zkesv", self.key, "-")[1])


class Tutorial(PeerCase):
    def stand_in(self, name, script):
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def test_its_commands_lead_from_a_circuit_to_a_call_that_returns_true(self):
        """The two commands that download are replaced, and circom is its build from npm."""
        node_program("snarkjs")
        (self.folder / "bin").mkdir()
        shutil.copytree(PEERS.parent / "examples", self.folder / "examples")
        self.stand_in("curl", f'cp "{powers_of_tau("bn128")}" powers.ptau')
        self.stand_in("npm", f'ln -s "{node_modules(EVM)}" node_modules')
        self.stand_in("circom", f'exec node --liftoff-only "{JS}/node_modules/circom2/cli.js" "$@"')
        page = (PEERS.parent / "docs/proofhouse/tutorial.md").read_text()
        script = "".join(re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S))
        path = f"PATH={self.folder}/bin:{BIN}:{os.environ['PATH']}"
        output = run("env", path, "sh", "-ec", script, cwd=self.folder)[1]
        self.assertIn("verifyProof gives true", output)
        self.assertNotIn("warning", output)
        self.assertEqual(
            read_json(self.folder / "build/tutorial/public.json"), [str(40009 * 65521)]
        )
