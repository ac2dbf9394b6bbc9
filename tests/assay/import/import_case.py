"""Imports texts, and picks figures out of the record."""

from assay_case import COULD_NOT_RUN, AssayCase

SAME = "--same-conditions"


def metric(case, name):
    return next(m for m in case["metrics"] if m["name"] == name)


def samples(case, arm, name):
    return case[arm]["samples"]["values"][name]


class ImportCase(AssayCase):
    def operands(self, baseline, candidate):
        self.write("old", baseline)
        if candidate is None:
            return ["old"]
        self.write("new", candidate)
        return ["old", "--", "new"]

    def imported(self, baseline, candidate=None, *options):
        self.assay(None, "import", *self.operands(baseline, candidate), *options, *self.export())
        return self.read_json("record.json")["cases"]

    def export(self):
        (self.folder / "record.json").unlink(missing_ok=True)
        return ["--export-json", "record.json"]

    def assert_refused(self, message, baseline, candidate=None, *options):
        operands = self.operands(baseline, candidate)
        self.assertIn(message, self.assay(COULD_NOT_RUN, "import", *operands, *options))

    def decided(self, status, baseline, candidate=None, *options):
        """The cases of an import under equal conditions, which must end with this status."""
        self.export()
        return self.cases(status, "import", *self.operands(baseline, candidate), SAME, *options)

    def assert_doubted(self, clause, baseline, candidate=None, *options):
        """The figures must be such that only the doubt stands in the way of an accept."""
        cases = self.imported(baseline, candidate, SAME, *options)
        doubted = [case for case in cases if clause in " ".join(case["doubts"])]
        self.assertTrue(doubted, [case["doubts"] for case in cases])
        self.assertEqual({case["decision"] for case in doubted}, {"unproven"})

    def assert_means(self, case, metric, baseline, candidate=None):
        figures = case["statistics"][metric]
        self.assertAlmostEqual(figures["baseline"] / baseline, 1)
        self.assertAlmostEqual(figures["candidate"] / (candidate or baseline), 1)
