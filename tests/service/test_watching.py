"""Probes, metrics, the status page, verification keys and traces."""

import html
import json
import os
import re
from urllib.parse import quote

from service_case import ServiceTest, key_files, run, witness, wrong_witness

ODD_NAME = '<b onload="x">\\&\'%s'


class Probes(ServiceTest):
    def assert_only_unready(self, server, cause):
        self.assert_refused(server.get("/readyz"), 503, "unhealthy", cause)
        self.assertEqual([server.get(path).status for path in ("/livez", "/healthz")], [200, 200])

    def test_readiness_needs_a_key_and_no_token(self):
        server = self.serve(variables={"PROOFHOUSE_TOKEN": "secret"})
        self.assertEqual(server.get("/readyz").json, {"status": "ok"})
        self.keys.rename(self.folder / "elsewhere")
        self.assert_only_unready(server, "cannot read the folder of keys")
        (self.keys / "folder.zkey").mkdir(parents=True)
        (self.keys / "dangling.zkey").symlink_to("absent")
        (self.keys / "foreign.params").write_text("no key")
        self.install_key(".hidden")
        self.assert_only_unready(server, "has no key")
        server.headers = {"Authorization": "Bearer secret"}
        self.assertIn("Not ready: the folder of keys has no key", server.get("/").text)
        self.assertEqual([server.metrics()[f"proofhouse_{m}"] for m in ("ready", "live")], [0, 1])
        self.install_key("plain")
        self.assertEqual(server.get("/readyz").status, 200)

    def test_a_draining_service_is_live_but_not_ready(self):
        server = self.serve()
        self.hold(server, 1)
        server.start_draining()
        self.assert_refused(server.get("/readyz"), 503, "stopping")
        self.assertEqual(server.get("/livez").status, 200)


class VerificationKeys(ServiceTest):
    def test_the_key_is_export_vks_and_its_tag_is_in_the_jobs_under_it(self):
        target, tags = "/v1/circuits/plain/verification-key", set()
        server = self.serve()
        for generation in range(2):
            self.install_key("plain", generation)
            job = server.post("plain", witness(1), "?wait=1").json
            reply = server.get(target)
            self.assertEqual(reply.body, key_files(generation)[1])
            self.assertEqual(reply.text, json.dumps(reply.json, indent=1) + "\n")
            self.assert_proves(job, 1, generation)
            self.assertEqual(reply.headers["ETag"], f'"{job["fingerprint"]}"')
            tags.add(job["fingerprint"])
        self.assertEqual(len(tags), 2)
        head = f"HEAD {target} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
        with server.send(head.encode()) as peer, peer.makefile("rb") as stream:
            headers, body = stream.read().split(b"\r\n\r\n", 1)
        self.assertIn(job["fingerprint"].encode(), headers)
        self.assertEqual(body, b"")
        (self.keys / "broken.zkey").write_text("zkey")
        self.assert_refused(server.get(target.replace("plain", "broken")), 500, "bad_key")


class Watching(ServiceTest):
    def test_metrics_count_what_happened(self):
        self.install_key(ODD_NAME)
        server = self.serve("--lookahead", 0, "--max-queue", 2, "--memory-limit", "1.5GiB")
        for body in (witness(1), witness(2), wrong_witness()):
            server.post(quote(ODD_NAME), body, "?wait=1")
        self.hold(server, 3, "?priority=high")
        for _ in range(2):
            server.post("plain", witness(4), "?priority=high")
        odd = 'circuit="<b onload=\\"x\\">\\\\&\'%s"'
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
            'circuit_jobs_accepted_total{circuit="plain"}': 1,
            f"circuit_jobs_accepted_total{{{odd}}}": 3,
            f'circuit_jobs_ended_total{{{odd},state="done"}}': 2,
            f'circuit_jobs_ended_total{{{odd},state="failed"}}': 1,
            f'circuit_job_failures_total{{{odd},code="unsatisfied",fault="input"}}': 1,
            f'circuit_job_failures_total{{{odd},code="could_not_prove",fault="key"}}': 0,
            f'circuit_job_duration_seconds_bucket{{le="3600",{odd}}}': 2,
            f"circuit_job_duration_seconds_count{{{odd}}}": 2,
            f'build_info{{version="{run(self.folder, "--version").stdout.split()[1]}"}}': 1,
            "ready": 1,
            "memory_budget_bytes": 3 << 29,
            'key_resident{circuit="plain"}': 0,
            f"key_resident{{{odd}}}": 1,
        }
        metrics = server.metrics()
        self.assertEqual({name: metrics[f"proofhouse_{name}"] for name in expected}, expected)
        self.assertGreater(metrics['proofhouse_stage_seconds_total{stage="proving"}'], 0)
        self.assertGreater(metrics["proofhouse_oldest_job_age_seconds"], 0)
        declared = re.findall(r"^# TYPE (\w+) ", server.get("/metrics").text, re.M)
        families = {re.sub(r"(_bucket|_sum|_count)?(\{.*)?$", "", name) for name in metrics}
        self.assertEqual(sorted(declared), sorted(families))

    def test_circuits_beyond_the_first_64_share_a_label(self):
        server = self.serve()
        for n in (*range(66), 0):
            if not (self.keys / f"{n}.zkey").exists():
                os.link(self.keys / "plain.zkey", self.keys / f"{n}.zkey")
            server.cancel(server.submit(n, witness(1)))
        text = server.get("/metrics").text
        counts = dict(re.findall(r'circuit_jobs_accepted_total\{circuit="(.*)"\} (\d+)', text))
        self.assertEqual(counts, {str(n): "1" for n in range(64)} | {"0": "2", ".other": "2"})
        self.assertIn("\nproofhouse_oldest_job_age_seconds 0\n", text)

    def test_the_page_and_metrics_have_the_latest_failures(self):
        self.install_key(ODD_NAME)
        (self.keys / "square").write_text("#!/bin/sh\nkill -KILL $$\n")
        server = self.serve()
        jobs = [server.post(quote(ODD_NAME), wrong_witness(), "?wait=1").json for _ in range(10)]
        jobs.append(server.post("square", self.signals(1), "?wait=1").json)
        page = server.get("/").text
        section = page[page.index("Recent failures") : page.index("<h2>Memory")]
        self.assertEqual(
            re.findall(r"<code>(\w+)", section), [job["id"][:8] for job in jobs[:0:-1]]
        )
        self.assertEqual(re.findall(r">(machine|input)<", section), ["machine"] + ["input"] * 9)
        for job in jobs[-2:]:
            self.assertIn(job["error"], html.unescape(section))
        self.assertNotRegex(page, "<b |<script|<h2>Latency")
        labels = 'circuit="square",code="could_not_prove",fault="machine"'
        self.assertEqual(server.metrics()[f"proofhouse_circuit_job_failures_total{{{labels}}}"], 1)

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
        self.assertRegex(page, r"<small>\d+\.\d+\.\d+</small></h1>\n.*Ready")
        self.assertRegex(page, r"Median <strong>([^<]+)<.*95th percentile <strong>\1<.*last 1 ")
        self.assertRegex(page, r'class="axis"><span style="left:0.00%">0 m?s</span><span')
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
