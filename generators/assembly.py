"""A listing of x86-64 assembly, in Intel syntax, for the System V ABI and ELF."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Listing:
    def __init__(self) -> None:
        self._lines = [".intel_syntax noprefix"]

    def emit(self, mnemonic: str, *operands: object) -> None:
        self._lines.append(f"    {mnemonic} {', '.join(map(str, operands))}".rstrip())

    def constants(self, label: str, words: Iterable[int]) -> None:
        self._lines += [".section .rodata", ".p2align 6", f"{label}:"]
        self.emit(".quad", *map(hex, words))

    @contextmanager
    def function(self, name: str) -> Iterator[None]:
        self._lines += [".text", ".p2align 6", f".globl {name}", f".hidden {name}"]
        self._lines += [f".type {name}, @function", f"{name}:", ".cfi_startproc"]
        yield
        self.emit("ret")
        self._lines += [".cfi_endproc", f".size {name}, . - {name}"]

    @contextmanager
    def saving(self, registers: list[str]) -> Iterator[None]:
        """Preserves callee-saved registers around a block."""
        for register in registers:
            self.emit("push", register)
            self.emit(".cfi_adjust_cfa_offset", 8)
            self.emit(".cfi_rel_offset", register, 0)
        yield
        for register in reversed(registers):
            self.emit("pop", register)
            self.emit(".cfi_adjust_cfa_offset", -8)

    @contextmanager
    def stack_space(self, size: int) -> Iterator[None]:
        self.emit("sub", "rsp", size)
        self.emit(".cfi_adjust_cfa_offset", size)
        yield
        self.emit("add", "rsp", size)
        self.emit(".cfi_adjust_cfa_offset", -size)

    def text(self) -> str:
        return "\n".join([*self._lines, '.section .note.GNU-stack, "", @progbits', ""])
