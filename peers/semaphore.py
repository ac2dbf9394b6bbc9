"""Semaphore's own proof package, on snarkjs or on our Node package."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from tools import PEERS, run

VERSION = "4.14.3"


def install_semaphore(folder: Path, replacement: Path | None) -> None:
    """Makes a project with signal.mjs. `replacement` is a tarball that takes snarkjs's place."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    needed = {f"@semaphore-protocol/{name}": VERSION for name in ("proof", "group", "identity")}
    package = {"dependencies": needed}
    if replacement:
        needed["snarkjs"] = f"file:{replacement}"
        package["overrides"] = {"snarkjs": "$snarkjs"}
    (folder / "package.json").write_text(json.dumps(package))
    shutil.copy(PEERS / "js/signal.mjs", folder)
    npm = ("npx", "--yes", "npm@10")  # Debian's npm 9 cannot override a package with a file.
    run(*npm, "install", "--prefix", folder, "--ignore-scripts", "--no-audit", cwd=folder.parent)
