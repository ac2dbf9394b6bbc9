"""Steps of straight-line vector programs, and the registers that hold their values."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Union

from assembly import Listing


@dataclass(frozen=True)
class Memory:
    """A vector in memory, or one double there that goes to every lane."""

    address: str
    is_broadcast: bool = False


@dataclass(eq=False)
class Step:
    """An instruction, and the value that it computes."""

    kind: str
    operands: tuple[Value, ...]
    target: Memory | None = None
    follows: list[Step] = field(default_factory=list)
    immediates: tuple[int, ...] = ()

    def earlier_steps(self) -> list[Step]:
        return [value for value in self.operands if isinstance(value, Step)] + self.follows


Value = Union[Memory, Step]


class Allocator:
    """Turns steps into instructions. It evicts the value whose next use is furthest away.

    A subclass describes one instruction set, with these three attributes and `_translate`."""

    registers: tuple[str, ...]
    vector_bytes: int
    move: str

    def __init__(self, steps: list[Step]) -> None:
        self._instructions: list[tuple[object, ...]] = []
        self._free = list(self.registers)
        self._registers: dict[Value, str] = {}
        self._spills: dict[Value, Memory] = {}
        self._slot_count = 0
        self._uses: dict[Value, list[int]] = {}  # The times of the uses to come, soonest last.
        for time, step in reversed(list(enumerate(steps))):
            for value in dict.fromkeys(step.operands):
                self._uses.setdefault(value, []).append(time)
        for time, step in enumerate(steps):
            self._time, self._step = time, step
            self._translate(step)

    def emit(self, out: Listing) -> None:
        """The instructions change r11."""
        with out.stack_space((self._slot_count + 1) * self.vector_bytes):
            out.emit("lea", "r11", f"[rsp + {self.vector_bytes - 1}]")
            out.emit("and", "r11", -self.vector_bytes)
            for mnemonic, *operands in self._instructions:
                out.emit(str(mnemonic), *operands)

    def _translate(self, step: Step) -> None:
        raise NotImplementedError

    def _memory_of(self, value: Value) -> Memory | None:
        return value if isinstance(value, Memory) else self._spills.get(value)

    def _place(self, value: Value) -> str:
        memory = self._memory_of(value)
        return self._registers.get(value) or f"[{memory and memory.address}]"

    def _eviction_gain(self, value: Value) -> int:
        """A value that is in memory already is cheaper to evict, because it needs no store."""
        return (self._uses[value][-1] - self._time) * (4 if self._memory_of(value) else 1)

    def _take_slot(self) -> Memory:
        self._slot_count += 1
        return Memory(f"r11 + {self.vector_bytes * (self._slot_count - 1)}")

    def _take_register(self) -> str:
        if self._free:
            return self._free.pop()
        others = (value for value in self._registers if value not in self._step.operands)
        evicted = max(others, key=self._eviction_gain)
        register = self._registers.pop(evicted)
        if not self._memory_of(evicted):
            self._spills[evicted] = self._take_slot()
            self._instructions.append((self.move, self._place(evicted), register))
        return register

    def _load(self, value: Value) -> str:
        if value not in self._registers:
            register = self._take_register()
            is_broadcast = isinstance(value, Memory) and value.is_broadcast
            mnemonic = "vbroadcastsd" if is_broadcast else self.move
            self._instructions.append((mnemonic, register, self._place(value)))
            self._registers[value] = register
        return self._registers[value]

    def _can_overwrite(self, value: Value) -> bool:
        return value in self._registers and len(self._uses[value]) == 1

    def _overwritable(self, value: Value) -> str:
        """A register with the value, which is a copy if a later step needs the value too."""
        if self._can_overwrite(value):
            return self._place(value)
        register = self._take_register()
        self._instructions.append((self.move, register, self._place(value)))
        return register

    def _release_operands(self, result: str | None = None) -> None:
        """Frees the registers of values with no further use, except the one named `result`."""
        for value in dict.fromkeys(self._step.operands):
            self._uses[value].pop()
            if not self._uses[value] and value in self._registers:
                self._free.append(self._registers.pop(value))
        if result in self._free:
            self._free.remove(result)

    def _store(self, target: Memory, value: Value) -> None:
        source = self._load(value)
        self._instructions.append((self.move, self._place(target), source))
        self._release_operands()

    def _compute(self, mnemonic: str, operands: tuple[Value, ...], mask: str = "") -> str:
        """For an instruction with a separate result. Its last operand may be in memory."""
        result = None if any(map(self._can_overwrite, operands)) else self._take_register()
        sources = *map(self._load, operands[:-1]), self._place(operands[-1])
        self._release_operands()
        result = result or self._free.pop()
        self._instructions.append((mnemonic, result + mask, *sources, *self._step.immediates))
        return result
