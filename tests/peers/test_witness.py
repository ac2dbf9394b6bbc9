"""Witnesses from a .wasm, against snarkjs's."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fixtures import CIRCOM_PACKAGES, NEWEST_CIRCOM, compiled, module_of, published_package
from peer_case import read_json
from random_circuits import PRIMES, RandomCircuit, edge_values, operator_inputs, operator_table
from tools import JS, node_program, run
from witness_case import WIRE_BYTES, WTNS_HEADER_BYTES, WitnessCase, beside, each_way

TARGETS = [(curve, version) for curve in PRIMES for version in CIRCOM_PACKAGES]


def source_of(name):
    return (JS / f"circuits/{name}.circom").read_text()


def input_of(name):
    return read_json(JS / f"inputs/{name}.json")


def modules_of(jobs):
    """Compiles two at a time. Each job has the arguments of module_of."""
    node_program("snarkjs")
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda job: module_of(*job), jobs))


class RealCircuits(WitnessCase):
    def test_every_semaphore_circuit(self):
        for depth in range(1, 33):
            generator = random.Random(depth)
            length = generator.randint(1, depth)
            values = dict(
                input_of("semaphore-10"),
                secret=generator.getrandbits(250),
                merkleProofLength=length,
                merkleProofIndex=generator.getrandbits(length),
                merkleProofSiblings=[generator.getrandbits(253) for _ in range(depth)],
            )
            with self.subTest(depth=depth):
                module = published_package("semaphore-10") / f"semaphore-{depth}.wasm"
                verdicts = self.compare(module, [values, dict(values, secret=2**251 - 1)])
                self.assertEqual(verdicts, [True, False])

    def test_auth(self):
        values = input_of("authV2")
        inputs = [values, dict(values, profileNonce=10), dict(values, challenge=1)]
        module = published_package("authV2") / "assets/authV2/circuit.wasm"
        self.assertEqual(self.compare(module, inputs), [True, True, False])

    def test_credentials(self):
        """The identity of authV2's input shows that a slot of its credential holds 25."""
        parts, auth = input_of("credential"), input_of("authV2")
        del auth["genesisID"]
        for name in ("state", "claimsTreeRoot", "revTreeRoot", "rootsTreeRoot"):
            auth[f"user{name[0].upper()}{name[1:]}"] = auth.pop(name)
        no_siblings = [0] * 40
        parts["shared"].update(issuerClaimNonRevMtp=no_siblings, claimPathMtp=[0] * 32)
        parts["MTP"].update(issuerClaimMtp=no_siblings)
        parts["Sig"].update(issuerAuthClaimMtp=no_siblings, issuerAuthClaimNonRevMtp=no_siblings)
        for kind in ("MTP", "Sig"):
            for place, more in (("", {}), ("OnChain", auth)):
                name = f"credentialAtomicQuery{kind}V2{place}"
                values = {**parts["shared"], **parts[kind], **more}
                inputs = [dict(values, value=[wanted] + [0] * 63) for wanted in (25, 26)]
                with self.subTest(name=name):
                    module = published_package("authV2") / f"assets/{name}/circuit.wasm"
                    self.assertEqual(self.compare(module, inputs), [True, False])

    def test_sha256(self):
        module = compiled("sha256", "bn128") / "circuit_js/circuit.wasm"
        inputs = [input_of("sha256"), {"in": [0] * 512}, {"in": [1] * 512}, {"in": [-1] * 512}]
        self.assertEqual(self.compare(module, inputs), [True, True, True, False])

    def test_eddsa(self):
        auth = input_of("authV2")
        values = {name: auth[f"challengeSignature{name}"] for name in ("R8x", "R8y", "S")}
        values.update(
            enabled=1, Ax=auth["authClaim"][2], Ay=auth["authClaim"][3], M=auth["challenge"]
        )
        inputs = [values, dict(values, M=1), dict(values, M=1, enabled=0)]
        self.assertEqual(self.compare(module_of(source_of("eddsa")), inputs), [True, False, True])

    def test_poseidon(self):
        edges = edge_values(PRIMES["bn128"])
        inputs = [{"inputs": edges[k : k + 5]} for k in range(0, len(edges) - 4, 5)]
        self.assertTrue(all(self.compare(module_of(source_of("poseidon")), inputs)))

    def test_rsa(self):
        values = input_of("rsa")
        inputs = [values, dict(values, message=[1] + [0] * 16)]
        self.assertEqual(self.compare(module_of(source_of("rsa")), inputs), [True, False])


class Language(WitnessCase):
    def test_every_operator_on_every_pair_of_edge_values(self):
        modules = modules_of((operator_table(PRIMES[c]), c, version) for c, version in TARGETS)
        for (curve, version), module in zip(TARGETS, modules):
            with self.subTest(curve=curve, version=version):
                self.assertTrue(all(self.compare(module, operator_inputs(PRIMES[curve]))))

    def test_random_circuits(self):
        cases = [
            (RandomCircuit(index + 10 * k, PRIMES[curve], version, k > 0), curve, version, k > 0)
            for index, (curve, version) in enumerate(TARGETS)
            for k in range(3)
        ]
        modules = modules_of((circuit.source, *target) for circuit, *target, _ in cases)
        verdicts = []
        for (circuit, _, _, has_tape), module in zip(cases, modules):
            with self.subTest(module=module):
                verdicts += self.compare(module, circuit.inputs(48), has_tape)
        self.assertGreater(verdicts.count(True), len(verdicts) / 2)
        self.assertGreater(verdicts.count(False), len(verdicts) / 50)

    def test_a_power_of_itself_is_right_where_snarkjs_is_wrong(self):
        """A module converts its base to Montgomery form and then its exponent back, both in place.
        So if an old compiler passes one signal as both, the module raises x / 2^256."""
        source = """pragma circom 2.0.0;
            template Main() { signal input x; signal output y; y <-- x ** x; }
            component main = Main();"""
        self.assertEqual(self.compare(module_of(source), [{"x": 619}]), [True])
        module, prime, x = module_of(source, version="2.0.6"), PRIMES["bn128"], 2**100
        (path,) = self.write_inputs([{"x": x}])
        self.ask_snarkjs(module, [path])
        run(Path(each_way().name, "each-way"), module, path)
        for way, start, base in (
            ("wtns", WTNS_HEADER_BYTES, x * pow(2, -256, prime)),
            ("interpreter", 0, x),
            ("tape", 0, x),
        ):
            y = beside(path, way).read_bytes()[start + WIRE_BYTES :][:WIRE_BYTES]
            self.assertEqual(int.from_bytes(y, "little"), pow(base, x, prime), way)

    def test_no_inputs(self):
        for module in modules_of((source_of("no_inputs"), "bn128", v) for v in CIRCOM_PACKAGES):
            self.assertEqual(self.compare(module, [{}]), [True])

    def test_array_results_and_equality(self):
        a = [[9, -1], [2**70, 4]]
        others = [a, [[8, -1], [2**70, 4]], [[9, -1], [2**70, 40]]]
        inputs = [{"a": a, "b": b, "must": must} for must in (1, 0) for b in others]
        for version in ("2.1.6", NEWEST_CIRCOM):
            verdicts = self.compare(module_of(source_of("arrays"), version=version), inputs)
            self.assertEqual(verdicts, [True, False, False, True, True, True])

    def test_short_results_tags_and_anonymous_components(self):
        inputs = [{"a": a, "b": b} for a in ([1, 2], [5, -1]) for b in ([1, 2], [5, -1], [5, 4])]
        for version in ("2.1.6", NEWEST_CIRCOM):
            module = module_of(source_of("features"), version=version)
            self.assertTrue(all(self.compare(module, inputs)))

    def test_buses_as_objects_and_flat(self):
        """snarkjs takes a bus only as a flat list."""

        def as_object(flat):
            points = [{"y": y, "x": x} for x, y in zip(flat[1::2], flat[2::2])]
            return {"points": points, "weight": flat[0]}

        paths, long = [[2, 3, 4, 5, 6], [7, 8, 9, 1, 2]], [3, 4, 5, 6, 7, 8, 9]
        flat = [{"paths": paths, "long": long, "scale": scale} for scale in (12, 13)]
        objects = [dict(x, paths=list(map(as_object, paths)), long=as_object(long)) for x in flat]
        module = module_of(source_of("buses"))
        self.assertEqual(self.compare(module, flat), [True, False])
        self.assertEqual(self.compare(module, flat, ours=objects), [True, False])

    def test_spellings_of_numbers(self):
        numerals = ["0x1f", "0XFF", "0b101", "0o17", " 12 ", "+5", "-0", "007", -(2**300), 10**200]
        inputs = [
            {"inputs": numerals[:5]},
            {"inputs": [numerals[5:7], [[numerals[7]]], *numerals[8:]]},
        ]
        self.assertEqual(self.compare(module_of(source_of("poseidon")), inputs), [True, True])
