"""--log-format json."""

import json
from datetime import datetime, timezone
from urllib.parse import quote

from server import eventually
from service_case import ServiceTest, run, witness, wrong_witness

JSON = ("--log-format", "json")
STAGES = {"queued", "filling", "loading", "synthesising", "proving"}


class JsonLog(ServiceTest):
    def parse(self, log):
        lines = [json.loads(line) for line in log.split("\n")[:-1]]
        for line in lines:
            self.assertIn(line["level"], ("info", "warning", "error"))
            self.assertIsInstance(line["message"], str)
            time = datetime.strptime(line["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
            self.assertLess(abs((datetime.now(timezone.utc) - time).total_seconds()), 3600)
        return lines

    def test_each_jobs_end_has_one_line(self):
        odd = 'say "\\n" \udcff'
        self.install_key(odd)
        server = self.serve(*JSON, variables={"TZ": "EAST-9", "PROOFHOUSE_TOKEN": "hush-hush"})
        server.headers = {"Authorization": "Bearer hush-hush"}
        jobs = [
            server.post("plain", witness(1), "?wait=1&priority=high").json,
            server.post(quote(odd, errors="surrogateescape"), wrong_witness(), "?wait=1").json,
            server.cancel(self.hold(server, 2)).json,
        ]
        server.cancel(jobs[2]["id"])
        server.stop()
        lines = self.parse(server.log_path.read_text(encoding="utf-8"))
        ends = [line for line in lines if line.get("event") == "job_ended"]
        self.assertCountEqual([end["state"] for end in ends], ["done", "failed", "cancelled"])
        for job, level in zip(jobs, ("info", "warning", "info")):
            [end] = [end for end in ends if end["job"] == job["id"][:8]]
            for name in ("circuit", "priority", "state", "code", "fault", "error", "seconds"):
                self.assertEqual(end[name], job[name], name)
            self.assertEqual((end["level"], set(end["seconds"])), (level, STAGES))
            self.assertGreater(end["total_seconds"], 0)
        self.assertEqual(jobs[1]["circuit"], 'say "\\n" ?')
        self.assertNotIn("hush", server.log)

    def test_text_has_no_line_for_a_job_that_is_done(self):
        server = self.serve()
        done = server.post("plain", witness(1), "?wait=1").json["id"]
        failed = server.post("plain", wrong_witness(), "?wait=1").json["id"]
        eventually(lambda: f"proofhouse: job {failed[:8]} for plain failed: " in server.log)
        self.assertNotIn(done[:8], server.log)

    def test_errors_at_the_start_are_json_too(self):
        (self.folder / "cuzk.toml").write_text("[daemon]\nunheard_of = 1\n")
        for arguments, fragment in (
            (("serve", "--bogus", *JSON), "no option --bogus"),
            (("worker", "--log-format=json"), "--keys is missing"),
            (("serve", *JSON, "--keys", 'a"\n\udcff', "--listen=127.0.0.1:0"), 'a"??'),
            (("serve", *JSON, "--cuzk-config", "cuzk.toml", "--token-file", "absent"), "absent"),
        ):
            with self.subTest(arguments):
                result = run(self.folder, *arguments)
                lines = self.parse(result.stderr)
                self.assertEqual((result.returncode, lines[-1]["level"]), (2, "error"))
                self.assertIn(fragment, lines[-1]["message"])
        self.assertIn("unheard_of", lines[-2]["message"])
        self.refuses_to_serve((*JSON, "--log-format", "xml"), "text or json")
