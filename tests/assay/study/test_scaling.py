"""Plans over a count of workers."""

import json
import shlex

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from study_case import StudyCase

AMDAHL = ("--extract", r"t-seconds=t (\d+)", "--metric", "t-seconds", "-r", 3, "-w", 0)


def stage(name, start, seconds, lane=0):
    return {
        "ph": "X",
        "name": name,
        "tid": lane,
        "ts": start * 1e6,
        "dur": seconds * 1e6,
        "args": {"stage": name},
    }


class Scaling(StudyCase):
    def test_a_fixed_workload_with_a_serial_part(self):
        command = "env echo t $((20 + 80 / {workers}))"
        [case] = self.cases(ACCEPT, "scale", "--workers", "1,2,8", command, *AMDAHL)
        for point, workers, speed_up in zip(case["scaling"], (1, 2, 8), (1, 100 / 60, 100 / 30)):
            self.assertAlmostEqual(point["speed_up"], speed_up)
            self.assertAlmostEqual(point["efficiency"], speed_up / workers)
            self.assertAlmostEqual(point["core_seconds"], workers * point["means"]["wall"])
        text = self.assay(ACCEPT, "report", "record.json", "--export-html", "out.html")
        self.assertIn("at 12.5 s with 8 (estimated, not a run). The run gave 30 s", text)
        self.assertRegex(text, "fixed total workload.*imbalance are not measured")
        self.assertIn("<figcaption>Speed-up", (self.folder / "out.html").read_text())

    def test_a_growing_workload_is_judged_for_each_unit(self):
        options = ("scale", "--workers", "2,8", "--workload", "growing", "echo {workers}", "-r", 3)
        [case] = self.cases(UNPROVEN, *options)
        self.assertIn("outputs cannot be compared", case["reason"])
        self.assertRegex(case["next_experiment"], "^assay scale .*--workers 2,8 --workload growing")
        self.assertEqual(shlex.split(case["next_experiment"])[-1], "echo {workers}")
        few, many = (point["means"]["wall"] for point in case["scaling"])
        self.assertAlmostEqual(case["scaling"][1]["speed_up"], 4 * few / many)
        self.assertAlmostEqual(case["scaling"][1]["efficiency"], few / many)

    def test_a_total_is_no_speed_where_the_workload_grows(self):
        options = ("--workers", "1,2", "--workload", "growing", "--ignore-output", "-r", 3)
        [case] = self.cases(UNPROVEN, "scale", *options, "--metric", "wall", "echo {workers}")
        self.assertIn("different amounts of work", case["reason"])
        self.assertEqual(case["scaling"][1]["metric"], "wall-per-work")

    def test_overheads_and_imbalance_come_from_spans(self):
        for workers, busy in ((1, [8]), (2, [6, 2])):
            spans = [stage("partitioning", 0, 1), stage("collection", 9, workers)]
            spans += [stage("worker", 1, seconds, lane + 1) for lane, seconds in enumerate(busy)]
            self.write(f"spans{workers}", json.dumps(spans))
        text = "command: cp spans{workers} $ASSAY_TRACE; echo cost $((8 / {workers}))\n"
        self.run_plan(ACCEPT, text + "workers: [1, 2]\n")
        self.assertIn("2 not measured 1 s not measured 2 s 50.00%", self.printed)

    def test_a_wrong_answer_at_any_count_rejects(self):
        text = "command: echo $(({workers} == 3)) cost $((12 / {workers}))\nworkers: [1, 3, 4]\n"
        self.assertIn("with 3 workers", self.run_plan(REJECT, text)["reason"])
        self.assertRegex(self.printed, "not comparable.*with 3 workers as the candidate")

    def test_a_placeholder_written_as_a_shell_variable_is_refused(self):
        refusal = self.assay(COULD_NOT_RUN, "scale", "--workers", "1,2", "make -j ${workers}")
        self.assertIn("command has ${workers}", refusal)

    def test_bad_counts(self):
        for counts in ("1", "2,1", "0,1", "1,2.5", "1,1", "a,b"):
            refusal = self.assay(COULD_NOT_RUN, "scale", "--workers", counts, "echo {workers}")
            self.assertIn("whole numbers that rise", refusal)
        self.assertIn(
            "nothing holds {workers}",
            self.assay(COULD_NOT_RUN, "scale", "--workers", "1,2", "true"),
        )
