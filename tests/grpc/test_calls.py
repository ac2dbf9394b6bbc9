"""The eight calls, from the grpc-go client."""

import base64
import json
import random
import re
import signal
import time
import unittest

import curio
from broker import PATIENCE, Broker, needs_a_farm, until
from daemon_case import KEY_NAMES, DaemonTest
from small_disk import SmallDisk
from tools import BIN, PEERS, proofhouse

DATA = PEERS.parent / "tests/filecoin/data"
# This gives the least limits: 32 calls, of which 24 may wait for seals.
SMALL = ("--memory-limit=512M",)


def setUpModule():
    if not curio.has_go():
        raise unittest.SkipTest(curio.OLD_GO)


def encode(data):
    return base64.b64encode(data).decode()


def made_up(kind, miner, *proofs):
    fields = {
        "porep": {"registered_proof": 5, "sector_number": 0},
        "snap": {
            "registered_proof": 0,
            "sector_number": 7,
            "comm_r_old": "01" * 32,
            "comm_r_new": "02" * 32,
            "comm_d_new": "03" * 32,
        },
        "window": {"registered_proof": 10, "randomness": "04" * 32},
        "winning": {"registered_proof": 0, "randomness": "05" * 32},
    }[kind]
    vanilla = [encode(proof) for proof in proofs or [b"vanilla"]]
    return {"version": 1, "kind": kind, "miner": miner, **fields, "vanilla_proofs": vanilla}


class ClientTest(DaemonTest):
    def start(self, *options, **launching):
        self.serve(*options, **launching)
        self.client = self.connect()

    def connect(self):
        client = curio.Client(self.address, PATIENCE)
        self.addCleanup(client.close)
        return client

    def file(self, kind, miner, *proofs):
        path = self.folder / f"request-{len(list(self.folder.iterdir()))}.json"
        path.write_text(json.dumps(made_up(kind, miner, *proofs)))
        return path

    def begin(self, kind, miner, *proofs, **fields):
        return self.client.start("Prove", self.file(kind, miner, *proofs), **fields)

    def prove(self, kind, miner, *proofs, **fields):
        return self.client.finish(self.begin(kind, miner, *proofs, **fields))

    def submit(self, kind, miner, **fields):
        return self.client.call("SubmitProof", self.file(kind, miner), **fields).result

    def job_id_of(self, kind, miner):
        """It joins the job, which then goes on without a waiter."""
        return self.submit(kind, miner)["job_id"]

    def status(self):
        return self.client.call("GetStatus").result

    def assert_refused(self, outcome, code, cause):
        self.assertEqual(outcome.code, code, outcome)
        self.assertIn(cause, outcome.message)


class Requests(ClientTest):
    def test_each_kind_becomes_the_request_file_that_the_client_read(self):
        self.start()
        rng = random.Random(1)
        for kind, count in (("porep", 1), ("snap", 16), ("window", 2349), ("winning", 1)):
            with self.subTest(kind):
                proofs = [rng.randbytes(rng.randrange(1, 200000 // count)) for _ in range(count)]
                proof = self.prove(kind, 1000, *proofs).proof
                self.assertEqual(self.proved_request(proof), made_up(kind, 1000, *proofs))
                self.assertEqual(proof, proof[:32] * (3 if kind == "porep" else 1))

    def test_tcp_serves_the_same_calls(self):
        self.start("--grpc=127.0.0.1:0")
        self.assertRegex(self.address, r"^127\.0\.0\.1:\d+$")
        large = random.Random(2).randbytes(6 << 20)  # This is more than the windows of HTTP/2.
        proof = self.prove("window", 1, large).proof
        self.assertEqual(self.proved_request(proof), made_up("window", 1, large))

    def test_the_size_comes_from_registered_proof_and_not_from_sector_size(self):
        self.start()
        for size in (0, 32 << 30):
            self.assertTrue(self.prove("snap", 1, sector_size=size).proof)
        self.assertTrue(self.prove("porep", 1, sector_size=32 << 30, registered_proof=3).proof)
        self.assertTrue(self.prove("window", 1, registered_proof=5).proof)
        missing = self.prove("window", 1, registered_proof=13)
        self.assert_refused(missing, "FailedPrecondition", "WindowPoSt parameters for 32GiB")
        self.assertIn("8-8-0-0377ded6", missing.message)
        self.key("porep").unlink()
        self.assert_refused(self.prove("porep", 2), "FailedPrecondition", KEY_NAMES["porep"])

    def test_priorities_are_cuzks_and_each_kind_has_its_default(self):
        self.start()
        named = {"LOW": "low", "NORMAL": "normal", "HIGH": "high", "CRITICAL": "urgent"}
        defaults = {"porep": "normal", "snap": "normal", "window": "high", "winning": "urgent"}
        cases = [("snap", *pair) for pair in named.items()]
        for kind, theirs, ours in cases + [(kind, 0, ours) for kind, ours in defaults.items()]:
            job = self.submit(kind, 1, priority=theirs)["job_id"]
            self.assertEqual(self.http("GET", f"/v1/jobs/{job}")["priority"], ours, (kind, theirs))

    def test_bad_requests_are_refused_with_their_cause(self):
        self.start("--max-body=100K")
        for kind, fields, cause in (
            ("porep", {"miner_id": 0}, "miner_id is missing"),
            ("porep", {"vanilla_proof": ""}, "vanilla_proof is empty"),
            ("porep", {"miner_id": str(2**63)}, "below 2^63"),
            ("snap", {"vanilla_proofs": []}, "vanilla_proofs is empty"),
            ("snap", {"vanilla_proofs": ["AA=="] * 4097}, "at most 4,096 vanilla_proofs"),
            ("snap", {"comm_r_new": encode(bytes(40))}, "comm_r_new has 40 bytes"),
            ("snap", {"proof_kind": 0}, "proof_kind is missing"),
            ("snap", {"proof_kind": 5}, "proof_kind is 5"),
            ("snap", {"priority": -1}, "priority is -1"),
            ("snap", {"request_id": "x" * 256}, "request_id has 256 bytes"),
            ("window", {"registered_proof": 0}, "types of WindowPoSt are 5 to 14"),
            ("winning", {"registered_proof": 5}, "types of WinningPoSt are 0 to 4"),
        ):
            with self.subTest(cause):
                self.assert_refused(self.prove(kind, 1, **fields), "InvalidArgument", cause)
        self.assert_refused(self.client.call("Prove"), "InvalidArgument", "submit is missing")
        large = self.prove("snap", 1, bytes(3 << 20))
        self.assert_refused(large, "ResourceExhausted", "may have at most 102,400")
        self.assertEqual(self.steps(), [])
        self.assertTrue(self.prove("snap", 1).proof)

    def test_a_real_window_post_verifies_and_one_for_other_randomness_is_refused(self):
        keys = self.folder / "real"
        proofhouse("filecoin", "setup", "--kind", "window", "2KiB", keys)
        self.start("--keys", keys, program=BIN / "proofhouse")
        request, proof = DATA / "window-short.json", self.folder / "proof"
        proof.write_bytes(self.client.call("Prove", request).proof)
        self.assertIn(
            "valid", proofhouse("filecoin", "verify", request, proof, "--params", keys)[1]
        )
        wrong = self.client.call("Prove", request, randomness=encode(bytes(32)))
        self.assert_refused(wrong, "InvalidArgument", "challenge")


class Repeats(ClientTest):
    def test_a_repeat_joins_the_job_and_another_request_of_that_id_gets_its_own(self):
        self.start()
        self.hold(1)
        calls = [self.begin("window", 1, vanilla) for vanilla in (b"a", b"b", b"a")]
        self.await_waiters(3)
        self.release(1)
        first, other, repeat = map(self.client.finish, calls)
        self.assertEqual(first.result["job_id"], repeat.result["job_id"])
        self.assertEqual(self.proved_request(repeat.proof), made_up("window", 1, b"a"))
        self.assertEqual(self.proved_request(other.proof), made_up("window", 1, b"b"))
        self.assertEqual(self.prove("window", 1, b"a").result, first.result)
        self.assertEqual(len(self.steps()), 2)
        ids = re.findall(r'is window-post "(.*)"', self.service.log())
        self.assertEqual(ids, ["wdpost-1-0-[4 4 4 4 4 4 4 4]"] * 2)
        self.assertTrue(self.prove("window", 1, b"a", request_id="another").proof)
        self.assertEqual(len(self.steps()), 3)

    def test_only_the_inputs_fault_is_repeated(self):
        self.start()
        for miner, fault, second_status in ((1, "input", "FAILED"), (2, "machine", "COMPLETED")):
            (self.keys / f"fail-{miner}-{fault}").touch()
            failed = self.prove("snap", miner).result
            self.assertEqual(failed["status"], "FAILED")
            self.assertIn(f"the {fault} was told to fail", failed["error_message"])
            self.assertEqual(self.prove("snap", miner).result["status"], second_status)
        self.assertEqual(self.steps(), [(1, 0), (2, 0), (2, 0)])

    def test_a_proof_under_a_replaced_key_is_made_again(self):
        self.start()
        before = self.prove("snap", 1).result["job_id"]
        self.key("snap").write_text("0, from another setup")
        self.assertNotEqual(self.prove("snap", 1).result["job_id"], before)

    def test_a_retry_after_kill_proves_only_what_was_missing(self):
        state = ("--state", self.folder / "state", "--lookahead=0")
        self.start(*state)
        self.hold(1, 2)
        call = self.begin("porep", 1)
        self.await_step(1, 2)
        until(lambda: "<td>2 of 3<" in self.http("GET", "/"), "the first two are stored")
        self.service.kill()
        self.assertEqual(self.client.finish(call).code, "Unavailable")
        self.serve(*state)
        self.client.await_service()
        call = self.begin("porep", 1)
        self.await_waiters(1)
        self.await_step(1, 2, times=2)
        self.release(1, 2)
        proof = self.client.finish(call).proof
        self.assertEqual(proof, proof[:32] * 3)
        self.assertEqual(self.steps(), [(1, 0), (1, 1), (1, 2), (1, 2)])


class Waiting(ClientTest):
    def test_submit_await_and_cancel(self):
        self.start("--lookahead=0")
        self.hold(1)
        running = self.job_id_of("snap", 1)
        self.await_step(1)
        queued = [self.submit("snap", miner) for miner in (2, 3)]
        queued.append(self.submit("snap", 4, priority="LOW"))
        self.assertEqual([job["queue_position"] for job in queued], [0, 1, 2])
        timed_out = self.client.call("AwaitProof", job_id=running, timeout_ms=30).result
        self.assertEqual((timed_out["status"], timed_out["job_id"]), ("TIMEOUT", running))
        self.assertGreaterEqual(int(timed_out["total_ms"]), 30)
        waiting = self.client.start("AwaitProof", job_id=running, timeout_ms=str(2**64 - 1))
        self.await_waiters(1)
        for job, was_running in ((queued[0]["job_id"], False), (running, True), (running, False)):
            reply = self.client.call("CancelProof", job_id=job).result
            self.assertEqual(reply, {"was_running": was_running})
        self.assertEqual(self.client.finish(waiting).result["status"], "CANCELLED")
        self.assertTrue(self.client.call("AwaitProof", job_id=queued[2]["job_id"]).proof)
        self.assertEqual(self.steps(), [(1, 0), (3, 0), (4, 0)])
        self.release(1)
        self.assertTrue(self.prove("snap", 1).proof)

    def test_a_job_goes_on_while_anyone_waits_and_is_then_cancelled(self):
        self.start("--grpc-linger=0.1s")
        self.hold(1)
        first, second = self.begin("snap", 1), self.begin("snap", 1)
        self.await_waiters(2)
        self.assertEqual(self.client.cancel(first).code, "Canceled")
        self.await_waiters(1)
        time.sleep(0.4)
        self.assertNotIn("cancelled", self.service.log())
        self.client.cancel(second)
        self.service.await_log("cancelled, because nobody has waited")
        self.release(1)
        self.assertTrue(self.prove("snap", 1).proof)
        self.assertEqual(self.steps(), [(1, 0), (1, 0)])

    def test_a_retry_after_a_lost_connection_joins_the_lingering_job(self):
        self.start()
        self.hold(1)
        self.begin("snap", 1)
        self.await_waiters(1)
        self.client.close()
        self.await_waiters(0)
        self.client = self.connect()
        self.assertEqual(self.prove("snap", 1, timeout="100ms").code, "DeadlineExceeded")
        self.release(1)
        self.assertTrue(self.prove("snap", 1).proof)
        self.assertEqual(self.steps(), [(1, 0)])

    def test_a_winning_post_does_not_linger_for_long(self):
        self.start()
        self.hold(1)
        call = self.begin("winning", 1)
        self.await_waiters(1)
        self.client.cancel(call)
        self.service.await_log("nobody has waited for it for 1 s")

    def test_after_a_restart_only_submitted_jobs_go_on_without_a_waiter(self):
        options = ("--state", self.folder / "state", "--grpc-linger=0.1s")
        self.start(*options)
        for miner in (1, 2):
            self.hold(miner)
            self.begin("snap", miner)
            self.await_waiters(miner)
        kept = self.job_id_of("snap", 1)
        self.service.kill()
        self.start(*options)
        self.service.await_log("nobody has waited")
        time.sleep(0.3)
        self.release(1)
        self.assertTrue(self.client.call("AwaitProof", job_id=kept).proof)

    def test_jobs_that_came_over_http_cannot_be_reached(self):
        self.start()
        self.hold(1)
        body = json.dumps(made_up("snap", 1))
        job = self.http("POST", f"/v1/circuits/{KEY_NAMES['snap']}/jobs", body)["id"]
        for method in ("AwaitProof", "CancelProof"):
            unknown = self.client.call(method, job_id="0" * 32)
            self.assert_refused(unknown, "NotFound", "no such job")
            self.assert_refused(self.client.call(method, job_id=job), "NotFound", unknown.message)
        self.assertNotIn(job[:8], json.dumps(self.status()))
        self.release(1)
        self.assertEqual(self.http("GET", f"/v1/jobs/{job}?wait=1")["state"], "done")


class Limits(ClientTest):
    def test_a_seal_waits_for_memory_to_choose_its_key_and_a_post_does_not(self):
        self.key("snap").write_text("400")
        self.start(*SMALL)
        self.hold(1)
        self.submit("snap", 1)
        self.await_step(1)
        seal = self.begin("porep", 2)
        self.assertIn("job_id", self.submit("winning", 3))
        self.assertEqual(self.prove("porep", 4, timeout="300ms").code, "DeadlineExceeded")
        self.release(1)
        self.assertTrue(self.client.finish(seal).proof)
        self.assertNotIn((4, 0), self.steps())

    def test_waiting_seals_leave_places_for_posts(self):
        self.start(*SMALL)
        self.hold(1)
        seals = [self.begin("snap", 1) for _ in range(24)]
        self.await_waiters(24)
        self.assert_refused(self.prove("snap", 2), "ResourceExhausted", "kept for PoSts")
        post = self.begin("winning", 3)
        self.service.await_log("is winning-post")
        self.release(1)
        for call in (post, *seals):
            self.assertTrue(self.client.finish(call).proof)
        self.assertTrue(self.prove("snap", 2).proof)

    def test_a_full_queue_refuses_a_new_seal_but_not_a_repeat(self):
        self.start("--max-queue=1")
        self.hold(1)
        job = self.job_id_of("snap", 1)
        self.assert_refused(self.prove("snap", 2), "ResourceExhausted", "the queue is full")
        self.assertEqual(self.job_id_of("snap", 1), job)

    def test_seals_that_fill_the_disk_leave_room_for_posts(self):
        disk = SmallDisk(self, self.folder / "disk", 16 << 20)
        prefix = (*disk.prefix, "env", f"TMPDIR={disk.folder}")
        self.start("--state", disk.folder / "state", "--lookahead=0", prefix=prefix)
        self.hold(1)
        jobs = [self.job_id_of("snap", 1)]
        for size in (2 << 20, 200 << 10):
            while True:
                request = self.file("snap", len(jobs) + 1, bytes(size))
                outcome = self.client.call("SubmitProof", request)
                if outcome.code != "OK":
                    break
                jobs.append(outcome.result["job_id"])
            self.assert_refused(outcome, "ResourceExhausted", "the disk is too full")
        self.assertGreater(len(jobs), 3)
        self.assertTrue(self.prove("window", 100, bytes(600 << 10)).proof)
        self.assertEqual(self.http("GET", "/healthz"), {"status": "ok"})
        self.release(1)
        until(lambda: int(self.status()["total_proofs_completed"]) == len(jobs) + 1, "all are done")


class Stopping(ClientTest):
    def test_a_drain_finishes_accepted_proofs_and_refuses_new_ones(self):
        self.start("--drain-timeout=10m")
        self.hold(1)
        first = self.begin("snap", 1)
        self.await_waiters(1)
        self.service.send(signal.SIGTERM)
        self.service.await_log("stopping after 1 job")
        self.assert_refused(self.prove("snap", 2), "Unavailable", "is stopping")
        repeat = self.begin("snap", 1)
        self.await_waiters(2)
        self.release(1)
        self.assertEqual(self.client.finish(first).proof, self.client.finish(repeat).proof)
        self.assertEqual(self.service.wait(), 0)
        self.assertFalse(self.socket.exists())

    def test_a_caller_is_told_when_the_drain_runs_out(self):
        self.start("--state", self.folder / "state")
        self.hold(1)
        call = self.begin("snap", 1)
        self.await_waiters(1)
        self.service.send(signal.SIGTERM)
        self.assert_refused(self.client.finish(call), "Unavailable", "go on after a restart")
        self.assertEqual(self.service.wait(), 0)


class Watching(ClientTest):
    def key_states(self):
        return {key.pop("circuit_id"): key for key in self.status()["loaded_srs"]}

    def test_status_and_metrics_count_each_kind(self):
        self.start("--lookahead=0", *SMALL)
        self.prove("window", 1)
        (self.keys / "fail-2-input").touch()
        self.prove("snap", 2)
        self.prove("snap", 2, registered_proof=1)
        self.hold(3)
        self.submit("porep", 3)
        self.await_step(3)
        self.submit("snap", 4)
        status = self.status()
        queues = {q["proof_kind"]: (q["pending"], q["in_progress"]) for q in status["queues"]}
        idle = {"window-post": (0, 0), "winning-post": (0, 0)}
        self.assertEqual(queues, {"porep-c2": (0, 1), "snap-update": (1, 0), **idle})
        self.assertEqual(status["total_proofs_completed"], "1")
        self.assertEqual(status["total_proofs_failed"], "2")
        self.assertEqual(status["pinned_memory_limit_bytes"], str(512 << 20))
        self.assertEqual(self.key_states()["porep-2k"]["ref_count"], 1)
        lines = self.client.call("GetMetrics").result["prometheus_text"].splitlines()
        metrics = dict(line.split() for line in lines if not line.startswith("#"))
        for name, value in {
            "proofs_completed_total": 1,
            "proofs_failed_total": 2,
            "queue_depth": 1,
            "running_jobs": 1,
            "gpu_workers": len(status["gpus"]),
            'proofs_completed{proof_kind="window_post"}': 1,
            'proofs_completed{proof_kind="porep_c2"}': 0,
            'proofs_failed{proof_kind="snap_update"}': 2,
            'proof_duration_seconds_count{proof_kind="winning_post"}': 0,
        }.items():
            self.assertEqual(metrics[f"cuzk_{name}"], str(value), name)
        seconds = metrics['cuzk_proof_duration_seconds_sum{proof_kind="window_post"}']
        self.assertGreater(float(seconds), 0)
        self.assertIn("cuzk_uptime_seconds", metrics)

    def test_the_preload_option_takes_circuit_ids(self):
        self.start("--preload", "snap-2k")
        tiers = [self.key_states()[name]["tier"] for name in ("snap-2k", "porep-2k")]
        self.assertEqual(tiers, ["HOT", "COLD"])

    def test_preload_and_evict(self):
        self.key("snap").write_text("0".ljust(5000))
        self.start()
        cold = {"tier": "COLD", "size_bytes": "5000", "ref_count": 0}
        self.assertEqual(set(self.key_states()), {"porep-2k", "snap-2k", "wpost-2k", "winning-2k"})
        self.assertEqual(self.key_states()["snap-2k"], cold)
        for was_loaded in (False, True):
            reply = self.client.call("PreloadSRS", circuit_id="snap-2k").result
            self.assertEqual(reply["already_loaded"], was_loaded)
        self.assertEqual(self.key_states()["snap-2k"], cold | {"tier": "HOT"})
        for was_loaded, freed in ((True, "5000"), (False, "0")):
            reply = self.client.call("EvictSRS", circuit_id="snap-2k").result
            self.assertEqual(reply, {"was_loaded": was_loaded, "freed_bytes": freed})
        self.assertEqual(self.key_states()["snap-2k"], cold)
        missing = self.client.call("PreloadSRS", circuit_id="porep-32g")
        self.assert_refused(missing, "FailedPrecondition", "82a357d2")
        unknown = self.client.call("EvictSRS", circuit_id="../porep")
        self.assert_refused(unknown, "InvalidArgument", "is no circuit_id")

    def test_a_key_in_use_is_evicted_afterwards(self):
        self.start()
        self.hold(1)
        call = self.begin("snap", 1)
        self.await_step(1)
        reply = self.client.call("EvictSRS", circuit_id="snap-2k").result
        self.assertEqual(reply, {"was_loaded": True, "freed_bytes": "0"})
        self.release(1)
        self.assertTrue(self.client.finish(call).proof)
        until(lambda: self.key_states()["snap-2k"]["tier"] == "COLD", "the key is evicted")


@needs_a_farm
class Farm(ClientTest):
    def test_a_front_gives_each_kind_to_its_workers_and_passes_on_a_cancellation(self):
        broker = Broker(self.folder)
        self.addCleanup(broker.stop)
        self.start("--nats", broker.url)
        self.launch("worker", "--keys", self.keys, "--nats", broker.url, "--drain-timeout=0s")
        self.hold(1)
        held = self.job_id_of("snap", 1)
        self.await_step(1)
        self.client.call("CancelProof", job_id=held)
        for kind in KEY_NAMES:
            self.assertEqual(self.proved_request(self.prove(kind, 2).proof), made_up(kind, 2))
        preload = self.client.call("PreloadSRS", circuit_id="snap-2k")
        self.assert_refused(preload, "FailedPrecondition", "--preload to the workers")
        self.assertEqual(self.status()["loaded_srs"], [])
