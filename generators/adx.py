"""The scalar Montgomery product with mulx, adcx and adox. src/field/fp.h states its contract."""

from assembly import Listing
from parameters import Field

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


def _first_row(out: Listing, total: list[str]) -> None:
    out.emit("mulx", total[1], total[0], "qword ptr [rsi]")
    for j in range(1, len(total) - 1):
        out.emit("mulx", total[j + 1], "rax", f"qword ptr [rsi + {8 * j}]")
        out.emit("add" if j == 1 else "adc", total[j], "rax")
    out.emit("adc", total[-1], 0)


def _store_reduced(out: Listing, value: list[str], modulus: str) -> None:
    """Stores value mod p at rdi, for a value below 2p, without a branch."""
    for j, word in enumerate(value):
        out.emit("mov", f"[rdi + {8 * j}]", word)
        out.emit("sbb" if j else "sub", word, f"[{modulus} + {8 * j}]")
    for j, word in enumerate(value):
        out.emit("cmovc", word, f"[rdi + {8 * j}]")
        out.emit("mov", f"[rdi + {8 * j}]", word)


def emit_adx(out: Listing, field: Field) -> None:
    label = f".L{field.name}_words"
    out.constants(label, [*field.to_words(field.modulus), field.negated_inverse(64)])
    modulus = f"rip + {label}"
    high, *total = (_CALLER_SAVED + _CALLEE_SAVED)[: field.words + 2]
    saved = [register for register in total if register in _CALLEE_SAVED]
    with out.function(f"ph_{field.name}_adx_mul"), out.saving(saved):
        out.emit("mov", "rcx", "rdx")
        for i in range(field.words):
            out.emit("mov", "rdx", f"[rcx + {8 * i}]")
            if i == 0:
                _first_row(out, total)
            else:
                _add_row(out, total, high, "rsi")
            out.emit("mov", "rdx", total[0])
            out.emit("imul", "rdx", f"[{modulus} + {8 * field.words}]")
            _add_row(out, total, high, modulus)
            total = [*total[1:], total[0]]  # The lowest word is now zero, and becomes the highest.
        _store_reduced(out, total[:-1], modulus)
