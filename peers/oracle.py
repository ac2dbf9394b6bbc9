"""Builds and runs filecoin-oracle, the program in rust/."""

from __future__ import annotations

import functools
import os
import subprocess
from pathlib import Path

from tools import BIN, PEERS, run

# Parameters made by Rust take tens of minutes, so they are kept between runs.
WORK = BIN.parent.parent / "filecoin"


@functools.cache
def oracle_program() -> Path:
    target = Path(os.environ.get("CARGO_TARGET_DIR", WORK / "cargo")).resolve()
    command = ["cargo", "build", "--release", "--locked", "--quiet", "--target-dir", str(target)]
    subprocess.run(command, cwd=PEERS / "rust", check=True)
    return target / "release/filecoin-oracle"


def caches(parameters: Path) -> dict[str, str]:
    return {
        "FIL_PROOFS_PARAMETER_CACHE": str(parameters),
        "FIL_PROOFS_PARENT_CACHE": str(WORK / "parents"),
    }


def oracle(*arguments: object, parameters: Path = WORK, check: bool = True) -> tuple[int, str]:
    settings = (f"{name}={value}" for name, value in caches(parameters).items())
    return run("env", *settings, oracle_program(), *arguments, check=check)
