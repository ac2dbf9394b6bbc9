"""A sector, whose partitions share work, through restarts and on a farm."""

import test_toy
from broker import until

PARTITIONS = 10


def proofs(first, end):
    return [(f"prove-{k}", 1) for k in range(first, end)]


class Sector:
    def setUp(self):
        super().setUp()
        (self.keys / "a.toy").write_text("toy key sharing")

    def submit_sector(self, seed=7):
        return self.submit(seed, PARTITIONS, 1)

    def assert_sealed(self, identity, seed=7):
        self.assert_proved(identity, seed, PARTITIONS)

    def await_stored(self, count):
        self.await_proved(count, PARTITIONS)

    def work(self, program=None):
        """The steps before combining, of one program or of all."""
        return [
            (step, count)
            for step, count, pid in self.log()
            if step != "combine" and (program is None or pid == program.pid)
        ]


class InOneProcess(Sector, test_toy.ToyTest):
    def test_a_restart_shares_again_for_only_the_missing_partitions(self):
        self.serve()
        self.hold("prove-6")
        identity = self.submit_sector()
        self.await_stored(6)
        self.await_step("prove-6").kill()
        self.release("prove-6")
        self.serve()
        self.assert_sealed(identity)
        before, after = [("share-0", 10), *proofs(0, 7)], [("share-6", 4), *proofs(6, 10)]
        self.assertEqual(self.work(), before + after)


class OnAFarm(Sector, test_toy.FarmTest):
    def await_workers(self, count):
        line = f'\nproofhouse_workers{{state="healthy"}} {count}\n'
        until(lambda: line in self.call("GET", "/metrics"), "the front knows the workers")

    def start_farm(self, workers):
        super().start_farm("--ack-wait=2s", workers=workers)
        self.await_workers(workers)

    def add_worker(self):
        return self.launch("worker", "--lookahead=0")

    def test_busy_workers_each_keep_a_whole_sector(self):
        self.start_farm(workers=0)
        self.hold("prove-9")
        jobs = [self.submit_sector(seed) for seed in range(2)]
        workers = [self.add_worker() for _ in jobs]
        until(lambda: self.work().count(("prove-9", 1)) == 2, "both are at their last partition")
        self.release("prove-9")
        for seed, identity in enumerate(jobs):
            self.assert_sealed(identity, seed)
        self.assertEqual(self.work().count(("share-0", 10)), 2)
        self.assertEqual(len(self.work()), 22)
        self.assertTrue(all(map(self.work, workers)))
        self.assert_streams_empty()

    def test_idle_workers_split_a_new_sector(self):
        self.start_farm(workers=3)
        shares = [("share-0", 4), ("share-4", 2), ("share-6", 4)]
        for step, _ in shares:
            self.hold(step)
        identity = self.submit_sector()
        self.assertEqual(len({self.await_step(step).pid for step, _ in shares}), 3)
        self.assertCountEqual(self.work(), shares)
        for step, _ in shares:
            self.release(step)
        self.assert_sealed(identity)
        self.assert_streams_empty()

    def split_under_way(self):
        """One worker waits in partition 2, and another, which came later, in partition 7."""
        self.start_farm(workers=1)
        for step in ("prove-2", "prove-7"):
            self.hold(step)
        identity = self.submit_sector()
        self.await_stored(2)
        late = self.add_worker()
        self.assertIs(self.await_step("prove-7"), late)
        self.await_stored(3)
        self.assertEqual(self.work(late), [("share-6", 4), *proofs(6, 8)])
        return identity, self.await_step("prove-2"), late

    def test_a_worker_that_comes_later_takes_the_end_and_the_first_is_stopped(self):
        identity, first, _ = self.split_under_way()
        self.hold("prove-6")
        self.release("prove-2")
        # The first is then idle, and so gets a part of what the second has left.
        until(lambda: ("prove-9", 1) in self.work(first), "the first worker helps")
        self.assertEqual(self.work(first)[:7], [("share-0", 10), *proofs(0, 6)])
        self.release("prove-7")
        self.assert_sealed(identity)
        self.assert_streams_empty()

    def test_a_restarted_front_finds_how_the_sector_was_split(self):
        identity, first, late = self.split_under_way()
        self.service.kill()
        self.serve()
        self.await_workers(2)
        self.hold("prove-6")
        self.release("prove-2")
        until(lambda: ("prove-9", 1) in self.work(first), "the first worker helps")
        self.assertEqual(self.work(late), [("share-6", 4), *proofs(6, 8)])
        self.assertEqual(self.work().count(("prove-0", 1)), 1)
        self.release("prove-7")
        self.assert_sealed(identity)
        self.assert_streams_empty()

    def test_a_crash_loses_only_the_partition_under_way(self):
        self.start_farm(workers=1)
        self.hold("prove-6")
        identity = self.submit_sector()
        self.await_stored(6)
        self.await_step("prove-6").kill()
        self.release("prove-6")
        self.await_workers(0)
        second = self.add_worker()
        self.assert_sealed(identity)
        self.assertEqual(self.work(second), [("share-6", 4), *proofs(6, 10)])
        self.assert_streams_empty()

    def test_a_sector_that_an_earlier_front_queued_a_partition_at_a_time_is_proved_once(self):
        self.start_farm(workers=0)
        identity = self.submit_sector()
        [subject] = until(lambda: self.broker.subjects("work"), "the sector is queued")
        self.service.kill()
        item = self.broker.last_message("work", subject)
        self.assertEqual((item["version"], item["partitions"]), (1, PARTITIONS))
        self.broker.delete("work", subject)
        for k in range(PARTITIONS):
            self.broker.request(f"{subject[:-1]}{k}", item | {"partitions": 1})
            self.hold(f"prove-{k}")
        self.serve()
        self.add_worker()
        # Real proofs take longer than storing one. Instant ones could be queued again meanwhile.
        for k in range(PARTITIONS):
            self.await_step(f"prove-{k}")
            self.await_stored(k)
            self.release(f"prove-{k}")
        self.assert_sealed(identity)
        self.assertCountEqual(self.work(), proofs(0, PARTITIONS))
        self.assert_streams_empty()

    def test_a_fault_after_some_results_is_tried_again_or_is_final(self):
        self.start_farm(workers=1)
        self.assert_sealed(self.submit_sector())
        for fault in ("input", "machine"):
            self.hold("prove-6")
            self.fail_once("prove-6", fault)
            identity = self.submit_sector()
            until(lambda: self.work()[-1] == ("prove-6", 1), "partition 6")
            self.await_stored(6)
            self.release("prove-6")
            if fault == "input":
                self.assert_failed(identity, "unsatisfied", "input")
        self.assert_sealed(identity)
        self.assertEqual(self.work()[-5:], [("share-6", 4), *proofs(6, 10)])
        self.assert_streams_empty()
