"""Keys, witnesses and circuits that are mixed up, cut short or forged."""

import gzip
from itertools import permutations

import circuits
import zkey
from container import SECTION_HEADER, overwrite, scalar, u32
from curves import BLS12_381, BN254
from harness import (
    CHECK,
    EXPORT_VK,
    INVALID,
    PROVE,
    SETUP,
    VERIFY,
    ProgramTest,
    available_backends,
    replacing,
    sample_files,
)

READERS = {"key.zkey": PROVE, "witness.wtns": PROVE, "circuit.r1cs": SETUP}
MOST = 2**32 - 1


class MixUps(ProgramTest):
    def test_swapped_arguments(self):
        self.refuses(
            ("prove", "witness.wtns", "key.zkey", *PROVE[3:]), "witness.wtns is a", "order"
        )
        self.refuses(("check", "witness.wtns", "circuit.r1cs"), "witness.wtns is a", "order")
        self.refuses(("setup", "key.zkey", "circuit.r1cs", "--force"), "key.zkey is a", "order")
        self.refuses(("export-vk", "vk.json", "key.zkey"), "vk.json is JSON", "order")
        for files in list(permutations(VERIFY[1:]))[1:]:
            self.refuses(("verify", *files), "The order is key, public signals, proof")

    def test_a_near_miss_gets_advice(self):
        self.write("input.json", {"secret": str(circuits.SECRET)})
        self.refuses(replacing(PROVE, "witness.wtns", "input.json"), "input.json", "wtns calculate")
        self.refuses(replacing(VERIFY, "vk.json", "key.zkey"), "key.zkey", "export-vk")
        self.refuses(("info", "input.json"), "input.json is JSON, but not")

    def test_foreign_files(self):
        kinds = {
            b"": "empty",
            b"zk": "unknown format",
            bytes(1000): "unknown format",
            b"\0asm\1\0\0\0": ".wasm",
            b"version https://git-lfs.github.com/spec/v1\n": "Git LFS pointer",
            gzip.compress(self.read("key.zkey")): "gzip",
        }
        for content, kind in kinds.items():
            for name, command in READERS.items():
                with self.case(name, content, kind=kind):
                    self.refuses(command, name, kind)
                    self.refuses(("info", name), name, kind)

    def test_a_circuit_input_named_protocol_is_not_quoted(self):
        self.write("input.json", {"protocol": "12345678901234567890"})
        self.refuses(("info", "input.json"), "input.json is JSON, but not")

    def test_paths_that_are_not_files(self):
        (self.folder / "folder").mkdir()
        for name, command in READERS.items():
            self.refuses(replacing(command, name, "absent"), "absent", "No such file")
            self.refuses(replacing(command, name, "folder"), "folder", "Is a directory")

    def test_a_name_cannot_control_the_terminal(self):
        self.refuses(("info", "a\033[2J\nb"), "a?[2J?b")

    def test_a_long_name_leaves_room_for_the_cause(self):
        self.refuses(("info", "./" * 1000 + "absent"), "./absent: No such file")
        self.refuses(("check", "./" * 1000 + "key.zkey", CHECK[2]), "./key.zkey is a proving key")

    def test_a_witness_for_another_curve_or_circuit(self):
        witnesses = {
            sample_files(BLS12_381)["witness.wtns"]: ("BLS12-381", "BN254", "--prime"),
            bytes(circuits.chain(BN254, 5).wtns()): ("has 9 values", "expects 8"),
            bytes(circuits.chain(BN254, 3).wtns()): ("has 7 values", "expects 8"),
        }
        for witness, causes in witnesses.items():
            self.write("witness.wtns", witness)
            for command in (PROVE, CHECK):
                self.refuses(command, "witness.wtns", command[1], *causes)

    def test_an_unsupported_prime(self):
        for name, section in (("key.zkey", 2), ("witness.wtns", 1), ("circuit.r1cs", 1)):
            with self.case(
                name, self.read_container(name).patched(section, 4, scalar(2**255 - 19))
            ):
                self.refuses(READERS[name], name, "unsupported prime")

    def test_keys_of_other_protocols(self):
        key = self.read_container("key.zkey").keeping([zkey.PROTOCOL])
        for number, protocol in ((2, "for PLONK"), (10, "for FFLONK"), (7, "unknown protocol 7")):
            self.write("key.zkey", key.with_section(zkey.PROTOCOL, u32(number)))
            for command in (PROVE, EXPORT_VK, ("info", "key.zkey")):
                self.refuses(command, "key.zkey", protocol, "only Groth16")

    def test_custom_gates(self):
        circuit = self.read_container("circuit.r1cs").with_section(4, u32(0))
        self.write("circuit.r1cs", circuit.with_section(5, u32(0)))
        self.succeeds(*CHECK)
        self.write("circuit.r1cs", circuit.with_section(5, u32(1, 0, 0)))
        for command in (SETUP, CHECK):
            self.refuses(command, "circuit.r1cs uses custom gates")


class Damage(ProgramTest):
    def assert_refused(self, name, content, *causes, **labels):
        with self.case(name, content, causes=causes, **labels):
            self.refuses(READERS[name], name, *causes)

    def test_truncation_names_the_section(self):
        for name in READERS:
            file, data = self.read_container(name), self.read(name)
            self.assert_refused(name, data[:8], "truncated")
            for index, (number, payload) in enumerate(file.sections.items()):
                start = file.offset_of(number)
                self.assert_refused(name, data[: start - 1], "truncated", f"after {index} of its")
                for kept in (0, len(payload) - 1):
                    self.assert_refused(
                        name, data[: start + kept], f"truncated: section {number} ("
                    )

    def test_missing_short_and_repeated_sections(self):
        needed = {"key.zkey": range(1, 10), "witness.wtns": (1, 2), "circuit.r1cs": (1, 2)}
        for name, numbers in needed.items():
            file = self.read_container(name)
            for number in numbers:
                section = f"section {number} ("
                others = file.keeping(n for n in file.sections if n != number)
                self.assert_refused(name, others, section, "missing")
                short = file.with_section(number, file.sections[number][:-1])
                self.assert_refused(name, short, "damaged", section)
            longer = file.with_section(77, b"")
            twice = overwrite(bytes(longer), longer.offset_of(77) - SECTION_HEADER.size, u32(1))
            self.assert_refused(name, twice, "section 1 (", "twice")

    def test_forged_container_fields(self):
        for name in READERS:
            file, data = self.read_container(name), self.read(name)
            self.assert_refused(name, overwrite(data, 4, u32(MOST)), "version")
            self.assert_refused(name, overwrite(data, 8, u32(MOST)), "4,294,967,295 sections")
            for number in file.sections:
                for size in (u32(MOST, 0), u32(MOST, MOST)):
                    forged = overwrite(data, file.offset_of(number) - len(size), size)
                    self.assert_refused(name, forged, f"section {number} (")

    def test_forged_counts_are_refused_as_damage_and_not_for_lack_of_memory(self):
        key = {name: offset for name, (offset, _) in zkey.header_fields(BN254).items()}
        counts = {
            "key.zkey": [(2, key["wires"]), (2, key["public"]), (2, key["domain"]), (4, 0)],
            "witness.wtns": [(1, 36)],
            # Wires, outputs, public inputs, constraints, and the terms of A, B and C.
            "circuit.r1cs": [(1, 36), (1, 40), (1, 44), (1, 60), (2, 0), (2, 76), (2, 152)],
        }
        for name, places in counts.items():
            for section, offset in places:
                for count in (MOST, 2**27):
                    forged = self.read_container(name).patched(section, offset, u32(count))
                    self.assert_refused(name, forged, "damaged: section", place=(section, offset))

    def test_forged_sizes_of_primes(self):
        places = [("key.zkey", 2, 0), ("key.zkey", 2, 36), ("witness.wtns", 1, 0)]
        for name, section, offset in (*places, ("circuit.r1cs", 1, 0)):
            forged = self.read_container(name).patched(section, offset, u32(MOST))
            self.assert_refused(name, forged, "damaged", "a prime of 4,294,967,295 bytes")

    def test_counts_that_nothing_depends_on_do_no_harm(self):
        self.write("key.zkey", self.read_container("key.zkey").patched(10, 64, u32(MOST)))
        self.assert_proves()
        private_inputs_and_labels = u32(MOST, MOST, MOST)
        circuit = self.read_container("circuit.r1cs").patched(1, 48, private_inputs_and_labels)
        self.write("circuit.r1cs", circuit)
        self.assertEqual(self.succeeds(*CHECK).stdout, "satisfied\n")

    def test_values_out_of_range(self):
        r = scalar(BN254.r)
        faults = [
            ("key.zkey", 4, 4, u32(2), "matrix out of range in record 0"),
            ("key.zkey", 4, 8, u32(8), "row out of range"),
            ("key.zkey", 4, 12, u32(8), "wire out of range"),
            ("key.zkey", 4, 16, r, "value out of range"),
            ("key.zkey", 2, 40, scalar(BLS12_381.r), "two different curves"),
            ("witness.wtns", 2, 3 * 32, scalar(circuits.SECRET + BN254.r), "field at wire 3"),
            ("circuit.r1cs", 2, 4, u32(8), "wire 8 of 8 in constraint 0"),
            ("circuit.r1cs", 2, 8, r, "outside the field in constraint 0"),
            ("circuit.r1cs", 1, 60, u32(3), "more than the header's 3 constraints"),
        ]
        for name, section, offset, value, cause in faults:
            forged = self.read_container(name).patched(section, offset, value)
            self.assert_refused(name, forged, cause)

    def test_damaged_points_are_named_on_every_back_end(self):
        for curve in self.each_curve():
            key = self.read_container("key.zkey")
            faults = {"not on the curve": bytes(8), "outside the field": b"\xff" * curve.base_bytes}
            for section in (zkey.A, zkey.B2, zkey.C, zkey.H):
                offset = 3 * curve.base_bytes * (4 if section == zkey.B2 else 2)
                for cause, damage in faults.items():
                    self.write("key.zkey", key.patched(section, offset, damage))
                    for backend in available_backends():
                        with self.subTest(curve=curve.name, section=section, backend=backend):
                            command = (*PROVE, "--backend", backend)
                            self.refuses(command, f"section {section} (", "number 3", cause)

    def test_damaged_or_unsafe_constants(self):
        for curve in self.each_curve():
            key = self.read_container("key.zkey")
            self.assert_refused("key.zkey", key.patched(zkey.IC, 0, bytes(8)), "IC point 0")
            for point in ("alpha", "beta", "gamma", "delta"):
                for value, cause in ((0, "is the point at infinity"), (1, "is not on the curve")):
                    forged = zkey.with_header_field(key, curve, point, value)
                    self.assert_refused("key.zkey", forged, f"{point} {cause}")

    def test_a_key_that_makes_a_infinity_is_unsafe(self):
        key = self.read_container("key.zkey")
        offset, size = zkey.header_fields(BN254)["alpha"]
        alpha = key.sections[zkey.HEADER][offset : offset + size]
        minus_alpha = alpha[:32] + scalar(BN254.q - int.from_bytes(alpha[32:], "little"))
        points = minus_alpha.ljust(len(key.sections[zkey.A]), b"\0")
        self.assert_refused("key.zkey", key.with_section(zkey.A, points), "unsafe", "infinity")

    def test_sound_points_in_the_wrong_place_give_no_proof(self):
        key = self.read_container("key.zkey")
        self.write("key.zkey", key.with_section(zkey.A, key.sections[zkey.B1]))
        self.refuses(PROVE, "key.zkey", "the key is damaged", status=INVALID)
