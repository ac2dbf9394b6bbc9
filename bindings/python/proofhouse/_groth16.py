"""Proving, verifying and computing witnesses."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable
from typing import Any, TypedDict

from . import _native
from ._call import Cancellation, run
from ._errors import ProofhouseError, Status, check
from ._inputs import Document, File, file_input, json_input
from ._native import library
from ._resources import Context, Key, WitnessGenerator, context_for, generator_for, key_for


class Proof(TypedDict):
    """snarkjs's proof.json."""

    pi_a: list[str]
    pi_b: list[list[str]]
    pi_c: list[str]
    protocol: str
    curve: str


def _documents(count: int, function: Callable[..., int], *arguments: object) -> tuple[Any, ...]:
    """Calls a function whose first arguments receive JSON texts, and whose last is the error."""
    texts, error = [ctypes.c_void_p() for _ in range(count)], _native.Error()
    try:
        check(function(*texts, *arguments, error), error)
        return tuple(json.loads(ctypes.string_at(text)) for text in texts)
    finally:
        for text in texts:
            library.proofhouse_free(text)


def full_prove(
    inputs: Document,
    wasm: File | WitnessGenerator,
    zkey: File | Key,
    *,
    context: Context | None = None,
    cancel: Cancellation | None = None,
) -> tuple[Proof, list[str]]:
    """Computes the witness and proves it. Returns the verified proof and the public signals."""
    signals = json_input(inputs, "the input")
    generator, key = generator_for(wasm, context, cancel), key_for(zkey, context, cancel)
    return run(
        lambda monitor: _documents(
            2, library.proofhouse_fullprove, key.pointer, generator.pointer, signals, monitor
        ),
        cancel,
    )


def prove(
    zkey: File | Key,
    wtns: File,
    *,
    context: Context | None = None,
    cancel: Cancellation | None = None,
) -> tuple[Proof, list[str]]:
    """Proves a .wtns. Returns the verified proof and the public signals."""
    witness, key = file_input(wtns, "the witness"), key_for(zkey, context, cancel)
    return run(
        lambda monitor: _documents(2, library.proofhouse_prove, key.pointer, witness, monitor),
        cancel,
    )


def calculate_witness(
    inputs: Document,
    wasm: File | WitnessGenerator,
    *,
    context: Context | None = None,
    cancel: Cancellation | None = None,
) -> bytes:
    """Returns the contents of a .wtns."""
    signals, generator = json_input(inputs, "the input"), generator_for(wasm, context, cancel)

    def work(monitor: _native.Monitor) -> bytes:
        witness, size, error = ctypes.c_void_p(), ctypes.c_size_t(), _native.Error()
        arguments = (witness, size, generator.pointer, signals, monitor, error)
        try:
            check(library.proofhouse_calculate_witness(*arguments), error)
            return bytes((ctypes.c_char * size.value).from_address(witness.value or 0))
        finally:
            library.proofhouse_free(witness)

    return run(work, cancel)


def verify(
    verification_key: Document,
    public: Document,
    proof: Document,
    *,
    context: Context | None = None,
    cancel: Cancellation | None = None,
) -> bool:
    """Returns whether the proof is valid. A malformed document raises ProofhouseError."""
    documents = (
        json_input(verification_key, "the verification key"),
        json_input(public, "the list of public signals"),
        json_input(proof, "the proof"),
    )
    owner = context_for(context)
    try:
        run(
            lambda monitor: _documents(
                0, library.proofhouse_verify, owner.pointer, *documents, monitor
            ),
            cancel,
        )
    except ProofhouseError as error:
        if error.status != Status.INVALID:
            raise
        return False
    return True


def export_verification_key(
    zkey: File | Key, *, context: Context | None = None, cancel: Cancellation | None = None
) -> dict[str, Any]:
    """Returns what snarkjs's verification_key.json holds."""
    key = key_for(zkey, context, cancel)
    document: dict[str, Any] = _documents(1, library.proofhouse_export_vk, key.pointer)[0]
    return document
