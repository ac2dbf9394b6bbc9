"""The parts of proofhouse.h that this package uses. ctypes releases the GIL during each call."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path


class Error(ctypes.Structure):
    _fields_ = (("message", c_char * 1024),)


class Input(ctypes.Structure):
    """It keeps the Python bytes that its fields were given alive."""

    _fields_ = (("name", c_char_p), ("bytes", c_char_p), ("size", c_size_t))


class Monitor(ctypes.Structure):
    _fields_ = (
        ("phase", c_void_p),
        ("progress", c_void_p),
        ("user", c_void_p),
        ("reserved", c_void_p * 5),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_char_p),
        ("threads", c_uint),
        ("resident_keys", c_bool),
        ("memory_limit", c_uint64),
        ("device_memory", c_uint64),
        ("on_device_event", c_void_p),
        ("user", c_void_p),
        ("precompute_memory", c_uint64),
    )


class GeneratorOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("cache_folder", c_char_p),
        ("records_tape", c_bool),
        ("symbols", Input),
        ("timeout", c_double),
    )


library = ctypes.CDLL(str(Path(__file__).with_name("libproofhouse_python.so")))

_OUT = POINTER(c_void_p)
_WATCHED = (POINTER(Monitor), POINTER(Error))

library.proofhouse_version.restype = c_char_p
library.proofhouse_context_create_with.argtypes = (_OUT, POINTER(Options), POINTER(Error))
library.proofhouse_key_open.argtypes = (_OUT, c_void_p, Input, *_WATCHED)
library.proofhouse_generator_open.argtypes = (
    _OUT,
    c_void_p,
    Input,
    POINTER(GeneratorOptions),
    *_WATCHED,
)
library.proofhouse_prove.argtypes = (_OUT, _OUT, c_void_p, Input, *_WATCHED)
library.proofhouse_fullprove.argtypes = (_OUT, _OUT, c_void_p, c_void_p, Input, *_WATCHED)
library.proofhouse_calculate_witness.argtypes = (
    _OUT,
    POINTER(c_size_t),
    c_void_p,
    Input,
    *_WATCHED,
)
library.proofhouse_verify.argtypes = (c_void_p, Input, Input, Input, *_WATCHED)
library.proofhouse_export_vk.argtypes = (_OUT, c_void_p, POINTER(Error))
for _name in ("free", "context_destroy", "key_close", "generator_close"):
    getattr(library, f"proofhouse_{_name}").argtypes = (c_void_p,)
    getattr(library, f"proofhouse_{_name}").restype = None
