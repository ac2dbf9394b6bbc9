"""A witness of over a million wires, and more random circuits than in tests/peers."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "peers"))

from fixtures import CIRCOM_PACKAGES, module_of
from random_circuits import PRIMES, RandomCircuit
from witness_case import WitnessCase, beside

# Few distinct templates keep the compiler quick. Each round has 101 wires.
ROUNDS = """pragma circom 2.0.0;
template Round() {
    signal input in;
    signal output out;
    signal bits[49];
    signal powers[50];
    powers[0] <== in + 1;
    for (var i = 0; i < 49; i++) {
        bits[i] <-- (in >> 5 * i) & 1;
        powers[i + 1] <== powers[i] * (in + bits[i]);
    }
    out <== powers[49];
}
template Chain(n) {
    signal input in;
    signal output out;
    component rounds[n];
    for (var i = 0; i < n; i++) {
        rounds[i] = Round();
        rounds[i].in <== i == 0 ? in : rounds[i - 1].out;
    }
    out <== rounds[n - 1].out;
}
template Main(n) {
    signal input in;
    signal output out;
    component chains[n];
    for (var i = 0; i < n; i++) {
        chains[i] = Chain(100);
        chains[i].in <== i == 0 ? in : chains[i - 1].out;
    }
    out <== chains[n - 1].out;
}
component main = Main(104);
"""


class Witnesses(WitnessCase):
    def test_a_million_wires(self):
        self.assertEqual(self.compare(module_of(ROUNDS), [{"in": 3}]), [True])
        (path,) = self.folder.glob("*/0.json")
        self.assertGreater(beside(path, "tape").stat().st_size, 32 * 2**20)

    def test_more_random_circuits(self):
        for seed in range(100, 110):
            for curve, prime in PRIMES.items():
                for version in CIRCOM_PACKAGES:
                    with self.subTest(seed=seed, curve=curve, version=version):
                        has_tape = seed % 4 > 0
                        circuit = RandomCircuit(seed, prime, version, has_tape)
                        module = module_of(circuit.source, curve, version)
                        self.compare(module, circuit.inputs(96), has_tape)
