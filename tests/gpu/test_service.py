"""The service under auto, on the two devices of mock_cuda.c."""

import json

import harness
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
        self.assertIn("failed on a GPU", server.get("/healthz").json["error"])
        (self.folder / "cuLaunchKernel").unlink()
        self.assert_proves(server.post("plain", witness(2), "?wait=1").json, 2)
        self.assertEqual(server.get("/healthz").status, 200)
