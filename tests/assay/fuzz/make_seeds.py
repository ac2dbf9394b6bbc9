"""Writes the importers' examples and real outputs into a folder, as the fuzzer's seeds."""

import shutil
import sys
from pathlib import Path

import examples

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for name, text in examples.ONE_OF_EACH.items():
    (folder / name).write_text(text, encoding="utf-8")
for path in (Path(examples.__file__).parent / "real").glob("*.*"):
    shutil.copy(path, folder)
