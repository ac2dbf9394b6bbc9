"""scripts/check_layers.py passes a small sound tree, and fails it after any one violation."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/check_layers.py"

SOUND = {
    "base/status.h": "#pragma once\ntypedef int status;",
    "field/fp.h": "#include PH_FIELD_HEADER",
    "circom/key.h": '#include "base/status.h"\n#include <stdio.h>',
    "circom/witness/run.h": '#include "circom/key.h"',
    "filecoin/tree.h": "typedef struct { int depth; } tree;",
    "engine/engine.h": '#include "circom/witness/run.h"',
    "assay/plan/plan.h": '#include "base/status.h"',
    "assay/record/record.h": '#include "assay/plan/plan.h"\nenum { tree };',
}


def check(more):
    with tempfile.TemporaryDirectory() as root:
        for name, text in (SOUND | more).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text + "\n")
        command = [sys.executable, SCRIPT, root, os.environ.get("CC", "cc")]
        return subprocess.run(command, capture_output=True, text=True)


class Layers(unittest.TestCase):
    def assert_fails(self, name, text, message):
        result = check({name: text})
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)

    def test_a_sound_tree_passes(self):
        result = check({})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_later_row_or_the_same_row_is_refused(self):
        for file, header, message in (
            ("base/a.c", '"engine/engine.h"', "base may not include engine"),
            ("base/a.c", '"../engine/engine.h"', "base may not include engine"),
            ("base/a.c", "<engine/engine.h>", "base may not include engine"),
            ("filecoin/porep/a.c", '"circom/witness/run.h"', "filecoin may not include circom"),
            ("assay/plan/a.c", '"assay/record/record.h"', "plan may not include assay/record"),
            ("assay/cli/a.c", '"circom/key.h"', "assay/cli may not include circom"),
            ("cli/a.c", '"assay/plan/plan.h"', "cli may not include assay/plan"),
        ):
            with self.subTest(file=file, header=header):
                self.assert_fails(file, f"#include {header}", message)

    def test_a_new_folder_needs_a_row(self):
        self.assert_fails("extra/a.c", "", "extra/a.c is in no layer")
        self.assert_fails("assay/extra/a.c", "", "assay/extra/a.c is in no layer")

    def test_subfolders_may_not_form_a_cycle(self):
        self.assert_fails("circom/a.c", '#include "circom/witness/run.h"', "in a cycle: circom")

    def test_the_judges_files_may_not_form_a_cycle(self):
        rules = {"assay/judge/a.h": "", "assay/judge/b.h": ""}
        rules["assay/judge/a.c"] = '#include "assay/judge/a.h"\n#include "assay/judge/b.h"'
        self.assertEqual(check(rules).returncode, 0)
        rules["assay/judge/b.c"] = '#include "assay/judge/a.h"'
        self.assertIn("include each other in a cycle", check(rules).stderr)

    def test_a_name_may_not_stand_for_two_things(self):
        clash = "typedef struct { int leaves; } tree;"
        self.assert_fails("farm/a.h", clash, "headers of the prover do not compile together")
        self.assert_fails("assay/git/a.h", clash, "headers of assay do not compile together")


if __name__ == "__main__":
    unittest.main()
