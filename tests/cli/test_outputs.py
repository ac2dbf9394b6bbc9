"""Outputs appear whole or not at all, and never on top of an input."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from harness import (
    EXPORT_VK,
    PROGRAMS,
    PROVE,
    SETUP,
    ProgramTest,
    finish,
    replacing,
    snapshot,
    start,
)

OUTPUTS = [
    (PROVE, "proof.json"),
    (PROVE, "public.json"),
    (EXPORT_VK, "vk.json"),
    (SETUP, "key.zkey"),
]


class Outputs(ProgramTest):
    def test_an_output_may_not_be_an_input_by_any_name(self):
        for command, output in OUTPUTS:
            source = self.folder / command[1]
            (self.folder / "soft").symlink_to(source)
            os.link(source, self.folder / "hard")
            for alias in (source.name, f"./{source.name}", str(source), "soft", "hard"):
                self.refuses(replacing(command, output, alias), source.name, "the same file")
            for link in ("soft", "hard"):
                (self.folder / link).unlink()

    def test_an_output_may_not_be_redirected_standard_input(self):
        with open(self.folder / "key.zkey", "rb") as key:
            self.refuses(("export-vk", "-", "key.zkey"), "the same file", stdin=key)

    def test_json_never_replaces_a_key_a_witness_or_a_circuit(self):
        for name in ("key.zkey", "witness.wtns", "circuit.r1cs"):
            self.write("other", self.read(name))
            self.refuses(replacing(PROVE, "public.json", "other"), "other is a", "replaced by JSON")
            self.refuses(replacing(EXPORT_VK, "vk.json", "other"), "replaced by JSON")
            self.refuses(("info", "key.zkey", "--trace", "other"), "replaced by JSON")

    def test_outputs_may_not_be_each_other(self):
        self.refuses((*PROVE[:3], "new.json", "./new.json"), "new.json", "the same file")
        for name in PROVE[1:]:
            self.refuses((*PROVE, "--trace", name), name, "the same file")

    def test_outputs_may_all_be_discarded(self):
        before = snapshot(self.folder)
        self.succeeds(*PROVE[:3], os.devnull, os.devnull, "--trace", os.devnull)
        self.assertEqual(snapshot(self.folder), before)

    def test_paths_that_cannot_be_written(self):
        (self.folder / "folder").mkdir()
        (self.folder / "loop").symlink_to("loop")
        causes = {
            "absent/out": "No such file",
            "absent/": "No such file",
            "folder": "Is a directory",
            "loop": "symbolic link",
            "n" * 300: "too long",
            "/dev/full": "No space left",
        }
        for command, output in OUTPUTS:
            for path, cause in causes.items():
                with self.subTest(output=output, path=path):
                    self.refuses(replacing(command, output, path), f"cannot write {path}", cause)

    def test_a_trace_that_cannot_be_opened_stops_the_command(self):
        self.refuses((*PROVE, "--trace", "absent/trace.json"), "absent/trace.json", "No such file")

    def test_a_read_only_output_is_kept(self):
        if os.geteuid() == 0:
            self.skipTest("permissions do not bind root")
        for command, output in OUTPUTS:
            (self.folder / output).chmod(0o444)
            self.refuses(command, output, "Permission denied")
            (self.folder / output).chmod(0o644)

    def test_a_disk_that_fills_up_part_way(self):
        def limit(process):  # Only once it runs, as sanitizers write files while they start.
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (300, 300))

        before = snapshot(self.folder)
        for command, output in ((PROVE, "proof.json"), (EXPORT_VK, "vk.json"), (SETUP, "key.zkey")):
            self.assert_complaint(self.run_held(command, command[1], limit), [output, "too large"])
            self.assertEqual(snapshot(self.folder), before)

    def is_writing(self, process):
        """Whether it has put bytes in a file of this folder that has no name."""
        for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                about = descriptor.stat()
                if descriptor.readlink().parent == self.folder.resolve() and about.st_nlink == 0:
                    return about.st_size > 0
        return False

    def test_a_killed_setup_leaves_nothing_behind(self):
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("the file system has no unnamed files")
        dense = [PROGRAMS / "dense", "bls12381", "16", "circuit.r1cs", os.devnull]
        subprocess.run(dense, cwd=self.folder, check=True)
        before = snapshot(self.folder)
        process = start(self.folder, *SETUP, "--threads=1")
        while process.poll() is None and not self.is_writing(process):
            time.sleep(0.005)
        process.kill()
        self.assertEqual(finish(process).returncode, -signal.SIGKILL)
        self.assertEqual(snapshot(self.folder), before)
