"""A table of what several division steps do, for src/field/inverse.c.

Multiplying f and g by an odd number changes no parity. So the next STEPS steps depend only on delta
and on g / f modulo 2^STEPS, and the table is made with f = 1.
"""

STEPS = 6
# Every delta beyond this bound takes the same steps as the bound itself.
DELTA_BOUND = STEPS - 1


def _jump(delta: int, ratio: int) -> list[int]:
    """Follows Bernstein and Yang's recurrence.

    f and g are kept as a value and its two coefficients, which are scaled by 2^STEPS. The new delta
    is delta_sign * delta + delta_offset.
    """
    f = [1, 1 << STEPS, 0]
    g = [ratio, 0, 1 << STEPS]
    sign, offset = 1, 0
    for _ in range(STEPS):
        is_odd = g[0] % 2
        if sign * delta + offset > 0 and is_odd:
            sign, offset = -sign, 1 - offset
            f, g = g, [(y - x) // 2 for x, y in zip(f, g)]
        else:
            offset += 1
            g = [(y + is_odd * x) // 2 for x, y in zip(f, g)]
    return [*f[1:], *g[1:], sign, offset]


def _braces(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


def divsteps_header() -> str:
    rows = [
        _braces([_braces([str(n) for n in _jump(delta, ratio)]) for ratio in range(1 << STEPS)])
        for delta in range(-DELTA_BOUND, DELTA_BOUND + 1)
    ]
    return (
        f"#pragma once\n#define JUMP_STEPS {STEPS}\n#define JUMP_DELTA_BOUND {DELTA_BOUND}\n"
        f"#define JUMPS_INIT {_braces(rows)}\n"
    )
