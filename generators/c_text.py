"""Initialisers and macros, as C text."""

from collections.abc import Iterable

from parameters import Field


def braces(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def numbers(values: Iterable[int]) -> str:
    return braces(f"{value:#x}u" for value in values)


def plain(field: Field, value: int) -> str:
    return braces([numbers(field.to_words(value))])


def montgomery(field: Field, *values: int) -> str:
    """An initialiser for an fp, or for an fp2 when given two values."""
    parts = [plain(field, value * field.radix % field.modulus) for value in values]
    return parts[0] if len(parts) == 1 else braces(parts)


def header(macros: dict[str, object]) -> str:
    return "#pragma once\n" + defines(macros)


def defines(macros: dict[str, object]) -> str:
    return "".join(f"#define {name} {text}\n" for name, text in macros.items())
