"""A farm's probes, metrics and status page."""

import json
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from broker import PATIENCE, until
from small_disk import SmallDisk

from farm import FarmTest

RULES = Path(__file__).parents[2] / "prometheus/alerts.yml"


class WatchingTest(FarmTest):
    def get(self, path):
        return self.call("GET", path)[1].decode()

    def probes(self):
        return [self.call("GET", path)[0] for path in ("/livez", "/healthz", "/readyz")]

    def await_unready(self, cause):
        until(lambda: json.loads(self.get("/readyz")).get("error") == cause, cause)

    def await_metric(self, line):
        until(lambda: f"\nproofhouse_{line}\n" in self.get("/metrics"), line)

    def send_heartbeat(self, identity, name, **more):
        """As a worker would, under a name that no real one here can have."""
        fields = {"version": 1, "id": identity, "name": name, "release": "<i>", "ack_wait": 3600}
        body = json.dumps(fields | {"tasks": {}, "refusals": {}} | more)
        message = f"CONNECT {{}}\r\nPUB proofhouse.heartbeat {len(body)}\r\n{body}\r\nPING\r\n"
        with socket.create_connection(("127.0.0.1", self.broker.port), PATIENCE) as connection:
            connection.sendall(message.encode())
            with connection.makefile("rb") as lines:
                self.assertIn(b"PONG\r\n", lines)

    def test_a_front_is_ready_only_with_a_worker_and_outlives_its_broker(self):
        self.start_farm()
        self.await_unready("there are no workers")
        self.assertEqual(self.probes(), [200, 200, 503])
        [worker] = self.start_workers(1, "--log-format=json")
        until(lambda: self.probes() == [200, 200, 200], "it is ready")
        worker.send(signal.SIGHUP)
        worker.await_log("SIGHUP has no effect")
        self.submit(1)
        self.assert_proved(1)
        self.assertTrue(all(json.loads(line)["message"] for line in worker.log().splitlines()))
        self.broker.kill()
        self.await_unready("NATS is out of reach")
        self.assertEqual(self.probes(), [200, 503, 503])
        worker.kill()

    def test_a_front_that_the_broker_refuses_for_good_is_not_live(self):
        self.start_farm()
        self.await_unready("there are no workers")
        self.broker.kill()
        self.broker.settings += 'authorization { token: "new" }\n'
        self.broker.start()
        self.await_unready("NATS has closed the connection for good")
        self.assertEqual(self.probes(), [503, 503, 503])
        self.await_metric("live 0")

    def test_a_sick_worker_is_named_in_the_metrics_and_the_page_but_not_by_readyz(self):
        self.start_farm()
        disk = SmallDisk(self, self.folder / "tmp", "1m")
        disk.fill()
        [worker] = self.start_workers(1, disk=disk)
        name = worker.await_log(r"this is worker (\S+)")[1]
        self.await_unready("every worker is sick, or has no sound key")
        self.await_metric(f'worker_state{{worker="{name}",state="sick"}} 1')
        self.await_metric("ready 0")
        page = self.get("/")
        self.assertRegex(page, f"{name}<td[^>]*>sick<.*\n.*TMPDIR: No space left")
        self.assertIn("Not ready: every worker is sick", page)
        self.assertNotIn("In memory", page)

    def test_workers_may_share_any_name_and_the_alerts_metrics_exist(self):
        self.start_farm()
        self.await_unready("there are no workers")
        self.submit(1)
        name = '<b>"\\\n'
        self.send_heartbeat("a", name)
        self.send_heartbeat("b", name)
        self.send_heartbeat("c", name, problem="<script>")
        self.send_heartbeat("d", name, stopping=True)
        for state, count in {"healthy": 2, "sick": 1, "stopped": 1, "silent": 0}.items():
            self.await_metric(f'workers{{state="{state}"}} {count}')
            self.await_metric(f'worker_state{{worker="<b>\\"\\\\\\n",state="{state}"}} {count}')
        self.assertNotRegex(self.get("/"), "<b>|<i>|<script")

        text = self.get("/metrics")
        series = [line.rsplit(" ", 1)[0] for line in text.splitlines() if line[0] != "#"]
        self.assertEqual(len(series), len(set(series)))
        selectors = re.findall(r"(proofhouse_\w+)(\{.*?\})?", RULES.read_text())
        self.assertGreater(len(selectors), 9)
        for metric, matchers in selectors:
            own = [each for each in series if each.split("{")[0] == metric]
            self.assertTrue(own, metric)
            for label, values in re.findall(r'(\w+)[!=~]+"(.*?)"', matchers):
                for value in values.split("|"):
                    self.assertIn(f'{label}="{value}"', " ".join(own))
        if shutil.which("promtool"):
            command = ["promtool", "check", "metrics"]
            subprocess.run(command, input=text.encode(), check=True, timeout=PATIENCE)
