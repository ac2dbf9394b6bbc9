"""Usage: python rate.py KEY.zkey WITNESS.wtns COUNT. It times the second of two rounds."""

import sys
import time
from pathlib import Path

from proofhouse import Key, prove

key = Key(Path(sys.argv[1]).read_bytes())
witness, count = Path(sys.argv[2]).read_bytes(), int(sys.argv[3])
for _round in range(2):
    start = time.perf_counter()
    for _ in range(count):
        prove(key, witness)
print("proofs a second:", count / (time.perf_counter() - start))
