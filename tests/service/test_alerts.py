"""The alert rules, and /metrics as Prometheus's own tool sees it."""

import json
import re
import shutil
import subprocess
import unittest

from contract import ROOT
from server import PATIENCE
from service_case import ServiceTest, witness, wrong_witness

RULES = ROOT / "prometheus/alerts.yml"
FAILURES = 'proofhouse_circuit_job_failures_total{circuit="c",fault="%s"}'
REFUSALS = 'proofhouse_refusals_total{code="%s"}'
WORKER = 'proofhouse_worker_state{worker="w",state="%s"}'

# For each alert: series that make it fire at minute 30, and series that must not. A value is a
# minute's, and "1x30" is 31 of them.
CASES = {
    "Down": (
        [{'up{job="proofhouse"}': "1x20 0x9"}],
        [{'up{job="proofhouse"}': "1x29 0"}, {'up{job="other"}': "0x30"}],
    ),
    "NeedsRestart": ([{"proofhouse_live": "1x20 0x9"}], [{"proofhouse_live": "1x29 0"}]),
    "NotReady": ([{"proofhouse_ready": "1x20 0x9"}], [{"proofhouse_ready": "1x27 0x2"}]),
    "JobsFailing": (
        [{FAILURES % "key": "0x25 1x4"}, {FAILURES % "machine": "_x25 1x5"}],
        [
            {FAILURES % "input": "0+1x30"},
            {FAILURES % "key": "0 1x29"},
            {FAILURES % "key": "_x25 0x5"},
            {FAILURES % "key": "1x3 _x21 1x5"},
        ],
    ),
    "JobStuck": (
        [{"proofhouse_oldest_job_age_seconds": "3000+60x30"}],
        [{"proofhouse_oldest_job_age_seconds": "0+60x30"}],
    ),
    "QueueFull": (
        [{REFUSALS % "queue_full": "0+1x30"}],
        [{REFUSALS % "queue_full": "0x27 50x2"}, {REFUSALS % "bad_input": "0+1x30"}],
    ),
    "ServerErrors": (
        [{REFUSALS % "bad_key": "0x25 1x4"}, {REFUSALS % "internal": "0x25 1x4"}],
        [{REFUSALS % "internal": "0 1x29"}, {REFUSALS % "unhealthy": "0+1x30"}],
    ),
    "GpuFailing": (
        [{"proofhouse_device_fallbacks_total": "0x25 1x4"}],
        [{"proofhouse_device_fallbacks_total": "0 1x29"}],
    ),
    "WorkerSick": (
        [{WORKER % "sick": "0x20 1x9"}],
        [{WORKER % "sick": "0x28 1x1"}, {WORKER % "healthy": "1x30"}],
    ),
    "WorkerSilent": (
        [{WORKER % "silent": "0x25 1x4", WORKER % "healthy": "1x25 0x4"}],
        [
            {WORKER % "silent": "0x25 1x4", WORKER % "healthy": "1x30"},
            {WORKER % "stopped": "1x30"},
        ],
    ),
}


def rule_test(alert, series, fires):
    """One of the tests in a file for `promtool test rules`."""
    firing = f'count(ALERTS{{alertname="Proofhouse{alert}",alertstate="firing"}})'
    samples = [{"labels": "{}", "value": 1}] if fires else []
    return {
        "name": f"{alert} {series}",
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [{"expr": firing, "eval_time": "30m", "exp_samples": samples}],
    }


@unittest.skipUnless(shutil.which("promtool"), "promtool is not on the PATH: see CONTRIBUTING.md")
class Promtool(ServiceTest):
    def assert_passes(self, *arguments, feed=None):
        result = subprocess.run(
            ["promtool", *arguments], input=feed, capture_output=True, text=True, timeout=PATIENCE
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_each_alert_fires_when_it_should_and_only_then(self):
        self.assert_passes("check", "rules", RULES)
        self.assertEqual(re.findall(r"- alert: Proofhouse(\w+)", RULES.read_text()), list(CASES))
        tests = [
            rule_test(alert, series, fires)
            for alert, (firing, quiet) in CASES.items()
            for fires, cases in ((True, firing), (False, quiet))
            for series in cases
        ]
        path = self.folder / "tests.yml"
        path.write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
        self.assert_passes("test", "rules", path)

    def test_the_metrics_are_well_formed_whatever_a_circuit_is_called(self):
        server = self.serve()
        for name, quoted in (('q"\\', "q%22%5C"), ("a\udcff", "a%FF"), ("a\udcfe", "a%FE")):
            self.install_key(name)
            for body in (witness(1), wrong_witness()):
                self.assertEqual(server.post(quoted, body, "?wait=1").status, 200)
        self.assert_passes("check", "metrics", feed=server.get("/metrics").text)
        self.assertEqual(
            server.metrics()['proofhouse_circuit_jobs_accepted_total{circuit=".other"}'], 4
        )
