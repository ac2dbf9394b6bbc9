"""A healthy farm: who proves what, in which order, and what is left afterwards."""

import json
import signal

from broker import until

from farm import SHORT_ACK_WAIT, FarmTest, is_running, squares


class QueueTest(FarmTest):
    def test_inputs_and_results_larger_than_a_message_go_in_chunks(self):
        self.start_farm(settings="max_payload: 2048", outputs=200)
        self.submit(1_000_000_007, witness=self.witness(1_000_000_007))
        self.await_queue(1)
        offsets = sorted(
            int(chunk.rpartition(".")[2]) for chunk in self.broker.subjects("payloads")
        )
        self.assertEqual(offsets[:3], [0, 1024, 2048])  # The rest of a message is for headers.
        self.start_workers(1)
        job = self.assert_proved(1_000_000_007)
        self.assertGreater(len("".join(job["public"])), 2048)
        self.assert_streams_empty()

    def test_a_witness_may_be_a_json_list(self):
        self.start_farm()
        self.start_workers(1)
        self.submit(7, witness=json.dumps([str(value) for value in squares(7).values]))
        self.assert_proved(7)

    def test_priorities_are_honoured_and_low_ones_do_not_starve(self):
        self.start_farm()
        # A worker counts only the queues that it has heard of, so it is kept busy until all exist.
        self.start_workers(1, "--lookahead=0")
        self.submit(9, "urgent", held=True)
        self.await_holder(9)
        for number, priority in enumerate(("low", "normal", "high"), 1):
            self.submit(number, priority)
        urgent = list(range(10, 22))
        for number in urgent:
            self.submit(number, "urgent")
        self.await_queue(16)
        self.release(9)
        until(lambda: len(self.runs()) == 16, "all have started")
        order = [run[0] for run in self.runs()[1:]]
        self.assertEqual(order[:8], urgent[:8])
        self.assertEqual(sorted(order[8:11]), [1, 2, 3])

        self.assert_streams_empty()
        self.submit(30, "low", held=True)
        self.await_holder(30)
        # The lowest comes last, so the others have been announced by the time that it is queued.
        for number, priority in enumerate(("normal", "high", "urgent", "low"), 31):
            self.submit(number, priority)
        self.await_queue(5)
        self.release(30)
        until(lambda: len(self.runs()) == 21, "all have started")
        self.assertEqual([run[0] for run in self.runs()[-4:]], [33, 32, 31, 34])

    def test_a_busy_worker_leaves_work_to_idle_ones_and_a_full_one_takes_none(self):
        self.start_farm()
        workers = self.start_workers(3, "--lookahead=1")
        for number in (1, 2, 3):
            self.submit(number, held=True)
        for worker in workers:
            self.broker.await_heartbeat(worker, lambda heartbeat: len(heartbeat["tasks"]) == 1)
        for number in range(4, 9):
            self.submit(number, held=True)
        self.await_queue(8)
        self.assertGreaterEqual(self.broker.count_waiting("normal"), 2)
        self.release(*range(1, 9))
        for number in range(1, 9):
            self.assert_proved(number)

    def test_a_partition_taken_ahead_goes_to_a_worker_that_becomes_idle(self):
        self.start_farm()
        self.start_workers(1, "--lookahead=2")
        self.submit(1, held=True)
        self.await_holder(1)
        self.submit(2, held=True)
        until(lambda: self.job(2)["state"] == "running", "the busy worker has taken it")
        [idle] = self.start_workers(1)
        until(lambda: idle.pid in [run[1] for run in self.runs(2)], "the idle worker has it")
        self.release(1, 2)
        self.assert_proved(1)
        self.assert_proved(2)
        self.assertEqual(len(self.runs(1)), 1)

    def test_cancelling_stops_the_worker_and_removes_a_queued_job(self):
        self.start_farm()
        self.start_workers(1, "--lookahead=0")
        self.submit(1, held=True)
        self.await_holder(1)
        until(lambda: self.job(1)["state"] == "running", "it is running")
        self.submit(2)
        self.await_queue(2)
        self.cancel(2)
        self.await_queue(1)
        self.cancel(1)
        until(lambda: not is_running(self.runs(1)[0][2]), "the generator is stopped")
        self.assert_streams_empty()
        self.submit(3)
        self.assert_proved(3)
        self.assertEqual([run[0] for run in self.runs()], [1, 3])

    def test_a_bad_input_fails_its_job_at_the_first_try(self):
        self.start_farm()
        unsatisfied = squares(5)
        unsatisfied.values[1] += 1
        self.submit(1, witness=bytes(unsatisfied.wtns()))
        self.start_workers(1)
        self.assert_failed(1, "does not satisfy .* Two copies of that key agree", "input")
        self.assertEqual(self.job(1)["code"], "unsatisfied")
        self.assert_streams_empty()

    def test_a_generator_that_writes_no_witness_is_tried_again(self):
        self.start_farm("--ack-wait=1h", "--tries=2")
        self.submit(1)
        (self.folder / "1.wtns").write_bytes(b"wtns")
        self.start_workers(1)
        self.assert_failed(1, "gave up after 2 tries: .*witness", "machine")
        self.assertEqual(len(self.runs(1)), 2)
        self.assert_streams_empty()

    def test_the_broker_gets_back_the_space_of_jobs_that_have_ended(self):
        self.start_farm(*SHORT_ACK_WAIT, jetstream="max_file_store: 200KB", length=2000)
        self.start_workers(1)
        for number in range(8):  # Each input has 64 kB.
            self.submit(number, witness=self.witness(number))
            self.assert_proved(number)
            self.assert_streams_empty()

    def test_sigterm_drains_and_a_second_hands_back_without_using_a_try(self):
        self.start_farm("--ack-wait=1h", "--tries=1")
        self.start_workers(2, "--lookahead=0")
        self.submit(1, held=True)
        self.submit(2, held=True)
        patient, hasty = self.await_holder(1), self.await_holder(2)
        for worker in (patient, hasty):
            worker.send(signal.SIGTERM)
            worker.await_log("draining")
        hasty.send(signal.SIGTERM)
        self.assertEqual(hasty.wait(), 0)
        self.release(1, 2)
        self.assertEqual(patient.wait(), 0)
        self.assert_proved(1)
        self.assertEqual(len(self.runs()), 2)
        self.start_workers(1)
        self.assert_proved(2)

    def test_a_front_without_state_leaves_nothing_behind(self):
        self.start_farm(front=False)
        self.start_front(durable=False)
        self.submit(1)
        self.await_queue(1)
        self.front.send(signal.SIGTERM)
        self.assertEqual(self.front.wait(), 0)
        self.assertTrue(self.broker.is_empty())

    def test_farms_on_one_broker_stay_apart(self):
        self.start_farm()
        self.submit(1)
        waiting = self.await_queue(1)
        self.options += ("--farm=other",)
        self.start_front(durable=False)
        self.start_workers(1)
        self.submit(2)
        self.assert_proved(2)
        self.assertEqual(self.broker.subjects("work"), waiting)
        self.assertEqual(self.runs(1), [])
