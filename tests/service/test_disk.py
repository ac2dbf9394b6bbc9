"""A small disk that fills up, with inputs, with results, or with another program's files."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

from server import eventually
from service_case import ServiceTest, square, witness
from small_disk import SmallDisk
from test_limits import head, read_reply

KIB, MIB = 1 << 10, 1 << 20


def padded(n, size):
    """The witness of job n, with a section that readers skip."""
    wtns = square(n).wtns()
    wtns.sections[9] = bytes(size)
    return bytes(wtns)


class DiskTest(ServiceTest):
    def setUp(self):
        super().setUp()
        self.disk = SmallDisk(self, self.folder / "disk", 12 * MIB)
        self.state = self.disk.view / "state"

    def start(self, *options, **more):
        state = ("--state", self.disk.folder / "state")
        return self.serve(*state, "--lookahead", 0, *options, prefix=self.disk.prefix, **more)

    def fill_queue(self, server, sizes):
        """Gives the jobs that were accepted before each size was refused."""
        accepted = []
        for size in sizes:
            while (reply := server.post("plain", padded(2, size))).status == 202:
                accepted.append(reply.json["id"])
            self.assert_refused(reply, 429, "queue_full", "the disk is too full")
        return accepted

    def assert_all_done(self, server, identities):
        self.assertEqual({server.finished(each)["state"] for each in identities}, {"done"})

    def await_health(self, server, status):
        return eventually(lambda: (reply := server.get("/healthz")).status == status and reply)


class Inputs(DiskTest):
    def test_new_jobs_are_refused_while_accepted_ones_drain(self):
        server = self.start("--max-queue", 1000)
        key = {"Idempotency-Key": "first"}
        running = self.hold(server, 1)
        first = server.submit("plain", padded(3, MIB), "", key)
        with ThreadPoolExecutor(3) as clients:
            mixes = [(size, 30 * KIB) for size in (MIB, 300 * KIB, 100 * KIB)]
            lists = clients.map(lambda sizes: self.fill_queue(server, sizes), mixes)
            queued = [identity for accepted in lists for identity in accepted]
        self.assert_refused(server.post("plain", iter([padded(2, MIB)])), 429, "queue_full", "disk")
        self.assertEqual(server.submit("plain", padded(3, MIB), "", key), first)
        self.assertEqual(server.get("/healthz").status, 200)
        self.assertEqual(server.cancel(queued.pop()).json["state"], "cancelled")
        self.release(1)
        self.assert_all_done(server, [running, first, *queued])
        self.assert_proves(server.post("plain", iter([padded(4, 4 * MIB)]), "?wait=1").json, 4)

    def test_an_input_that_could_never_fit_is_told_so(self):
        server = self.start()
        for body in (bytes(11 * MIB), iter([bytes(11 * MIB)])):
            self.assert_refused(server.post("plain", body), 413, "over_budget", "disk has 12.0 MiB")

    def test_an_upload_keeps_the_space_that_it_announced(self):
        server = self.start()
        body = padded(1, 6 * MIB)
        with server.send(head(len(body), "Expect: 100-continue")) as peer:
            self.assertEqual(peer.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
            self.assert_refused(server.post("plain", body), 429, "queue_full")
            peer.sendall(body)
            self.assertEqual(read_reply(peer).status, 202)

    def test_without_a_state_the_same_holds_for_tmpdir(self):
        variables = {"TMPDIR": str(self.disk.folder)}
        server = self.serve("--lookahead", 0, prefix=self.disk.prefix, variables=variables)
        jobs = [self.hold(server, 1), *self.fill_queue(server, [MIB, 100 * KIB])]
        self.assertEqual(server.get("/healthz").status, 200)
        self.release(1)
        self.assert_all_done(server, jobs)
        eventually(lambda: self.disk.fill() or server.get("/healthz").status == 503)
        self.assertIn("TMPDIR", server.get("/healthz").json["error"])
        self.disk.empty()
        self.assertEqual(server.get("/healthz").status, 200)


class Results(DiskTest):
    def test_accepted_jobs_finish_when_another_program_fills_the_disk(self):
        body, public = self.install_wide(10000)
        server = self.start()
        jobs = [self.hold(server, 1), *(server.submit("wide", body) for _ in range(3))]
        spare = server.submit("plain", witness(2))
        self.disk.fill()
        server.kill()
        self.disk.fill()
        server = self.start()
        self.assertEqual(server.cancel(spare).json["state"], "cancelled")
        self.disk.fill()
        self.release(1)
        self.assert_all_done(server, jobs)
        self.assertEqual(server.job(jobs[-1])["public"], public)
        self.assertNotIn("TMPDIR", server.log)
        eventually(lambda: self.disk.fill() or server.get("/healthz").status == 503)
        self.assert_refused(server.post("plain", witness(3)), 429, "queue_full", "disk")
        self.disk.empty()
        self.await_health(server, 200)
        self.assert_proves(server.post("plain", witness(3), "?wait=1").json, 3)

    def test_kept_results_give_their_space_back_when_they_expire(self):
        body, public = self.install_wide(10000)
        with open(self.disk.view / "other", "wb") as other:
            other.write(bytes(4 * MIB))
        server = self.start()
        kept = []
        while (reply := server.post("wide", body, "?wait=1")).status == 200:
            kept.append(reply.json["id"])
        self.assert_refused(reply, 429, "queue_full", "expire")
        self.assertEqual([server.job(each)["public"] for each in kept], [public] * len(kept))
        server.stop()
        server = self.start("--result-lifetime", "0.1s")
        eventually(lambda: server.post("plain", padded(1, 4 * MIB)).status == 202)


class OlderFolders(DiskTest):
    """They have no reserve, and their database does not shrink by itself."""

    @contextlib.contextmanager
    def older_store(self):
        """SQLite resolves links, so it cannot open the store where it is."""
        (self.state / "reserve").unlink()
        copy = self.folder / "copy.sqlite"
        copy.write_bytes((self.state / "jobs.sqlite").read_bytes())
        with contextlib.closing(sqlite3.connect(copy)) as store:
            store.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
            yield store
        (self.state / "jobs.sqlite").write_bytes(copy.read_bytes())

    def test_one_that_is_full_of_inputs_drains(self):
        body, _ = self.install_wide(10000)
        server = self.start()
        jobs = [self.hold(server, 1), server.submit("wide", body)]
        jobs += self.fill_queue(server, [400 * KIB])
        server.stop()
        with self.older_store():
            pass
        self.disk.fill()
        server = self.start()
        self.assertIn("is now under TMPDIR", server.log)
        self.release(1)
        self.assert_all_done(server, jobs)

    def test_one_whose_results_have_expired_shrinks(self):
        self.start().stop()
        with self.older_store() as store:
            store.executescript("CREATE TABLE t AS SELECT zeroblob(9000000); DROP TABLE t")
        server = self.start()
        eventually(lambda: server.post("plain", padded(1, 6 * MIB)).status == 202)
