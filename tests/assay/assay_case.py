"""Runs assay in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ACCEPT, REJECT, COULD_NOT_RUN, UNPROVEN, INTERRUPTED = 0, 1, 2, 3, 130


class AssayCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder, state, self.temporary = (
            Path(scratch.name, n) for n in ("work", "state", "tmp")
        )
        for folder in (self.folder, state, self.temporary):
            folder.mkdir()
        self.environment = {
            **os.environ,
            "XDG_STATE_HOME": str(state),
            "TMPDIR": str(self.temporary),
        }

    def start(self, *arguments, **options):
        settings = {"cwd": self.folder, "env": self.environment, "text": True}
        settings |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        return subprocess.Popen([os.environ["ASSAY"], *map(str, arguments)], **settings)

    def assay(self, status, *arguments, **options):
        """Checks the exit status, unless it is None. Returns all that was printed, on one line."""
        process = self.start(*arguments, **options)
        output, _ = process.communicate()
        self.assertIn(process.returncode, range(4) if status is None else [status], output)
        return " ".join(output.split())

    def cases(self, status, *arguments, **options):
        """The cases of the record that the command exports."""
        self.assay(status, *arguments, "--export-json", "record.json", **options)
        return self.read_json("record.json")["cases"]

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
