"""Writes the field, curve and hash constants, and the x86-64 assembly, into the given folder."""

import sys
from pathlib import Path

from adx import emit_adx
from assembly import Listing
from avx2 import emit_avx2
from curve_header import curve_header
from divsteps import divsteps_header
from field_header import field_header
from ifma_additions import emit_additions
from parameters import CURVES
from poseidon import poseidon_header
from sha256 import sha256_header


def generate(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    listing = Listing()
    for curve in CURVES:
        (folder / f"{curve.name}.h").write_text(curve_header(curve))
        emit_additions(listing, curve.base)
        for field in (curve.base, curve.scalar):
            (folder / f"{field.name}.h").write_text(field_header(field))
            emit_adx(listing, field)
            emit_avx2(listing, field, is_scalar_field=field is curve.scalar)
    (folder / "divsteps.h").write_text(divsteps_header())
    (folder / "poseidon.h").write_text(poseidon_header())
    (folder / "sha256.h").write_text(sha256_header())
    (folder / "x86_64.S").write_text(listing.text())


if __name__ == "__main__":
    generate(Path(sys.argv[1]))
