"""The commands on OpenCL, and on CUDA through mock_cuda.c."""

import json
import os
import unittest

import circuits
import harness
from curves import BN254
from harness import PROVE, ProgramTest

MOCK = os.environ.get("MOCK_CUDA")
needs_cuda = unittest.skipUnless(MOCK, "the build has no CUDA, which needs nvcc")
SPANS = {
    "conversion",
    "upload",
    "sort_digits",
    "accumulate",
    "transform",
    "device wait",
    "download",
    "self-test",
}


def with_mock(faults):
    return {"LD_LIBRARY_PATH": MOCK, "MOCK_CUDA_FAULTS": str(faults)}


class OpenCL(ProgramTest):
    def test_devices_lists_it_and_auto_leaves_a_cpu_device_alone(self):
        self.assertRegex(self.succeeds("devices").stdout, r"(?m)^opencl:0 +\S.*iB, ")
        self.assertNotIn("With devices", self.succeeds(*PROVE, "--timings").stderr)

    def test_it_proves_on_both_curves(self):
        for _ in self.each_curve():
            self.assert_proves((*PROVE, "--backend", "opencl", "--device-memory", "1M"))

    def test_both_traces_keep_the_kinds_of_work_apart(self):
        options = ("--backend", "opencl:0", "--trace", "trace.json", "--timings")
        result = self.succeeds(*PROVE, *options, env=os.environ | {"ASSAY_TRACE": "spans.json"})
        self.assertRegex(result.stderr, r"ms  opencl, (.*\n)+kernels +[\d.]+ ms")
        for events in (self.read_json("trace.json")["traceEvents"], self.read_json("spans.json")):
            spans = [event for event in events if event["ph"] in "Xb"]
            self.assertLessEqual(SPANS, {span["name"] for span in spans})
            for span in spans:
                facts = span.get("args", {})
                on_device = facts.get("stage") in ("transfer", "device", "return")
                self.assertEqual(facts.get("completed", False), on_device, span)
            last_msm, blinding = (
                next(span["ts"] for span in spans if span["name"] == name)
                for name in ("msm B", "blind")
            )
            downloads = [span["ts"] for span in spans if span["name"] == "download"]
            self.assertTrue(last_msm < max(downloads) < blinding)

    def test_bad_choices_are_explained(self):
        for name in ("opencl:", "opencl:99", "opencl:0,0", "opencl:0,", "opencl:-1", "opencl:0x"):
            self.refuses((*PROVE, "--backend", name), name, "proofhouse devices")
        self.refuses((*PROVE, "--backend", "opencl", "--device-memory", "1K"), "at least 1 MiB")
        self.refuses((*PROVE, "--device-memory", "lots"), "takes a size", "lots")

    def test_without_a_platform_only_a_named_back_end_fails(self):
        bare = os.environ | {"OCL_ICD_VENDORS": str(self.folder)}
        self.refuses((*PROVE, "--backend", "opencl"), "opencl back end cannot run", env=bare)
        self.assertRegex(self.succeeds("devices", env=bare).stdout, "opencl +none: no platform")
        self.assert_proves(env=bare)


@needs_cuda
class Cuda(ProgramTest):
    def mocked(self):
        return os.environ | with_mock(self.folder)

    def test_it_lists_and_proves(self):
        listing = self.succeeds("devices", env=self.mocked()).stdout
        self.assertRegex(listing, r"cuda:0 +Mock 0, 1.0 GiB, GPU\ncuda:1 ")
        for _, name in zip(self.each_curve(), ("cuda", "cuda:1")):
            self.assert_proves((*PROVE, "--backend", name), env=self.mocked())

    def test_named_it_fails_with_the_cause(self):
        for call, reason in {
            "cuInit": "cuda back end cannot run",
            "cuDevicePrimaryCtxRetain": "cuda:1 (Mock 1)",
            "cuMemAllocHost": "out of memory",
            "cuMemAlloc": "out of memory",
            "cuLaunchKernel": "CUDA error 719",
        }.items():
            self.write(call, b"")
            self.refuses((*PROVE, "--backend", "cuda:1"), call, reason, env=self.mocked())
            (self.folder / call).unlink()

    def test_an_old_gpu_is_named_as_such(self):
        self.write("cuDeviceGetAttribute", b"")
        self.assertRegex(self.succeeds("devices", env=self.mocked()).stdout, "cuda:0 .*too old")
        self.refuses((*PROVE, "--backend", "cuda"), "too old", "Try opencl", env=self.mocked())

    def test_auto_starts_for_a_large_proof_and_warns_if_it_falls_back(self):
        circuit = circuits.chain(BN254)
        circuit.constraints += [([], [], [])] * 2**16
        self.use_circuit(circuit)
        self.succeeds(*harness.SETUP)
        self.succeeds(*harness.EXPORT_VK)
        self.write("cuLaunchKernel", b"")
        self.assertEqual(self.succeeds(*PROVE, "--threads", "2", env=self.mocked()).stderr, "")
        options = ("--threads", "1", "--trace", "trace.json")
        result = self.succeeds(*PROVE, *options, env=self.mocked())
        self.assertRegex(result.stderr, "warning: going on without a GPU. cuda:0 .*cuLaunchKernel")
        self.assert_verifies()
        events = self.read_json("trace.json")["traceEvents"]
        self.assertIn("cuLaunchKernel", json.dumps([e for e in events if e["name"] == "fallback"]))
