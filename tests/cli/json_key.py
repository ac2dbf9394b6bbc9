"""Rewrites a .zkey on BN254 as a proving key of snarkjs before 0.3."""

import struct

from ceremony import Points
from curves import BN254
from zkey import B1, B2, COEFFICIENTS, HEADER, RECORD_BYTES, A, C, H, header_fields

Q, R = BN254.q, BN254.r


def add(p, q):
    """Infinity is None."""
    if not p or not q:
        return p or q
    if p[0] == q[0] and p[1] != q[1]:
        return None
    rise, run = (3 * p[0] ** 2, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, Q)
    x = (slope**2 - p[0] - q[0]) % Q
    return [x, (slope * (p[0] - x) - p[1]) % Q]


def weighted_sum(points, weights):
    total = None
    for bit in reversed(range(R.bit_length())):
        total = add(total, total)
        for point, weight in zip(points, weights):
            total = add(total, point if weight >> bit & 1 else None)
    return total


def written(coordinates):
    text = list(map(str, coordinates)) if any(coordinates) else None
    if len(coordinates) == 2:
        return [*text, "1"] if text else ["0", "1", "0"]
    return [text[:2], text[2:], ["1", "0"]] if text else [["0", "0"], ["1", "0"], ["0", "0"]]


def json_key(key):
    def field(name):
        offset, size = header_fields(BN254)[name]
        return key.sections[HEADER][offset : offset + size]

    def points(section, width=2):
        values = Points(BN254).decode(key.sections[section])
        return [values[i : i + width] for i in range(0, len(values), width)]

    wires, public, size = (
        int.from_bytes(field(name), "little") for name in ("wires", "public", "domain")
    )
    matrices = [[{} for _ in range(wires)] for _ in "AB"]
    records = key.sections[COEFFICIENTS]
    for offset in range(4, len(records), RECORD_BYTES):
        matrix, row, wire, value = struct.unpack_from("<3I32s", records, offset)
        matrices[matrix][wire][row] = str(int.from_bytes(value, "little") * pow(2, -512, R) % R)
    # On the coset, ab - c is -2 times h.
    coset = [pow(5, (2 * i + 1) * (R - 1) // (2 * size), R) for i in range(size)]
    h = [weighted_sum(points(H), [-2 * x**j % R for x in coset]) for j in range(size - 1)]
    names = {"alfa_1": "alpha", "beta_1": "beta1", "delta_1": "delta1"}
    names |= {"beta_2": "beta", "delta_2": "delta"}
    return {
        **{"protocol": "groth", "nVars": wires, "nPublic": public, "domainSize": size},
        **{f"vk_{old}": written(Points(BN254).decode(field(new))) for old, new in names.items()},
        **{"polsA": matrices[0], "polsB": matrices[1], "hExps": list(map(written, h))},
        **{"A": list(map(written, points(A))), "B1": list(map(written, points(B1)))},
        "B2": list(map(written, points(B2, 4))),
        "C": [None] * (public + 1) + list(map(written, points(C))),
    }
