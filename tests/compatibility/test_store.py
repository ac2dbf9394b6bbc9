"""Today's service opens the job store that a release wrote. README.md says what it holds."""

import base64
import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
import time
import unittest
from pathlib import Path

import harness
from server import Server, eventually
from service_case import run

from filecoin import SEALED, key_name, public_inputs, sealed

FIXTURE = Path(__file__).parent / "2b434c8/store"
JOBS = json.loads((FIXTURE / "jobs.json").read_text())
HOUR = 3600


def replies(*states):
    """The release's last replies for the jobs in these states, by name."""
    return {name: job["reply"] for name, job in JOBS.items() if job["reply"]["state"] in states}


FINISHED = replies("done", "failed", "cancelled")
UNFINISHED = replies("queued", "running")


def restricted(value, model):
    """The value without the fields that the model lacks, because replies may gain fields."""
    if isinstance(value, dict) and isinstance(model, dict):
        return {name: restricted(value[name], model[name]) for name in value if name in model}
    return value


class StoreTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.copytree(FIXTURE, self.folder, dirs_exist_ok=True)

    def set_age(self, seconds):
        """Shifts the copy's times, so that its newest job was accepted this long ago.

        No --result-lifetime is long enough to keep the finished jobs for ever. The files are copied
        while the database is open, because closing it would merge the write-ahead log into it.
        """
        old = (self.folder / "state").rename(self.folder / "old-state")
        with contextlib.closing(sqlite3.connect(old / "jobs.sqlite")) as database:
            (newest,) = database.execute("SELECT max(accepted_at) FROM jobs").fetchone()
            database.execute(
                "UPDATE jobs SET accepted_at = accepted_at + :shift, ended_at = ended_at + :shift",
                {"shift": time.time() - seconds - newest},
            )
            database.commit()
            shutil.copytree(old, self.folder / "state")

    def serve(self, *options):
        server = Server(self.folder, "--keys", "keys", "--state", "state", "--threads", 2, *options)
        self.addCleanup(server.stop)
        return server

    def assert_same_replies(self, server, expected):
        found = {name: server.job(reply["id"]) for name, reply in expected.items()}
        self.assertEqual(restricted(found, expected), expected)

    def await_proof(self, server, name):
        job = server.finished(UNFINISHED[name]["id"])
        expected = {field: UNFINISHED[name][field] for field in ("id", "circuit", "priority")}
        expected |= {"state": "done", "error": None, "code": None}
        self.assertEqual(restricted(job, expected), expected)
        return job


class Jobs(StoreTest):
    def test_finished_jobs_give_the_replies_that_the_release_gave(self):
        self.set_age(0)
        self.assertEqual(len(FINISHED), 8)
        self.assert_same_replies(self.serve(), FINISHED)

    def test_unfinished_jobs_are_proved_from_the_untouched_store(self):
        server = self.serve()
        for name in ("running", "queued", "queued-low", "queued-json"):
            with self.subTest(name):
                job = self.await_proof(server, name)
                self.assertEqual(job["public"], JOBS[name]["public"])
                for field in ("proof", "public"):
                    (self.folder / f"{field}.json").write_text(json.dumps(job[field]))
                self.assertEqual(run(self.folder, *harness.VERIFY).stdout, "valid\n")
        # The fixture has no PoRep key, so that job ends too, and every input is then deleted.
        self.assertEqual(
            server.finished(UNFINISHED["queued-porep"]["id"])["code"], "could_not_prove"
        )
        eventually(lambda: not any((self.folder / "state/witnesses").iterdir()))

    def test_a_repeated_idempotency_key_finds_its_job(self):
        self.set_age(0)
        server = self.serve()
        for name in ("done", "unsatisfied", "cancelled", "running", "queued-low", "queued-json"):
            with self.subTest(name):
                body = (self.folder / "bodies" / name).read_bytes()
                headers = {"Idempotency-Key": JOBS[name]["idempotency_key"]}
                identity = server.submit("square", body, headers=headers)
                self.assertEqual(identity, JOBS[name]["reply"]["id"])
                other = (self.folder / "generated/2.wtns").read_bytes()
                refusal = server.post("square", other, headers=headers)
                self.assertEqual(refusal.code, "idempotency_conflict")

    def test_old_and_new_jobs_outlast_another_kill(self):
        self.set_age(0)
        server = self.serve()
        later = {name: server.finished(reply["id"]) for name, reply in UNFINISHED.items()}
        later["new"] = server.finished(server.submit("square", b'{"n": 2}'))
        self.assertEqual(later["new"]["public"], JOBS["done-from-json"]["public"])
        server.kill()
        self.assert_same_replies(self.serve(), FINISHED | later)

    def test_finished_jobs_expire_by_the_time_that_they_ended(self):
        self.set_age(2 * HOUR)
        server = self.serve("--result-lifetime", "3h")
        self.assert_same_replies(server, FINISHED)
        server.stop()
        server = self.serve("--result-lifetime", "1h")
        paths = [f"/v1/jobs/{reply['id']}" for reply in FINISHED.values()]
        eventually(lambda: all(server.get(path).code == "no_such_job" for path in paths))


@unittest.skipIf(
    os.environ.get("PROOFHOUSE_SANITIZE"), "making the parameters is too slow under sanitizers"
)
class PoRep(StoreTest):
    def test_a_queued_porep_job_is_proved_under_a_replaced_key(self):
        params = Path(os.environ["PROOFHOUSE_PARAMETERS"], key_name("2KiB", "params")).resolve()
        (self.folder / "keys/sector.params").symlink_to(params)
        server = self.serve()
        identity = UNFINISHED["queued-porep"]["id"]
        # On a busy machine this proof may outlast one request's timeout. ctest's still applies.
        while server.job(identity)["state"] in ("queued", "running"):
            time.sleep(0.2)
        job = self.await_proof(server, "queued-porep")
        self.assertEqual(job["public"], [list(map(str, public_inputs(sealed(), 0)))])
        (self.folder / "proof.bin").write_bytes(base64.b64decode(job["proof"]))
        verdict = run(self.folder, "filecoin", "verify", SEALED, "proof.bin", "--params", params)
        self.assertEqual(verdict.stdout, "valid\n", verdict.stderr)
