"""NVML's list of processes, whose records differ between drivers."""

import os

from assay_case import ACCEPT, AssayCase

# The command is listed after a neighbour, so it is found only if the size of a record is right.
HOLD = f"""
printf '0 {os.getpid()} 100\\n0 %d 300\\n' $$ >next; mv next gpu; : >polls
for _ in $(seq 100); do [ "$(wc -c <polls)" -ge 4 ] && break; sleep 0.01; done
rm gpu
"""


class Drivers(AssayCase):
    def measure(self, library, driver):
        """Returns the device memory in MiB, and whether it is an estimate."""
        self.environment |= {"LD_LIBRARY_PATH": os.environ[library], "MOCK_DRIVER": driver}
        self.write("hold", HOLD)
        options = ("--runs", 1, "--warmup", 0, "--export-json", "out.json")
        self.assay(ACCEPT, "measure", "sh hold", *options)
        (case,) = self.read_json("out.json")["cases"]
        (size,) = case["baseline"]["samples"]["values"]["device-memory"]
        (metric,) = (each for each in case["metrics"] if each["name"] == "device-memory")
        return size / 2**20, metric["estimated"]

    def test_version_2_is_preferred_and_needs_no_driver_version(self):
        for driver in ("535.54.03", ""):
            self.assertEqual(self.measure("MOCK_NVML_FOLDER", driver), (300, False), driver)

    def test_version_3_is_read_in_the_layout_of_its_driver(self):
        for driver in ("530.41.03", "535.43.02", "535.86.10", "535.98", "535.104.05", "550.54.14"):
            self.assertEqual(self.measure("MOCK_NVML_V3_FOLDER", driver), (300, False), driver)

    def test_version_3_of_an_unknown_driver_gives_way_to_the_estimate(self):
        self.assertEqual(self.measure("MOCK_NVML_V3_FOLDER", ""), (400, True))
