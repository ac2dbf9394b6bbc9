"""Installs the bindings in the benchmarks' folder, each with a program that times it."""

from __future__ import annotations

import shutil
from pathlib import Path

from semaphore import install_semaphore
from tools import BIN, PEERS, run

BINDINGS = PEERS.parent / "bindings"
PACKAGES = BIN.parents[1] / "bindings"


def provide_packages(plan: str, work: Path) -> str | None:
    """Returns what is missing, if anything is."""
    tarball, wheel = (next(PACKAGES.glob(pattern), None) for pattern in ("*.tgz", "*.whl"))
    if not tarball or not wheel:
        return "`make bindings` has not been run"
    if plan == "semaphore":
        install_semaphore(work / "on-snarkjs", None)
        install_semaphore(work / "on-proofhouse", tarball)
        return None
    if not shutil.which("go") or not shutil.which("cargo"):
        return "it needs Go and Rust"
    folder = work / "bindings"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(PEERS / "bindings", folder)
    run("npm", "install", "--prefix", folder, tarball)
    run("python3", "-m", "venv", folder)
    run(folder / "bin/pip", "install", wheel)
    run("cmake", "--install", BIN.parent, "--prefix", folder)
    found = ("env", f"PKG_CONFIG_PATH={folder}/lib/pkgconfig")
    # Without -a, Go would reuse a program that was linked to an earlier library.
    run(*found, "go", "build", "-a", "-o", folder / "go", "./internal/rate", cwd=BINDINGS / "go")
    cargo = ("cargo", "build", "--release", "--locked", "--example", "rate", "--target-dir", folder)
    run(*found, *cargo, cwd=BINDINGS / "rust")
    return None
