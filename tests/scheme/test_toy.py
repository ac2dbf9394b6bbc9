"""The scheme of toy.c, through the service, restarts and a farm."""

import base64
import http.client
import json
import os
import signal
import tempfile
import unittest
from pathlib import Path

from broker import PATIENCE, Broker, Process, needs_a_farm, until

PARTITIONS, TASK_SIZE = 126, 5
TASKS = [(f"prove-{k}", min(TASK_SIZE, PARTITIONS - k)) for k in range(0, PARTITIONS, TASK_SIZE)]
COMBINE = ("combine", PARTITIONS)


def expected_proof(seed, partitions):
    value = 0
    for k in range(partitions):
        value = (value * 1000003 + seed + k * k) % 2**64
    return base64.b64encode(value.to_bytes(8, "little")).decode()


class ToyTest(unittest.TestCase):
    options = ()

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.keys = self.folder / "keys"
        self.keys.mkdir()
        (self.keys / "a.toy").write_text("toy key")
        (self.keys / "a.log").touch()
        self.programs = []

    def tearDown(self):
        """Each must exit cleanly, as it does not after a sanitizer's finding."""
        alive = [program for program in self.programs if program.is_alive()]
        for program in alive:
            self.addCleanup(program.kill)
            program.send(signal.SIGTERM)
        for program in alive:
            self.assertEqual(program.wait(), 0, program.log())

    def launch(self, command, *options):
        arguments = [command, "--keys", self.keys, "--drain-timeout=0s", *self.options, *options]
        log = self.folder / f"{len(self.programs)}.log"
        self.programs.append(Process([os.environ["TOY_SERVICE"], *arguments], log))
        return self.programs[-1]

    def serve(self, *options, durable=True):
        state = ("--state", self.folder / "state") if durable else ()
        self.service = self.launch("serve", "--listen=127.0.0.1:0", *state, *options)
        self.port = int(self.service.await_log(r"http://127.0.0.1:(\d+)")[1])

    def call(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, path, body)
        reply = connection.getresponse()
        text = reply.read().decode()
        is_json = reply.headers.get_content_type() == "application/json"
        return json.loads(text) if is_json else text

    def post(self, body):
        return self.call("POST", "/v1/circuits/a/jobs", body)

    def submit(self, seed=7, partitions=PARTITIONS, task_size=TASK_SIZE):
        return self.post(f"{partitions} {task_size} {seed}")["id"]

    def hold(self, step):
        (self.keys / f"a.hold-{step}").touch()

    def release(self, step):
        (self.keys / f"a.hold-{step}").unlink()

    def fail_once(self, step, fault):
        (self.keys / f"a.fail-{step}").write_text(fault)

    def log(self):
        lines = map(str.split, (self.keys / "a.log").read_text().splitlines())
        return [(step, int(count), int(pid)) for step, count, pid in lines]

    def steps(self):
        return [(step, count) for step, count, _ in self.log()]

    def await_step(self, name):
        """Gives the program that started it."""
        [pid, *_] = until(lambda: [pid for step, _, pid in self.log() if step == name], name)
        return next(program for program in self.programs if program.pid == pid)

    def await_proved(self, count, partitions=PARTITIONS):
        until(lambda: f"<td>{count} of {partitions}<" in self.call("GET", "/"), f"{count} proved")

    def await_end(self, identity):
        return self.call("GET", f"/v1/jobs/{identity}?wait=1")

    def assert_proved(self, identity, seed=7, partitions=PARTITIONS):
        job = self.await_end(identity)
        self.assertEqual(job["state"], "done", job)
        self.assertEqual(job["proof"], expected_proof(seed, partitions))
        self.assertEqual(job["public"], [str(seed)])

    def assert_failed(self, identity, code, fault):
        job = self.await_end(identity)
        self.assertEqual((job["state"], job["code"], job["fault"]), ("failed", code, fault), job)
        self.assertIn("was told to fail", job["error"])


class InOneProcess(ToyTest):
    def test_each_task_is_proved_once_and_then_they_are_combined_once(self):
        self.serve(durable=False)
        identity = self.submit()
        self.assert_proved(identity)
        self.assert_proved(identity)
        self.assertCountEqual(self.steps()[:-1], TASKS)
        self.assertEqual(self.steps()[-1], COMBINE)

    def test_each_statement_has_its_own_number_of_partitions(self):
        self.serve(durable=False)
        shapes = [(1, 1), (33, 1), (126, 200), (2000, 64)]
        jobs = [self.submit(seed, *shape) for seed, shape in enumerate(shapes)]
        for seed, identity in enumerate(jobs):
            self.assert_proved(identity, seed, shapes[seed][0])

    def test_a_statement_beyond_a_limit_is_refused_before_any_work(self):
        self.serve("--memory-limit=2G")
        self.assertIn("from 1 to 65,536", self.post("65537 1 0")["error"])
        self.assertIn("from 1 to 65,536", self.post("0 1 0")["error"])
        self.assertEqual(self.post("three numbers")["code"], "bad_input")
        refusal = self.post("65536 1 0")  # Combining would need 4 GiB.
        self.assertEqual((refusal["code"], refusal["fault"]), ("over_budget", "machine"))
        self.assertEqual(self.steps(), [])

    def test_a_restart_proves_only_the_missing_tasks(self):
        self.serve("--lookahead=0")
        self.hold("prove-60")
        identity = self.submit()
        self.await_step("prove-60")
        self.await_proved(60)
        self.service.kill()
        self.release("prove-60")
        self.serve()
        self.assert_proved(identity)
        self.assertCountEqual(self.steps(), [*TASKS, ("prove-60", TASK_SIZE), COMBINE])

    def test_a_restart_while_combining_proves_nothing_again_and_keeps_the_result(self):
        self.serve()
        self.hold("combine")
        identity = self.submit()
        self.await_step("combine").kill()
        self.release("combine")
        for _ in range(2):
            self.serve()
            self.assert_proved(identity)
            self.service.kill()
        self.assertCountEqual(self.steps(), [*TASKS, COMBINE, COMBINE])

    def test_cancelling_ends_the_combining_step(self):
        self.serve("--lookahead=0")
        self.hold("combine")
        identity = self.submit()
        self.await_step("combine")
        self.assertEqual(self.call("DELETE", f"/v1/jobs/{identity}")["state"], "cancelled")
        until(
            lambda: "\nproofhouse_partitions_admitted 0\n" in self.call("GET", "/metrics"), "idle"
        )

    def test_a_failure_of_either_step_names_its_fault(self):
        self.serve(durable=False)
        for step in ("prove-40", "combine"):
            for fault in ("input", "machine", "key"):
                self.fail_once(step, fault)
                code = "unsatisfied" if fault == "input" else "could_not_prove"
                self.assert_failed(self.submit(), code, fault)


@needs_a_farm
class FarmTest(ToyTest):
    def start_farm(self, *options, workers=2):
        self.broker = Broker(self.folder)
        self.addCleanup(self.broker.kill)
        self.options = ("--nats", self.broker.url, *(options or ["--ack-wait=1h"]))
        self.serve()
        for _ in range(workers):
            self.launch("worker", "--lookahead=0").await_log("connected to NATS")

    def assert_streams_empty(self):
        until(self.broker.is_empty, "the streams are empty")


class OnAFarm(FarmTest):
    def test_workers_share_the_tasks_and_the_front_combines_them(self):
        self.start_farm()
        self.hold("prove-0")
        identity = self.submit()
        self.await_proved(PARTITIONS - TASK_SIZE)
        self.release("prove-0")
        self.assert_proved(identity)
        self.assertCountEqual(self.steps(), [*TASKS, COMBINE])
        self.assertIs(self.await_step("combine"), self.service)
        self.assertIsNot(self.await_step("prove-0"), self.await_step("prove-125"))
        self.assert_streams_empty()

    def test_a_worker_that_crashes_loses_only_its_task(self):
        self.start_farm("--ack-wait=2s")
        self.hold("prove-60")
        identity = self.submit()
        self.await_proved(PARTITIONS - TASK_SIZE)
        self.await_step("prove-60").kill()
        self.release("prove-60")
        self.assert_proved(identity)
        self.assertCountEqual(self.steps(), [*TASKS, ("prove-60", TASK_SIZE), COMBINE])
        self.assert_streams_empty()

    def test_the_front_may_restart_during_the_tasks_and_while_combining(self):
        self.start_farm()
        self.hold("prove-60")
        self.hold("combine")
        identity = self.submit()
        self.await_proved(PARTITIONS - TASK_SIZE)
        until(lambda: not self.broker.subjects("results"), "the results are acknowledged")
        self.service.kill()
        self.serve()
        self.release("prove-60")
        self.await_step("combine").kill()
        self.release("combine")
        self.serve()
        self.assert_proved(identity)
        self.assertEqual(self.steps().count(COMBINE), 2)
        self.assertEqual(self.steps().count(("prove-0", TASK_SIZE)), 1)

    def test_only_the_fault_of_the_input_is_final(self):
        self.start_farm()
        for fault in ("machine", "key"):
            self.fail_once("prove-40", fault)
            self.assert_proved(self.submit())
        self.fail_once("prove-40", "input")
        self.assert_failed(self.submit(), "unsatisfied", "input")
        self.assert_streams_empty()

    def test_a_damaged_key_on_every_worker_fails_the_job_as_the_fault_of_the_key(self):
        self.start_farm("--ack-wait=1s", "--tries=1", workers=1)
        self.fail_once("prove-0", "key")
        self.assert_failed(self.submit(), "could_not_prove", "key")
        self.assert_streams_empty()
