"""Straight-line programs on vectors of four doubles, and their translation to AVX2 assembly.

A product has more live values than there are registers, and long chains of dependent steps.
Compilers handle that badly, so this orders the steps itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from assembly import Listing
from registers import Allocator, Memory, Step, Value

_LATENCY = {"fmadd": 4, "mul": 4, "add": 3, "sub": 3, "load": 1, "store": 1}
_CYCLES_PER_STEP = 0.275
# The processor reorders a little by itself, so a step may be issued this many cycles early.
_SLACK = 1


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
    _Avx2Allocator([steps[index] for index in order]).emit(out)


class _Avx2Allocator(Allocator):
    registers = tuple(f"ymm{i}" for i in range(16))
    vector_bytes = 32
    move = "vmovapd"

    def _fmadd(self, a: Value, b: Value, c: Value) -> str:
        """The instruction overwrites one of its operands, so one that is still needed is copied."""
        if a not in self._registers and b in self._registers:
            a, b = b, a
        self._load(a)
        if not self._can_overwrite(c) and self._can_overwrite(a) and c in self._registers:
            mnemonic, first, second = "vfmadd132pd", self._place(a), c
        else:
            mnemonic, first, second = "vfmadd231pd", self._overwritable(c), a
        self._instructions.append((mnemonic, first, self._place(second), self._place(b)))
        self._release_operands(first)
        return first

    def _translate(self, step: Step) -> None:
        for value in step.operands:
            if isinstance(value, Memory) and value.is_broadcast:
                self._load(value)
        if step.target:
            self._store(step.target, step.operands[0])
        elif step.kind == "load":
            self._load(step.operands[0])
            self._registers[step] = self._registers.pop(step.operands[0])
        elif step.kind == "fmadd":
            self._registers[step] = self._fmadd(*step.operands)
        else:
            swaps = step.kind != "sub" and step.operands[0] not in self._registers
            operands = step.operands[::-1] if swaps else step.operands
            self._registers[step] = self._compute(f"v{step.kind}pd", operands)
