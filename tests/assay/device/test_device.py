"""Device memory, measured through a mock of NVML, and judged."""

import json
import os

from assay_case import ACCEPT, REJECT, UNPROVEN, AssayCase

MIB = 2**20
FOREIGN_PID = 2**22 + 5  # Above any that Linux gives out.
# Holds each argument, "DEVICE PID MIB", until a whole sample has seen it. A PID of `me` is its own.
HOLD = """
for entry; do echo "$entry"; done | sed "s/me/$$/" >next; mv next gpu; : >polls
until [ "$(wc -c <polls)" -ge 4 ]; do sleep 0.005; done
rm gpu
"""
ANY_SPEED = ("--allow-slowdown", "100s", "--margin", "100s")
DEVICE_CLAIM = ("--metric", "device-memory", *ANY_SPEED)
NO_REGRESSION = ("--claim", "no-regression", "--tolerance", "100s")


def hold(*entries):
    return "sh hold " + " ".join(f"'{entry}'" for entry in entries)


def mebibytes(case, metric):
    (value,) = case["baseline"]["samples"]["values"][metric]
    return None if value is None else value / MIB


def is_estimated(case, name):
    return next(metric["estimated"] for metric in case["metrics"] if metric["name"] == name)


class Device(AssayCase):
    def setUp(self):
        super().setUp()
        self.environment["LD_LIBRARY_PATH"] = os.environ["MOCK_NVML_FOLDER"]
        self.write("hold", HOLD)

    def run_case(self, status, runs, *arguments):
        fixed = ("--runs", runs, "--warmup", 0, "--export-json", "out.json")
        self.printed = self.assay(status, *arguments, *fixed)
        return self.read_json("out.json")["cases"][0]

    def measure(self, *entries):
        return self.run_case(ACCEPT, 1, "measure", hold(*entries))

    def compare(self, status, old, new, *options):
        commands = (hold(f"0 me {size}") if size else "true" for size in (old, new))
        return self.run_case(status, 3, "compare", *commands, *options)

    def test_only_descendants_count_and_the_fullest_device_gives_the_headroom(self):
        case = self.measure("0 me 300", "1 me 400", f"1 {os.getpid()} 900")
        self.assertEqual(mebibytes(case, "device-memory"), 700)
        self.assertEqual(mebibytes(case, "device-headroom"), 700)
        self.assertEqual(case["conditions"]["device budget"], f"{1000 * MIB} bytes")
        self.assertFalse(is_estimated(case, "device-memory"))

    def test_a_neighbour_is_not_charged_to_the_command(self):
        self.assertEqual(mebibytes(self.measure(f"0 {os.getpid()} 900"), "device-memory"), 0)

    def test_without_matching_ids_the_rise_is_an_estimate(self):
        for mode, pid in (("", FOREIGN_PID), ("unlisted", "me"), ("unified", FOREIGN_PID)):
            with self.subTest(mode):
                self.environment["MOCK_NVML"] = mode
                self.write("gpu", f"0 {FOREIGN_PID + 1} 100\n")
                case = self.measure(f"0 {FOREIGN_PID + 1} 100", f"0 {pid} 300")
                self.assertEqual(mebibytes(case, "device-memory"), 300)
                self.assertTrue(is_estimated(case, "device-memory"))

    def test_without_a_driver_it_is_not_measured(self):
        self.environment["MOCK_NVML"] = "no driver"
        case = self.compare(UNPROVEN, 0, 0, *DEVICE_CLAIM)
        self.assertEqual(case["statistics"]["device-memory"]["evidence"], "missing")
        self.assertIn("Device memory was not measured: NVIDIA's driver is not", self.printed)
        case = self.compare(UNPROVEN, 0, 0, "--claim", "memory", "--unified-memory")
        self.assertIn("device memory is missing", case["reason"])

    def test_growth_is_guarded(self):
        case = self.compare(REJECT, 0, 200, *NO_REGRESSION)
        self.assertRegex(case["reason"], r"peak device memory grows from 0.* to 200.* MiB")
        self.assertIn("pools", self.printed)
        self.assay(ACCEPT, "report", "out.json", "--allow-growth", "250M")

    def test_a_claim_is_judged_against_the_devices_own_budget(self):
        case = self.compare(ACCEPT, 900, 500, *DEVICE_CLAIM, "--min-headroom", "200M")
        self.assertEqual(case["classification"], "boundary-protecting")
        self.assertRegex(case["reason"], r"device headroom rises from 100\S* MiB to 500\S* MiB")
        printed = self.assay(REJECT, "report", "out.json", "--min-headroom", "60%")
        self.assertRegex(printed, r"device headroom is 500\S* MiB, under the 600")

    def test_unified_memory_is_one_figure(self):
        for mode, options in (("", ["--unified-memory"]), ("unified", [])):
            with self.subTest(mode):
                self.environment["MOCK_NVML"] = mode
                case = self.compare(REJECT, 100, 300, *NO_REGRESSION, *options)
                self.assertIn("peak memory grows", case["reason"])
                self.assertEqual(case["statistics"]["memory"]["evidence"], "estimated")
                self.assertAlmostEqual(
                    case["statistics"]["memory"]["candidate"] / MIB, 320, delta=20
                )
                self.assertNotIn("device-headroom", case["statistics"])
                self.assertIn("one budget", self.printed)

    def test_a_move_to_the_device_is_no_gain_unless_the_one_figure_falls(self):
        self.compare(None, 100, 300, "--claim", "memory", *ANY_SPEED)
        record = self.read_json("out.json")
        (case,) = record["cases"]
        for arm, size in (("baseline", 900), ("candidate", 400)):
            case[arm]["samples"]["values"]["memory"] = [size * MIB] * 3
        self.write("moved.json", json.dumps(record))
        self.assertIn("peak device memory grows", self.assay(REJECT, "report", "moved.json"))
        case["conditions"]["unified memory"] = "detected"
        self.write("moved.json", json.dumps(record))
        self.assertIn("peak memory falls", self.assay(UNPROVEN, "report", "moved.json"))

    def test_an_extract_of_that_name_is_still_the_programs_own(self):
        options = ("--extract", r"device-memory=(\d+)", *DEVICE_CLAIM[:4])
        case = self.run_case(ACCEPT, 3, "compare", "echo 20", "echo 10", *options)
        self.assertEqual(case["statistics"]["device-memory"]["candidate"], 10)
