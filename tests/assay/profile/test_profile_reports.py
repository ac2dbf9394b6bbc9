"""Reports on stored profiles, whose figures are exact."""

import re
import xml.etree.ElementTree as ET

from assay_case import ACCEPT
from written_record import HOSTILE, RecordCase, arm, case


def view(period=0.001, **counts):
    """Each function is called by main."""
    total = sum(counts.values())
    return {
        "unwinding": "dwarf",
        "period_seconds": period,
        "runs": 1,
        "samples": total,
        "functions": [
            {"name": name, "object": name, "self_samples": count, "total_samples": count}
            for name, count in counts.items()
        ],
        "calls": [[1, total, "main"], *([2, count, name] for name, count in counts.items())],
    }


def profiled(old, new, cpu=1):
    return case(arm(wall=2, cpu=cpu) | {"profile": old}, arm(wall=1, cpu=cpu) | {"profile": new})


class Reports(RecordCase):
    def flames(self, old, new):
        """For each graph, each box's width and colour by name."""
        page = self.export(ACCEPT, "html", profiled(old, new))
        graphs = re.findall(r'<svg[^>]*aria-label="Flame graph".*?</svg>', page, re.DOTALL)
        return [
            {
                box[0].text.rpartition(": ")[0]: (float(box[1].get("width")), box[1].get("fill"))
                for box in ET.fromstring(graph)
            }
            for graph in graphs
        ]

    def test_changes_are_in_time_and_not_in_shares(self):
        old, new = view(gone=1000, steady=1000), view(period=0.0005, steady=2000)
        printed = self.report(ACCEPT, profiled(old, new))
        self.assertRegex(printed, r"gone 1 s \(50.00%\) not seen -1 s")
        self.assertNotIn("steady", printed)
        self.assertIn("between runs: 1 of 2.", printed)
        self.assertIn("A profile locates work, and proves no gain", printed)

    def test_sampling_noise_is_no_change(self):
        printed = self.report(ACCEPT, profiled(view(a=100, b=3), view(a=125, c=4)))
        self.assertIn("between runs: 0 of 3.", printed)

    def test_variation_between_runs_is_no_change(self):
        old, new = view(a=5000), view(a=6000)
        self.assertIn("runs: 1 of 1.", self.report(ACCEPT, profiled(old, new)))
        self.assertIn("runs: 0 of 1.", self.report(ACCEPT, profiled(old, new, [0.8, 1.2] * 5)))

    def test_a_function_too_small_to_list_has_not_vanished(self):
        new = view(a=1000) | {"unlisted_self_samples": 25}
        self.assertIn("runs: 0 of 2.", self.report(ACCEPT, profiled(view(a=1000, b=30), new)))

    def test_the_graphs_show_what_vanished_and_what_appeared_on_one_scale(self):
        before, after = self.flames(view(gone=1500, same=500), view(fresh=500, same=500))
        self.assertEqual(before["gone"], (767.5, "hsl(215,85%,64%)"))
        self.assertEqual(after["fresh"], (255.5, "hsl(5,85%,64%)"))
        self.assertEqual([before["same"], after["same"]], [(255.5, "#d4d4d4")] * 2)
        self.assertNotIn("gone", after)

    def test_a_stack_that_lost_its_callers_is_no_change(self):
        cut = view(a=1000) | {"calls": [[1, 1000, "a"]]}
        self.assertEqual(
            [graph["a"][1] for graph in self.flames(view(a=1000), cut)], ["#d4d4d4"] * 2
        )

    def test_names_stay_text(self):
        hostile = view(**{HOSTILE: 1000})
        printable = re.sub("[\x1b\n]", "?", HOSTILE)
        self.assertIn(printable, self.flames(hostile, view(a=1000))[0])
        self.assertNotIn("<script", (self.folder / "out.html").read_text())
        self.assertNotIn("\x1b", self.report(ACCEPT, profiled(hostile, None)))

    def test_damaged_views_are_survived(self):
        self.assertIn(
            "the record is damaged", self.report(ACCEPT, profiled({"runs": 0}, view(a=9)))
        )
        deep = [[depth, 5, "f"] for depth in range(1, 300)]
        for calls in (7, [[3, 1, "a"]], [[1, 1e300, "a"], [0.5, 1, "b"]], [None], deep):
            damaged = view(a=1000) | {"calls": calls, "functions": [3, {"name": 4}]}
            self.assertIn("all", self.flames(damaged, view(a=9))[0])
