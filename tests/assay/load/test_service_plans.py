"""Plans that start servers."""

import sys
from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from load_case import LoadCase

MOCK = Path(__file__).with_name("mock_server.py").resolve()
ARMS = ("baseline", "candidate")


def values(case, arm, metric):
    return case[arm]["samples"]["values"][metric]


class ServicePlans(LoadCase):
    def setUp(self):
        super().setUp()
        self.port = self.reserve_port()
        self.url = f"http://127.0.0.1:{self.port}/"

    def mock(self, faults=""):
        return f"{sys.executable} -S {MOCK} {self.port} {faults}"

    def run_plan(self, status, old, new, *options, runs=1, load="preloaded: 8"):
        self.write("plan.yaml", f"baseline: {old}\ncandidate: {new}\nurl: {self.url}\n{load}\n")
        fixed = ("--runs", runs, "--warmup", 0, "--export-json", "out.json")
        self.printed = self.assay(status, "run", "plan.yaml", *fixed, *options)
        self.assertEqual(list(self.temporary.iterdir()), [])
        return self.read_json("out.json")["cases"][0]

    def test_both_arms_get_the_same_schedule_once_ready(self):
        load = "rate: 500\nduration: 0.1\narrivals: poisson\nadmission: [no limit, 8 at a time]"
        options = ("--ready", self.url + "ready", "--seed", 1, "--export-html", "out.html")
        case = self.run_plan(
            None, self.mock(), self.mock("warming=0.2"), *options, runs=2, load=load
        )
        old, new = (values(case, arm, "succeeded") for arm in ARMS)
        self.assertEqual(old, new)
        self.assertNotEqual(old[0], old[1])
        self.assertEqual(values(case, "candidate", "lost-share"), [0, 0])
        self.assertGreater(min(values(case, "candidate", "start-up")), 0.2)
        self.assertIn("no limit (baseline); 8 at a time (candidate)", self.printed)
        self.assertIn("Batch policy: not stated", self.assay(None, "report", "out.json", "-v"))
        self.assertIn("Latency by percentile", (self.folder / "out.html").read_text())

    def test_instant_errors_are_rejected(self):
        self.run_plan(REJECT, self.mock("service=0.01"), self.mock("replies=503"))
        self.assertIn("Fast errors never win", self.printed)

    def test_replies_are_the_output(self):
        self.run_plan(REJECT, self.mock(), self.mock("replies=200,wrong"), runs=2)
        self.assertIn("output differs", self.printed)
        self.run_plan(REJECT, self.mock(), self.mock("replies=wrong"), "--expect", "right")
        self.assertIn("did not match --expect", self.printed)

    def test_ignored_lines_leave_the_replies_equal(self):
        case = self.run_plan(UNPROVEN, *[self.mock("replies=random")] * 2, "--ignore-lines", "^at")
        self.assertEqual(*(case[arm]["samples"]["output"] for arm in ARMS))

    def test_a_server_that_dies_or_never_serves(self):
        for command, options, cause in (
            (self.mock("replies=200,die"), (), "exited with status 7"),
            ("echo started", (), "must stay in the foreground"),
            ("sleep 60", ("--ready-timeout", 1), "not ready within"),
        ):
            # The load outlasts the server, so that its death is seen before it is told to stop.
            case = self.run_plan(None, command, command, *options, load="rate: 20\nduration: 0.5")
            self.assertEqual(case["decision"], "could not run")
            self.assertIn(cause, self.printed)

    def test_a_server_is_stopped_gently_so_that_it_can_write_its_trace(self):
        self.write("spans", '[{"ph": "X", "name": "refill", "ts": 0, "dur": 2e6}]')
        self.write("serve", f"trap 'cp spans $ASSAY_TRACE' TERM; {self.mock()} & wait")
        case = self.run_plan(UNPROVEN, "sh serve", "sh serve", "--operation", "refill")
        self.assertEqual(values(case, "candidate", "operation-total"), [2])

    def test_a_stale_server_is_not_measured(self):
        self.url = self.serve()
        self.run_plan(COULD_NOT_RUN, "sleep 60", "sleep 61")
        self.assertIn("already listens", self.printed)
        self.assertEqual(self.server.seen, [])

    def test_a_service_scales_over_workers(self):
        options = ("--workers", "1,2,3", "--url", self.url, "--preloaded", 4, "-r", 1, "-w", 0)
        server = self.mock("replies=200,$(({workers} == 2 ? 503 : 200))")
        [case] = self.cases(UNPROVEN, "scale", "exec " + server, *options)
        self.assertEqual([p["means"]["succeeded"] for p in case["scaling"]], [4, 2, 4])
        self.assertEqual([p["speed_up"] is None for p in case["scaling"]], [False, True, False])
        self.assertEqual(case["scaling"][0]["metric"], "throughput")

    def test_a_saved_arm_keeps_its_load(self):
        options = ("--url", self.url, "--preloaded", 4, "-r", 1, "-w", 0)
        self.assay(ACCEPT, "measure", self.mock(), *options, "--export-json", "old.json")
        refusal = self.assay(COULD_NOT_RUN, "compare", "old.json", self.mock(), "--preloaded", 2)
        self.assertIn("not saved with this --preloaded", refusal)

    def test_options_that_do_not_fit(self):
        self.assertIn(
            "needs --url", self.assay(COULD_NOT_RUN, "compare", "true", "true", "--rate", 1)
        )
        load = ("compare", "true", "true", "--url", self.url, "--rate", 1, "--duration", 1)
        self.assertIn("takes no --lifecycle", self.assay(COULD_NOT_RUN, *load, "--lifecycle"))
        refusal = self.assay(COULD_NOT_RUN, *load, "--metric", "sustained-rate")
        self.assertIn("needs a --latency-target", refusal)
        search = ("--latency-target", "1s", "--metric", "latency")
        self.assertIn("only sustained-rate", self.assay(COULD_NOT_RUN, *load, *search))
