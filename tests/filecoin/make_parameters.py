"""Usage: make_parameters.py PROOFHOUSE FOLDER. Makes the fixture of parameters.cmake."""

import shutil
import subprocess
import sys
from pathlib import Path

program, folder = sys.argv[1], Path(sys.argv[2])
shutil.rmtree(folder, ignore_errors=True)  # An interrupted run may have left it.
setup = subprocess.run(
    [program, "filecoin", "setup", "2KiB", folder], stderr=subprocess.PIPE, text=True
)
assert setup.returncode == 0 and "development only" in setup.stderr, setup.stderr

(params,) = folder.glob("*.params")
with open(params, "ab") as file:
    file.write(b"Published parameters end in their ceremony's transcript.")
