"""Telling published parameters from others. The toy key stands in for a published one."""

import hashlib
import os
import struct

from harness import COULD_NOT_RUN, DONE, INVALID, PROGRAMS

from filecoin import (
    COUNTS_2KIB,
    PROVE,
    SEALED,
    VERIFY,
    FilecoinTest,
    key_name,
    toy_vk,
    write_hollow_params,
)

CHECK = ("filecoin", "check-params", "cache")
VARIABLE = "FIL_PROOFS_VERIFY_PRODUCTION_PARAMS"
FEW_POINTS = dict.fromkeys(COUNTS_2KIB, 3)
OTHER_VK = SEALED.with_suffix(".vk").read_bytes()


def digest(path):
    state = hashlib.blake2b()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            state.update(block)
    return state.hexdigest()[:32]


def flip_last_byte(path):
    with open(path, "r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\1")


class PublishedTest(FilecoinTest):
    def setUp(self):
        super().setUp()
        self.publish(FEW_POINTS)

    def publish(self, counts):
        write_hollow_params(self.params, counts)
        self.digests = {"PARAMS_DIGEST": digest(self.params), "VK_DIGEST": digest(self.vk)}

    def options(self, program="other-digests", **variables):
        variables |= self.digests | {"FIL_PROOFS_PARAMETER_CACHE": "cache"}
        return {"executable": PROGRAMS / program, "env": os.environ | variables}


class CheckParams(PublishedTest):
    def check(self, status, **options):
        result = self.run_program(*CHECK, **options or self.options())
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout.splitlines()

    def test_published_files_pass_and_the_missing_ones_are_listed(self):
        lines = self.check(DONE)
        self.assertEqual(
            lines[:4],
            [
                f"published: 2KiB PoRep, {self.params.name}",
                f"published: 2KiB PoRep, {self.vk.name}",
                "missing: PoRep .params for 8MiB, 512MiB, 32GiB, 64GiB",
                "missing: PoRep .vk for 8MiB, 512MiB, 32GiB, 64GiB",
            ],
        )
        self.assertIn("missing: WinningPoSt .vk for 2KiB, 8MiB, 512MiB, 32GiB, 64GiB", lines)
        self.assertEqual(len(lines), 10)

    def test_the_true_digests_do_not_pass_the_toy_key(self):
        lines = self.check(INVALID, **self.options("proofhouse"))
        for line, path in zip(lines, (self.params, self.vk)):
            self.assertEqual(line, f"for development, or damaged: 2KiB PoRep, {path.name}")

    def test_damage_is_found_anywhere(self):
        whole = self.params.read_bytes()
        for content in (whole[:-1] + b"\1", whole + b"\0", whole[:-1], toy_vk(), b"<html>", b""):
            self.params.write_bytes(content)
            lines = self.check(INVALID)
            self.assertEqual(lines[0], f"damaged: 2KiB PoRep, {self.params.name}")
            self.assertEqual(lines[1], f"published: 2KiB PoRep, {self.vk.name}")

    def test_a_published_file_under_another_name_does_not_pass(self):
        moved = self.vk.rename(self.cache / key_name("8MiB", "vk"))
        self.assertIn(f"damaged: 8MiB PoRep, {moved.name}", self.check(INVALID))

    def test_a_folder_without_parameters_does_not_pass(self):
        result = self.run_program("filecoin", "check-params", ".")
        self.assertEqual(result.returncode, INVALID)
        self.assertIn("has none of Filecoin's parameters", result.stderr)

    def test_what_cannot_be_read_is_an_error(self):
        self.refuses(("filecoin", "check-params", "absent"), "cannot read absent")
        self.refuses(("filecoin", "check-params", "c1.json"), "c1.json is not a folder")
        self.params.unlink()
        os.mkfifo(self.params)
        self.refuses(CHECK, "is not a regular file")


class Variable(PublishedTest):
    def test_verifying_needs_the_published_key(self):
        for value in ("", "0", "false", "Off", "NO"):
            self.assert_valid(**self.options("proofhouse", **{VARIABLE: value}))
        for value in ("1", "true", "ON", "Yes"):
            self.assert_valid(**self.options(**{VARIABLE: value}))
            real = self.options("proofhouse", **{VARIABLE: value})
            self.refuses(VERIFY, "is not the published PoRep key for 2KiB", VARIABLE, **real)
        self.refuses(VERIFY, f'{VARIABLE} is "2"', **self.options(**{VARIABLE: "2"}))

    def test_proving_needs_all_of_the_published_key(self):
        """The key's points are zeros, which is found only after its digest has passed."""
        self.publish(COUNTS_2KIB)
        required = {VARIABLE: "1"}
        self.refuses(PROVE, "is not the published", **self.options("proofhouse", **required))
        self.refuses(PROVE, "is all zeros", **self.options(**required))
        flip_last_byte(self.params)
        self.refuses(PROVE, "has another digest", **self.options(**required))


class StartUp(PublishedTest):
    def log(self, folder="cache", status=DONE, **variables):
        result = self.run_program(folder, **self.options("log-keys", **variables))
        self.assertEqual(result.returncode, status)
        return [line.removeprefix("proofhouse: ") for line in result.stderr.splitlines()]

    def test_a_published_key_and_the_missing_kinds(self):
        published, missing = self.log()
        self.assertEqual(published, f"the 2KiB PoRep key is published: {self.params.name}")
        start, kinds = missing.rsplit(": ", 1)
        self.assertEqual(start, "warning: missing keys for 2KiB sectors")
        self.assertCountEqual(kinds.split(", "), ("SnapDeals", "WindowPoSt", "WinningPoSt"))

    def test_keys_that_will_not_do(self):
        whole = self.params.read_bytes()
        for content, complaint in (
            (OTHER_VK + struct.pack(">I", 0) * 5, "the 2KiB PoRep key is for development"),
            (whole[:-1], "is truncated"),
            (toy_vk(), "is only a verifying key"),
            (b"<html>", "is a web page"),
        ):
            self.params.write_bytes(content)
            self.assertRegex(self.log()[0], f"^warning: .*{complaint}")
        self.assertIn("will be refused", self.log(**{VARIABLE: "1"})[-1])
        self.assertIn("must be 1 or 0", self.log(status=COULD_NOT_RUN, **{VARIABLE: "2"})[-1])

    def test_keys_under_other_names(self):
        moved = self.params.rename(self.cache / key_name("8MiB", "params"))
        self.assertIn("published 2KiB PoRep key has the name of the 8MiB PoRep key", self.log()[0])
        for name in ("seal.params", f"old-{self.params.name}"):
            moved = moved.rename(self.cache / name)
            published, missing = self.log()
            self.assertEqual(published, f"the 2KiB PoRep key is published: {name}")
            self.assertIn("no key has Filecoin's name", missing)
        moved.rename(self.cache / "v28-another-circuit.params")
        self.assertEqual(self.log(), [])

    def test_nothing_is_said_about_other_keys(self):
        self.write("other.params", b"something else")
        self.assertEqual(self.log(".", **{VARIABLE: "2"}), [])


class Info(PublishedTest):
    def info(self, path, program="proofhouse"):
        lines = self.succeeds("info", path, **self.options(program)).stdout.splitlines()
        return dict(line.split(": ", 1) for line in lines)

    def test_a_verifying_key(self):
        self.assertEqual(
            self.info(self.vk),
            {
                "format": "Filecoin verifying key (vk)",
                "curve": "BLS12-381",
                "kind": "PoRep",
                "sector size": "2KiB",
                "public inputs": "39",
                "published": "no, so the network accepts no proof under this key",
            },
        )
        self.write("renamed", toy_vk())
        self.assertEqual(self.info("renamed")["sector size"], "2KiB or 8MiB or 512MiB")
        published = self.info("renamed", "other-digests")
        self.assertEqual((published["sector size"], published["published"]), ("2KiB", "yes"))

    def test_parameters_are_known_by_their_counts(self):
        self.refuses(("info", self.params), "its counts fit PoRep at no sector size")
        write_hollow_params(self.cache / "renamed", COUNTS_2KIB)
        found = self.info("cache/renamed")
        self.assertEqual(found["format"], "Filecoin parameters (params)")
        self.assertEqual((found["sector size"], found["rows"]), ("2KiB", "2687961"))
        self.assertRegex(found["published"], "^no")
        self.assertRegex(self.info("cache/renamed", "other-digests")["published"], "^yes, by its")

    def test_other_keys_are_refused(self):
        self.write("other.vk", toy_vk(2))
        self.refuses(("info", "other.vk"), "for none of Filecoin's circuits")
        self.vk.write_bytes(toy_vk(2))
        self.refuses(("info", self.vk), "has 2 public inputs, which fits PoRep at no sector size")
        self.vk.write_bytes(toy_vk()[:-1])
        self.refuses(("info", self.vk), "is truncated")
