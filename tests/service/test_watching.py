"""Metrics, the status page and traces."""

import html
import json
import re
from urllib.parse import quote

from service_case import ServiceTest, witness, wrong_witness

ODD_NAME = '<b onload="x">\\&\'%s'


class Watching(ServiceTest):
    def test_metrics_count_what_happened(self):
        self.install_key(ODD_NAME)
        server = self.serve("--lookahead", 0, "--max-queue", 2, "--memory-limit", "1.5GiB")
        for body in (witness(1), witness(2), wrong_witness()):
            server.post(quote(ODD_NAME), body, "?wait=1")
        self.hold(server, 3, "?priority=high")
        for _ in range(2):
            server.post("plain", witness(4), "?priority=high")
        expected = {
            "jobs_accepted_total": 5,
            'jobs{state="queued"}': 1,
            'jobs{state="running"}': 1,
            'jobs_ended_total{state="done"}': 2,
            'jobs_ended_total{state="failed"}': 1,
            'job_duration_seconds_bucket{le="3600"}': 2,
            "job_duration_seconds_count": 2,
            'refusals_total{code="queue_full"}': 1,
            'partitions_queued{priority="high"}': 1,
            "memory_budget_bytes": 3 << 29,
            'key_resident{circuit="plain"}': 0,
            'key_resident{circuit="<b onload=\\"x\\">\\\\&\'%s"}': 1,
        }
        metrics = server.metrics()
        self.assertEqual({name: metrics[f"proofhouse_{name}"] for name in expected}, expected)
        self.assertGreater(metrics['proofhouse_stage_seconds_total{stage="proving"}'], 0)
        declared = re.findall(r"^# TYPE (\w+) ", server.get("/metrics").text, re.M)
        families = {re.sub(r"(_bucket|_sum|_count)?(\{.*)?$", "", name) for name in metrics}
        self.assertEqual(sorted(declared), sorted(families))

    def test_the_page_shows_the_work_but_no_whole_id_and_no_markup_of_others(self):
        self.install_key(ODD_NAME)
        server = self.serve("--lookahead", 0, "--memory-limit", "2G")
        self.assertIn("Nothing has run yet", server.get("/").text)
        done = server.post("plain", witness(1), "?wait=1").json["id"]
        running = self.hold(server, 2)
        queued = server.submit(quote(ODD_NAME), witness(3))
        page = server.get("/").text
        self.assertIn("1 queued and 1 running", page)
        self.assertIn("Of 2.0 GiB", page)
        self.assertRegex(page, f'<rect class="proving"[^>]*><title>{done[:8]}, partition 0')
        for identity in (done, running, queued):
            self.assertIn(identity[:8], page)
            self.assertNotIn(identity[:9], page)
        self.assertNotIn("<b ", page)
        self.assertEqual(html.unescape(page).count(ODD_NAME), 2)

    def test_both_traces_have_each_jobs_stages(self):
        shared = self.folder / "shared.json"
        shared.write_text('{"ph": "M", "name": "earlier"}\n')
        server = self.serve("--trace", "trace.json", variables={"ASSAY_TRACE": str(shared)})
        jobs = [server.post("plain", witness(n), "?wait=1").json["id"] for n in range(2)]
        server.stop()
        events = json.loads((self.folder / "trace.json").read_text())
        lines = [json.loads(line) for line in shared.read_text().splitlines()]
        self.assertEqual((lines[0]["name"], lines[1:]), ("earlier", events[1:]))
        stages = {(event["args"].get("job"), event["args"].get("stage")) for event in events}
        expected = {(job[:8], stage) for job in jobs for stage in ("witness", "proving")}
        self.assertLessEqual(expected | {(jobs[0][:8], "loading")}, stages)
        self.assertEqual({event["cat"] for event in events[1:]}, {"queue", "copy", "arithmetic"})
        begun, ended = ([event["id"] for event in events if event["ph"] == ph] for ph in "be")
        self.assertEqual((len(set(begun)), begun), (2, ended))

    def test_a_trace_replaces_no_key(self):
        self.refuses_to_serve(("--trace", "keys/plain.zkey"), "would be replaced")
