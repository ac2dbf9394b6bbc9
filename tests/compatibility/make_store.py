"""Usage: make_store.py FOLDER PARAMS. Has a release write the job store: see README.md."""

import json
import shutil
import sys
from pathlib import Path

from server import Server, eventually
from service_case import key_files, square, witness, wrong_witness

from filecoin import SEALED

GENERATOR = """#!/bin/sh
# Copies the witness for {"n": N}, and fails if there is none. It waits while `hold` exists.
set -eu
folder=${0%/*}/..
while [ -e "$folder/hold" ]; do sleep 0.01; done
cat "$folder/generated/$(tr -dc 0-9 <"$1").wtns" >"$2"
"""
FOLDER = Path(sys.argv[1]).resolve()
KEYS, HOLD = FOLDER / "keys", FOLDER / "hold"
jobs = {}


def serve():
    return Server(FOLDER, "--keys", "keys", "--state", "state", "--lookahead", 0)


def submit(server, name, body, circuit="square", priority="normal", key=None, n=None):
    """A job with a key keeps its body, to be sent again. One with `n` is to prove square(n)."""
    headers = {"Idempotency-Key": key} if key else {}
    jobs[name] = {"id": server.submit(circuit, body, f"?priority={priority}", headers)}
    if key:
        (FOLDER / "bodies" / name).write_bytes(body)
        jobs[name]["idempotency_key"] = key
    if n is not None:
        jobs[name]["public"] = [str(value) for value in square(n).public]
    return jobs[name]["id"]


def input_json(n):
    (FOLDER / f"generated/{n}.wtns").write_bytes(witness(n))
    return json.dumps({"n": n}).encode()


def hold_the_queue(server, name, n, **options):
    HOLD.touch()
    identity = submit(server, name, input_json(n), n=n, **options)
    eventually(lambda: server.job(identity)["state"] == "running")


def first_run():
    """Leaves finished jobs, and a queued one whose key is then removed."""
    server = serve()
    server.finished(submit(server, "done", witness(1), key="first", n=1))
    server.finished(submit(server, "done-from-json", input_json(2), priority="urgent", n=2))
    server.finished(submit(server, "done-porep", SEALED.read_bytes(), "sector", "low"))
    server.finished(submit(server, "unsatisfied", wrong_witness(), priority="high", key="second"))
    server.finished(submit(server, "generator-failed", b'{"n": 99}'))
    hold_the_queue(server, "done-after-a-restart", 3)
    server.cancel(submit(server, "cancelled", witness(4), key="third"))
    submit(server, "could-not-prove", witness(5), "removed")
    server.stop()
    HOLD.unlink()
    (KEYS / "removed.zkey").unlink()


def second_run():
    """Ends in a kill, so the newest jobs are only in SQLite's write-ahead log."""
    server = serve()
    for job in jobs.values():
        server.finished(job["id"])
    hold_the_queue(server, "running", 6, priority="urgent", key="fourth")
    submit(server, "queued", witness(7), n=7)
    submit(server, "queued-low", witness(8), priority="low", key="fifth", n=8)
    submit(server, "queued-json", input_json(9), priority="high", key="sixth", n=9)
    submit(server, "queued-porep", SEALED.read_bytes(), "sector")
    for job in jobs.values():
        job["reply"] = server.job(job["id"])
    server.kill()
    HOLD.unlink()


for name in ("keys", "bodies", "generated"):
    (FOLDER / name).mkdir(parents=True)
for name, content in zip(("keys/square.zkey", "vk.json"), key_files(0)):
    (FOLDER / name).write_bytes(content)
shutil.copy(KEYS / "square.zkey", KEYS / "removed.zkey")
(KEYS / "sector.params").symlink_to(Path(sys.argv[2]).resolve())
(KEYS / "square").write_text(GENERATOR)
(KEYS / "square").chmod(0o755)
first_run()
second_run()
for path in (KEYS / "sector.params", *FOLDER.glob("*.log")):
    path.unlink()
for job in jobs.values():
    del job["id"]
(FOLDER / "jobs.json").write_text(json.dumps(jobs, indent=1) + "\n")
