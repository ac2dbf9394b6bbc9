"""Writes each fuzz target's seeds into FOLDER/TARGET, with the help of tests/cli."""

import base64
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from ceremony import BEACON, CONTRIBUTE, ceremony_files, powers
from container import Container
from curves import BN254, CURVES
from harness import CHECK, EXPORT_VK, PROVE, SETUP, VERIFY, sample_files
from json_key import json_key

import filecoin

SAMPLE_FILES = {
    "zkey": "key.zkey",
    "wtns": "witness.wtns",
    "r1cs": "circuit.r1cs",
    "vk": "vk.json",
    "proof": "proof.json",
    "public": "public.json",
}
OPTIONS = ("--threads", "2", "--backend=auto", "--trace", "-", "--timings", "--")


def filecoin_seeds():
    wrapper = filecoin.SEALED.read_bytes()
    bare = filecoin.unwrap(wrapper)
    yield "phase1", "wrapper", wrapper
    yield "phase1", "bare", bare
    yield "phase1", "miner", filecoin.miners_sector("V1_1_Feat_SyntheticPoRep")
    yield "phase1", "bincode", filecoin.sealed_in_bincode()[:256]
    yield "phase1", "unnamed", bare.replace(b"registered_proof", b"other")
    yield "phase1", "short", b'{"Phase1Out":"%s"}' % base64.b64encode(b'{"vanilla_proofs":[[{}]]}')
    yield "base64", "lines", base64.encodebytes(bytes(range(0, 256, 3)))
    vk = filecoin.toy_vk(1)
    arrays = (struct.pack(">I", 1) + point for point in [vk[:96]] * 4 + [vk[192:384]])
    yield "params", "vk", vk
    yield "params", "params", vk + b"".join(arrays)
    yield "filecoin_proof", "toy", filecoin.toy_proof([])
    words = ("proofhouse", *filecoin.PROVE, "--params=a", "--public", "b", "--partition", "0")
    yield "arguments", "filecoin-prove", "\n".join(words).encode()
    yield "arguments", "filecoin-sample", b"proofhouse\nfilecoin\nsample\n2KiB\n-"


def post_seeds():
    for name in ("window-full", "window-v1-second", "winning"):
        request = json.loads(filecoin.SEALED.with_name(f"{name}.json").read_bytes())
        proofs = list(map(base64.b64decode, request["vanilla_proofs"]))
        header = bytes([request["registered_proof"], request["partition_index"], len(proofs)])
        yield "post", name, header + bytes.fromhex(request["randomness"]) + b"".join(proofs)


def snap_seeds():
    request = json.loads(filecoin.SEALED.with_name("snap-2KiB.json").read_bytes())
    commitments = "".join(request[f"comm_{tree}"] for tree in ("r_old", "d_new", "r_new"))
    proof = base64.b64decode(request["vanilla_proofs"][0])
    yield "snap", "2KiB", b"\0" + bytes.fromhex(commitments) + proof


def farm_seeds():
    payload = {"name": "input", "size": 1, "digest": "00"}
    members = {
        **{"version": 1, "circuit": "a", "fingerprint": "0", "kind": "wtns", "priority": "low"},
        **{"input": payload, "ack_wait": 1, "note": "claim", "attempt": "a", "answer": "go"},
        **{"id": "a", "name": "a", "release": "1", "tasks": {"front.job.0": True}},
        "refusals": {"queue": {"standing": "sick", "cause": "why"}},
        "times": {"proving": 0.5},
    }
    details = {"proved": {"proof": "00ff", "public": "[]"}, "failed": "why", "spilled": payload}
    for outcome, detail in details.items():
        yield "farm", outcome, json.dumps(dict(members, outcome=outcome, detail=detail)).encode()
    yield "farm", "subject", b"farm.work.low.front.job.0"


def grpc_seeds():
    small = b"\x0a\x02id\x20\x0a\x28\x03\xa0\x01\x07\xa8\x01\xe8\x07\xb2\x01\x20" + bytes(32)
    for kind in range(1, 5):
        submit = bytes([0x10, kind]) + small + b"\x52\x01a\x5a\x02bc\x5a\x01d"
        message = bytes([0x0A, len(submit)]) + submit
        yield "grpc", f"kind-{kind}", struct.pack(">BI", 0, len(message)) + message
    yield "grpc", "timeout", b"1799998m"
    yield "grpc", "type", b"application/grpc+proto"
    yield "grpc", "networks", b"192.0.2.0/24, 2001:db8::/32,127.0.0.1"
    config = (
        b'[daemon]\nlisten = "127.0.0.1:9820" # A comment.\n[gpus]\ndevices = [0,\n 1_0]\n',
        b"memory = { total_budget = '200GiB', 'safety_margin' = \"\\u0035MB\" }\n",
        b"pipeline.enabled = true\n[scheduler]\nmax_batch_size = 0x2\nother = [[1.5]]\n",
    )
    for k, text in enumerate(config):
        yield "cuzk_config", str(k), text


def recorded_tape(module, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input.json").write_bytes(text)
        program = Path(os.environ["PROOFHOUSE_BIN"], "proofhouse")
        subprocess.run(
            [program, "wtns", "calculate", module, "input.json", "witness.wtns"],
            cwd=folder,
            env=dict(os.environ, XDG_CACHE_HOME=folder),
            check=True,
        )
        (tape,) = Path(folder).rglob("*.tape")
        return tape.read_bytes()


def generator_seeds():
    circuits = Path(__file__).resolve().parent.parent / "witness/circuits"
    for name in ("branches", "branches-old", "limits", "stale_call"):
        yield "wasm", name, (circuits / f"{name}.wasm").read_bytes()
    plain = b'{"a": 12, "b": 8, "c": [4, 1]}'
    yield "tape", "branches", recorded_tape(circuits / "branches.wasm", plain)
    yield "inputs", "plain", plain
    yield "inputs", "utf16", plain.decode().encode("utf-16")
    yield "inputs", "spellings", b'{"c": [["0x1f"], [true]], "a": "-0b1", "b": %d}' % 7**99
    yield "inputs", "bus", b'{"p": [[{"x": [], "q": {"y": [[]]}}]], "a": null}'
    symbols = (circuits / "branches.sym").read_text()
    yield "sym", "branches", symbols.encode()
    yield "sym", "utf16", symbols.replace("\n", "\r\n").encode("utf-16")
    yield "sym", "long", (symbols * 20).encode()


def seeds():
    yield from generator_seeds()
    yield from grpc_seeds()
    yield from farm_seeds()
    yield from filecoin_seeds()
    yield from post_seeds()
    yield from snap_seeds()
    yield "arguments", "contribute", "\n".join(("proofhouse", *CONTRIBUTE, "-name=a")).encode()
    yield "arguments", "beacon", "\n".join(("proofhouse", *BEACON)).encode()
    early = json_key(Container.parse(sample_files(BN254)["key.zkey"]))
    yield "json_key", "sample", json.dumps(early).encode()
    yield "wtns", "list", json.dumps(["1"] * early["nVars"]).encode()
    for curve in CURVES:
        final = Container.parse(ceremony_files(curve)["final.zkey"])
        yield "history", curve.circom_name, final.sections[10]
        yield "ptau", curve.circom_name, powers(curve, 3, "beacon")
        for target, name in SAMPLE_FILES.items():
            data = sample_files(curve)[name]
            yield target, curve.circom_name, data
            if name.endswith(".json"):
                yield target, f"{curve.circom_name}-utf16", data.decode().encode("utf-16")
        for label, numeral in (("decimal", str(curve.q)), ("hexadecimal", f" {curve.r:#x} ")):
            yield "numeral", f"{curve.circom_name}-{label}", numeral.encode()
    for command in (SETUP, EXPORT_VK, PROVE, VERIFY, CHECK, ("help", "info", "--version")):
        yield "arguments", command[0], "\n".join(("proofhouse", *command, *OPTIONS)).encode()


if __name__ == "__main__":
    fresh = list(seeds())
    for target, _, _ in fresh:  # libFuzzer adds what it finds, which would crowd out the next run.
        shutil.rmtree(Path(sys.argv[1], target), ignore_errors=True)
    for target, name, data in fresh:
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
