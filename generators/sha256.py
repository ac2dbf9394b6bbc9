"""SHA-256's constants: the first 32 fractional bits of roots of the first primes."""

PRIMES = [n for n in range(2, 312) if all(n % divisor for divisor in range(2, n))]


def _fraction_of_root(prime: int, degree: int) -> int:
    root = 0
    for bit in reversed(range(40)):
        if (root | 1 << bit) ** degree <= prime << 32 * degree:
            root |= 1 << bit
    return root & 0xFFFFFFFF


def _macro(name: str, count: int, degree: int) -> str:
    words = ", ".join(f"{_fraction_of_root(prime, degree):#x}u" for prime in PRIMES[:count])
    return f"#define SHA256_{name}_INIT {{{words}}}\n"


def sha256_header() -> str:
    return "#pragma once\n" + _macro("INITIAL", 8, 2) + _macro("KEYS", 64, 3)
