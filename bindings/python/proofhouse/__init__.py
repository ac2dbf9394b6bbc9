"""Groth16 proofs for circom circuits.

    proof, public = full_prove({"a": 3, "b": 11}, "circuit.wasm", "circuit.zkey")
    assert verify("verification_key.json", public, proof)

A file is a path or its bytes. Every call releases the GIL, and Ctrl-C cancels it.
"""

from . import _native
from ._call import Cancellation
from ._errors import ProofhouseError, Status
from ._groth16 import Proof, calculate_witness, export_verification_key, full_prove, prove, verify
from ._resources import Context, Key, WitnessGenerator

__version__: str = _native.library.proofhouse_version().decode()

__all__ = [
    "Cancellation",
    "Context",
    "Key",
    "Proof",
    "ProofhouseError",
    "Status",
    "WitnessGenerator",
    "calculate_witness",
    "export_verification_key",
    "full_prove",
    "prove",
    "verify",
]
