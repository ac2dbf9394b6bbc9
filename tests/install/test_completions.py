"""Presses Tab in real shells, on a terminal."""

import os
import pty
import re
import select
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["PROOFHOUSE_BUILD"], "bin")
SCRIPTS = Path(__file__).resolve().parents[2] / "completions"
PROGRAMS = [name for name in ("proofhouse", "assay") if (BIN / name).exists()]
PATIENCE = 60

COMPLETED = {
    "proofhouse grot": "proofhouse groth16",
    "proofhouse groth16 f": "proofhouse groth16 fullprove",
    "proofhouse zkey export verif": "proofhouse zkey export verificationkey",
    "proofhouse zkey verify ini": "proofhouse zkey verify init",
    "proofhouse zkey verify cir": "proofhouse zkey verify circuit.r1cs",
    "proofhouse help filecoin sy": "proofhouse help filecoin synth",
    "proofhouse prove my": "proofhouse prove my key.zkey",
    "proofhouse prove --threads=2 a --mem": "proofhouse prove --threads=2 a --memory-limit",
    "proofhouse verify --mem": "proofhouse verify --mem",
}
if (BIN / "proofhouse-service").exists():
    COMPLETED["proofhouse submit --pri"] = "proofhouse submit --priority"
if "assay" in PROGRAMS:
    COMPLETED["assay compare 'a --b' c --export-h"] = "assay compare a --b c --export-html"


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


class Completions(unittest.TestCase):
    def check(self, shell, start):
        """Each line is completed, and then run as the arguments of echo."""
        typed = "".join(f"{line}\t\x01echo RESULT: \n" for line in COMPLETED)
        with tempfile.TemporaryDirectory() as home:
            for name in ("circuit.r1cs", "my key.zkey"):
                Path(home, name).touch()
            ours, theirs = pty.openpty()
            environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": home, "TERM": "vt100"}
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
            process = subprocess.Popen(
                shell, cwd=home, env=environment, start_new_session=True, **streams
            )
            self.addCleanup(process.wait)
            self.addCleanup(process.kill)
            for descriptor in (ours, theirs):
                self.addCleanup(os.close, descriptor)
            self.type(ours, f"{start}; PS1='READY''> '\n")
            said = "".join(self.type(ours, line) for line in typed.splitlines(keepends=True))
        results = re.findall(r"(?<!echo )RESULT: (\w[^\r\x1b]*)\r\n", said)
        self.assertEqual(results, list(COMPLETED.values()))

    def type(self, terminal, line):
        os.write(terminal, line.encode())
        said = ""
        while not re.search(r"\n[^\n]*READY> [^\n]*\Z", said):
            self.assertTrue(select.select([terminal], [], [], PATIENCE)[0], said)
            said += os.read(terminal, 4096).decode()
        return said

    def test_bash(self):
        start = f"stty cols 200; source '{SCRIPTS}/proofhouse.bash'"
        self.check(["bash", "--norc", "-i"], start)

    @unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
    def test_zsh(self):
        start = f"COLUMNS=200; bindkey -e; fpath+=('{SCRIPTS}'); autoload compinit; compinit -u"
        self.check(["zsh", "--no-rcs", "-i"], start)

    def test_every_command_offers_the_options_of_its_help(self):
        def offered(*words):
            lines = output(BIN / words[0], "__complete", *words[1:]).splitlines()
            return {line.split("\t")[0] for line in lines}

        commands, unfinished = [], [(program,) for program in PROGRAMS]
        while unfinished:
            words = unfinished.pop()
            found = offered(*words)
            unfinished += [(*words, word) for word in found if word[0] not in "-*"]
            if "*" in found:
                commands.append(words)
                text = output(BIN / words[0], *words[1:], "--help").partition("\nOptions:\n")[2]
                listed = set(re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", text, re.M))
                self.assertEqual({word for word in found if word[0] == "-"}, {*listed, "--help"})
        self.assertGreater(len(commands), 30)


if __name__ == "__main__":
    unittest.main()
