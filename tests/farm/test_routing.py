"""Workers that have different keys, and keys that are replaced."""

import json

from broker import until

from farm import SHORT_ACK_WAIT, FarmTest, key_files


class RoutingTest(FarmTest):
    def test_a_worker_is_never_given_what_it_has_no_key_for(self):
        self.start_farm()
        (self.keys / "other.zkey").write_bytes(key_files(setup=1)[0])
        [worker] = self.start_workers(1, keys=self.make_keys("fewer", key_files()[0]))
        for number in range(100, 300):
            self.submit(number, witness=self.witness(number), circuit="other")
        self.submit(1)
        self.assert_proved(1)
        worker.await_log('taking no work for other: there is no circuit "other"')
        self.await_queue(200)
        self.assertEqual(self.broker.count_deliveries(), 1)

        self.start_workers(1)
        for number in range(100, 300):
            self.assertEqual(self.await_end(number)["state"], "done")

    def test_the_broker_allows_more_than_its_default_of_tasks_in_progress(self):
        self.start_farm()
        self.submit(1)
        [consumer] = until(self.broker.consumers, "there is a consumer")
        self.assertGreater(consumer["config"]["max_ack_pending"], 1000)

    def test_a_job_that_no_worker_is_set_up_for_fails_with_the_cause(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=1")
        greedy = self.make_keys("greedy", key_files()[0])
        with open(greedy / "squares.dat", "wb") as data:  # The generator is charged for its size.
            data.truncate(1 << 40)
        cases = {
            "squares": self.make_keys("none"),
            "fingerprint": self.make_keys("other", key_files(setup=1)[0]),
            "needs": greedy,
        }
        for number, (cause, keys) in enumerate(cases.items()):
            [worker] = self.start_workers(1, keys=keys)
            self.submit(number)
            fault = "machine" if keys is greedy else "key"
            self.assert_failed(number, f"no worker can prove this job: .*{cause}", fault)
            worker.kill()
            self.front.await_log(f"worker .*-{worker.pid} is silent")
        self.assert_streams_empty()

    def test_a_job_waits_for_a_busy_worker_that_can_prove_it(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=1")
        self.start_workers(1, "--lookahead=0")
        self.submit(1, held=True)
        self.await_holder(1)
        [lacking] = self.start_workers(1, keys=self.make_keys("none"))
        self.submit(2)
        for _ in range(12):  # There are four in each ack-wait.
            self.broker.await_heartbeat(lacking, lambda heartbeat: heartbeat["refusals"])
        self.release(1)
        self.assert_proved(2)


class ReplacementTest(FarmTest):
    def queue_behind_a_running_job(self):
        self.submit(1, held=True)
        self.await_holder(1)
        for number in range(2, 32):
            self.submit(number, witness=self.witness(number) if number % 2 else None)

    def test_in_a_shared_folder_queued_jobs_move_to_the_new_key(self):
        self.start_farm(front=False)
        self.start_front(durable=False)
        self.start_workers(1, "--lookahead=0")
        self.queue_behind_a_running_job()
        zkey, verifying_key = key_files(setup=1)
        self.replace_key(self.keys, zkey)
        self.release(1)
        self.assert_proved(1)
        (self.folder / "vk.json").write_bytes(verifying_key)
        for number in range(2, 32):
            self.assert_proved(number)
        self.assert_streams_empty()

    def test_jobs_keep_the_old_key_while_a_worker_has_it(self):
        self.start_farm()
        self.start_workers(1, "--lookahead=0", keys=self.make_keys("old", key_files()[0]))
        self.queue_behind_a_running_job()
        self.replace_key(self.keys, key_files(setup=1)[0])
        [newer] = self.start_workers(1)
        newer.await_log("taking no work for squares: .*fingerprint")
        self.release(1)
        for number in range(1, 32):
            self.assert_proved(number)

    def test_a_key_for_another_circuit_is_not_the_fault_of_the_input(self):
        self.start_farm()
        self.submit(1, witness=self.witness(1))
        self.await_queue(1)
        self.replace_key(self.keys, key_files(length=9)[0])
        self.start_workers(1)
        self.assert_failed(1, "replaced by one that does not suit it", "key")
        self.assertNotIn(str(self.folder), json.dumps(self.job(1)))
