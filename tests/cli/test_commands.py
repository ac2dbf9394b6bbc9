"""What each command does with good files."""

import subprocess

import circuits
from curves import BN254, CURVES
from harness import (
    CHECK,
    EXPORT_VK,
    INVALID,
    PROGRAMS,
    PROVE,
    SETUP,
    ProgramTest,
    available_backends,
)


class Commands(ProgramTest):
    def test_every_back_end_runs_every_command_and_agrees_with_the_others(self):
        for curve in CURVES:
            for backend in available_backends():
                with self.subTest(curve=curve.name, backend=backend):
                    self.assert_whole_flow(circuits.chain(curve, 100), "--backend", backend)
                    self.assert_verifies("--backend", "portable")
                    self.assert_proves()

    def test_the_bundled_circuit_proves(self):
        for curve in CURVES:
            files = ["circuit.r1cs", "witness.wtns"]
            dense = [PROGRAMS / "dense", curve.circom_name, "6", *files]
            subprocess.run(dense, cwd=self.folder, check=True)
            for command in (CHECK, SETUP, EXPORT_VK):
                self.succeeds(*command)
            self.assert_proves()

    def test_prove_is_silent_and_gives_fresh_points_each_time(self):
        first = self.read_json("proof.json")
        result = self.succeeds(*PROVE)
        self.assertEqual((result.stdout, result.stderr), ("", ""))
        for point in ("pi_a", "pi_b", "pi_c"):
            self.assertNotEqual(self.read_json("proof.json")[point], first[point])

    def test_json_has_the_fields_of_snarkjs(self):
        for curve in self.each_curve():
            proof, key = self.read_json("proof.json"), self.read_json("vk.json")
            for document in (proof, key):
                self.assertEqual(document["protocol"], "groth16")
                self.assertEqual(document["curve"], curve.circom_name)
            last_coordinates = [proof[point][2] for point in ("pi_a", "pi_b", "pi_c")]
            self.assertEqual(last_coordinates, ["1", ["1", "0"], "1"])
            self.assertEqual((key["nPublic"], len(key["IC"])), (2, 3))

    def test_setup_warns_and_replaces_a_key_only_when_forced(self):
        old = self.read("key.zkey")
        self.refuses(("setup", "circuit.r1cs", "key.zkey"), "key.zkey already exists", "--force")
        self.assertIn("for development only", self.succeeds(*SETUP).stderr)
        self.assertNotEqual(self.read("key.zkey"), old)
        self.succeeds("setup", "circuit.r1cs", "new.zkey")
        self.assertEqual(len(self.read("new.zkey")), len(old))

    def test_check_names_the_first_failing_constraint(self):
        for broken in ([0], [4999], [4500, 17, 18]):
            circuit = circuits.chain(BN254, 5000)
            for row in broken:
                circuit.values[4 + row] ^= 1
            self.use_circuit(circuit)
            first = f"constraint {min(broken)} is the first"
            self.refuses(CHECK, "witness.wtns", "circuit.r1cs", first, status=INVALID)

    def test_a_wrong_witness_gives_no_proof(self):
        for curve in self.each_curve():
            for wire in (0, 1, 3, -1):
                circuit = circuits.chain(curve)
                circuit.values[wire] += 1
                with self.case("witness.wtns", circuit.wtns(), curve=curve.name, wire=wire):
                    for command in (PROVE, CHECK):
                        self.refuses(command, "witness.wtns does not satisfy", status=INVALID)

    def describe(self, name):
        self.write("unnamed", self.read(name))
        lines = self.succeeds("info", "unnamed").stdout.splitlines()
        return dict(line.split(": ", 1) for line in lines)

    def test_info_tells_each_format_from_its_content(self):
        for curve in self.each_curve():
            named, wires, public = {"curve": curve.name}, {"wires": "8"}, {"public signals": "2"}
            shape = named | wires | public | {"domain size": "8"}
            expected = {
                "key.zkey": ("proving key", shape | {"coefficients": "19", "contributions": "0"}),
                "circuit.r1cs": ("circuit", shape | {"constraints": "4"}),
                "witness.wtns": ("witness", named | wires),
                "vk.json": ("verification key", named | public),
                "proof.json": ("proof", named),
                "public.json": ("public signals", public),
            }
            for name, (kind, facts) in expected.items():
                with self.subTest(curve=curve.name, file=name):
                    described = self.describe(name)
                    self.assertIn(kind, described["format"])
                    self.assertLessEqual(facts.items(), described.items())

    def test_info_shows_no_value_of_a_witness(self):
        self.assertEqual(set(self.describe("witness.wtns")), {"format", "curve", "wires"})
