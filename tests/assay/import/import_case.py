"""Imports texts, and picks figures out of the record."""

from assay_case import COULD_NOT_RUN, AssayCase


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

    def assert_refused(self, message, baseline, candidate=None):
        self.assertIn(
            message, self.assay(COULD_NOT_RUN, "import", *self.operands(baseline, candidate))
        )

    def assert_means(self, case, metric, baseline, candidate=None):
        figures = case["statistics"][metric]
        self.assertAlmostEqual(figures["baseline"] / baseline, 1)
        self.assertAlmostEqual(figures["candidate"] / (candidate or baseline), 1)
