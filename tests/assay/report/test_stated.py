"""--stated, against single values and against intervals."""

from assay_case import COULD_NOT_RUN, UNPROVEN
from written_record import RecordCase, arm, case


class Stated(RecordCase):
    def check(self, old, new, agreeing, disagreeing):
        self.store(case(old, new))
        for stated in agreeing + disagreeing:
            with self.subTest(stated):
                (found,) = self.cases(None, "report", "in.json", f"--stated={stated}")
                self.assertEqual(found["stated_matches"], stated in agreeing)

    def test_single_values_are_held_to_the_digits_stated(self):
        agreeing = [
            "8.1%",
            "8%",
            "-8.12%",
            "4.5s",
            "-4500ms",
            "4.5 s faster",
            "1.09x",
            "8.8% faster",
        ]
        disagreeing = ["8.3%", "+8.1%", "8.1% slower", "4.6s", "+4.5s", "1.2x", "1.09x slower"]
        self.check(arm(1, wall=55.4), arm(1, wall=50.9), agreeing, disagreeing)

    def test_a_bare_factor_claims_a_gain(self):
        agreeing = ["50% slower", "1.5x slower", "1.5 times as slow", "+50%"]
        self.check(arm(wall=2), arm(wall=3), agreeing, ["1.5x", "50% faster", "33% slower"])

    def test_anything_within_the_interval_agrees(self):
        new = arm(wall=[0.48, 0.52] * 5)
        self.check(arm(wall=1), new, ["2x", "2.10x", "48.5%", "0.52s"], ["2.20x", "45%", "0.40s"])

    def test_a_quoted_claim_needs_no_files_and_is_not_measured(self):
        claim = ("import", "55.4s", "--", "50.9s", "--stated", "8.3%")
        self.assertRegex(self.assay(UNPROVEN, *claim), "Mismatch: the stated 8.3% .* -8.12%")
        (found,) = self.cases(UNPROVEN, *claim)
        self.assertEqual(found["statistics"]["wall"]["evidence"], "stated")

    def test_what_is_no_figure_is_refused(self):
        self.store(case(arm(wall=2), arm(wall=1)))
        for stated in ("8.3", "fast", "-2x", "0x", "-5% slower", ""):
            text = self.assay(COULD_NOT_RUN, "report", "in.json", f"--stated={stated}")
            self.assertIn("--stated takes", text)
