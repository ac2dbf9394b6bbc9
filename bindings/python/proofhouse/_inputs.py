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
    """What json cannot write by itself, such as NumPy's arrays and integers."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a signal must be an int, a str or a list, not {type(value).__name__}")


def json_input(document: Document, name: str) -> _native.Input:
    if isinstance(document, str) and document.lstrip().startswith(("{", "[")):
        # As a path, this text would appear in a message, and it may hold secrets.
        raise TypeError(f"{name} is JSON in a str, which would be a path. Parse or encode it.")
    if isinstance(document, (str, os.PathLike, bytes, bytearray, memoryview)):
        return file_input(document, name)
    return file_input(json.dumps(document, default=_plain).encode(), name)
