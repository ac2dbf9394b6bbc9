"""Runs proofhouse and its peers."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

PEERS = Path(__file__).resolve().parent
JS = PEERS / "js"
EVM = PEERS / "evm"
BIN = Path(os.environ.get("PROOFHOUSE_BIN", PEERS.parent / "build/release/bin"))
CURVES = ("bn128", "bls12381")


def run(*command: object, cwd: Path | None = None, check: bool = True) -> tuple[int, str]:
    """Returns the exit status, and standard output and error together."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if check and result.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} exited with {result.returncode}:\n{result.stdout}")
    return result.returncode, result.stdout


def proofhouse(*arguments: object, check: bool = True) -> tuple[int, str]:
    return run(BIN / "proofhouse", *arguments, check=check)


def node_modules(package: Path) -> Path:
    """A package's dependencies, installed on first use and after its lock file changes."""
    installed = package / "node_modules/.package-lock.json"
    if (
        not installed.exists()
        or installed.stat().st_mtime < (package / "package-lock.json").stat().st_mtime
    ):
        print(f"Installing the packages of {package} with npm", flush=True)
        run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=package)
    return package / "node_modules"


def node_program(name: str) -> Path:
    """The path of snarkjs or circom2."""
    return node_modules(JS) / ".bin" / name


def snarkjs(*arguments: object, check: bool = True) -> tuple[int, str]:
    return run(node_program("snarkjs"), *arguments, check=check)


def rapidsnark(program: str) -> Path | None:
    """`prover` or `verifier`, if RAPIDSNARK names the prover or the folder that holds both."""
    given = os.environ.get("RAPIDSNARK")
    if not given:
        return None
    path = Path(given).resolve()
    if not path.exists():
        raise RuntimeError(f"RAPIDSNARK is {given}, which does not exist")
    if program == "prover" and path.is_file():
        return path
    path = (path if path.is_dir() else path.parent) / program
    return path if path.exists() else None


def earlier_build() -> Path | None:
    """The bin folder of another build of proofhouse, if PROOFHOUSE_BASELINE names one."""
    given = os.environ.get("PROOFHOUSE_BASELINE")
    if not given:
        return None
    if not Path(given, "proofhouse").is_file():
        raise RuntimeError(f"PROOFHOUSE_BASELINE is {given}, which has no proofhouse in it")
    return Path(given).resolve()
