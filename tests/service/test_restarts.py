"""--state, kill -9 and SIGTERM."""

import contextlib
import sqlite3
import stat

from circuits import SECRET
from server import eventually
from service_case import JOBS, ServiceTest, witness

STATE = ("--state", "state")


class Crashes(ServiceTest):
    def test_every_accepted_job_finishes(self):
        server = self.serve(*STATE, "--lookahead", 0)
        done = server.post("plain", witness(0), "?wait=1").json
        key = {"Idempotency-Key": "second"}
        running = self.hold(server, 1)
        low = server.submit("square", self.signals(2), "?priority=low", key)
        plain = server.submit("plain", witness(3))
        cancelled = server.cancel(server.submit("square", self.signals(4))).json
        server.kill()
        self.release(1)
        server = self.serve(*STATE)
        for n, identity in enumerate((running, low, plain), 1):
            self.assert_proves(server.finished(identity), n)
        self.assertEqual([server.job(job["id"]) for job in (done, cancelled)], [done, cancelled])
        self.assertEqual(server.job(low)["priority"], "low")
        self.assertEqual(server.submit("square", self.signals(2), "", key), low)
        self.assertEqual((sorted(self.started()), self.stored_witnesses()), ([1, 1, 2], []))

    def test_witnesses_are_private_and_none_outlasts_its_job(self):
        server = self.serve(*STATE, "--lookahead", 0, umask=0)
        self.hold(server, 1)
        server.submit("plain", witness(0))
        accepted = self.stored_witnesses()
        unfinished = f"POST {JOBS} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nwtns"
        with server.send(unfinished.encode()):
            eventually(lambda: len(self.stored_witnesses()) == 3)
            server.kill()
        state = self.folder / "state"
        for path in (state, *state.rglob("*")):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o700 if path.is_dir() else 0o600)
        for path in state.glob("jobs.*"):
            self.assertNotIn(SECRET.to_bytes(32, "little"), path.read_bytes())
        self.serve(*STATE, "--lookahead", 0)
        self.assertEqual(self.stored_witnesses(), accepted)

    def test_what_changed_meanwhile_is_followed_or_named(self):
        self.install_key("gone")
        server = self.serve(*STATE, "--lookahead", 0)
        self.hold(server, 1)
        jobs = [server.submit(name, witness(2)) for name in ("plain", "gone", "plain")]
        server.kill()
        self.release(1)
        self.install_key("plain", generation=1)
        (self.keys / "gone.zkey").unlink()
        (self.folder / "state/witnesses" / jobs[2]).unlink()
        server = self.serve(*STATE)
        rekeyed, keyless, inputless = map(server.finished, jobs)
        self.assert_proves(rekeyed, 2, generation=1)
        self.assertIn('there is no circuit "gone"', keyless["error"])
        self.assertIn("the stored input", inputless["error"])
        self.assertEqual({keyless["code"], inputless["code"]}, {"could_not_prove"})
        self.assertEqual((keyless["fault"], inputless["fault"]), ("key", "machine"))

    def test_a_job_that_keeps_killing_the_service_fails_alone(self):
        server = self.serve(*STATE)
        culprit, bystander = self.hold(server, 1), self.hold(server, 2)
        for life in range(1, 11):
            self.await_start(1, times=life)
            self.await_start(2, times=min(life, 3))
            server.kill()
            server = self.serve(*STATE)
        self.assertIn("died 10 times", server.finished(culprit)["error"])
        self.release(2)
        self.assert_proves(server.finished(bystander), 2)
        self.assertEqual((self.started().count(1), self.started().count(2)), (10, 4))

    def test_one_process_has_the_folder(self):
        server = self.serve(*STATE)
        identity = self.hold(server, 1)
        self.refuses_to_serve(STATE, "another service is using state")
        self.assertEqual(self.stored_witnesses(), [identity])

    def test_a_newer_or_foreign_store_is_refused_and_left_alone(self):
        self.serve(*STATE).stop()
        path = self.folder / "state/jobs.sqlite"
        for change, fragment in (
            ("user_version = 3", "format 3"),
            ("application_id = 7", "another"),
        ):
            with contextlib.closing(sqlite3.connect(path)) as store:
                store.execute(f"PRAGMA {change}")
            before = path.read_bytes()
            self.refuses_to_serve(STATE, "jobs.sqlite", fragment)
            self.assertEqual(path.read_bytes(), before)
        path.write_text("no database at all, " * 20)
        self.refuses_to_serve(STATE, "jobs.sqlite", "not a database")


class Stopping(ServiceTest):
    def test_a_drain_finishes_jobs_and_lets_their_clients_fetch_them(self):
        server = self.serve("--lookahead", 0)
        polled = self.hold(server, 1)
        waiter = server.call("POST", f"{JOBS}?wait=1", witness(2))
        server.await_metric("jobs_accepted_total", 2)
        server.start_draining()
        self.assert_refused(server.post("plain", witness(3)), 503, "stopping")
        self.release(1)
        awaited, fetched = waiter.reply().json, server.job(polled)
        server.await_exit()
        self.assert_proves(fetched, 1)
        self.assert_proves(awaited, 2)

    def test_a_second_signal_stops_at_once_and_the_job_is_kept_without_blame(self):
        server = self.serve(*STATE, "--drain-timeout", "1h")
        identity = self.hold(server, 1)
        waiter = server.call("GET", f"/v1/jobs/{identity}?wait=1")
        server.await_metric("waiting_requests", 1)
        server.start_draining()
        server.process.terminate()
        self.assert_refused(waiter.reply(), 503, "stopping", "after a restart")
        server.await_exit()
        server = self.serve(*STATE)
        with contextlib.closing(sqlite3.connect(self.folder / "state/jobs.sqlite")) as store:
            self.assertEqual(store.execute("SELECT interruptions FROM jobs").fetchall(), [(0,)])
        self.release(1)
        self.assert_proves(server.finished(identity), 1)

    def test_a_drain_has_a_timeout(self):
        server = self.serve("--drain-timeout", "20ms")
        self.hold(server, 1)
        server.process.terminate()
        server.await_exit()
        self.assertIn("1 job unfinished, and lost without --state", server.log)
