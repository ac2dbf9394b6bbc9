"""Plans whose commands print their own cost, so that no timing can change a verdict."""

from assay_case import AssayCase

BY_PRINTED_COST = "extract: {cost: 'cost ([\\d.]+)'}\nmetric: cost\nruns: 3\nwarmup: 0\n"


class StudyCase(AssayCase):
    def run_plan(self, status, text, *options):
        self.write("plan.yaml", BY_PRINTED_COST + text)
        self.printed = self.assay(status, "run", "plan.yaml", "--export-json", "out.json", *options)
        return (
            self.read_json("out.json")["cases"][0] if (self.folder / "out.json").exists() else None
        )
