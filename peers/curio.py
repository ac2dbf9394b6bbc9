"""Builds and drives curio-client, the gRPC client in go/curio."""

from __future__ import annotations

import base64
import fcntl
import functools
import json
import queue
import shutil
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools import BIN, PEERS, run

OLD_GO = "the gRPC client needs Go 1.21 or later, which can fetch the version that grpc-go needs"


def has_go() -> bool:
    return bool(shutil.which("go") and run("go", "env", "GOTOOLCHAIN")[1].strip())


@functools.cache
def client_program() -> Path:
    program = BIN.parent.parent / "curio-client"
    with open(program.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("go", "build", "-o", program, ".", cwd=PEERS / "go/curio")
    return program


def seal_request(phase1: Path, miner: int, registered_proof: int) -> dict[str, Any]:
    """The request file for a phase-1 output in Curio's wrapper."""
    wrapped = phase1.read_bytes()
    return {
        "version": 1,
        "kind": "porep",
        "registered_proof": registered_proof,
        "miner": miner,
        "sector_number": json.loads(wrapped)["SectorNum"],
        "vanilla_proofs": [base64.b64encode(wrapped).decode()],
    }


@dataclass(frozen=True)
class Outcome:
    code: str
    message: str
    reply: dict[str, Any]
    seconds: float

    @property
    def result(self) -> dict[str, Any]:
        """Of Prove or AwaitProof."""
        assert self.code == "OK", self
        result: dict[str, Any] = self.reply.get("result", self.reply)
        return result

    @property
    def proof(self) -> bytes:
        assert self.result["status"] == "COMPLETED", self
        return base64.b64decode(self.result["proof"])


class Client:
    """One connection, on which calls run at once. `patience` is in seconds."""

    def __init__(self, address: str, patience: float = 3600) -> None:
        self.patience = patience
        self._outcomes: list[queue.Queue[Outcome]] = []
        self._process = subprocess.Popen(
            [client_program(), address], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self) -> None:
        for line in self._process.stdout or ():
            fields = json.loads(line)
            self._outcomes[fields.pop("id") - 1].put(Outcome(**fields))
        for outcome in self._outcomes:
            outcome.put(Outcome("Exited", "the client has exited", {}, 0))

    def _send(self, **order: object) -> None:
        print(json.dumps(order), file=self._process.stdin, flush=True)

    def start(
        self, method: str, file: Path | None = None, timeout: str = "", **request: object
    ) -> int:
        """Gives the call's number. With a request file, `request` overrides Curio's fields."""
        self._outcomes.append(queue.Queue())
        call = len(self._outcomes)
        self._send(id=call, method=method, file=str(file or ""), timeout=timeout, request=request)
        return call

    def finish(self, call: int) -> Outcome:
        return self._outcomes[call - 1].get(timeout=self.patience)

    def cancel(self, call: int) -> Outcome:
        self._send(cancel=call)
        return self.finish(call)

    def call(
        self, method: str, file: Path | None = None, timeout: str = "", **request: object
    ) -> Outcome:
        return self.finish(self.start(method, file, timeout, **request))

    def await_service(self) -> None:
        """After a restart, calls fail at once until grpc-go next tries to connect."""
        deadline = time.monotonic() + self.patience
        while self.call("GetStatus").code != "OK":
            assert time.monotonic() < deadline, "the service did not come back"
            time.sleep(0.05)

    def close(self) -> None:
        self._process.kill()
        self._reader.join()
        with self._process:
            pass
