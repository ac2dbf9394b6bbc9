"""Counts the instructions that nvcc makes of the field operations and the hot kernels, for sm_90.

Usage: instructions.py FOLDER, which has the build's .cu files. nvcc, cuobjdump and nvdisasm must be
on the PATH. An operation's count is the difference between a kernel that repeats it twice and one
that does it once, so it has no loads or stores. A kernel's count is of its code, not of a run.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = ["bn254_fr", "bls12_381_fr", "bn254_g1", "bls12_381_g1"]
OPERATIONS = {
    "fr": {"product": "fp_mul(x, y)"},
    "g1": {"product": "fp_mul(x, y)", "square": "coord_sqr(x)"},
}
KERNELS = {"fr": "transform", "g1": "accumulate"}
PROBE = "KERNEL {name}(fp *v) {{ fp x = v[GLOBAL_INDEX], y = v[~GLOBAL_INDEX]; {steps} *v = x; }}\n"
# ptxas also uses the multiplier for moves, sums and shifts, which it marks as such.
MULTIPLY = re.compile(r"IMAD(?!\.MOV|\.IADD|\.SHL|\.X)|IMAD\.X (?!.*(RZ, RZ|, 0x1,))")


def instructions(source: str) -> dict[str, list[str]]:
    """Each kernel's instructions, without the padding."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(source)
        subprocess.run(["nvcc", "--cubin", "-arch=sm_90", "-w", "probe.cu"], cwd=folder, check=True)
        listing = subprocess.check_output(
            ["cuobjdump", "-sass", "probe.cubin"], cwd=folder, text=True
        )
    pattern = r"/\*[0-9a-f]{4,}\*/ +(?:@!?U?P\d +)?(?!NOP)([A-Z][^;]*);"
    functions = listing.split("Function : ")[1:]
    return {text.split()[0]: re.findall(pattern, text) for text in functions}


def counts(code: list[str]) -> tuple[int, int]:
    return sum(bool(MULTIPLY.match(line)) for line in code), len(code)


def report(folder: Path, program: str) -> None:
    kind = program.rsplit("_", 1)[1]
    probes = [
        PROBE.format(name=f"{name}{times}", steps=f"x = {call};" * times)
        for name, call in OPERATIONS[kind].items()
        for times in (1, 2)
    ]
    code = instructions((folder / f"{program}.cu").read_text() + "".join(probes))
    rows = {}
    for name in OPERATIONS[kind]:
        once, twice = counts(code[f"{name}1"]), counts(code[f"{name}2"])
        rows[name] = (twice[0] - once[0], twice[1] - once[1])
    rows[KERNELS[kind]] = counts(code[KERNELS[kind]])
    for name, (multiplies, total) in rows.items():
        print(f"{program:<13} {name:<11} {multiplies:>5} multiplies in {total:>5} instructions")


if __name__ == "__main__":
    for each in PROGRAMS:
        report(Path(sys.argv[1]), each)
