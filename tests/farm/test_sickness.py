"""Workers whose disks, keys or generators are bad, and a broker that is full."""

import base64
import json
import os
import re
import signal
import unittest
from pathlib import Path

from broker import until
from circuits import Circuit
from container import Container
from curves import BN254
from modules import data
from modules import key_files as module_key_files
from small_disk import SmallDisk

from farm import IS_SANITIZED, SHORT_ACK_WAIT, FarmTest, damaged_keys, key_files, run, squares

DATA = Path(__file__).parent.parent / "filecoin/data"
LENGTH = 200


def fill_between_files(disk, worker, leaving=0):
    """Fills the disk while the worker is stopped and has no file open on it. Such a file would
    give its space back later, and more than `leaving` would then be free."""

    def try_filling():
        worker.send(signal.SIGSTOP)
        os.waitid(os.P_PID, worker.pid, os.WSTOPPED)
        files = [link.readlink() for link in Path(f"/proc/{worker.pid}/fd").iterdir()]
        has_none = all(file.parent != disk.folder for file in files)
        if has_none:
            disk.fill(leaving)
        worker.send(signal.SIGCONT)
        return has_none

    until(try_filling, "the worker has no file open on its disk")


class SickWorkerTest(FarmTest):
    def submit_many(self, numbers):
        for number in numbers:
            self.submit(number, witness=self.witness(number) if number % 2 else None)

    def assert_all_proved(self, numbers):
        for number in numbers:
            self.assert_proved(number)

    def test_a_worker_with_a_full_disk_takes_nothing_until_it_has_room(self):
        self.start_farm("--ack-wait=1h", "--tries=1")
        disk = SmallDisk(self, self.folder / "tmp", "1m")
        [worker] = self.start_workers(1, disk=disk)
        self.submit(1)
        self.assert_proved(1)
        fill_between_files(disk, worker)
        self.submit_many(range(2, 12))
        worker.await_log("taking no work: .*TMPDIR: No space left")
        self.assertIn("No space", self.broker.await_heartbeat(worker)["problem"])
        self.front.await_log(f"worker .*-{worker.pid} is sick: .*No space")
        self.assertLessEqual(self.broker.count_deliveries(), 2)

        [healthy] = self.start_workers(1)
        self.assert_all_proved(range(2, 12))
        healthy.kill()
        disk.empty()
        self.submit(12)
        self.assert_proved(12)

    def test_a_worker_with_a_damaged_key_takes_nothing_until_that_is_replaced(self):
        self.start_farm("--ack-wait=1h", "--tries=1", length=LENGTH)
        [healthy] = self.start_workers(1, "--lookahead=0")
        for index, (damage, zkey) in enumerate(damaged_keys(0, LENGTH).items()):
            with self.subTest(damage):
                first = 100 * (index + 1)
                self.submit(first, held=True)
                self.await_holder(first)
                keys = self.make_keys(damage, zkey)
                [sick] = self.start_workers(1, "--lookahead=0", keys=keys)
                self.submit_many(range(first + 2, first + 22, 2))
                sick.await_log("taking no work for squares: .*squares.zkey")
                self.release(first)
                self.assert_all_proved(range(first, first + 22, 2))
                self.assertLess([each[1] for each in self.runs()].count(sick.pid), 4)
                [refusal] = self.broker.await_heartbeat(sick)["refusals"].values()
                self.assertEqual(refusal["standing"], "sick")

                self.replace_key(keys, key_files(length=LENGTH)[0])
                sick.await_log("taking work for squares again")
                sick.send(signal.SIGTERM)
                self.assertEqual(sick.wait(), 0)
        self.assertTrue(healthy.is_alive())

    def test_a_job_fails_as_the_fault_of_the_key_once_no_other_worker_is_left(self):
        self.start_farm(*SHORT_ACK_WAIT, length=LENGTH)
        damaged = self.make_keys("damaged", damaged_keys(0, LENGTH)["points at infinity"])
        [worker] = self.start_workers(1, keys=damaged)
        self.submit(1)
        self.assert_failed(1, f"3 tries: worker .*-{worker.pid}: .*differs from the copy", "key")
        self.assertEqual(self.job(1)["code"], "could_not_prove")

    def test_a_front_with_a_damaged_key_spoils_no_good_job(self):
        self.start_farm(*SHORT_ACK_WAIT, "--tries=1", length=LENGTH)
        self.start_workers(1, keys=self.make_keys("good", key_files(length=LENGTH)[0]))
        self.replace_key(self.keys, damaged_keys(0, LENGTH)["points at infinity"])
        unsatisfied = squares(5, length=LENGTH)
        unsatisfied.values[1] += 1
        self.submit(1, witness=bytes(unsatisfied.wtns()))
        self.assert_failed(1, "one of them is damaged", "key")
        self.submit(2)
        self.assert_proved(2)

    def start_beside_a_busy_worker(self, keys):
        """Starts a worker with those keys, while a sound one is busy with job 1."""
        self.start_workers(
            1, "--lookahead=0", keys=self.make_keys("good", key_files(**self.shape)[0])
        )
        self.submit(1, held=True)
        self.await_holder(1)
        return self.start_workers(1, "--lookahead=0", keys=keys)[0]

    def await_redeliveries(self):
        before = self.broker.count_deliveries()
        until(lambda: self.broker.count_deliveries() > before + 4, "the job is delivered again")

    def test_the_same_damage_on_the_front_and_a_worker_does_not_blame_the_input(self):
        self.start_farm("--ack-wait=1s", length=LENGTH)
        self.replace_key(self.keys, damaged_keys(0, LENGTH)["a flipped coefficient"])
        sick = self.start_beside_a_busy_worker(self.keys)
        self.submit(2)
        self.assertIs(self.await_holder(2), sick)
        self.await_redeliveries()
        self.release(1)
        self.assert_proved(2)

    def test_a_broken_generator_uses_up_no_tries_while_a_sound_worker_is_busy(self):
        for name, script in {"refuses": "exit 1", "dies": "kill -KILL $$"}.items():
            with self.subTest(name):
                self.setUp()
                self.start_farm("--ack-wait=1s", "--tries=2")
                broken = self.make_keys("broken", key_files()[0])
                (broken / "squares").write_text(f"#!/bin/sh\n{script}\n")
                self.start_beside_a_busy_worker(broken)
                self.submit(2)
                self.await_redeliveries()
                self.release(1)
                self.assert_proved(2)
                self.doCleanups()

    def test_a_worker_that_blames_a_good_input_is_reported_and_avoided(self):
        self.start_farm("--ack-wait=1s", "--tries=1")
        broken = self.make_keys("broken", key_files()[0])
        (broken / "squares").write_text("#!/bin/sh\nexit 1\n")
        sick = self.start_beside_a_busy_worker(broken)
        self.submit(2)
        self.await_redeliveries()
        self.release(1)
        self.assert_proved(2)
        self.front.await_log(f"worker .*-{sick.pid} is sick: it blamed an input")

    def test_a_bad_job_does_not_wait_for_a_worker_whose_disk_is_too_small_for_it(self):
        self.start_farm(*SHORT_ACK_WAIT, length=6000)
        disk = SmallDisk(self, self.folder / "tmp", "4m")
        [worker] = self.start_workers(1, disk=disk)
        fill_between_files(disk, worker, leaving=128 << 10)
        unsatisfied = squares(5, length=6000)
        unsatisfied.values[1] += 1
        self.submit(1, witness=bytes(unsatisfied.wtns()))
        worker.await_log("handing back job .* No space")
        self.start_workers(1)
        self.assert_failed(1, "does not satisfy", "input")

    def test_a_front_with_a_damaged_verifying_key_does_not_blame_the_workers(self):
        self.start_farm(*SHORT_ACK_WAIT, outputs=100)
        sound = key_files(outputs=100)[0]
        self.start_workers(2, keys=self.make_keys("good", sound))
        self.replace_key(self.keys, bytes(Container.parse(sound).patched(3, 90 * 64, bytes(64))))
        self.submit(1)
        self.assert_failed(1, "the front's key is damaged", "key")
        self.assertNotRegex(self.call("GET", "/metrics")[1], rb'workers{state="sick"} [^0]')


class WrongProofTest(FarmTest):
    def forge(self, number, proof, public, worker="nobody"):
        """Reports a result for the job, as a worker would."""
        subject = until(
            lambda: next((s for s in self.broker.subjects("work") if self.ids[number] in s), None),
            "it is queued",
        )
        report = {
            "version": 1,
            "outcome": "proved",
            "worker": worker,
            "fingerprint": self.broker.last_message("work", subject)["fingerprint"],
            "times": {},
            "detail": {
                "proof": (proof if isinstance(proof, bytes) else json.dumps(proof).encode()).hex(),
                "public": json.dumps(public, indent=1) + "\n",
            },
        }
        self.broker.delete("work", subject)
        self.broker.request(re.sub(r"work\.[^.]+", "result", subject), report)
        return self.front.await_log(
            f"job {self.ids[number][:8]}: worker .* a wrong proof.*?: (.*)"
        )[1]

    def prove_one_and_stop(self, **submitting):
        [worker] = self.start_workers(1)
        self.submit(1, **submitting)
        job = self.await_end(1)
        worker.send(signal.SIGTERM)
        self.assertEqual(worker.wait(), 0)
        return job["proof"], job["public"]

    def test_only_a_valid_proof_of_the_job_itself_is_passed_on(self):
        self.start_farm()
        proof, public = self.prove_one_and_stop()
        forgeries = {
            2: (proof, ["4"]),
            3: (proof, public),  # It is valid, but for another job.
            4: (proof | {"pi_a": proof["pi_c"]}, ["16"]),
            5: (proof, ["25", "25"]),
            6: ([], ["36"]),
        }
        for number, forgery in forgeries.items():
            self.submit(number, witness=None if number == 2 else self.witness(number))
            self.forge(number, *forgery)
        self.start_workers(1)
        for number in forgeries:
            self.assert_proved(number)
        self.assert_streams_empty()

    def test_the_public_inputs_in_json_are_compared(self):
        self.start_farm()
        circuit = Circuit(BN254, public=[15, 3])
        circuit.constrain([(2, 1)], [(circuit.private(5), 1)], [(1, 1)])
        (self.keys / "multiple.zkey").write_bytes(module_key_files(bytes(circuit.r1cs()))[0])
        (self.keys / "multiple.wasm").write_bytes(data("multiple.wasm"))
        other = self.prove_one_and_stop(witness=b'{"a": 3, "b": 5}', circuit="multiple")
        self.submit(2, witness=b'{"a": 5, "b": 3}', circuit="multiple")
        self.forge(2, *other)
        self.start_workers(1)
        self.assertEqual((other[1], self.await_end(2)["public"]), (["15", "3"], ["15", "5"]))

    @unittest.skipIf(IS_SANITIZED, "a sanitized build takes too long over a PoSt")
    def test_a_filecoin_proof_is_verified_against_the_request(self):
        self.start_farm()
        run(self.folder, "filecoin", "setup", "2KiB", self.keys, "--kind=window")
        full, short = ((DATA / f"window-{name}.json").read_bytes() for name in ("full", "short"))
        text, [public] = self.prove_one_and_stop(witness=full, circuit="filecoin")
        proof = base64.b64decode(text)
        self.submit(2, witness=short, circuit="filecoin")
        self.assertIn("not the job's", self.forge(2, proof, public))
        self.submit(3, witness=full, circuit="filecoin")
        self.assertNotIn("not the job's", self.forge(3, proof[144:] + proof[48:], public))
        self.start_workers(1)
        self.assertEqual([self.await_end(number)["state"] for number in (2, 3)], ["done"] * 2)

    def test_a_worker_that_returned_one_gets_no_more_while_another_is_able(self):
        self.start_farm()
        proof, public = self.prove_one_and_stop()
        first, second = self.start_workers(2)
        identity = self.broker.await_heartbeat(first)["id"]
        self.broker.await_heartbeat(second)
        for worker in (first, second):
            worker.send(signal.SIGSTOP)
        self.submit(2, witness=self.witness(2))
        self.forge(2, proof, public, identity)
        self.submit(3)
        first.send(signal.SIGCONT)
        first.await_log("a wrong answer from this worker")
        second.send(signal.SIGCONT)
        self.assert_proved(2)
        self.assertIs(self.await_holder(3), second)


class FullBrokerTest(FarmTest):
    def queue_more_than_fits(self, count, **submitting):
        witness = self.witness(7)
        for number in range(count):
            self.submit(number, witness=witness, **submitting)

    def assert_all_done(self, count):
        for number in range(count):
            self.assertEqual(self.await_end(number)["state"], "done")

    def test_results_have_room_however_many_inputs_wait(self):
        self.start_farm(jetstream="max_file_store: 1MB", length=2000)  # An input has 64 kB.
        self.queue_more_than_fits(40)
        self.submit(100, "urgent")
        until(lambda: self.ids[100] in str(self.broker.subjects("work")), "it is queued at once")
        self.start_workers(2)
        self.assert_all_done(40)
        self.assert_streams_empty()

    def test_large_results_have_room_too(self):
        self.start_farm(
            settings="max_payload: 4096", jetstream="max_file_store: 200KB", outputs=800
        )
        self.queue_more_than_fits(12)
        self.start_workers(2)
        self.assert_all_done(12)
        self.assert_streams_empty()

    def test_a_result_gets_the_room_of_inputs_that_workers_already_have(self):
        settings = {"settings": "max_payload: 4096", "jetstream": "max_file_store: 330KB"}
        self.start_farm("--ack-wait=1s", "--tries=1", **settings, outputs=2500)
        witness = self.witness(10**35)  # It has 80 kB, and its result 200 kB.
        for number in range(6):
            self.submit(number, witness=witness)
        self.start_workers(3)
        self.assert_all_done(6)

    def test_one_front_makes_room_for_another(self):
        self.start_farm(jetstream="max_file_store: 300KB", length=2000)
        (self.keys / "other.zkey").write_bytes(key_files(setup=1, length=2000)[0])
        self.queue_more_than_fits(4, circuit="other")
        self.await_queue(4)
        self.start_front(durable=False)
        self.start_workers(1, keys=self.make_keys("fewer", key_files(length=2000)[0]))
        self.submit(100, witness=self.witness(100))
        self.assert_proved(100)

    def test_inputs_that_no_worker_takes_make_room_for_others(self):
        self.start_farm(jetstream="max_file_store: 300KB", length=2000)
        (self.keys / "other.zkey").write_bytes(key_files(setup=1, length=2000)[0])
        self.start_workers(1, keys=self.make_keys("fewer", key_files(length=2000)[0]))
        self.queue_more_than_fits(10, circuit="other")
        self.submit(100, witness=self.witness(100))
        self.assert_proved(100)
