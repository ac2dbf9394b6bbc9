"""Workers, brokers and fronts that die, and messages that go wrong."""

import itertools
import re
import signal
import time

from broker import until

from farm import SHORT_ACK_WAIT, SHORT_SECONDS, FarmTest, is_running, key_files


class CrashTest(FarmTest):
    def occupy(self, numbers):
        """Holds a job on each of three workers, and queues the rest behind them."""
        for number in numbers[:3]:
            self.submit(number, held=True)
            self.await_holder(number)
        for number in numbers[3:]:
            self.submit(number, witness=self.witness(number))
        self.await_queue(len(numbers))

    def test_three_workers_lose_no_job_and_give_each_one_result(self):
        self.start_farm(*SHORT_ACK_WAIT)
        self.start_workers(3, "--lookahead=0")
        results = {}

        def finish(numbers):
            results.update({number: self.assert_proved(number) for number in numbers})
            self.assert_streams_empty()
            self.assertEqual({number: self.job(number) for number in results}, results)

        self.occupy(range(1, 6))
        victim = self.await_holder(1)
        victim.kill()
        self.release(1, 2, 3)
        finish(range(1, 6))
        self.assertIsNot(self.await_holder(1, run=2), victim)
        self.start_workers(1, "--lookahead=0")

        self.occupy(range(11, 16))
        self.broker.kill()
        self.release(11)
        self.submit(16)
        self.broker.start()
        self.release(12, 13)
        finish(range(11, 17))

        self.occupy(range(21, 26))
        self.front.kill()
        self.release(21)
        until(lambda: self.broker.subjects("results"), "a result is waiting")
        self.start_front()
        self.release(22, 23)
        finish(range(21, 26))

    def test_a_worker_killed_while_it_proves_loses_no_job(self):
        self.start_farm(*SHORT_ACK_WAIT, length=2000)
        self.start_workers(1, "--backend=portable")
        for number in itertools.count(1):  # Until a kill comes before the proof is done.
            self.submit(number, held=True)
            victim = self.await_holder(number)
            self.release(number)
            generator = self.runs(number)[0][2]
            until(lambda pid=generator: not is_running(pid), "the witness is made")
            victim.kill()
            self.start_workers(1)
            self.assert_proved(number)
            if len(self.runs(number)) > 1:
                break
        self.assert_streams_empty()

    def test_the_first_result_stored_wins(self):
        self.start_farm(*SHORT_ACK_WAIT)
        self.start_workers(2)
        self.submit(1, held=True)
        frozen = self.await_holder(1)
        frozen.send(signal.SIGSTOP)
        self.await_holder(1, run=2)
        self.front.kill()  # So that neither worker is told to stop.
        self.release(1)
        until(lambda: self.broker.subjects("results"), "one result is waiting")
        first = self.broker.last_message("results", "proofhouse.result.>")
        frozen.send(signal.SIGCONT)
        until(
            lambda: self.broker.last_message("results", "proofhouse.result.>") != first,
            "both results are waiting",
        )
        self.start_front()
        job = self.assert_proved(1)
        self.assert_streams_empty()
        self.assertEqual(self.job(1), job)
        self.assertIn(job["proof"]["pi_a"][0].encode(), bytes.fromhex(first["detail"]["proof"]))

    def test_a_job_that_kills_the_last_worker_fails(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=2")
        workers = self.start_workers(2)
        self.submit(1, poison=True)
        self.assert_failed(1, "2 workers died")
        self.assertEqual([worker.wait() for worker in workers], [-signal.SIGKILL] * 2)
        self.assert_streams_empty()

    def test_a_job_that_kills_workers_spares_the_one_beside_it(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=1")
        self.submit(1, held=True, poison=True)
        self.submit(2, held=True)
        self.await_queue(2)
        [first] = self.start_workers(1, "--batch-size=2", "--batch-wait=1h")
        self.await_holder(1)
        self.release(1)
        self.assertEqual(first.wait(), -signal.SIGKILL)
        self.release(2)
        self.start_workers(2, "--batch-size=2", "--batch-wait=0s")
        self.assert_failed(1, "2 workers died")
        self.assert_proved(2)
        self.assertEqual(len(self.runs(1)), 2)

    def test_a_broker_that_is_away_for_long_uses_no_try(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=1")
        self.start_workers(2)
        self.submit(1, held=True)
        self.await_holder(1)
        self.broker.stop()
        until(lambda: self.call("GET", "/healthz")[0] == 503, "the front is unhealthy")
        time.sleep(2 * SHORT_SECONDS)
        self.broker.start()
        until(lambda: self.call("GET", "/healthz")[0] == 200, "the front is healthy")
        self.release(1)
        self.assert_proved(1)
        self.assert_streams_empty()

    def test_a_broker_that_starts_late_or_loses_its_disk_is_given_the_jobs(self):
        self.start_farm(front=False)
        self.broker.kill()
        self.start_front()
        self.submit(1)
        self.broker.start()
        self.await_queue(1)
        self.restart_broker(loses_disk=True)
        self.start_workers(1)
        self.assert_proved(1)
        self.assert_streams_empty()

    def test_a_broker_that_loses_its_messages_but_not_its_consumers_skips_no_job(self):
        self.start_farm()
        self.start_workers(1)
        for number in range(1, 6):
            self.submit(number)
            self.assert_proved(number)
        self.assert_streams_empty()
        self.broker.stop()
        for messages in list(self.broker.store.glob("**/msgs/*")):
            messages.unlink()
        self.broker.start()
        self.submit(6)
        self.assert_proved(6)
        self.assert_streams_empty()

    def test_a_restarted_front_sweeps_up_and_queues_no_job_twice(self):
        self.start_farm()
        self.submit(1)
        self.submit(2)
        self.await_queue(2)
        self.broker.stop()
        self.cancel(1)
        self.front.kill()
        self.broker.start()
        self.assertEqual(len(self.broker.subjects("payloads")), 2)
        self.start_front()
        self.await_queue(1)
        self.start_workers(1)
        self.assert_proved(2)
        self.assert_streams_empty()
        self.assertEqual(len(self.runs()), 1)

    def test_a_front_that_restarts_with_a_new_key_uses_nothing_made_with_the_old(self):
        self.start_farm()
        [worker] = self.start_workers(1, "--lookahead=0")
        self.submit(1, held=True)
        self.await_holder(1)
        self.submit(2)
        self.await_queue(2)
        self.front.kill()
        worker.send(signal.SIGTERM)
        worker.await_log("draining")
        self.release(1)
        self.assertEqual(worker.wait(), 0)
        for path, data in zip(("keys/squares.zkey", "vk.json"), key_files(setup=1)):
            (self.folder / path).write_bytes(data)
        self.start_front()
        self.start_workers(1)
        self.assert_proved(1)
        self.assert_proved(2)
        self.assert_streams_empty()


class DamageTest(FarmTest):
    def test_a_damaged_or_missing_input_is_sent_again(self):
        self.start_farm(*SHORT_ACK_WAIT)
        self.submit(1)
        self.submit(2)
        self.await_queue(2)
        damaged, missing = self.broker.subjects("payloads")
        self.broker.request(damaged, b'{"x":"3"}')
        self.broker.delete("payloads", missing)
        self.start_workers(1)
        self.assert_proved(1)
        self.assert_proved(2)
        self.assertEqual(self.runs(3), [])
        self.assert_streams_empty()

    def test_an_unreadable_work_item_is_dropped_or_fails_its_job(self):
        self.start_farm("--ack-wait=1h", "--tries=1")
        self.submit(1)
        [subject] = self.await_queue(1)
        self.broker.request(subject.rsplit(".", 3)[0] + ".nonsense", b"?")
        self.broker.request(subject.replace(self.ids[1], "unknown"), b"{")
        self.broker.delete("work", subject)
        self.broker.request(subject, {"version": 2})
        self.start_workers(1)
        self.assert_failed(1, "work item has version 2")
        self.assert_streams_empty()

    def test_an_unreadable_result_uses_a_try(self):
        self.start_farm("--ack-wait=1s", "--tries=2")
        self.submit(1)
        self.submit(2)
        for subject in self.await_queue(2):
            result = re.sub(r"work\.[^.]+", "result", subject)
            self.broker.request(result, b"\xff")
            if self.ids[2] in subject:
                self.broker.request(result, {"version": 2})
        self.assert_failed(2, "gave up after 2 tries: the worker's result has version 2")
        self.start_workers(1)
        self.assert_proved(1)
        self.assert_streams_empty()

    def test_results_that_name_no_worker_are_not_retried_for_ever(self):
        self.start_farm("--tries=2")
        self.start_workers(1, "--lookahead=0")
        self.submit(1, held=True)
        self.await_holder(1)
        self.submit(2)
        [subject] = (each for each in self.await_queue(2) if self.ids[2] in each)
        for _ in range(2):
            self.broker.request(re.sub(r"work\.[^.]+", "result", subject), b"\xff")
        self.assert_failed(2, "gave up after 2 tries: the worker's result is malformed")
        self.release(1)
        self.assert_proved(1)

    def test_an_input_that_the_broker_can_never_hold_fails_its_job(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=1", jetstream="max_file_store: 20KB", length=2000)
        self.submit(1, witness=self.witness(1))
        self.assert_failed(1, "NATS has no room for an input of 62")
        self.assert_streams_empty()
