"""The two curves, with just enough arithmetic to make points that a verifier must refuse."""

from itertools import count
from typing import NamedTuple


class Curve(NamedTuple):
    name: str
    circom_name: str
    q: int
    r: int
    twist_b: tuple  # (b0, b1, d): G2 lies on y^2 = x^3 + (b0 + b1 i) / d.

    @property
    def base_bytes(self):
        return (self.q.bit_length() + 7) // 8

    def _sqrt(self, value):
        root = pow(value, (self.q + 1) // 4, self.q)
        return root if (root * root - value) % self.q == 0 else None

    def g2_point_outside_subgroup(self):
        """The first point found on the twist, whose cofactor is huge, as snarkjs writes points."""
        q = self.q
        b0, b1, d = self.twist_b
        for x in count(1):
            real, imaginary = x**3 + b0 * pow(d, -1, q), b1 * pow(d, -1, q)
            norm = self._sqrt(real**2 + imaginary**2)
            y0 = norm and self._sqrt((real + norm) * pow(2, -1, q))
            if y0:
                y1 = imaginary * pow(2 * y0, -1, q) % q
                return [[str(x), "0"], [str(y0), str(y1)], ["1", "0"]]


# Each curve's primes are polynomials in one seed.
_U = 4965661367192848881
_BN254_R = 36 * _U**4 + 36 * _U**3 + 18 * _U**2 + 6 * _U + 1
BN254 = Curve("BN254", "bn128", _BN254_R + 6 * _U**2, _BN254_R, (27, -3, 82))

_Z = -0xD201000000010000
_BLS_R = _Z**4 - _Z**2 + 1
BLS12_381 = Curve("BLS12-381", "bls12381", (_Z - 1) ** 2 * _BLS_R // 3 + _Z, _BLS_R, (4, 4, 1))

CURVES = (BN254, BLS12_381)
