"""Straight-line programs on vectors of four doubles, and their translation to AVX2 assembly.

A product has more live values than there are registers, and long chains of dependent steps.
Compilers handle that badly, so this orders the steps and allocates the registers itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Union

from assembly import Listing

_LATENCY = {"fmadd": 4, "mul": 4, "add": 3, "sub": 3, "load": 1, "store": 1}
_CYCLES_PER_STEP = 0.275
# The processor reorders a little by itself, so a step may be issued this many cycles early.
_SLACK = 1
_VECTOR_BYTES = 32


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

    def earlier_steps(self) -> list[Step]:
        return [value for value in self.operands if isinstance(value, Step)] + self.follows


Value = Union[Memory, Step]


@dataclass(eq=False)
class _Group:
    """Steps that stay together. `opens` is 1 if they start a sum, and -1 if they finish one."""

    opens: int
    steps: list[Step] = field(default_factory=list)
    follows: Step | None = None

    def timing(
        self, ready: dict[Step, float], now: float
    ) -> tuple[float, dict[Step, float]] | None:
        """How long it would wait for other groups, and when each of its steps would end."""
        if self.follows and self.follows not in ready:
            return None
        unhindered: dict[Step, float] = {}
        ends: dict[Step, float] = {}
        wait = 0.0
        for step in self.steps:
            earlier = step.earlier_steps()
            if any(other not in ends and other not in ready for other in earlier):
                return None
            earliest = max([now, *(unhindered[other] for other in earlier if other in ends)])
            start = max([now, *(ends.get(other) or ready[other] for other in earlier)])
            wait = max(wait, start - earliest)
            unhindered[step] = earliest + _LATENCY[step.kind]
            ends[step] = start + _LATENCY[step.kind]
        return wait, ends


class Program:
    def __init__(self) -> None:
        self._groups: list[_Group] = []
        self._group: _Group | None = None
        self._aliases: dict[Step, list[Memory]] = {}

    @contextmanager
    def together(self, opens: int = 0) -> Iterator[None]:
        self._group = _Group(opens)
        self._groups.append(self._group)
        yield
        self._group = None

    def _append(self, step: Step) -> Step:
        if self._group:
            self._group.steps.append(step)
        else:
            self._groups.append(_Group(0, [step]))
        return step

    def fmadd(self, a: Value, b: Value, c: Value) -> Step:
        """a * b + c, rounded once."""
        return self._append(Step("fmadd", (a, b, c)))

    def mul(self, a: Value, b: Value) -> Step:
        return self._append(Step("mul", (a, b)))

    def add(self, a: Value, b: Value) -> Step:
        return self._append(Step("add", (a, b)))

    def sub(self, a: Value, b: Value) -> Step:
        return self._append(Step("sub", (a, b)))

    def load(self, source: Value) -> Step:
        """A copy that stays valid when the source is overwritten."""
        return self._append(Step("load", (source,)))

    def wait_for(self, value: Value) -> None:
        """Keeps the current group after the one that computes `value`."""
        assert self._group
        self._group.follows = value if isinstance(value, Step) else None

    def store(self, target: Memory, value: Value, aliases: list[Memory]) -> None:
        """The target may be the same memory as any of `aliases`, so it waits for their readers."""
        self._aliases[self._append(Step("store", (value,), target))] = aliases

    def steps(self) -> list[Step]:
        """Every step, as it was written. An order is a list of indices into this list."""
        steps = [step for group in self._groups for step in group.steps]
        for store, aliases in self._aliases.items():
            store.follows = [step for step in steps if set(aliases) & set(step.operands)]
        return steps

    def schedule(self, most_open: int) -> list[int]:
        """An order with at most so many sums in progress at once. It takes the first group that
        need not wait, or else the one that waits least."""
        indices = {step: index for index, step in enumerate(self.steps())}
        ready: dict[Step, float] = {}
        now, open_sums = 0.0, 0
        remaining = list(self._groups)
        while remaining:
            timings = {
                group: timing
                for group in remaining
                if open_sums + group.opens <= most_open and (timing := group.timing(ready, now))
            }
            chosen = min(timings, key=lambda group: max(timings[group][0], _SLACK))
            wait, ends = timings[chosen]
            now += max(wait - _SLACK, 0) + _CYCLES_PER_STEP * len(chosen.steps)
            ready |= ends
            open_sums += chosen.opens
            remaining.remove(chosen)
        return [indices[step] for step in ready]


def is_valid_order(steps: list[Step], order: list[int]) -> bool:
    """Whether it has each step once, after those that it needs. All such orders give one result."""
    if sorted(order) != list(range(len(steps))):
        return False
    places = {steps[index]: place for place, index in enumerate(order)}
    return all(places[other] < places[step] for step in steps for other in step.earlier_steps())


def emit_steps(out: Listing, steps: list[Step], order: list[int]) -> None:
    """The instructions change r11."""
    allocator = _Allocator([steps[index] for index in order])
    with out.stack_space((allocator.spill_count + 1) * _VECTOR_BYTES):
        out.emit("lea", "r11", f"[rsp + {_VECTOR_BYTES - 1}]")
        out.emit("and", "r11", -_VECTOR_BYTES)
        for instruction in allocator.instructions:
            out.emit(*instruction)


class _Allocator:
    """Turns steps into instructions. It evicts the value whose next use is furthest away."""

    def __init__(self, steps: list[Step]) -> None:
        self.instructions: list[tuple[str, ...]] = []
        self._free = [f"ymm{i}" for i in range(16)]
        self._registers: dict[Value, str] = {}
        self._spills: dict[Value, Memory] = {}
        self._uses: dict[Value, list[int]] = {}
        for time, step in reversed(list(enumerate(steps))):
            for value in dict.fromkeys(step.operands):
                self._uses.setdefault(value, []).append(time)
        for time, step in enumerate(steps):
            self._time, self._step = time, step
            self._translate(step)

    @property
    def spill_count(self) -> int:
        return len(self._spills)

    def _memory_of(self, value: Value) -> Memory | None:
        return value if isinstance(value, Memory) else self._spills.get(value)

    def _place(self, value: Value) -> str:
        memory = self._memory_of(value)
        return self._registers.get(value) or f"[{memory and memory.address}]"

    def _eviction_gain(self, value: Value) -> int:
        """A value that is in memory already is cheaper to evict, because it needs no store."""
        return (self._uses[value][-1] - self._time) * (4 if self._memory_of(value) else 1)

    def _take_register(self) -> str:
        if self._free:
            return self._free.pop()
        others = (value for value in self._registers if value not in self._step.operands)
        evicted = max(others, key=self._eviction_gain)
        register = self._registers.pop(evicted)
        if not self._memory_of(evicted):
            self._spills[evicted] = Memory(f"r11 + {_VECTOR_BYTES * self.spill_count}")
            self.instructions.append(("vmovapd", self._place(evicted), register))
        return register

    def _load(self, value: Value) -> str:
        if value not in self._registers:
            register = self._take_register()
            is_broadcast = isinstance(value, Memory) and value.is_broadcast
            mnemonic = "vbroadcastsd" if is_broadcast else "vmovapd"
            self.instructions.append((mnemonic, register, self._place(value)))
            self._registers[value] = register
        return self._registers[value]

    def _can_overwrite(self, value: Value) -> bool:
        return value in self._registers and len(self._uses[value]) == 1

    def _release_operands(self) -> None:
        for value in dict.fromkeys(self._step.operands):
            self._uses[value].pop()
            if not self._uses[value] and value in self._registers:
                self._free.append(self._registers.pop(value))

    def _fmadd(self, a: Value, b: Value, c: Value) -> str:
        """The instruction overwrites one of its operands, so one that is still needed is copied."""
        if a not in self._registers and b in self._registers:
            a, b = b, a
        self._load(a)
        if self._can_overwrite(c):
            mnemonic, first, second = "vfmadd231pd", self._place(c), a
        elif self._can_overwrite(a) and c in self._registers:
            mnemonic, first, second = "vfmadd132pd", self._place(a), c
        else:
            mnemonic, first, second = "vfmadd231pd", self._take_register(), a
            self.instructions.append(("vmovapd", first, self._place(c)))
        self.instructions.append((mnemonic, first, self._place(second), self._place(b)))
        self._release_operands()
        if first in self._free:
            self._free.remove(first)
        return first

    def _binary(self, kind: str, a: Value, b: Value) -> str:
        if kind != "sub" and a not in self._registers:
            a, b = b, a
        result = None if self._can_overwrite(a) or self._can_overwrite(b) else self._take_register()
        sources = self._load(a), self._place(b)
        self._release_operands()
        result = result or self._free.pop()
        self.instructions.append((f"v{kind}pd", result, *sources))
        return result

    def _translate(self, step: Step) -> None:
        for value in step.operands:
            if isinstance(value, Memory) and value.is_broadcast:
                self._load(value)
        if step.target:
            source = self._load(step.operands[0])
            self.instructions.append(("vmovapd", self._place(step.target), source))
            self._release_operands()
        elif step.kind == "load":
            self._load(step.operands[0])
            self._registers[step] = self._registers.pop(step.operands[0])
        elif step.kind == "fmadd":
            self._registers[step] = self._fmadd(*step.operands)
        else:
            self._registers[step] = self._binary(step.kind, *step.operands)
