"""The order of a straight-line program's steps, and their translation to AVX-512 assembly.

A step's kind is its mnemonic, or one of these:
  zero     A vector of zeros, for one later step to add to.
  gather   Four words from each of two points. The immediates are the register that holds an array
           of pointers, the first point's index there, and an offset. The second point is two later.
  scatter  The reverse of a gather. Its operand must depend on every gather of the same words.
  blend    The second operand in the lanes that k1 selects, and the first in the others.
  store    Writes to the step's target, which no step of the same program may read.
  prefetcht0, prefetcht1
           The immediates are those of a gather, but only the first point is fetched.
"""

from __future__ import annotations

from assembly import Listing
from registers import Allocator, Memory, Step

ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")

_PRODUCTS = ("vpmadd52luq", "vpmadd52huq")
_OVERWRITING = (*_PRODUCTS, "vpternlogq", "vpermi2q")
_COMMUTING = (*_PRODUCTS, "vpaddq", "vpandq")

# Zen 5 has these latencies, and starts two products and two other steps in a cycle.
_LATENCY = {**dict.fromkeys(_PRODUCTS, 4), "vshufi64x2": 5, "vpermi2q": 5, "gather": 8}
_OTHER_LATENCY = 2
_PIPES = 2

# The next three were chosen by measurement on Zen 5.
# Looking further ahead keeps more values alive than the registers can hold.
_LOOK_AHEAD = 120
# A value in memory is loaded into a register if it is needed again within so many steps.
_SOON = 25
# Long code with no taken branch runs slower, presumably because the processor returns to its cache
# of decoded instructions only at a taken branch.
_STEPS_BETWEEN_JUMPS = 40


def _latency(step: Step) -> int:
    return _LATENCY.get(step.kind, _OTHER_LATENCY)


def _schedule(steps: list[Step]) -> list[Step]:
    """Each cycle takes the ready steps that have the longest chains of steps after them."""
    chain: dict[Step, int] = {}
    for step in reversed(steps):
        chain[step] = chain.get(step, 0) + _latency(step)
        for earlier in step.earlier_steps():
            chain[earlier] = max(chain.get(earlier, 0), chain[step])
    ready = {step: 0 for step in steps if step.kind == "zero"}
    remaining = [step for step in steps if step not in ready]
    ordered: list[Step] = []
    now = 0
    while remaining:
        candidates = [
            step
            for step in sorted(remaining[:_LOOK_AHEAD], key=lambda step: -chain[step])
            if all(ready.get(earlier, now + 1) <= now for earlier in step.earlier_steps())
        ]
        for is_product in (True, False):
            suitable = [step for step in candidates if (step.kind in _PRODUCTS) == is_product]
            for step in suitable[:_PIPES]:
                ordered += [earlier for earlier in step.earlier_steps() if earlier.kind == "zero"]
                ordered.append(step)
                remaining.remove(step)
                ready[step] = now + _latency(step)
        now += 1
    return ordered


def _load_address(argument: int, index: int) -> tuple[object, ...]:
    return "mov", "r10", f"[{ARGUMENTS[argument]} + {8 * index}]"


class _Avx512Allocator(Allocator):
    registers = tuple(f"zmm{i}" for i in range(32))
    vector_bytes = 64
    move = "vmovdqa64"

    def _take_slot(self) -> Memory:
        """Slots are reused, to stay well within the part of the stack that is wiped of secrets."""
        dead = next((value for value in self._spills if not self._uses[value]), None)
        return self._spills.pop(dead) if dead else super()._take_slot()

    def _move_halves(self, step: Step, register: str) -> None:
        argument, first, offset = step.immediates
        words, low_half = f"[r10 + {offset}]", register.replace("z", "y")
        moves: list[tuple[object, ...]] = (
            [("vmovdqu64", low_half, words), ("vinserti64x4", register, register, words, 1)]
            if step.kind == "gather"
            else [("vmovdqu64", words, low_half), ("vextracti64x4", words, register, 1)]
        )
        for index, move in zip((first, first + 2), moves):
            self._instructions += [_load_address(argument, index), move]

    def _result_of(self, step: Step) -> str:
        operands = step.operands
        if step.kind in _COMMUTING and operands[-2] not in self._registers:
            operands = (*operands[:-2], operands[-1], operands[-2])
        if any(time < self._time + _SOON for time in self._uses[operands[-1]][:-1]):
            self._load(operands[-1])
        if step.kind == "blend":
            return self._compute("vpblendmq", operands, mask="{k1}")
        if step.kind not in _OVERWRITING:
            return self._compute(step.kind, operands)
        second = self._load(operands[1])
        result = self._overwritable(operands[0])
        last = self._place(operands[2])
        self._instructions.append((step.kind, result, second, last, *step.immediates))
        self._release_operands(result)
        return result

    def _translate(self, step: Step) -> None:
        if (self._time + 1) % _STEPS_BETWEEN_JUMPS == 0:
            self._instructions += [("jmp", "1f"), ("1:",)]
        if step.target:
            self._store(step.target, step.operands[0])
        elif step.kind.startswith("prefetch"):
            argument, index, offset = step.immediates
            self._instructions += [_load_address(argument, index), (step.kind, f"[r10 + {offset}]")]
        elif step.kind == "zero":
            self._registers[step] = self._take_register()
            self._instructions.append(("vpxord", *[self._place(step).replace("z", "x")] * 3))
        elif step.kind == "gather":
            self._registers[step] = self._take_register()
            self._move_halves(step, self._place(step))
        elif step.kind == "scatter":
            self._move_halves(step, self._load(step.operands[0]))
            self._release_operands()
        else:
            self._registers[step] = self._result_of(step)


def emit_steps(out: Listing, steps: list[Step], prefetches: list[Step]) -> None:
    """The instructions change r10 and r11. The prefetches are spread evenly, because a burst of
    them stalls the processor."""
    ordered = _schedule(steps)
    spacing = len(ordered) // len(prefetches)
    for i, prefetch in reversed(list(enumerate(prefetches))):
        ordered.insert(i * spacing, prefetch)
    _Avx512Allocator(ordered).emit(out)
