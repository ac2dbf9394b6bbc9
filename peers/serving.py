"""Runs the service and its workers for the length of a `with`."""

from __future__ import annotations

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools import BIN


@dataclass(frozen=True)
class Service:
    pid: int
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@contextmanager
def _running(
    folder: Path, ready: str, command: str, *options: object
) -> Iterator[tuple[int, re.Match[str]]]:
    """Gives its id and the match, once its log has `ready`. It must stop cleanly."""
    log = folder / f"{command}.log"
    words = [str(word) for word in (BIN / "proofhouse", command, *options)]
    with log.open("w") as output:
        process = subprocess.Popen(words, cwd=folder, stdout=output, stderr=output)
    try:
        while not (found := re.search(ready, log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.01)
        yield process.pid, found
    finally:
        process.terminate()
        status = process.wait()
    assert status == 0, log.read_text()


@contextmanager
def service(folder: Path, *options: object) -> Iterator[Service]:
    """It listens on a free port."""
    ready = r"listening on http://127.0.0.1:(\d+)\n"
    with _running(folder, ready, "serve", "--listen", "127.0.0.1:0", *options) as (pid, found):
        yield Service(pid, int(found[1]))


@contextmanager
def worker(folder: Path, *options: object) -> Iterator[None]:
    with _running(folder, "connected to NATS", "worker", *options):
        yield
