"""The cache of tapes, whose every fault may cost only time."""

import os
import stat

from modules import CALCULATE, FULLPROVE, ModuleTest, factors


class Cache(ModuleTest):
    def assert_calculates(self, *options, **more):
        self.assertEqual(self.calculate(*options, **more), factors("wtns"))

    def records(self):
        return "record tape" in self.succeeds(*CALCULATE, "--timings").stderr

    def tape(self):
        [path] = self.tapes.iterdir()
        return path

    def test_a_tape_is_recorded_once_under_the_fingerprint_in_private_folders(self):
        self.assert_calculates(umask=0)
        self.assertFalse(self.records())
        self.assertIn(self.tape().name[:32], self.succeeds("info", "circuit.wasm").stdout)
        for folder in (self.tapes, self.tapes.parent):
            self.assertEqual(stat.S_IMODE(folder.stat().st_mode), 0o700)

    def test_a_tape_holds_no_input(self):
        self.assert_calculates()
        first = self.tape().read_bytes()
        self.tape().unlink()
        self.write("input.json", {"a": 7, "b": 11})
        self.assertNotEqual(self.calculate(), factors("wtns"))
        self.assertEqual(self.tape().read_bytes(), first)

    def test_no_cache_writes_nothing(self):
        self.assert_calculates("--no-cache")
        self.succeeds(*FULLPROVE, "--no-cache")
        self.assertEqual(list(self.home.iterdir()), [])

    def test_without_an_absolute_xdg_cache_home_it_is_under_home(self):
        os.environ["XDG_CACHE_HOME"] = "relative"
        self.assert_calculates()
        self.assertEqual(len(list(self.home.glob(".cache/proofhouse/tapes/*.tape"))), 1)
        del os.environ["XDG_CACHE_HOME"], os.environ["HOME"]
        self.assert_calculates()
        self.assertEqual(list(self.folder.rglob("*.tape")), [])

    def test_a_folder_that_cannot_be_made_or_written_is_ignored(self):
        (self.home / "cache").touch()
        self.assert_calculates()
        (self.home / "cache").unlink()
        self.tapes.mkdir(0o500, parents=True)
        self.assert_calculates()

    def test_a_damaged_tape_is_recorded_again(self):
        self.assert_calculates()
        good = self.tape().read_bytes()
        flipped = [good[:i] + bytes([good[i] ^ 1]) + good[i + 1 :] for i in (0, 20, 80, 200, 1500)]
        for damaged in (b"", good[:-1], good + b"\0", *flipped):
            self.tape().write_bytes(damaged)
            self.assert_calculates()
            self.assertEqual(self.tape().read_bytes(), good)

    def test_nothing_is_written_through_a_pipe_or_a_link_in_its_place(self):
        self.assert_calculates()
        path, victim = self.tape(), self.home / "victim"
        victim.write_text("precious")
        for make in (os.mkfifo, lambda at: at.symlink_to(victim), lambda at: os.link(victim, at)):
            path.unlink()
            make(path)
            self.assert_calculates()
            self.assertEqual(victim.read_text(), "precious")
            self.assertFalse(self.records())
        path.unlink()
        path.mkdir()
        self.assert_calculates()

    def test_over_its_bound_the_tapes_used_longest_ago_are_deleted(self):
        self.tapes.mkdir(parents=True)
        for time, name in enumerate(("notes.txt", "oldest.1.tape", "old.1.tape")):
            with open(self.tapes / name, "wb") as sparse:
                sparse.truncate(600 << 20)
            os.utime(self.tapes / name, (time, time))
        self.assert_calculates()
        names = {path.name for path in self.tapes.iterdir() if len(path.name) < 64}
        self.assertEqual(names, {"notes.txt", "old.1.tape"})
        self.assertFalse(self.records())
