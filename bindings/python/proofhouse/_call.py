"""Runs a library call so that Ctrl-C or another thread can cancel it."""

from __future__ import annotations

import ctypes
import queue
import threading
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._errors import ProofhouseError, Status

T = TypeVar("T")

_GOES_ON = ctypes.cast(_native.library.proofhouse_python_goes_on, ctypes.c_void_p)


class Cancellation:
    """Give one as `cancel` to any number of calls. Any thread may then cancel them all."""

    def __init__(self) -> None:
        self._flag = ctypes.c_bool()

    def cancel(self) -> None:
        """Makes its present and later calls raise ProofhouseError, with Status.CANCELLED."""
        self._flag.value = True


def run(work: Callable[[_native.Monitor], T], cancel: Cancellation | None) -> T:
    """`work` must itself hold all that the library borrows, and free what the library returns.

    After a second Ctrl-C it goes on to its end without the caller.
    """
    interrupt = Cancellation()
    cancel = cancel or interrupt
    if cancel._flag:
        raise ProofhouseError(Status.CANCELLED, "cancelled")

    def watched() -> T:
        flags = (ctypes.c_void_p * 2)(*(ctypes.addressof(c._flag) for c in (interrupt, cancel)))
        return work(_native.Monitor(progress=_GOES_ON, user=ctypes.addressof(flags)))

    if threading.current_thread() is not threading.main_thread():
        return watched()

    # Python handles signals only in the main thread, and not while that is inside a C function.
    results: list[T] = []
    errors: list[BaseException] = []
    ended: queue.SimpleQueue[None] = queue.SimpleQueue()

    def report() -> None:
        try:
            results.append(watched())
        except BaseException as error:
            errors.append(error)
        ended.put(None)

    thread = threading.Thread(target=report, name="proofhouse")
    try:
        thread.start()
        ended.get()
    except BaseException:
        interrupt.cancel()
        if thread.is_alive():
            thread.join()
        errors.clear()
        raise
    if errors:
        raise errors.pop()
    return results[0]
