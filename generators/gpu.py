"""Joins the GPU kernels into whole programs, and writes a C file that embeds them.

Usage: gpu.py SOURCE_FOLDER OUTPUT_FOLDER opencl|cuda. OpenCL is handed each program's text, and
CUDA the file that nvcc makes of that same text.
"""

import sys
from pathlib import Path

from parameters import CURVES, Curve, Field, split

_COMMON = ["shapes.h", "kernels/dialect.cl", "kernels/field.cl", "kernels/entry.cl"]
_FOR_SCALARS = ["kernels/sort.cl", "kernels/rows.cl", "kernels/ntt.cl"]
_FOR_POINTS = [
    "kernels/coordinate.cl",
    "kernels/point.cl",
    "kernels/buckets.cl",
    "kernels/key_points.cl",
]
# In the order of ph_program_kind.
_KINDS = ["fr", "g1", "g2"]


def _limbs(field: Field, value: int) -> str:
    return "{" + ", ".join(f"{limb:#x}U" for limb in split(value, 32, 2 * field.words)) + "}"


def _program(sources: Path, curve: Curve, group: int) -> str:
    field = curve.base if group else curve.scalar
    macros = {
        "GROUP": group,
        "LIMBS": 2 * field.words,
        "NEGATED_INVERSE_INIT": f"{field.negated_inverse(32):#x}U",
        "MODULUS_INIT": _limbs(field, field.modulus),
        "MODULUS_LESS_TWO_INIT": _limbs(field, field.modulus - 2),
        "ONE_INIT": _limbs(field, field.radix % field.modulus),
        "SQUARED_RADIX_INIT": _limbs(field, field.radix**2 % field.modulus),
    }
    names = _COMMON + (_FOR_POINTS if group else _FOR_SCALARS)
    lines = [f"#define {name} {text}" for name, text in macros.items()]
    lines += [f'#line 1 "{name}"\n{(sources / name).read_text()}' for name in names]
    return "\n".join(lines)


def _embedding(table: str, files: list[str]) -> str:
    """Each file is followed by a zero byte."""
    lines = ['#include "gpu/programs.h"']
    for index, file in enumerate(files):
        label = f"{table}_{index}"
        directives = [".pushsection .rodata", ".balign 16", f"{label}:", f'.incbin \\"{file}\\"']
        directives += [".byte 0", ".popsection"]
        lines.append('__asm__("' + "\\n".join(directives) + '");')
        lines.append(f'extern const char {label}[] __attribute__((visibility("hidden")));')
    entries = ", ".join(f"{table}_{index}" for index in range(len(files)))
    lines.append(f"const char *const {table}[PH_PROGRAM_COUNT] = {{{entries}}};\n")
    return "\n".join(lines)


def generate(sources: Path, folder: Path, driver: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source_suffix, embedded_suffix = ("cu", "fatbin") if driver == "cuda" else ("cl", "cl")
    embedded = []
    for curve in CURVES:
        for group, kind in enumerate(_KINDS):
            stem = f"{curve.name}_{kind}"
            (folder / f"{stem}.{source_suffix}").write_text(_program(sources, curve, group))
            embedded.append(str(folder / f"{stem}.{embedded_suffix}"))
    (folder / f"{driver}_programs.c").write_text(_embedding(f"ph_{driver}_programs", embedded))


if __name__ == "__main__":
    generate(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
