"""A broker that holds the streams, consumers and messages of the first release."""

import hashlib

from broker import until

from farm import FarmTest, squares

PRIORITIES = ("low", "normal", "high", "urgent")


class UpgradeTest(FarmTest):
    def add_consumer(self, stream, name, subject, **more):
        config = {"durable_name": name, "filter_subject": subject, "ack_policy": "explicit", **more}
        api = f"$JS.API.CONSUMER.DURABLE.CREATE.proofhouse-{stream}.{name}"
        reply = self.broker.request(api, {"stream_name": f"proofhouse-{stream}", "config": config})
        self.assertNotIn("error", reply)

    def leave_as_the_first_release_would(self):
        """Kills the front, and moves its items to the queue that was for all keys."""
        subjects = self.await_queue(len(self.ids))
        self.front.kill()
        for consumer in self.broker.consumers():
            self.broker.request(f"$JS.API.CONSUMER.DELETE.proofhouse-work.{consumer['name']}")
        for priority in PRIORITIES:
            self.add_consumer("work", priority, f"proofhouse.work.{priority}.>")
        for subject in subjects:
            item = self.broker.last_message("work", subject)
            self.broker.delete("work", subject)
            released = (
                "version",
                "circuit",
                "fingerprint",
                "kind",
                "priority",
                "input",
                "ack_wait",
            )
            self.item = {member: item[member] for member in released}
            self.broker.request(f"proofhouse.work.normal.{subject.split('.', 3)[3]}", self.item)
        front = subjects[0].split(".")[3]
        self.broker.request(f"$JS.API.CONSUMER.DELETE.proofhouse-results.front-{front}")
        inbox = f"proofhouse.inbox.{front}"
        self.add_consumer("results", front, f"proofhouse.result.{front}.>", deliver_subject=inbox)

    def test_an_upgraded_front_moves_its_jobs_to_their_own_queues(self):
        self.start_farm()
        for number in range(1, 6):
            self.submit(number)
        self.leave_as_the_first_release_would()
        self.start_front()
        until(lambda: "work.normal" not in str(self.await_queue(5)), "the jobs have moved")
        self.start_workers(1)
        for number in range(1, 6):
            self.assert_proved(number)
        self.assertEqual(len(self.runs()), 5)
        self.assert_streams_empty()

    def test_upgraded_workers_serve_a_front_that_is_yet_to_be_upgraded(self):
        self.start_farm()
        self.submit(1, witness=self.witness(1))
        self.leave_as_the_first_release_would()
        self.start_workers(1)
        until(lambda: self.broker.subjects("results"), "the job that was waiting is proved")

        unsatisfied = squares(5)
        unsatisfied.values[1] += 1
        witness = bytes(unsatisfied.wtns())
        digest = hashlib.blake2b(witness, digest_size=32).hexdigest()
        item = self.item | {"input": {"name": "input", "size": len(witness), "digest": digest}}
        self.broker.request("proofhouse.payload.old.job.input.0", witness)
        self.broker.request("proofhouse.work.normal.old.job.0", item)
        self.broker.publish("proofhouse.bell")
        result = "proofhouse.result.old.job.0"
        until(lambda: result in self.broker.subjects("results"), "a new job is taken")
        report = self.broker.last_message("results", result)
        self.assertEqual((report["version"], report["outcome"]), (1, "unsatisfied"))

        self.start_front()
        self.assert_proved(1)
