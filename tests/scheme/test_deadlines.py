"""Toy schemes with deadlines, through the service and a farm. Key a has none."""

import re

from broker import Broker, needs_a_farm, until
from test_toy import ToyTest

PLACES_PER_DEADLINE = 128


class DeadlineTest(ToyTest):
    def setUp(self):
        super().setUp()
        self.add_key("m", "in minutes")
        self.add_key("s", "in seconds")

    def add_key(self, name, words):
        (self.keys / f"{name}.toy").write_text(f"toy key {words}")

    def send(self, key, circuit="toys", partitions=1):
        return self.call("POST", f"/v1/circuits/{circuit}/jobs", f"{partitions} 1 7 {key}")

    def assert_proves(self, key, circuit="toys"):
        reply = self.send(key, circuit)
        self.assertIn("id", reply)
        self.assert_proved(reply["id"], partitions=1)
        self.assertEqual(self.await_end(reply["id"])["priority"], {"m": "high", "s": "urgent"}[key])

    def metric(self, name):
        return float(re.search(rf"\nproofhouse_{name} (\S+)", self.call("GET", "/metrics"))[1])

    def resident_keys(self):
        return [
            key["name"] for key in self.call("GET", "/v1/circuits")["circuits"] if key["resident"]
        ]


class InOneProcess(DeadlineTest):
    def test_a_full_queue_refuses_no_job_with_a_deadline(self):
        self.serve("--max-queue=1", durable=False)
        self.hold("prove-0")
        seal = self.send("a")["id"]
        self.await_step("prove-0")
        for circuit in ("a", "toys"):
            self.assertEqual(self.send("a", circuit)["code"], "queue_full")
        for key, circuit in (("m", "m"), ("s", "s"), ("m", "toys"), ("s", "toys")):
            self.assert_proves(key, circuit)
        self.release("prove-0")
        self.assert_proved(seal, partitions=1)
        self.assertEqual(self.steps(), [("prove-0", 1), ("combine", 1)])
        self.assertGreaterEqual(self.metric("overtakings_total"), 4)

    def test_each_deadline_has_its_own_places(self):
        self.serve("--max-queue=1", durable=False)
        (self.keys / "m.hold-prove-0").touch()
        for _ in range(PLACES_PER_DEADLINE):
            self.assertIn("id", self.send("m"))
        for circuit in ("m", "toys"):
            self.assertIn("128 jobs of this kind", self.send("m", circuit)["error"])
        self.assert_proves("s")
        self.assertIn("id", self.send("a"))

    def test_a_key_for_seconds_is_loaded_at_start_up_and_can_be_evicted(self):
        self.add_key("s", "in seconds large")
        self.add_key("a", "large")
        self.serve("--memory-limit=1.5GiB", durable=False)
        self.assertEqual(self.resident_keys(), ["s"])
        self.assertGreaterEqual(self.metric("memory_set_aside_bytes"), 1 << 30)
        self.assertIn("kept for proofs with a deadline", self.send("a")["error"])
        self.call("POST", "/v1/circuits/s/evict")
        self.assertEqual(self.resident_keys(), [])
        self.assert_proved(self.send("a")["id"], partitions=1)

    def test_start_up_says_that_the_limit_has_no_room(self):
        self.add_key("s", "in seconds large")
        self.serve("--memory-limit=0.5GiB", durable=False)
        self.assertRegex(self.service.log(), r"s\.toy needs 1.* GiB .* no room .*--memory-limit")
        self.assertEqual(self.resident_keys(), [])

    def test_a_job_gives_up_only_its_current_partition_each_time(self):
        self.add_key("m", "in minutes large")
        self.add_key("a", "large")
        self.serve("--memory-limit=1.5GiB", "--lookahead=0")
        self.hold("prove-1")
        seal = self.send("a", partitions=3)["id"]
        for attempt in (1, 2):
            until(lambda n=attempt: self.steps().count(("prove-1", 1)) == n, "it is proving")
            self.assert_proves("m")
        until(lambda: self.steps().count(("prove-1", 1)) == 3, "it starts again")
        self.release("prove-1")
        self.assert_proved(seal, partitions=3)
        starts = [step for step, _ in self.steps()]
        self.assertEqual(starts, ["prove-0", *["prove-1"] * 3, "prove-2", "combine"])
        self.assertEqual(self.metric("tasks_given_up_total"), 2)


@needs_a_farm
class OnAFarm(DeadlineTest):
    def test_a_full_worker_takes_each_deadline_and_loses_no_work(self):
        broker = Broker(self.folder)
        self.addCleanup(broker.kill)
        self.options = ("--nats", broker.url, "--ack-wait=1h")
        self.serve()
        self.launch("worker", "--lookahead=0").await_log("connected to NATS")
        self.hold("prove-0")
        seal = self.send("a", partitions=3)["id"]
        self.await_step("prove-0")
        (self.keys / "m.hold-prove-0").touch()
        window = self.send("m")["id"]
        until((self.keys / "m.log").exists, "the first deadline starts")
        self.assert_proves("s")
        (self.keys / "m.hold-prove-0").unlink()
        self.assert_proved(window, partitions=1)
        self.assertEqual(broker.count_waiting("normal"), 2)
        self.release("prove-0")
        self.assert_proved(seal, partitions=3)
        self.assertEqual(len(self.steps()), 4)
