"""Turns paths, bytes and documents into the library's inputs."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Union

from . import _native

FilePath = Union[str, "os.PathLike[str]"]
File = Union[FilePath, bytes, bytearray, memoryview]
"""A path, or a file's contents."""
Document = Union[File, Mapping[str, Any], Sequence[Union[str, int]]]
"""A JSON file, or what it would hold."""


def c_path(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("a path or a name must not hold a zero byte")
    return encoded


def file_input(file: File, name: str) -> _native.Input:
    if isinstance(file, (bytes, bytearray, memoryview)):
        contents = bytes(file)  # This copies only what another thread could change.
        return _native.Input(name.encode(), contents, len(contents))
    if isinstance(file, (str, os.PathLike)):
        return _native.Input(c_path(file))
    raise TypeError(f"{name} must be a path or bytes, not {type(file).__name__}")


def _plain(value: Any) -> Any:
    """Gives what json can write, with each large integer as text, which every reader takes."""
    if isinstance(value, int):
        return value if abs(value) < 1 << 53 else str(value)
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return _plain(value.tolist()) if hasattr(value, "tolist") else value  # As for NumPy's values.


def json_input(document: Document, name: str) -> _native.Input:
    if isinstance(document, str) and document.lstrip().startswith(("{", "[")):
        # As a path, this text would appear in a message, and it may hold secrets.
        raise TypeError(f"{name} is JSON in a str, which would be a path. Parse or encode it.")
    if isinstance(document, (str, os.PathLike, bytes, bytearray, memoryview)):
        return file_input(document, name)
    return file_input(json.dumps(_plain(document)).encode(), name)
