"""Runs a library call so that Ctrl-C or another thread can cancel it."""

from __future__ import annotations

import ctypes
import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._errors import ProofhouseError, Status

T = TypeVar("T")

_GOES_ON = ctypes.cast(_native.library.proofhouse_python_goes_on, ctypes.c_void_p)
_raise = ctypes.PYFUNCTYPE(None, *[ctypes.c_void_p] * 3)(("PyErr_Restore", ctypes.pythonapi))


class _Watch(ctypes.Structure):
    """It has the same layout as `watch` in cancel.c."""

    _fields_ = (
        ("is_cancelled", ctypes.POINTER(ctypes.c_bool)),
        ("next_check", ctypes.c_double),
        ("exception", ctypes.c_void_p * 3),
    )


class Cancellation:
    """Give one as `cancel` to any number of calls. Any thread may then cancel them all."""

    def __init__(self) -> None:
        self._flag = ctypes.c_bool()

    def cancel(self) -> None:
        """Makes its present and later calls raise ProofhouseError, with Status.CANCELLED."""
        self._flag.value = True


def run(work: Callable[[_native.Monitor], T], cancel: Cancellation | None) -> T:
    """Gives `work` a monitor, and raises whatever a signal's handler raised meanwhile."""
    if cancel is not None and not isinstance(cancel, Cancellation):
        raise TypeError(f"cancel must be a Cancellation, not {type(cancel).__name__}")
    if cancel and cancel._flag:
        raise ProofhouseError(Status.CANCELLED, "cancelled")
    # Python handles signals only in the main thread. A short call needs no check at all.
    is_main = threading.current_thread() is threading.main_thread()
    watch = _Watch(
        ctypes.pointer(cancel._flag) if cancel else None,
        time.monotonic() + 0.05 if is_main else math.inf,
    )
    try:
        return work(_native.Monitor(progress=_GOES_ON, user=ctypes.addressof(watch)))
    finally:
        if watch.exception[0]:
            _raise(*watch.exception)
