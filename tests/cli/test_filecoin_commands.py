"""The filecoin commands' arguments and outputs, and samples of each size."""

import json
import os
import pty
import re

from harness import COULD_NOT_RUN, replacing

from filecoin import (
    COUNTS_2KIB,
    PROVE,
    SYNTH,
    VERIFY,
    FilecoinTest,
    key_name,
    levels,
    partitions,
    public_inputs,
    sealed,
    toy_proof,
    toy_vk,
    unwrap,
    write_hollow_params,
)

NAMES = ["prove", "verify", "setup", "shape", "sample", "synth", "check-params"]


def sample(size, path="sample.json"):
    return ("filecoin", "sample", size, path)


class Arguments(FilecoinTest):
    def test_help(self):
        family = self.succeeds("filecoin", "--help").stdout
        self.assertEqual(
            re.findall(r"^  proofhouse (\w+ [\w-]+)", family, re.M),
            [f"filecoin {name}" for name in NAMES],
        )
        self.assertNotIn("--force", family)
        bare = self.run_program("filecoin")
        self.assertEqual((bare.returncode, bare.stdout, bare.stderr), (COULD_NOT_RUN, "", family))
        for name in NAMES:
            text = self.succeeds("help", "filecoin", name).stdout
            self.assertIn(f"Usage: proofhouse filecoin {name} ", text)
            self.assertEqual("--public" in text, name == "prove")

    def test_the_examples_in_the_help_are_well_formed(self):
        """Some are too slow to run. A bad back end stops them once their arguments have passed."""
        examples = re.findall(r"^  proofhouse (filecoin .+)$", self.succeeds("--help").stdout, re.M)
        self.assertEqual(len(examples), len(NAMES))
        for example in examples:
            self.refuses((*example.split(), "--backend=none"), 'no back end "none"')

    def test_mistakes_are_named(self):
        mistakes = {
            ("filecoin", "info", "c1.json"): 'no command "filecoin info"',
            PROVE[:-1]: "Usage: proofhouse filecoin prove INPUT.json PROOF.bin",
            (*PROVE, "--check"): "filecoin prove has no option --check",
            ("info", "c1.json", "--partition=0"): "info has no option --partition",
            ("filecoin", "setup", "2KiB", "cache", "--force"): "has no option --force",
            ("filecoin", "setup", "2KiB", ""): "needs a folder",
            ("filecoin", "setup", "2KiB", "-"): "needs a folder",
            ("filecoin", "setup", "2KiB", "c1.json"): "Not a directory",
            ("filecoin", "setup", "new", "2KiB"): '"new" is no sector size',
            (*PROVE, "--params"): "--params needs a value",
        }
        for size in ("", "2", "2KB", "4KiB", "2KiBs"):
            mistakes[sample(size)] = f'"{size}" is no sector size. They are 2KiB,'
        for number in ("1", "-1", "0x0", str(2**32)):
            mistakes[(*SYNTH, "--partition", number)] = f'there is no partition "{number}"'
        for command, cause in mistakes.items():
            with self.subTest(command=command):
                self.refuses(command, cause)


class Outputs(FilecoinTest):
    def setUp(self):
        super().setUp()
        write_hollow_params(self.params, COUNTS_2KIB)

    def commands_that_write(self, path):
        yield replacing(PROVE, "proof.bin", path)
        yield (*PROVE, "--public", path)
        yield (*PROVE, "--trace", path)

    def test_none_lands_on_an_input_or_another_output(self):
        (self.folder / "link").symlink_to("c1.json")
        for path in ("c1.json", "cache/../c1.json", "link"):
            for command in self.commands_that_write(path):
                self.refuses(command, "are the same file")
        self.refuses((*PROVE, "--public", "./proof.bin"), "are the same file")
        self.refuses((*PROVE, "--public", "new", "--trace", "new"), "are the same file")
        self.refuses((*VERIFY, "--trace", "proof.bin"), "are the same file")

    def test_none_lands_on_parameters(self):
        for command in self.commands_that_write(self.params):
            self.refuses((*command, "--params", self.params), "are the same file")
        for path in (self.params, self.vk):
            for command in (*self.commands_that_write(path), sample("2KiB", path)):
                self.refuses(command, "is a Filecoin key", "would be replaced")

    def test_none_lands_on_another_sectors_phase_1(self):
        indented = json.dumps(sealed(), indent=8, sort_keys=True).encode()
        for content in (self.read("c1.json"), indented):
            self.write("other.json", content)
            for command in (*self.commands_that_write("other.json"), sample("2KiB", "other.json")):
                self.refuses(command, "other.json is an output of seal commit phase 1")
        self.refuses(replacing(PROVE, "proof.bin", "vk.json"), "is JSON", "replaced by a proof")

    def test_a_proof_is_not_written_to_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.refuses(replacing(PROVE, "proof.bin", "-"), "is a terminal", stdout=terminal)

    def test_one_that_cannot_be_written_is_found_before_the_key_is_read(self):
        for command in self.commands_that_write("absent/file"):
            self.refuses(command, "cannot write absent/file")


class Samples(FilecoinTest):
    def test_a_sample_is_repeatable_and_says_that_it_is_made_up(self):
        self.assertIn("made up", self.succeeds(*sample("8MiB")).stderr)
        self.succeeds(*sample("2KiB"))
        self.assertIn("Made up", self.read_json("sample.json")["Comment"])
        for size in ("2 kib", "2K", "2048"):
            self.assertEqual(
                self.succeeds(*sample(size, "-")).stdout.encode(), self.read("sample.json")
            )

    def test_small_samples_satisfy_their_circuits(self):
        for size, rows in (("2KiB", "2,687,961"), ("8MiB", "3,844,969"), ("512MiB", "4,423,473")):
            text = self.succeeds(*sample(size, "-")).stdout.encode()
            report = self.succeeds("filecoin", "synth", "-", feed=text).stdout
            self.assertRegex(report, rf"\Apartition 0: {rows} rows, synthesis: [\d.]+ s\n\Z")

    def test_ten_partitions(self):
        self.succeeds(*sample("32GiB"))
        phase1 = json.loads(unwrap(self.read("sample.json")))
        (self.folder / "sample.json").replace(self.folder / "c1.json")
        (self.cache / key_name("32GiB", "vk")).write_bytes(toy_vk(327))
        proofs = [toy_proof(public_inputs(phase1, k)) for k in range(10)]
        self.write("proof.bin", b"".join([*proofs[:9], proofs[8]]))
        self.rejects(VERIFY, "invalid in partition 9")
        self.assert_valid((*VERIFY, "--partition", "8"))
        self.write("proof.bin", proofs[9])
        self.assert_valid((*VERIFY, "--partition", "9"))

        levels(partitions(phase1)[7][1]["comm_r_last_proof"])[-1]["hashes"][0][0] ^= 1
        self.write("c1.json", phase1)
        self.rejects((*SYNTH, "--partition=7"), "partition 7, challenge 1: ", "comm_r_last_proof")
