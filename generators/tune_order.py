"""Searches for a quicker order of one AVX2 routine's steps, and saves it in orders/.

It moves a few steps at random, times the result on this processor, and keeps what is quicker.
An order cannot change what a routine computes. The build only reads the saved orders.
"""

from __future__ import annotations

import _ctypes
import argparse
import ctypes
import math
import random
import statistics
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

from assembly import Listing
from avx2 import choose_order, order_path, routines
from exact_sums import Constants
from parameters import CURVES
from registers import Step
from vector_program import emit_steps

CANDIDATES = 12
FIRST_ROUNDS = 15
CONFIRMING_ROUNDS = 100
# A round is quiet if the first order, before and after it, is within this factor of its least time
# so far. That least time drifts up, so that the search goes on if the processor's clock slows.
QUIET = 1.06
DRIFT = 1.0003


class Search:
    def __init__(self, steps: list[Step], constants: Constants, folder: Path, is_chained: bool):
        self._steps = steps
        self._constants = constants
        self._folder = folder
        self._is_chained = is_chained
        self._least_ticks = math.inf
        indices = {step: index for index, step in enumerate(steps)}
        earlier = [{indices[other] for other in step.earlier_steps()} for step in steps]
        # A step cannot pass one that it needs, or one that needs it.
        self._related = [
            own | {other for other, theirs in enumerate(earlier) if index in theirs}
            for index, own in enumerate(earlier)
        ]
        source = Path(__file__).with_name("time_routines.c")
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", source, "-o", folder / "timer.so"], check=True
        )
        self._timer = ctypes.CDLL(str(folder / "timer.so"))

    def mutate(self, order: list[int]) -> list[int]:
        """Moves a step some way, with the steps on that way that must stay ahead of it."""
        direction = random.choice((1, -1))
        order = order[::direction]
        first = random.randrange(len(order))
        end = first + random.choice((3, 6, 12, 24, 48))
        moved = [order[first]]
        passed: list[int] = []
        for index in order[first + 1 : end]:
            (passed if self._related[index].isdisjoint(moved) else moved).append(index)
        return (order[:first] + passed + moved + order[end:])[::direction]

    def _assemble(self, orders: list[list[int]]) -> ctypes.CDLL:
        out = Listing()
        out.constants(".Lconstants", self._constants.words())
        for number, order in enumerate(orders):
            with out.function(f"routine_{number}"):
                out.emit("lea", "rax", "[rip + .Lconstants]")
                emit_steps(out, self._steps, order)
        out.emit(".data")
        out.emit(".globl", "routines")
        out.emit("routines: .quad", *(f"routine_{number}" for number in range(len(orders))))
        library = self._folder / "routines.so"
        command = ["cc", "-shared", "-nostdlib", "-x", "assembler", "-", "-o", str(library)]
        subprocess.run(command, input=out.text(), text=True, check=True)
        return ctypes.CDLL(str(library))

    def ratios(self, orders: list[list[int]], rounds: int) -> list[float]:
        """The time of each order over that of the first, from alternating runs. A round does not
        count if something slowed it, such as another thread on the same core."""
        library = self._assemble(orders)
        count = len(orders)
        ticks = (ctypes.c_uint64 * (FIRST_ROUNDS * count))()
        quiet: list[list[int]] = []
        while len(quiet) < rounds:
            self._timer.time_routines(
                ticks, library.routines, ctypes.c_size_t(count), FIRST_ROUNDS, self._is_chained
            )
            rows = [ticks[first : first + count] for first in range(0, len(ticks), count)]
            self._least_ticks = min(self._least_ticks * DRIFT, *ticks[::count])
            limit = QUIET * self._least_ticks
            quiet += [row for row, after in zip(rows, rows[1:]) if max(row[0], after[0]) < limit]
        _ctypes.dlclose(library._handle)
        middles = [statistics.fmean(sorted(times)[: rounds // 2]) for times in zip(*quiet[:rounds])]
        return [middle / middles[0] for middle in middles]

    def improve(self, order: list[int]) -> list[int]:
        candidates = [order] + [self.mutate(self.mutate(order)) for _ in range(CANDIDATES)]
        ratios = self.ratios(candidates, FIRST_ROUNDS)
        best = candidates[min(range(1, len(ratios)), key=ratios.__getitem__)]
        return best if self.ratios([order, best], CONFIRMING_ROUNDS)[1] < 0.9995 else order


def main() -> None:
    fields = {
        field.name: (field, field is curve.scalar)
        for curve in CURVES
        for field in (curve.base, curve.scalar)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", choices=fields)
    parser.add_argument("routine", help="such as mul or butterfly")
    parser.add_argument("seconds", type=float)
    arguments = parser.parse_args()
    field, is_scalar_field = fields[arguments.field]
    constants = Constants()
    programs = routines(field, constants, is_scalar_field)
    if arguments.routine not in programs:
        parser.error(f"the routines of {field.name} are {', '.join(programs)}")
    program = programs[arguments.routine]
    order = first = choose_order(field, arguments.routine, program)
    with tempfile.TemporaryDirectory() as folder:
        search = Search(program.steps(), constants, Path(folder), arguments.routine == "mul")
        deadline = time.monotonic() + arguments.seconds
        while time.monotonic() < deadline:
            order = search.improve(order)
        ratio = search.ratios([first, order], 10 * CONFIRMING_ROUNDS)[1]
    print(f"{arguments.routine} now takes {ratio:.3f} times as long.")
    if ratio < 1:
        text = textwrap.fill(" ".join(map(str, order)), width=100)
        order_path(field, arguments.routine).write_text(text + "\n")


if __name__ == "__main__":
    main()
