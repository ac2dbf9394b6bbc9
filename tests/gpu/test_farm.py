"""A farm with a worker whose GPU fails."""

import os
from unittest import mock

from test_commands import needs_cuda, with_mock

from farm import FarmTest


@needs_cuda
class Farm(FarmTest):
    def test_the_job_goes_to_a_healthy_worker_and_the_front_starts_no_device(self):
        (self.folder / "cuLaunchKernel").touch()
        with mock.patch.dict(os.environ, with_mock(self.folder)):
            self.start_farm()
            (faulty,) = self.start_workers(1, "--backend", "cuda:0")
        self.assertIn(b"proofhouse_devices 0\n", self.call("GET", "/metrics")[1])
        self.assertNotIn("proving on", self.front.log())
        self.assertIn("proving on cuda:0 (Mock 0), which has 1.0 GiB", faulty.log())
        self.submit(1, witness=self.witness(1))
        faulty.await_log("taking no work for squares: cuda:0 .*cuLaunchKernel")
        self.start_workers(1, "--backend", "opencl")
        self.assert_proved(1)
