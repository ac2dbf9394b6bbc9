"""Finding parameters, refusing the wrong ones, and verifying proofs."""

import os

from harness import replacing

from filecoin import (
    COUNTS_2KIB,
    PROVE,
    VERIFY,
    FilecoinTest,
    key_name,
    levels,
    partitions,
    sealed,
    toy_vk,
    write_hollow_params,
)


def with_cache(value):
    return {**os.environ, "FIL_PROOFS_PARAMETER_CACHE": value}


class Lookup(FilecoinTest):
    def test_the_option_comes_before_the_environment(self):
        self.write("toy.vk", toy_vk())
        self.assert_valid(env=with_cache(f"{self.cache}/"))
        for given in ("cache", "cache/", "toy.vk"):
            self.assert_valid((*VERIFY, "--params", given), env=with_cache("absent"))
        self.assert_valid((*VERIFY, "--params", "-"), env=with_cache("absent"), feed=toy_vk())
        self.refuses((*VERIFY, "--params", "absent"), "cannot open absent")

    def test_missing_parameters_are_named(self):
        self.refuses(PROVE, f"there is no cache/{self.params.name}.", "filecoin setup")
        self.refuses(VERIFY, f"there is no absent/{self.vk.name}.", env=with_cache("absent"))

    def test_setup_uses_filecoins_names_and_never_replaces_a_file(self):
        self.vk.unlink()
        for size in ("2KiB", "8MiB", "512MiB"):
            for extension in ("params", "vk"):
                existing = self.cache / key_name(size, extension)
                existing.write_bytes(b"kept")
                self.refuses(("filecoin", "setup", size, "cache"), f"{existing.name} already")
                self.assertEqual([path.read_bytes() for path in self.cache.iterdir()], [b"kept"])
                existing.unlink()


class WrongParameters(FilecoinTest):
    def test_another_size(self):
        write_hollow_params(self.params, {**COUNTS_2KIB, "l": 3842449})
        cause = "parameters for 8MiB sectors, but this sector is 2KiB"
        self.refuses(PROVE, cause)
        self.refuses((*VERIFY, "--params", self.params), cause)
        renamed = self.vk.rename(self.cache / key_name("8MiB", "vk"))
        self.refuses((*VERIFY, "--params", renamed), cause)
        self.vk.write_bytes(toy_vk(327))
        self.refuses(VERIFY, f"{self.vk.name} is not for 2KiB sectors: it has 327 public inputs")

    def test_another_circuit(self):
        for name, count in COUNTS_2KIB.items():
            write_hollow_params(self.params, {**COUNTS_2KIB, name: count + 1})
            cause = "no sector size" if name in ("h", "l") else f"{count + 1:,} points in {name},"
            self.refuses(PROVE, "is for another circuit", cause)

    def test_another_kind_of_file(self):
        self.refuses((*PROVE, "--params", self.vk), "is only a verifying key")
        for command in (PROVE, VERIFY):
            self.refuses((*command, "--params", "key.zkey"), "is a proving key (.zkey), where")
            self.refuses((*command, "--params", "vk.json"), "is JSON, where Filecoin's")

    def test_truncation(self):
        write_hollow_params(self.params, COUNTS_2KIB)
        vk_size = len(toy_vk())
        for size in (self.params.stat().st_size - 1, 500 << 20, vk_size + 2, vk_size - 1, 866, 100):
            os.truncate(self.params, size)
            self.refuses(PROVE, f"{self.params.name} is truncated: it has {size:,} bytes")

    def test_holes_are_found_before_synthesis(self):
        write_hollow_params(self.params, COUNTS_2KIB)
        self.assert_valid((*VERIFY, "--params", self.params))
        phase1 = sealed()
        levels(partitions(phase1)[0][0]["comm_d_proofs"])[0]["hashes"][0][0] ^= 1
        self.write("c1.json", phase1)
        self.refuses(PROVE, "is damaged", "all zeros")

    def test_a_damaged_verifying_key(self):
        for place, flip in ((192, 0x80), (300, 1), (500, 1), (800, 1), (864, 1), (1000, 1)):
            damaged = bytearray(toy_vk())
            damaged[place] ^= flip
            self.vk.write_bytes(damaged)
            self.refuses(VERIFY, "is truncated" if place == 864 else "is damaged")


class Proofs(FilecoinTest):
    def test_any_changed_point_or_flag_is_invalid(self):
        self.assert_valid()
        for start in (0, 48, 144):
            for place, flip in ((0, 0x80), (0, 0x40), (0, 0x20), (47, 1), (47, 2)):
                proof = bytearray(self.read("proof.bin"))
                proof[start + place] ^= flip
                with self.case("proof.bin", bytes(proof), place=start + place, flip=flip):
                    self.rejects(VERIFY, "proof.bin is invalid in partition 0")

    def test_a_proof_of_the_wrong_length(self):
        for size in (0, 191, 193, 1920):
            with self.case("proof.bin", (self.read("proof.bin") * 10)[:size], size=size):
                self.refuses(VERIFY, f"has {size:,} bytes, where the proof should have 192")

    def test_a_proof_may_be_piped(self):
        self.assert_valid(replacing(VERIFY, "proof.bin", "-"), feed=self.read("proof.bin"))
