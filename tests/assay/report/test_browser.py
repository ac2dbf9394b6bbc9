"""Loads the HTML report in Chromium."""

import os
import re
import shutil
import subprocess
import unittest

from assay_case import ACCEPT
from written_record import RecordCase, hostile, sweep


@unittest.skipUnless(shutil.which("chromium"), "chromium is not on PATH")
class Browser(RecordCase):
    def test_the_page_has_its_plots_and_runs_nothing(self):
        self.export(ACCEPT, "html", sweep(), hostile())
        command = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking"]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        command += [f"--user-data-dir={self.folder / 'profile'}", "--dump-dom"]
        loaded = subprocess.run(
            [*command, (self.folder / "out.html").as_uri()],
            capture_output=True,
            text=True,
            check=False,
        )
        page = loaded.stdout
        self.assertIn("<title>assay report</title>", page, loaded.stderr)
        self.assertNotRegex(
            page, r"<(script|img|link)\b|<a (?!href=\"#case-\d\")|=\"[^\"<>]*\b(nan|inf)\b"
        )
        self.assertEqual(page.count("<figure"), page.count("</p></figure>"))
        self.assertEqual(
            re.findall("<figcaption>(.*?)</figcaption><svg", page)[:5],
            [
                "Samples of wall",
                "Distribution of the samples",
                "95% interval of the change in wall",
                "Memory over the run with the highest peak",
                "Peak memory of the steps that completed",
            ],
        )
