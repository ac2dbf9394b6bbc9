from __future__ import annotations

import enum

from . import _native


class Status(enum.IntEnum):
    """Why a call failed. These are the library's statuses."""

    INVALID = 1
    BAD_INPUT = 2
    BAD_ARGUMENT = 3
    IO_ERROR = 4
    NO_MEMORY = 5
    CANCELLED = 6
    UNSAFE_KEY = 7
    FILE_EXISTS = 8
    DEVICE_ERROR = 9


class ProofhouseError(Exception):
    """A failure in the library. Its message names the file and the cause, and no witness value."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)  # With both, it can be pickled by a process pool.
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message


def check(status: int, error: _native.Error) -> None:
    if status:
        raise ProofhouseError(Status(status), error.message.decode(errors="replace"))
