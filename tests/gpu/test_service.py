"""The service under auto, on the two devices of mock_cuda.c."""

import json
import re

import harness
from server import eventually
from service_case import ServiceTest, run, square, witness
from test_commands import SPANS, needs_cuda, with_mock

# With one thread, these are enough for auto to use a device.
ROWS = 2**11


@needs_cuda
class Service(ServiceTest):
    def install_larger_key(self):
        circuit = square(0)
        circuit.constraints += [([], [], [])] * ROWS
        (self.folder / "circuit.r1cs").write_bytes(bytes(circuit.r1cs()))
        self.assertEqual(run(self.folder, *harness.SETUP).returncode, 0)
        (self.folder / "key.zkey").replace(self.keys / "larger.zkey")

    def assert_done(self, server, n):
        job = server.post("larger", witness(n), "?wait=1").json
        self.assertEqual((job["state"], job["public"]), ("done", [str(square(n).public[0])]))
        return job["id"][:8]

    def test_a_fallback_is_reported_everywhere_and_the_next_job_uses_the_device(self):
        self.install_larger_key()
        options = ("--threads", 1, "--trace", "trace.json")
        server = self.serve(*options, variables=with_mock(self.folder))
        (self.folder / "cuMemAlloc").touch()
        fallen = self.assert_done(server, 1)
        (self.folder / "cuMemAlloc").unlink()
        following = self.assert_done(server, 2)
        metrics = server.metrics()
        self.assertEqual(metrics["proofhouse_devices"], 2)
        self.assertEqual(metrics["proofhouse_device_fallbacks_total"], 1)
        self.assertRegex(server.log, f"job {fallen} goes on without a GPU. cuda:0 .*out of memory")
        server.stop()
        events = json.loads((self.folder / "trace.json").read_text())
        names = {
            job: {event["name"] for event in events if event["args"].get("job") == job}
            for job in (fallen, following)
        }
        self.assertIn("fallback", names[fallen])
        self.assertLessEqual(SPANS, names[following])
        self.assertNotIn("fallback", names[following])

    def test_it_logs_what_it_proves_on(self):
        for backend, lines in {
            "auto": [f"cuda:{i} (Mock {i}), which has 1.0 GiB" for i in (0, 1)],
            "cuda:1": ["cuda:1 (Mock 1), which has 1.0 GiB"],
            "portable": ["the CPU with the portable back end"],
        }.items():
            server = self.serve("--backend", backend, variables=with_mock(self.folder))
            self.assertEqual(re.findall("proving on (.*)", server.log), lines)

    def serve_without_a_gpu(self, failing_call, memory_limit):
        (self.folder / failing_call).touch()
        options = ("--threads", 1, "--memory-limit", memory_limit, "--trace", "trace.json")
        server = self.serve(*options, variables=with_mock(self.folder))
        self.assertRegex(server.log, f"on the CPU with the .* cuda.*{failing_call} failed")
        self.assertEqual(server.metrics()["proofhouse_devices"], 0)
        return server

    def test_a_driver_that_comes_up_later_is_used_and_delays_no_job(self):
        self.install_larger_key()
        server = self.serve_without_a_gpu("cuInit", "4G")
        (self.folder / "hold").touch()
        (self.folder / "cuInit").unlink()
        eventually((self.folder / "held").exists)
        self.assert_done(server, 1)
        (self.folder / "held").unlink()
        eventually(lambda: "a GPU has started: proving on cuda:1 (Mock 1)" in server.log)
        self.assertEqual(server.metrics()["proofhouse_devices"], 2)
        self.assertEqual(server.metrics()["proofhouse_memory_reserved_bytes"] // 2**30, 1)
        # This fault shows that the job went to a device, without the cost of proving there.
        (self.folder / "cuMemAlloc").touch()
        self.assert_done(server, 2)
        self.assertEqual(server.metrics()["proofhouse_device_fallbacks_total"], 1)

    def test_a_late_gpu_takes_no_memory_unless_it_opens_and_fits(self):
        small = self.serve_without_a_gpu("cuDevicePrimaryCtxRetain", "1G")
        large = self.serve_without_a_gpu("cuDevicePrimaryCtxRetain", "4G")
        (self.folder / "cuDevicePrimaryCtxRetain").rename(self.folder / "cuMemAllocHost")
        eventually(lambda: "does not have 1.0 GiB to spare" in small.log)
        eventually(lambda: "cuMemAllocHost failed" in large.log)
        for server in (small, large):
            eventually(lambda s=server: s.metrics()["proofhouse_memory_reserved_bytes"] < 2**30)
            self.assertEqual(server.metrics()["proofhouse_devices"], 0)

    def test_a_named_back_end_fails_the_job_and_not_the_service(self):
        server = self.serve("--backend", "cuda:0", variables=with_mock(self.folder))
        (self.folder / "cuLaunchKernel").touch()
        job = server.post("plain", witness(1), "?wait=1").json
        self.assertEqual(job["state"], "failed")
        self.assertIn("cuLaunchKernel failed", job["error"])
        (self.folder / "cuLaunchKernel").unlink()
        for n, identity in [(n, server.submit("plain", witness(n))) for n in range(4)]:
            self.assert_proves(server.finished(identity), n)

    def test_three_jobs_lost_to_a_device_make_it_unhealthy_until_the_next_proof(self):
        server = self.serve("--backend", "cuda:0", variables=with_mock(self.folder))
        (self.folder / "cuLaunchKernel").touch()
        for health in (200, 200, 503):
            self.assertEqual(server.post("plain", witness(1), "?wait=1").json["state"], "failed")
            self.assertEqual(server.get("/healthz").status, health)
            self.assertEqual(server.get("/livez").status, health)
        self.assertIn("failed on a GPU", server.get("/healthz").json["error"])
        (self.folder / "cuLaunchKernel").unlink()
        self.assert_proves(server.post("plain", witness(2), "?wait=1").json, 2)
        self.assertEqual(server.get("/healthz").status, 200)
