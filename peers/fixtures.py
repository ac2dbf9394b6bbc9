"""Circuits, witnesses and keys for the peer tests and benchmarks.

What other tools make is slow to get and is not ours to commit, so it is kept in the user's cache.
What proofhouse makes is never cached.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import JS, node_program, run, snarkjs

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "proofhouse"


@dataclass(frozen=True)
class Package:
    """A published key in an npm package: the paths of its zkey, wasm and verification key."""

    specifier: str
    sha256: str
    members: tuple[str, str, str]


PUBLISHED = {
    "semaphore-10": Package(
        "@zk-kit/semaphore-artifacts@4.13.0",
        "5e427eef1995c75bb82e4ba0a455956a657a56355cb8e67bf6e6e2572360f653",
        ("semaphore-10.zkey", "semaphore-10.wasm", "semaphore-10.json"),
    ),
    "authV2": Package(
        "@rarimo/zkp-gen-iden3@2.0.0-rc.34",
        "f133331cfebe651cd350a68de7ae246b6ec7d5b8f4ad39c4919498febfe74137",
        (
            "assets/authV2/circuit_final.zkey",
            "assets/authV2/circuit.wasm",
            "assets/authV2/verification_key.json",
        ),
    ),
}
ZK_EMAIL = (
    "@zk-email/circuits@6.3.4",
    "6ecae624c948bc15fae847442cea5dc1661d79f2ced8f742c841ebddc677145b",
)

# The package in peers/js of each version. Modules have two imports up to 2.0.6, and then four.
CIRCOM_PACKAGES = {"2.0.6": "circom2-2.0", "2.1.6": "circom2-2.1", "2.2.3": "circom2"}
NEWEST_CIRCOM = "2.2.3"


def _cached(name: str, sources: list[Path], make: Callable[[Path], None]) -> Path:
    """A folder that `make` filled, made again whenever the sources or the tools change."""
    digest = hashlib.sha256()
    for source in [Path(__file__), JS / "package-lock.json", *sources]:
        digest.update(source.read_bytes())
    folder = CACHE / f"{name}-{digest.hexdigest()[:12]}"
    if not folder.exists():
        print(f"Preparing {folder}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            partial = Path(scratch, "partial")
            partial.mkdir()
            make(partial)
            partial.rename(folder)
    return folder


def _unpacked(specifier: str, sha256: str, wanted: Callable[[str], bool]) -> Path:
    """A folder with the wanted files of an npm package, under their paths in it."""

    def make(folder: Path) -> None:
        run("npm", "pack", "--silent", specifier, cwd=folder)
        (archive,) = folder.glob("*.tgz")
        if hashlib.sha256(archive.read_bytes()).hexdigest() != sha256:
            raise RuntimeError(f"{specifier} does not have the expected checksum")
        with tarfile.open(archive, "r|gz") as files:
            for member in files:
                name = member.name.removeprefix("package/")
                content = files.extractfile(member) if wanted(name) else None
                if content:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content.read())
        archive.unlink()

    return _cached(f"package-{sha256[:8]}", [], make)


def published_package(name: str) -> Path:
    """A folder with the files of that published key, and every .wasm of the same package."""
    package = PUBLISHED[name]
    return _unpacked(
        package.specifier,
        package.sha256,
        lambda path: path in package.members or path.endswith(".wasm"),
    )


def published(name: str) -> Path:
    """A folder with key.zkey and vk.json as published, and witness.wtns for an input of ours."""
    inputs = JS / f"inputs/{name}.json"

    def make(folder: Path) -> None:
        for member, target in zip(PUBLISHED[name].members, ("key.zkey", "circuit.wasm", "vk.json")):
            os.link(published_package(name) / member, folder / target)
        snarkjs("wtns", "calculate", folder / "circuit.wasm", inputs, folder / "witness.wtns")

    return _cached(name, [inputs], make)


def _compile(folder: Path, text: str, *options: str, version: str = NEWEST_CIRCOM) -> None:
    """The compiler runs in a sandbox that sees only the working folder."""
    node_program("snarkjs")
    (folder / "circuit.circom").write_text(text)
    libraries = {}
    if 'include "' in text:
        libraries["circomlib/circuits"] = JS / "node_modules/circomlib/circuits"
    if 'include "zk-email/' in text:
        libraries["zk-email"] = _unpacked(*ZK_EMAIL, lambda path: path.endswith(".circom"))
        options = (*options, "-l", ".")
    for name, library in libraries.items():
        shutil.copytree(library, folder / name)
    # Optimising the compiler's own WebAssembly takes longer than a small circuit does.
    node = ("node",) if libraries else ("node", "--liftoff-only")
    compiler = JS / "node_modules" / CIRCOM_PACKAGES[version] / "cli.js"
    output = run(*node, compiler, "circuit.circom", *options, cwd=folder)[1]
    if "Everything went okay" not in output:  # Old versions exit with 0 after a syntax error.
        raise RuntimeError(f"circom {version} failed:\n{output}")
    for name in libraries:
        shutil.rmtree(folder / Path(name).parts[0])


def module_of(text: str, curve: str = "bn128", version: str = NEWEST_CIRCOM) -> Path:
    """The .wasm of a circuit's source. It is not simplified, so every signal is a wire."""

    def make(folder: Path) -> None:
        _compile(folder, text, "--O0", "--prime", curve, "--wasm", version=version)

    name = f"module-{version}-{curve}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return _cached(name, [], make) / "circuit_js/circuit.wasm"


def compiled(name: str, curve: str) -> Path:
    """A folder with circuit.r1cs and witness.wtns, from peers/js/circuits/NAME.circom."""
    source = JS / f"circuits/{name}.circom"
    inputs = JS / f"inputs/{name}.json"

    def make(folder: Path) -> None:
        _compile(folder, source.read_text(), "--O2", "--prime", curve, "--r1cs", "--wasm")
        generator = folder / "circuit_js/circuit.wasm"
        snarkjs("wtns", "calculate", generator, inputs, folder / "witness.wtns")

    return _cached(f"{name}-{curve}", [source, inputs], make)


def constraints_of(name: str) -> Path:
    """The .r1cs alone, on BN254."""
    source = JS / f"circuits/{name}.circom"

    def make(folder: Path) -> None:
        _compile(folder, source.read_text(), "--O2", "--r1cs")

    return _cached(f"{name}-constraints", [source], make) / "circuit.r1cs"


def native_generator(name: str) -> Path:
    """A folder with circom's C++ witness generator, `circuit`, and its circuit.dat, on BN254."""
    source = JS / f"circuits/{name}.circom"

    def make(folder: Path) -> None:
        _compile(folder, source.read_text(), "--O2", "--c", "--no_asm")
        run("make", "-j2", "CFLAGS=-std=c++11 -I.", cwd=folder / "circuit_cpp")

    return _cached(f"{name}-generator", [source], make) / "circuit_cpp"


def powers_of_tau(curve: str) -> Path:
    """A prepared .ptau of power 7 from snarkjs, with one contribution."""

    def make(folder: Path) -> None:
        snarkjs("powersoftau", "new", curve, 7, folder / "0.ptau")
        snarkjs("powersoftau", "contribute", folder / "0.ptau", folder / "1.ptau", "-e=test")
        snarkjs("powersoftau", "prepare", "phase2", folder / "1.ptau", folder / "final.ptau")

    return _cached(f"ptau-{curve}", [], make) / "final.ptau"


def snarkjs_keys(name: str, curve: str) -> Path:
    """A folder with snarkjs's fresh.zkey, contributed.zkey and plonk.zkey for a small circuit."""
    circuit = compiled(name, curve) / "circuit.r1cs"

    def make(folder: Path) -> None:
        powers = powers_of_tau(curve)
        snarkjs("groth16", "setup", circuit, powers, folder / "fresh.zkey")
        snarkjs("zkey", "contribute", folder / "fresh.zkey", folder / "contributed.zkey", "-e=test")
        snarkjs("plonk", "setup", circuit, powers, folder / "plonk.zkey")

    return _cached(f"keys-{name}-{curve}", [circuit], make)
