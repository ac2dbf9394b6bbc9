"""Verdicts on forged proofs, and JSON as other programs and people write it."""

import json

from circuits import SECRET, Circuit
from curves import BLS12_381, BN254
from harness import EXPORT_VK, INVALID, SETUP, VERIFY, ProgramTest, sample_files

FILES = VERIFY[1:]
G1_INFINITY = ["0", "1", "0"]
G2_INFINITY = [["0", "0"], ["1", "0"], ["0", "0"]]


def map_numerals(value, function):
    if isinstance(value, dict):
        return {key: map_numerals(item, function) for key, item in value.items()}
    if isinstance(value, list):
        return [map_numerals(item, function) for item in value]
    return function(int(value)) if isinstance(value, str) and value.isdigit() else value


def each_coordinate_plus(point, amount):
    for i, item in enumerate(point):
        is_pair = isinstance(item, list)
        for changed in each_coordinate_plus(item, amount) if is_pair else [str(int(item) + amount)]:
            yield [*point[:i], changed, *point[i + 1 :]]


class Forgeries(ProgramTest):
    def assert_invalid(self, name, document, cause):
        with self.case(name, document, document=document):
            self.refuses(VERIFY, "invalid proof", name, cause, status=INVALID)

    def assert_point_invalid(self, field, point, cause):
        self.assert_invalid("proof.json", self.read_json("proof.json") | {field: point}, cause)

    def test_a_public_signal_has_one_representative(self):
        for curve in self.each_curve():
            x, y = map(int, self.read_json("public.json"))
            for alias in (x + curve.r, x - curve.r, x + 2**256, x + (curve.r << 256)):
                self.assert_invalid("public.json", [str(alias), str(y)], "signal 1 of 2")
            for alias in (y - curve.r, str(y - curve.r)):
                self.assert_invalid("public.json", [str(x), alias], "signal 2 of 2 is negative")

    def test_other_public_signals(self):
        for _ in self.each_curve():
            x, y = self.read_json("public.json")
            for signals in ([y, x], ["34", y], ["0", "0"]):
                self.assert_invalid("public.json", signals, "pairing")
            for signals in ([], [x], [x, y, "0"]):
                self.assert_invalid("public.json", signals, "vk.json expects 2")

    def test_a_coordinate_plus_q(self):
        for curve in self.each_curve():
            for field in ("pi_a", "pi_b", "pi_c"):
                for point in each_coordinate_plus(self.read_json("proof.json")[field], curve.q):
                    self.assert_point_invalid(field, point, f"{field} has a coordinate")

    def test_points_off_the_curve(self):
        for _ in self.each_curve():
            for field in ("pi_a", "pi_b", "pi_c"):
                *affine, z = self.read_json("proof.json")[field]
                for point in each_coordinate_plus(affine, 1):
                    self.assert_point_invalid(field, [*point, z], "not on the curve")
            self.assert_point_invalid("pi_a", ["0", "0", "1"], "not on the curve")

    def test_points_outside_the_subgroup(self):
        cause = "not in the prime-order subgroup"
        for curve in self.each_curve():
            self.assert_point_invalid("pi_b", curve.g2_point_outside_subgroup(), cause)
        self.use_sample(BLS12_381)
        for field in ("pi_a", "pi_c"):
            self.assert_point_invalid(field, ["0", "2", "1"], cause)  # Of order three.

    def test_valid_points_that_prove_nothing(self):
        for curve in self.each_curve():
            proof = self.read_json("proof.json")
            x, y, _ = proof["pi_a"]
            self.assert_point_invalid("pi_a", [x, str(curve.q - int(y)), "1"], "pairing")
            self.assert_point_invalid("pi_a", [x, y, "2"], "last coordinate")
            infinities = {"pi_a": G1_INFINITY, "pi_b": G2_INFINITY, "pi_c": G1_INFINITY}
            self.assert_invalid("proof.json", proof | infinities, "pairing")

    def test_another_key_for_the_same_circuit(self):
        self.succeeds(*SETUP)
        self.succeeds(*EXPORT_VK)
        self.refuses(VERIFY, "proof.json", "vk.json", "pairing", status=INVALID)


class Spellings(ProgramTest):
    def test_encodings_and_line_ends(self):
        for name in FILES:
            text = self.read(name).decode()
            variants = {
                "plain": text,
                "BOM": "\ufeff" + text,
                "CRLF": "\ufeff" + text.replace("\n", "\r\n"),
                "padded": "\n" * 300 + text + "\n\t ",
            }
            for label, variant in variants.items():
                for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
                    with self.case(name, variant.encode(encoding), form=label, encoding=encoding):
                        self.assert_verifies()
                        self.succeeds("info", name)

    def test_numerals(self):
        for curve in self.each_curve():
            for form in ("{:#x}", "0X{:0128X}", "{:0130d}", " {} "):
                self.use_sample(curve)
                for name in FILES:
                    self.write(name, map_numerals(self.read_json(name), form.format))
                self.assert_verifies()

    def test_optional_and_unknown_fields(self):
        for name in ("vk.json", "proof.json"):
            document = self.read_json(name) | {"comment": [1.5]}
            for field in ("curve", "protocol", "nPublic", "vk_alphabeta_12"):
                document.pop(field, None)
            self.write(name, document)
        self.assert_verifies()

    def test_bare_integers_are_read_exactly(self):
        values = [2**53 + 1, 2**63 - 1]
        self.assert_whole_flow(Circuit(BN254, public=values))
        self.write("public.json", values)
        self.assert_verifies()
        self.write("public.json", [2**53, values[1]])
        self.refuses(VERIFY, "pairing", status=INVALID)

    def test_bare_numbers_that_would_be_rounded_are_refused(self):
        for number in (2**63, 2**64 + 33, SECRET, 33.0, 1e22):
            with self.case("public.json", [number, "1"], number=number):
                self.refuses(VERIFY, "public.json", "in quotes")


class NoVerdict(ProgramTest):
    def test_malformed_json(self):
        for name in FILES:
            text = self.read(name)
            faults = {
                b"": "is empty",
                text[: len(text) // 2]: "truncated",
                text + text: "more text follows",
                text + b' "': "more text follows",
                b'{"pi_a\\u0000": 1}': "u0000",
                b'{"a": 1, "a": 2}': "twice",
                b"[" * 5000: "nested too deeply",
                b'["\xff"]': "UTF-8",
                b"<!DOCTYPE html>": "a web page",
                b"// mine\n" + text: "line 1, column 1: not valid JSON. Look there for a comment",
                b'["1",\n]': "line 2, column 1",
                b"42": "some other JSON",
                b'{"secret": x%d}' % SECRET: "line 1",
            }
            for content, cause in faults.items():
                with self.case(name, content, cause=cause):
                    self.refuses(VERIFY, name, cause)

    def test_malformed_signals(self):
        for signal in ("", "0x", "3 3", "33n", "1e3", "3\0", f"{SECRET}z", None, True, ["33"]):
            with self.case("public.json", [signal, "1"], signal=signal):
                self.refuses(VERIFY, "public.json")

    def assert_fields_refused(self, name, faults):
        for field, value, cause in faults:
            with self.case(name, self.read_json(name) | {field: value}, field=field, cause=cause):
                self.refuses(VERIFY, name, cause)

    def test_malformed_proofs(self):
        faults = [
            ("pi_a", ["1"], "pi_a is not a list of three"),
            ("pi_a", ["1", "2", "1", "1", "1"], "pi_a is not a list of three"),
            ("pi_b", [["1", "2", "3"]] * 3, "pi_b has a coordinate that is not a pair"),
            ("pi_b", [["1", ["2"]]] * 3, "pi_b has a coordinate that is not a decimal"),
            ("pi_b", ["1", "2", "1"], "pi_b has a coordinate that is not a pair"),
            ("pi_c", ["one", "2", "1"], "pi_c has a coordinate that is not a decimal"),
            ("protocol", "plonk", "only Groth16"),
            ("curve", "pallas", '"pallas"'),
        ]
        self.assert_fields_refused("proof.json", faults)

    def test_bad_keys(self):
        for curve in self.each_curve():
            off_curve = ["1", "1", "1"]
            faults = [
                ("vk_delta_2", G2_INFINITY, "delta is the point at infinity"),
                ("vk_gamma_2", curve.g2_point_outside_subgroup(), "gamma is not in the"),
                ("vk_alpha_1", off_curve, "alpha is not on the curve"),
                ("vk_alpha_1", [str(curve.q), "1", "1"], "vk_alpha_1 has a coordinate"),
                ("IC", [G1_INFINITY, G1_INFINITY, off_curve], "IC point 2"),
                ("IC", [], "IC is missing or empty"),
                ("nPublic", 2**32 - 1, "nPublic should be 2"),
                ("protocol", "fflonk", "only Groth16"),
            ]
            self.assert_fields_refused("vk.json", faults)

    def test_a_proof_on_the_other_curve(self):
        self.write("proof.json", json.loads(sample_files(BLS12_381)["proof.json"]))
        self.refuses(VERIFY, "proof.json is for the curve BLS12-381", "BN254")

    def test_a_document_beyond_the_size_limit(self):
        with open(self.folder / "huge.json", "wb") as file:
            file.truncate(2**28 + 1)
        result = self.run_program(*VERIFY[:-1], "huge.json")
        self.assert_complaint(result, ["huge.json", "at most 256.0 MiB"])
