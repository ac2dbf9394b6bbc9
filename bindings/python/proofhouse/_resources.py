"""The objects that stay open across calls."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Callable
from typing import NoReturn, TypeVar

from . import _native
from ._call import Cancellation, run
from ._errors import ProofhouseError, Status, check
from ._inputs import File, FilePath, c_path, file_input
from ._native import library

R = TypeVar("R", bound="_Resource")


def _release(
    close: Callable[[ctypes.c_void_p], None], pointer: ctypes.c_void_p, process: int, *_: object
) -> None:
    if process == os.getpid():  # A child has none of the threads that closing waits for.
        close(pointer)


class Handle:
    """A library object, which is closed when its owner and every call have let go of it.

    What it `needs`, such as its context and its borrowed bytes, lives until then.
    """

    def __init__(self, close: Callable[[ctypes.c_void_p], None], *needs: object) -> None:
        self.pointer = ctypes.c_void_p()
        self.process = os.getpid()
        # At exit a daemon thread may still be using it.
        weakref.finalize(self, _release, close, self.pointer, self.process, *needs).atexit = False


class _Resource:
    _handle: Handle | None

    def close(self) -> None:
        """Calls that have already begun still finish. Collecting the object closes it too."""
        self._handle = None

    def __enter__(self: R) -> R:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled. Open one in each process.")


def handle_of(resource: _Resource) -> Handle:
    handle = resource._handle
    name = type(resource).__name__
    if handle is None:
        raise ProofhouseError(Status.BAD_ARGUMENT, f"the {name} is closed")
    if handle.process != os.getpid():
        raise ProofhouseError(
            Status.BAD_ARGUMENT,
            f"the {name} was opened before a fork, which its threads do not survive. "
            "Open another in this process.",
        )
    return handle


def _count(value: int, name: str, bits: int) -> int:
    if not 0 <= value < 1 << bits:
        raise ValueError(f"{name} must be from 0 to 2^{bits} - 1")
    return value


class Context(_Resource):
    """A thread pool, a back end and a memory limit. It does not survive `fork`.

    `threads` defaults to the usable cores. `backend` is a name such as "avx2" or "cuda:0".
    `memory_limit` is in bytes, for the whole process, and a proof waits until it fits.
    `resident_keys` reads each open key into memory at its first proof, and `precompute_memory` is
    the most bytes for precomputed points, which speed up such keys.
    """

    def __init__(
        self,
        *,
        threads: int = 0,
        backend: str = "auto",
        memory_limit: int = 0,
        resident_keys: bool = False,
        precompute_memory: int = 0,
    ) -> None:
        options = _native.Options(
            size=ctypes.sizeof(_native.Options),
            backend=c_path(backend),
            threads=_count(threads, "threads", 32),
            resident_keys=resident_keys,
            memory_limit=_count(memory_limit, "memory_limit", 64),
            precompute_memory=_count(precompute_memory, "precompute_memory", 64),
        )
        handle, error = Handle(library.proofhouse_context_destroy), _native.Error()
        check(library.proofhouse_context_create_with(handle.pointer, options, error), error)
        self._handle = handle


# Each process's default context lasts only while it is in use, so an idle program has no threads.
_defaults: weakref.WeakValueDictionary[int, Handle] = weakref.WeakValueDictionary()


def context_for(context: Context | None) -> Handle:
    if context is not None:
        if not isinstance(context, Context):
            raise TypeError(f"context must be a Context, not {type(context).__name__}")
        return handle_of(context)
    return _defaults.get(os.getpid()) or _defaults.setdefault(os.getpid(), handle_of(Context()))


def _open_key(zkey: File, context: Context | None, cancel: Cancellation | None) -> Handle:
    parent, file = context_for(context), file_input(zkey, "the key")

    def work(monitor: _native.Monitor) -> Handle:
        key, error = Handle(library.proofhouse_key_close, parent, file), _native.Error()
        check(library.proofhouse_key_open(key.pointer, parent.pointer, file, monitor, error), error)
        return key

    return run(work, cancel)


def _open_generator(
    wasm: File,
    options: _native.GeneratorOptions,
    context: Context | None,
    cancel: Cancellation | None,
) -> Handle:
    parent, file = context_for(context), file_input(wasm, "the module")
    options.size = ctypes.sizeof(options)

    def work(monitor: _native.Monitor) -> Handle:
        made, error = Handle(library.proofhouse_generator_close, parent, options), _native.Error()
        arguments = (made.pointer, parent.pointer, file, options, monitor, error)
        check(library.proofhouse_generator_open(*arguments), error)
        return made

    return run(work, cancel)


class Key(_Resource):
    """A .zkey, open for many proofs. Threads may share it."""

    def __init__(
        self, zkey: File, *, context: Context | None = None, cancel: Cancellation | None = None
    ) -> None:
        self._handle = _open_key(zkey, context, cancel)


class WitnessGenerator(_Resource):
    """A circuit's .wasm, open for many witnesses. Threads may share it.

    It records a tape, which makes each witness quicker, and stores that in `cache_folder` for later
    processes. With `symbols`, the circuit's .sym, messages name signals and components. `timeout`
    is the seconds of processor time for one witness.
    """

    def __init__(
        self,
        wasm: File,
        *,
        symbols: File | None = None,
        cache_folder: FilePath | None = None,
        timeout: float = 600,
        context: Context | None = None,
        cancel: Cancellation | None = None,
    ) -> None:
        options = _native.GeneratorOptions(records_tape=True, timeout=timeout)
        if symbols is not None:
            options.symbols = file_input(symbols, "the .sym")
        if cache_folder is not None:
            options.cache_folder = c_path(cache_folder)
        self._handle = _open_generator(wasm, options, context, cancel)


def key_for(zkey: File | Key, context: Context | None, cancel: Cancellation | None) -> Handle:
    return handle_of(zkey) if isinstance(zkey, Key) else _open_key(zkey, context, cancel)


def generator_for(
    wasm: File | WitnessGenerator, context: Context | None, cancel: Cancellation | None
) -> Handle:
    if isinstance(wasm, WitnessGenerator):
        return handle_of(wasm)
    return _open_generator(wasm, _native.GeneratorOptions(), context, cancel)
