"""Writes the importers' examples into a folder, as the fuzzer's seeds."""

import sys
from pathlib import Path

from examples import ONE_OF_EACH

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for name, text in ONE_OF_EACH.items():
    (folder / name).write_text(text, encoding="utf-8")
