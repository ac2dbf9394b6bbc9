"""Arithmetic on one element with mulx, adcx and adox. src/field/fp*.h state the contracts.

Each function takes the result's address in rdi and its operands' in rsi and rdx. None branches.
"""

from assembly import Listing
from parameters import Field

Factors = list[tuple[str, str]]  # The addresses of the two factors of each product.

_CALLER_SAVED = ["r8", "r9", "r10", "r11"]
_CALLEE_SAVED = ["rbx", "rbp", "r12", "r13", "r14"]


def _add_row(out: Listing, total: list[str], high: str, operand: str) -> None:
    """total += rdx * operand, on two carry chains. The modulus's spare bit rules out overflow."""
    out.emit("xor", "eax", "eax")
    for j in range(len(total) - 1):
        out.emit("mulx", high, "rax", f"qword ptr [{operand} + {8 * j}]")
        out.emit("adox", total[j], "rax")
        out.emit("adcx", total[j + 1], high)
    out.emit("mov", "eax", 0)
    out.emit("adox", total[-1], "rax")


def _first_row(out: Listing, total: list[str], operand: str) -> None:
    out.emit("mulx", total[1], total[0], f"qword ptr [{operand}]")
    for j in range(1, len(total) - 1):
        out.emit("mulx", total[j + 1], "rax", f"qword ptr [{operand} + {8 * j}]")
        out.emit("add" if j == 1 else "adc", total[j], "rax")
    out.emit("adc", total[-1], 0)


def _load(out: Listing, value: list[str], source: str) -> None:
    for j, word in enumerate(value):
        out.emit("mov", word, f"[{source} + {8 * j}]")


def _store(out: Listing, target: str, value: list[str]) -> None:
    for j, word in enumerate(value):
        out.emit("mov", f"[{target} + {8 * j}]", word)


def _chain(out: Listing, operation: str, value: list[str], operand: str) -> None:
    """Adds or subtracts the words at `operand`."""
    with_carry = {"add": "adc", "sub": "sbb"}[operation]
    for j, word in enumerate(value):
        out.emit(with_carry if j else operation, word, f"[{operand} + {8 * j}]")


def _store_reduced(
    out: Listing, target: str, value: list[str], modulus: str, is_difference: bool = False
) -> None:
    """Stores value mod p, for a value below 2p or for a difference between -p and p."""
    _store(out, target, value)
    _chain(out, "add" if is_difference else "sub", value, modulus)
    for j, word in enumerate(value):
        out.emit("cmovnc" if is_difference else "cmovc", word, f"[{target} + {8 * j}]")
    _store(out, target, value)


def _modulus(field: Field) -> str:
    return f"rip + .L{field.name}_words"


def _product_registers(field: Field) -> list[str]:
    return (_CALLER_SAVED + _CALLEE_SAVED)[: field.words + 2]


def _saved_registers(field: Field) -> list[str]:
    return [register for register in _product_registers(field) if register in _CALLEE_SAVED]


def _reduce_word(out: Listing, field: Field, total: list[str], high: str) -> list[str]:
    """Divides by 2^64 modulo p. The lowest register is then zero, and becomes the highest."""
    out.emit("mov", "rdx", total[0])
    out.emit("imul", "rdx", f"[{_modulus(field)} + {8 * field.words}]")
    _add_row(out, total, high, _modulus(field))
    return [*total[1:], total[0]]


def _add_rows(
    out: Listing, total: list[str], high: str, factors: Factors, i: int, is_empty: bool
) -> None:
    """Adds each first factor times word i of its second. An empty total is overwritten."""
    for k, (a, b) in enumerate(factors):
        out.emit("mov", "rdx", f"[{b} + {8 * i}]")
        if is_empty and k == 0:
            _first_row(out, total, a)
        else:
            _add_row(out, total, high, a)


def _sum_of_products(out: Listing, field: Field, factors: Factors) -> list[str]:
    """Multiplies the pairs at these addresses, with one Montgomery reduction for their sum.

    Returns the registers of the result, which is below 2p.
    """
    assert (len(factors) + 1) * field.modulus < field.radix
    high, *total = _product_registers(field)
    for i in range(field.words):
        _add_rows(out, total, high, factors, i, is_empty=i == 0)
        total = _reduce_word(out, field, total, high)
    return total[:-1]


def _emit_mul(out: Listing, field: Field) -> None:
    with out.function(f"ph_{field.name}_adx_mul"), out.saving(_saved_registers(field)):
        out.emit("mov", "rcx", "rdx")
        product = _sum_of_products(out, field, [("rsi", "rcx")])
        _store_reduced(out, "rdi", product, _modulus(field))


def _emit_complex_mul(out: Listing, field: Field) -> None:
    """Four products and two reductions. Temporaries are in the red zone below the stack pointer."""
    size, modulus = 8 * field.words, _modulus(field)
    a_imaginary, b_imaginary = f"rsi + {size}", f"rcx + {size}"
    negated, real = f"rsp - {size}", f"rsp - {2 * size}"
    value = _product_registers(field)[: field.words]
    with out.function(f"ph_{field.name}_adx_complex_mul"), out.saving(_saved_registers(field)):
        out.emit("mov", "rcx", "rdx")
        _load(out, value, modulus)
        _chain(out, "sub", value, a_imaginary)
        _store(out, negated, value)
        # The result may alias an operand, so the real part waits until both have been read.
        _store(out, real, _sum_of_products(out, field, [("rsi", "rcx"), (negated, b_imaginary)]))
        imaginary = _sum_of_products(out, field, [("rsi", b_imaginary), (a_imaginary, "rcx")])
        _store_reduced(out, f"rdi + {size}", imaginary, modulus)
        _load(out, value, real)
        _store_reduced(out, "rdi", value, modulus)


def _emit_complex_dot(out: Listing, field: Field) -> None:
    """fp2_dot: nine products and two reductions. Both parts start from the same wide sum."""
    n, size, modulus = field.words, 8 * field.words, _modulus(field)
    assert 4 * field.modulus < field.radix
    excess = -(-6 * field.modulus // field.radix)  # A part may exceed p by this many times p.
    registers = ["r9", "r10", "r11", *_CALLEE_SAVED, "r15"][: n + 3]
    high, first, *rest = registers
    terms = [first, "rcx", "r8"]
    shared = f"rsp - {2 * size}"

    def factors(of_term: int, of_factor: int) -> Factors:
        return [
            (f"{term} + {of_term * size}", f"rsi + {(3 * k + of_factor) * size}")
            for k, term in enumerate(terms)
        ]

    with out.function(f"ph_{field.name}_adx_complex_dot"), out.saving(registers[3:]):
        out.emit("mov", first, "rdx")
        total = rest
        for i in range(n):
            _add_rows(out, total, high, factors(2, 0), i, is_empty=i == 0)
            _store(out, f"{shared} + {8 * i}", total[:1])
            out.emit("xor", total[0], total[0])
            total = [*total[1:], total[0]]
        _store(out, f"{shared} + {size}", total[:-1])
        for part in (0, 1):
            _load(out, total[:-1], shared)  # The highest register is zero.
            for i in range(n):
                _add_rows(out, total, high, factors(1 - part, 1 + part), i, is_empty=False)
                total = _reduce_word(out, field, total, high)
            _chain(out, "add", total[:-1], f"{shared} + {size}")
            for _ in range(excess):
                _store_reduced(out, f"rdi + {part * size}", total[:-1], modulus)


def _emit_complex_sum(out: Listing, field: Field, operation: str) -> None:
    value = ["rax", "rcx", *_CALLER_SAVED][: field.words]
    with out.function(f"ph_{field.name}_adx_complex_{operation}"):
        for part in (0, 8 * field.words):
            _load(out, value, f"rsi + {part}")
            _chain(out, operation, value, f"rdx + {part}")
            _store_reduced(out, f"rdi + {part}", value, _modulus(field), operation == "sub")


def emit_adx(out: Listing, field: Field) -> None:
    words = [*field.to_words(field.modulus), field.negated_inverse(64)]
    out.constants(f".L{field.name}_words", words)
    _emit_mul(out, field)
    if field.modulus % 4 == 3:  # Only then is Fp[i] a field.
        assert 4 * field.modulus < field.radix, "fp2.h multiplies sums that are not reduced"
        _emit_complex_mul(out, field)
        _emit_complex_dot(out, field)
        _emit_complex_sum(out, field, "add")
        _emit_complex_sum(out, field, "sub")
