"""From input JSON to a witness or a proof, and what each mistake on the way is called."""

import json
import os
import re
import unittest

from circuits import SECRET
from container import Container
from curves import BLS12_381, BN254
from harness import INVALID, replacing
from modules import CALCULATE, FULLPROVE, ModuleTest, data, factors, product

SHAPES = {"any": 7, "grid": [[1, 2, 3], [4, 5, 6]], "point": {"x": 2, "y": 3}, "rounds": 5}
HEADER = b"\0asm\1\0\0\0"


def without(signals, *names):
    return {name: value for name, value in signals.items() if name not in names}


class Inputs(ModuleTest):
    def setUp(self):
        super().setUp()
        self.write("circuit.wasm", data("shapes.wasm"))
        self.write("input.json", SHAPES)

    def assert_wires(self, value=7):
        """The wires are 1, sum, count, any, grid[1][2] and the point."""
        values = Container.parse(self.calculate()).sections[2]
        wires = [int.from_bytes(values[i : i + 32], "little") for i in range(0, len(values), 32)]
        self.assertEqual(wires, [1, (value + 12) % BN254.r, 5, value % BN254.r, 6, 2, 3])

    def refuses_input(self, signals, *fragments, options=(), **more):
        self.write("input.json", signals)
        self.refuses((*CALCULATE, *options), "input.json", *fragments, **more)

    def test_a_number_may_be_written_in_any_way(self):
        huge = 10**200 + 1
        spellings = [(n, n) for n in (-1, 2**53 + 1, SECRET, BN254.r, huge, -huge)]
        spellings += [(str(-SECRET), -SECRET), (hex(SECRET), SECRET), ("0xFF", 255), ([[9]], 9)]
        for written, value in spellings:
            with self.case("input.json", SHAPES | {"any": written}, written=written):
                self.assert_wires(value)

    def test_arrays_and_buses_may_be_nested_or_flat(self):
        flat = {"grid": [1, 2, 3, 4, 5, 6], "point": [2, 3]}
        for signals in (SHAPES | flat, SHAPES | {"point": {"y": 3, "x": 2}}):
            with self.case("input.json", signals):
                self.assert_wires()

    def test_text_from_windows_is_read(self):
        text = json.dumps(SHAPES, indent=1).replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            for mark in ("", "\ufeff"):
                with self.case("input.json", (mark + text).encode(encoding), encoding=encoding):
                    self.assert_wires()

    def test_standard_input_and_output(self):
        expected = self.calculate()
        with open(self.folder / "piped.wtns", "wb") as out:
            self.succeeds(*CALCULATE[:3], "-", "-", feed=self.read("input.json"), stdout=out)
        self.assertEqual(self.read("piped.wtns"), expected)

    def test_a_wrong_signal_is_named_without_its_value(self):
        for change, fragment in (
            ({"anny": SECRET}, 'no input called "anny"'),
            ({"point": {"x": 2, "z": SECRET}}, 'no input called "point.z"'),
            ({"grid": [SECRET] * 5}, "grid has 5 values, but circuit.wasm expects 6"),
            ({"any": [SECRET] * 2}, "any has 2 values, but circuit.wasm expects 1"),
            ({"any": f"{SECRET}.5"}, "of any is not an integer"),
            ({"any": None}, "of any is not an integer"),
        ):
            with self.subTest(fragment):
                self.refuses_input(SHAPES | change, fragment)
        self.refuses_input(b'{"any": %d, "any": 1}' % SECRET, "any is given twice")
        self.refuses_input(b'{\n"any": %d,}' % SECRET, "line 2 is not valid JSON")

    def test_missing_inputs_are_named_from_a_sym(self):
        partial, named = without(SHAPES, "grid", "rounds"), "needs the inputs grid, rounds"
        self.refuses_input(partial, "only 3 of the 10 values", ".sym would name")
        for ending in (b"\r\n", b"\r", b" \t\n"):
            self.write("names", data("shapes.sym").replace(b"\n", ending))
            self.refuses_input(partial, named, options=("--sym", "names"))
        self.write("circuit.sym", data("shapes.sym"))
        self.refuses_input(partial, named)
        (self.folder / "circuit_js").mkdir()
        self.write("circuit_js/circuit.wasm", data("shapes.wasm"))
        self.refuses(replacing(CALCULATE, "circuit.wasm", "circuit_js/circuit.wasm"), named)
        self.refuses((*CALCULATE, "--sym", "absent.sym"), "cannot open absent.sym")

    def test_a_stale_sym_is_named_and_harms_no_good_input(self):
        self.write("circuit.sym", factors("sym"))
        self.assert_wires()
        self.refuses_input(without(SHAPES, "any"), "9 of the 10", "circuit.sym cannot be used")

    def test_a_failed_assertion_gives_its_place(self):
        signals = SHAPES | {"grid": [1, 2, 3, SECRET >> 8, 5, 6]}
        places = "Small, line 13", "Guard, line 19", "Shapes, line 33"
        self.refuses_input(signals, *places, status=INVALID)
        self.write("circuit.sym", data("shapes.sym"))
        self.refuses_input(signals, *places, "main.guards[1].small", status=INVALID)

    def test_log_prints_only_when_asked(self):
        self.assert_wires()
        result = self.succeeds(*CALCULATE, "--log")
        self.assertEqual((result.stdout, result.stderr), ("", "any is 7\n"))

    def test_an_endless_loop_times_out(self):
        self.write("input.json", SHAPES | {"rounds": 2**200})
        self.refuses((*CALCULATE, "--timeout", "20ms"), "circuit.wasm timed out after 0.02 s")
        for time in ("0", "-1s", "soon"):
            self.refuses((*CALCULATE, f"--timeout={time}"), "--timeout takes a time")


class Modules(ModuleTest):
    def test_the_witness_is_that_of_snarkjs_with_and_without_a_tape(self):
        for options in (("--no-cache",), (), ()):
            self.assertEqual(self.calculate(*options), factors("wtns"))

    def test_fullprove_on_both_curves(self):
        for curve, module in ((BN254, "product.wasm"), (BLS12_381, "product-bls12381.wasm")):
            self.use_r1cs(product(curve=curve).r1cs())
            self.write("circuit.wasm", data(module))
            self.write("input.json", {"a": -3, "b": 5})
            self.succeeds(*FULLPROVE)
            self.assertEqual(self.read_json("public.json"), [str(curve.r - 14)])
            self.assert_verifies()

    def test_a_refused_input_gives_no_proof(self):
        self.write("input.json", {"a": 2, "b": SECRET})
        self.write("circuit.sym", factors("sym"))
        self.refuses(FULLPROVE, "Factor, line 14", "main.second", status=INVALID)

    def test_a_module_that_cannot_run_is_explained(self):
        names = (b"getFrLen", b"getNVars", b"getSignalOffset32")
        exports = bytes([len(names)]) + b"".join(bytes([len(n)]) + n + b"\0\0" for n in names)
        for module, fragment in (
            (HEADER, "circom did not make it"),
            (HEADER + bytes([7, len(exports)]) + exports, "made by circom 1"),
            (data("product-goldilocks.wasm"), "another prime"),
            (factors("wasm")[:9000], "truncated or damaged"),
            (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ):
            with self.case("circuit.wasm", module, fragment=fragment):
                for command in (CALCULATE, FULLPROVE):
                    self.refuses(command, "circuit.wasm", fragment)

    def test_a_module_and_a_key_that_do_not_belong_together(self):
        self.write("input.json", {"a": 3, "b": SECRET})
        self.use_r1cs(product(offset=2).r1cs())
        for module, fragment in (
            (factors("wasm"), "computes 38 wires, and the key expects 4"),
            (data("product-bls12381.wasm"), "BLS12-381, and the key for BN254"),
            (data("product.wasm"), "before the circuit's last change"),
        ):
            with self.case("circuit.wasm", module, fragment=fragment):
                self.refuses(FULLPROVE, "circuit.wasm", "key.zkey", "not belong together", fragment)

    def test_swapped_arguments_overwrite_nothing(self):
        self.succeeds(*FULLPROVE)
        self.write("out.wtns", factors("wtns"))
        for command in (CALCULATE, FULLPROVE):
            for i in range(2, 5):
                for j in range(i + 1, len(command)):
                    swapped = list(command)
                    swapped[i], swapped[j] = command[j], command[i]
                    with self.subTest(swapped):
                        self.refuses(swapped)

    def test_no_output_replaces_a_file_of_the_circuit(self):
        self.write("circuit.sym", factors("sym"))
        for name in ("circuit.sym", "circuit.wasm", "circuit.r1cs", "key.zkey", "input.json"):
            with self.subTest(name):
                self.refuses(replacing(CALCULATE, "out.wtns", name), name)
                self.refuses(replacing(FULLPROVE, "public.json", name), name)
        self.refuses(replacing(CALCULATE, "out.wtns", "vk.json"), "replaced by a witness")
        self.refuses(("wej", "witness.wtns", "key.zkey"), "replaced by JSON")

    @unittest.skipIf(os.environ.get("PROOFHOUSE_SANITIZE"), "sanitizers add memory of their own")
    def test_a_refusal_names_a_memory_limit_that_is_enough_and_is_kept(self):
        for command in (CALCULATE, FULLPROVE):
            self.succeeds(*command)
            result = self.run_program(*command, "--memory-limit", "1M")
            self.assert_complaint(result, ["1.0 MiB is too low"])
            least = int(re.search(r"--memory-limit (\d+)M", result.stderr)[1])
            report = self.succeeds(*command, "--memory-limit", f"{least}M", "--timings").stderr
            self.assertLess(float(re.search(r"peak memory ([\d.]+) MiB", report)[1]), least)
