"""`assay compare --git`, on repositories whose benchmark prints its own cost."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, INTERRUPTED, REJECT, AssayCase

GATE = Path(__file__).resolve().parents[3] / "examples" / "assay-gate.sh"
BY_COST = ("--extract", r"cost=(\d+)", "--metric", "cost", "--runs", "3", "--ignore-output")


def compare(revisions, command="cat cost", *options):
    return ("compare", "--git", revisions, *BY_COST, *options, command)


class GitCase(AssayCase):
    """main costs 100 where the branches part, and 10 at its tip. HEAD costs 50."""

    def setUp(self):
        super().setUp()
        self.environment = {k: v for k, v in self.environment.items() if not k.startswith("GIT_")}
        self.outside = self.folder.parent
        (self.outside / "config").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n"
            '[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n'
        )
        self.environment |= {
            "GIT_CONFIG_GLOBAL": str(self.outside / "config"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(self.outside),
        }
        self.git("init")
        self.base = self.commit(100)
        self.git("branch", "topic")
        self.commit(10)
        self.git("checkout", "topic")
        self.head = self.commit(50)

    def git(self, *arguments, folder="."):
        command = ["git", "-C", self.folder / folder, *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def commit(self, cost, folder="."):
        (self.folder / folder / "cost").write_text(f"{cost}\n")
        self.git("add", "--all", folder=folder)
        self.git("commit", "--allow-empty", "--message", f"Cost {cost}", folder=folder)
        return self.git("rev-parse", "HEAD", folder=folder)

    def seen_by_builds(self, revisions, probe, **options):
        """What a command prints in the baseline's copy, and in the candidate's."""
        build = f'({probe}) > "{self.outside}/$ASSAY_ARM"'
        before = self.every_file()
        self.assay(None, *compare(revisions, "echo 1", "--build", build), **options)
        self.assertEqual(self.every_file(), before)
        self.assertEqual(list(self.temporary.iterdir()), [])
        return [(self.outside / arm).read_text().split() for arm in ("baseline", "candidate")]

    def every_file(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}


class Revisions(GitCase):
    def test_builds_the_merge_base_and_records_both_commits(self):
        (case,) = self.cases(
            ACCEPT, *compare("main..HEAD", "cat built", "--build", "cp cost built")
        )
        self.assertEqual(case["conditions"]["baseline's commit"], self.base)
        self.assertEqual(case["conditions"]["candidate's commit"], self.head)

    def test_a_range_ignores_uncommitted_changes(self):
        self.write("cost", "200\n")
        for revisions in ("main..", "main...topic"):
            self.assertEqual(self.seen_by_builds(revisions, "cat cost"), [["100"], ["50"]])
        self.assay(REJECT, *compare("main"))

    def test_one_revision_is_against_the_working_tree(self):
        for name in ("deleted", "removed"):
            self.write(name, "")
        self.write(".gitignore", "ignored\nforced\n")
        self.commit(50)
        for name in ("untracked", "ignored", "forced"):
            self.write(name, "")
        self.write("cost", "51\n")
        self.git("add", "--force", "forced")
        self.git("rm", "removed")
        (self.folder / "deleted").unlink()
        self.assertEqual(
            self.seen_by_builds("HEAD", "ls; cat cost"),
            [["cost", "deleted", "removed", "50"], ["cost", "forced", "untracked", "51"]],
        )

    def test_flags_identical_revisions(self):
        self.assertIn("revisions are identical", self.assay(REJECT, *compare("HEAD")))

    def test_runs_in_the_same_subfolder_at_paths_of_equal_length(self):
        inner = self.folder / "inner"
        inner.mkdir()
        self.commit(1, "inner")
        (old,), (new,) = self.seen_by_builds("HEAD", "pwd", cwd=inner)
        self.assertNotEqual(old, new)
        self.assertEqual((len(old), Path(old).name, Path(new).name), (len(new), "inner", "inner"))
        self.assertIn("no folder inner/", self.assay(COULD_NOT_RUN, *compare("main"), cwd=inner))

    def test_is_not_misled_by_the_variables_of_a_git_hook(self):
        self.git("init", self.outside / "other")
        other = self.outside / "other" / ".git"
        misled = self.environment | {"GIT_DIR": str(other), "GIT_INDEX_FILE": str(other / "index")}
        seen = self.seen_by_builds("main", "git rev-parse HEAD; git status --short", env=misled)
        self.assertEqual(seen, [[self.base], [self.head]])
        self.assertFalse((other / "index").exists())

    def test_works_from_a_linked_worktree(self):
        self.git("worktree", "add", "--detach", self.outside / "linked")
        seen = self.seen_by_builds("main", "cat cost", cwd=self.outside / "linked")
        self.assertEqual(seen, [["100"], ["50"]])


class Submodules(GitCase):
    def setUp(self):
        super().setUp()
        for name, cost in (("deep", 7), ("library", 1)):
            self.git("init", self.outside / name)
            if name == "library":
                self.git("submodule", "add", self.outside / "deep", folder="../library")
            self.commit(cost, self.outside / name)
        self.git("submodule", "add", "--name", "a.name", self.outside / "library", "lib")
        self.git("submodule", "update", "--init", "--recursive")
        self.commit(50)
        for name in ("deep", "library"):
            shutil.rmtree(self.outside / name)

    def test_nested_ones_come_from_local_objects(self):
        self.commit(2, "lib")
        self.commit(50)
        probe = "cat lib/cost lib/deep/cost"
        self.assertEqual(self.seen_by_builds("HEAD~..", probe), [["1", "7"], ["2", "7"]])
        self.write("lib/deep/cost", "8\n")
        self.assertEqual(self.seen_by_builds("HEAD", probe), [["2", "7"], ["2", "8"]])

    def test_one_that_was_removed_is_still_found(self):
        self.git("rm", "lib")
        self.commit(50)
        seen = self.seen_by_builds("HEAD~..", "cat lib/cost lib/deep/cost || echo none")
        self.assertEqual(seen, [["1", "7"], ["none"]])

    def test_explains_what_was_never_fetched(self):
        self.git("clone", ".", self.outside / "clone")
        output = self.assay(ACCEPT, *compare("origin/main"), cwd=self.outside / "clone")
        self.assertIn("git submodule update --init", output)
        self.git("update-index", "--cacheinfo", f"160000,{self.base},lib")
        self.git("commit", "--message", "Name a commit that the submodule lacks")
        self.assertIn(f"fetch origin {self.base}", self.assay(COULD_NOT_RUN, *compare("main..")))


class Faults(GitCase):
    def test_a_shallow_clone_is_mended_by_the_command_it_names(self):
        clone = self.outside / "clone"
        self.git("clone", "--depth=1", self.folder.as_uri(), clone)
        seen = self.seen_by_builds("HEAD", "git log --format=%H", cwd=clone)
        self.assertEqual(seen, [[self.head]] * 2)
        output = self.assay(COULD_NOT_RUN, *compare("origin/main.."), cwd=clone)
        remedy = output.split("run: ")[1]
        subprocess.run(remedy, shell=True, cwd=clone, env=self.environment, capture_output=True)
        self.assay(ACCEPT, *compare("origin/main.."), cwd=clone)

    def test_refusals(self):
        self.git("tag", "unrelated", self.git("commit-tree", "HEAD^{tree}", "-m", "Unrelated"))
        self.write("saved.json", "{}")
        for arguments, reason in (
            (compare("mian..HEAD"), 'no commit "mian"'),
            (compare("--all"), 'no commit "--all"'),
            (compare("$(echo main)"), 'no commit "$(echo main)"'),
            (compare("unrelated"), "no common ancestor"),
            (compare("main", "true", "true"), "expected one command"),
            (compare("main", "true", "saved.json"), "no saved baseline"),
            (compare("main", "true", "--build", ": {n}", "-L", "n", "1"), "takes no parameter"),
            (("compare", "--build", "make", "true", "true"), "--build needs --git"),
            (("measure", "--git", "main", "true"), "for `assay compare`"),
            (("run", "--git", "main", "plan.yaml"), "for `assay compare`"),
        ):
            with self.subTest(reason):
                self.assertIn(reason, self.assay(COULD_NOT_RUN, *arguments))

    def test_outside_a_repository(self):
        output = self.assay(COULD_NOT_RUN, *compare("main"), cwd=self.temporary)
        self.assertIn("inside a repository", output)

    def test_a_failed_build_shows_its_last_lines(self):
        build = "grep -q 100 cost || { seq 1000 5000; echo broken | tr a-z A-Z >&2; exit 1; }"
        output = self.assay(COULD_NOT_RUN, *compare("main..", "true", "--build", build))
        self.assertIn("4999 5000 BROKEN assay: --build failed for the candidate", output)
        self.assertNotIn("4000", output)


class Interruptions(GitCase):
    def setUp(self):
        super().setUp()
        self.marker = self.outside / "pid"
        self.hang_once = f"test -e {self.marker} || {{ echo $$ > {self.marker}; exec sleep 600; }}"

    def stop(self, arguments, signal_number):
        """Signals assay once a command hangs, and waits until nothing of that is left."""
        process = self.start(*arguments)
        self.addCleanup(process.kill)
        self.wait_until(lambda: self.marker.exists() and self.marker.read_text())
        process.send_signal(signal_number)
        process.communicate()
        self.wait_until(lambda: not Path("/proc", self.marker.read_text().strip()).exists())
        self.wait_until(lambda: not list(self.temporary.iterdir()))
        return process.returncode

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_stopping_a_build_leaves_nothing(self):
        arguments = compare("main", "true", "--build", self.hang_once)
        self.assertEqual(self.stop(arguments, signal.SIGINT), INTERRUPTED)
        self.marker.unlink()
        self.assertEqual(self.stop(arguments, signal.SIGKILL), -signal.SIGKILL)

    def test_resume_rebuilds_and_needs_the_same_files(self):
        options = ("--build", "cp cost built", "--prepare", self.hang_once)
        arguments = compare("main", "cat built", *options, "--export-json", "record.json")
        self.write("cost", "40\n")
        self.assertEqual(self.stop(arguments, signal.SIGINT), INTERRUPTED)
        self.write("cost", "41\n")
        self.assertIn("the same commits", self.assay(COULD_NOT_RUN, *arguments, "--resume"))
        self.write("cost", "40\n")
        self.assay(ACCEPT, *arguments, "--resume")
        self.git("commit", "--all", "--message", "Move HEAD")
        self.assertIn("the same commits", self.assay(COULD_NOT_RUN, *arguments, "--resume"))


class Gate(GitCase):
    def gate(self, build="cp cost built"):
        """The exit status, and what it added to the job's summary."""
        summary = self.outside / "summary.md"
        summary.write_text("")
        done = subprocess.run(
            [GATE, "main", build, "cat built", *BY_COST],
            cwd=self.folder,
            env=self.environment | {"GITHUB_STEP_SUMMARY": os.fspath(summary)},
            capture_output=True,
        )
        return done.returncode, summary.read_text().lower()

    def test_passes_within_the_tolerance_and_fails_beyond_it(self):
        for cost, status, word in ((104, ACCEPT, "accept"), (120, REJECT, "reject")):
            self.commit(cost)
            exit_status, summary = self.gate()
            self.assertEqual(exit_status, status)
            self.assertIn(word, summary)
        self.assertEqual(self.gate("false"), (COULD_NOT_RUN, ""))
