"""Usage: check_layers.py SOURCE_FOLDER COMPILER [FLAG...]

Checks that each folder includes only the layers below it, that no folders include each other in a
cycle, and that each program's headers compile together, which finds a name that is used twice.
"""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include the folders in earlier rows, but no other folder in its own row.
PROVER_LAYERS = """
    base
    field
    curve
    kernel
    gpu groth16
    backend circuit
    scheme
    circom filecoin
    engine
    api
    jobs net rapidsnark
    http grpc farm
    cli
"""
ASSAY_LAYERS = """
    base
    assay/support
    assay/stats
    assay/plan
    assay/record
    assay/cases assay/load assay/trace
    assay/import assay/judge
    assay/profile
    assay/measure
    assay/git assay/report
    assay/cli
"""

# These compile only with the macros that field/instance.h lists, or for one instruction set.
TEMPLATE_HEADERS = """
    field/fp.h field/fp2.h field/fp2_dot.h field/ifma.h field/roots.h
    field/lanes.h field/lanes_avx2.h field/lanes_ifma.h field/lanes_limbs.h field/lanes_single.h
    curve/affine.h curve/jacobian.h curve/lines.h curve/projective.h curve/short_sum.h
    curve/cyclotomic.h curve/endomorphism.h curve/subgroup.h curve/tower.h
    kernel/affine_ifma.h kernel/affine_lanes.h kernel/coord_lanes.h kernel/jacobian_lanes.h
"""

INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


def is_assay(file: Path) -> bool:
    return file.parts[0] == "assay"


def layer_of(file: Path) -> str:
    """The name that the tables give to the file's folder. Deeper folders share that layer."""
    return "/".join(file.parent.parts[: 2 if is_assay(file) else 1])


def rows_of(table: str) -> dict[str, int]:
    return {name: row for row, line in enumerate(table.splitlines()) for name in line.split()}


def read_includes(root: Path) -> dict[Path, list[Path]]:
    """Maps each source file to the files under `root` that it includes, all relative to `root`."""
    includes = {}
    for file in sorted(root.rglob("*.[ch]")):
        names = INCLUDE.findall(file.read_text())
        paths = [(folder / name).resolve() for name in names for folder in (file.parent, root)]
        found = [path for path in paths if path.is_file() and path.is_relative_to(root)]
        includes[file.relative_to(root)] = [path.relative_to(root) for path in found]
    return includes


def check_order(includes: dict[Path, list[Path]]) -> Iterator[str]:
    for file, headers in includes.items():
        rows = rows_of(ASSAY_LAYERS if is_assay(file) else PROVER_LAYERS)
        own = layer_of(file)
        if own not in rows:
            yield f"{file} is in no layer. Add its folder to a table in {Path(__file__).name}."
            continue
        for header in headers:
            other = layer_of(header)
            if other != own and (other not in rows or rows[other] >= rows[own]):
                yield f"{file} includes {header}, but {own} may not include {other}."


def check_cycles(includes: dict[Path, list[Path]]) -> Iterator[str]:
    """check_order rules out cycles between layers, so this looks at the subfolders of each."""
    folders: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for file, headers in includes.items():
        for header in headers:
            if layer_of(header) == layer_of(file) and header.parent != file.parent:
                folders.add(header.parent, file.parent)
    try:
        folders.prepare()
    except graphlib.CycleError as error:
        yield "Folders include each other in a cycle: " + " -> ".join(map(str, error.args[1]))


def check_judge(includes: dict[Path, list[Path]]) -> Iterator[str]:
    """Each of assay's rules must be readable without the rules that build on it."""
    modules: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for file, headers in includes.items():
        for header in headers:
            if layer_of(file) == layer_of(header) == "assay/judge" and header.stem != file.stem:
                modules.add(header.stem, file.stem)
    try:
        modules.prepare()
    except graphlib.CycleError as error:
        yield "The judge's files include each other in a cycle: " + " -> ".join(error.args[1])


def check_headers(root: Path, files: list[Path], compiler: list[str]) -> Iterator[str]:
    headers = [f for f in files if f.suffix == ".h" and str(f) not in TEMPLATE_HEADERS.split()]
    programs = {
        "the prover": [header for header in headers if not is_assay(header)],
        "assay": [header for header in headers if is_assay(header) or layer_of(header) == "base"],
    }
    for program, own in programs.items():
        unit = "".join(f'#include "{header}"\n' for header in own)
        command = [*compiler, "-fsyntax-only", f"-I{root}", "-xc", "-"]
        result = subprocess.run(command, input=unit, capture_output=True, text=True)
        if result.returncode != 0:
            yield f"The headers of {program} do not compile together:\n{result.stderr}"


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    includes = read_includes(root)
    faults = [*check_order(includes), *check_cycles(includes), *check_judge(includes)]
    faults += check_headers(root, list(includes), sys.argv[2:])
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
