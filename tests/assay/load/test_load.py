"""`assay load`, against mock servers. A busy machine may make the generator lag, so few of these
name an exit status, and each bound on time is one that slowness cannot break."""

import signal
import time

from assay_case import ACCEPT, COULD_NOT_RUN, INTERRUPTED, REJECT, UNPROVEN
from load_case import LoadCase


class Load(LoadCase):
    def load(self, status, url, *options):
        self.printed = self.assay(status, "load", url, *options, "--export-json", "out.json")
        return self.read_json("out.json")

    def start_load(self, url, *options):
        process = self.start("load", url, *options, "--export-json", "out.json")
        while len(self.server.seen) < 3 and process.poll() is None:
            time.sleep(0.01)
        return process

    def test_each_fate_is_counted_apart(self):
        url = self.serve(replies="200,200,200,503,429,500,404,drop,hang,204")
        out = self.load(None, url, "--rate", 100, "--duration", 0.2, "--timeout", 1.5)
        self.assertEqual(
            out["requests"], {"succeeded": 8, "rejected": 4, "timed_out": 2, "failed": 6}
        )
        self.assertEqual(
            [out["latency_seconds"][p] is None for p in ("p50", "p90", "p99")], [False, True, True]
        )
        self.assertIn("p99 368", self.printed)
        self.assertEqual(self.assay(None, "report", "out.json"), self.printed)

    def test_latency_runs_from_the_schedule_through_a_freeze(self):
        out = self.load(None, self.serve(freeze=0.5), "--rate", 100, "--duration", 0.6)
        self.assertEqual(out["requests"]["succeeded"], 60)
        self.assertGreater(out["latency_seconds"]["p50"], 0.19)

    def test_an_overloaded_server_is_not_flattered(self):
        out = self.load(None, self.serve(service=0.02), "--rate", 100, "--duration", 0.5)
        self.assertEqual(out["requests"]["succeeded"], 50)
        self.assertLess(out["throughput"], 51)
        self.assertTrue(out["backlog"]["growing"])
        self.assertIn("Not sustained", self.printed)

    def test_a_lagging_generator_is_unproven(self):
        process = self.start_load(self.serve(), "--rate", 20, "--duration", 1)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1)
        process.send_signal(signal.SIGCONT)
        self.assertIn("the generator fell behind", process.communicate()[0])
        self.assertEqual(process.returncode, UNPROVEN)

    def test_an_interrupt_keeps_what_was_answered(self):
        process = self.start_load(self.serve(), "--rate", 10, "--duration", 600)
        process.send_signal(signal.SIGINT)
        self.assertIn("stopped early", process.communicate()[0])
        self.assertEqual(process.returncode, INTERRUPTED)
        self.assertGreater(self.read_json("out.json")["requests"]["succeeded"], 0)

    def test_a_preloaded_batch_is_labelled(self):
        out = self.load(ACCEPT, self.serve(), "--preloaded", 400, "--concurrency", 4)
        self.assertEqual((out["arrivals"], out["requests"]["succeeded"]), ("preloaded", 400))
        self.assertIsNone(out["backlog"]["growing"])
        self.assertIsNotNone(out["latency_seconds"]["p99"])
        self.assertIn("finite preloaded batch", self.printed)

    def test_only_checked_replies_are_useful(self):
        url = self.serve(replies="200,wrong,random")
        for check in (
            ("--expect", "^right"),
            ("--check", 'grep -q right && test -s "$ASSAY_OUTPUT"'),
        ):
            out = self.load(REJECT, url, "--preloaded", 12, *check)
            self.assertEqual((out["requests"]["succeeded"], out["wrong_replies"]), (8, 4))

    def test_the_body_and_headers_arrive_and_secrets_stay_out(self):
        self.write("body.json", b"{\0}" * 500_000)
        self.write("headers", "\ufeffAuthorization: Bearer hush\r\n\r\n")
        self.environment["http_proxy"] = f"http://127.0.0.1:{self.reserve_port()}"
        self.load(
            ACCEPT,
            self.serve(),
            "--preloaded",
            2,
            "--body",
            "body.json",
            "-H",
            "@headers",
            "-H",
            "X-A: b",
        )
        method, headers, body = self.server.seen[1]
        self.assertEqual((method, body), ("POST", b"{\0}" * 500_000))
        self.assertEqual(
            [headers.get(name) for name in ("Authorization", "X-A", "Content-Type", "Expect")],
            ["Bearer hush", "b", "application/json", None],
        )
        self.assertNotIn("hush", (self.folder / "out.json").read_text())

    def test_a_search_that_nothing_passes_ends(self):
        options = ("--rate", 200, "--duration", 0.1, "--latency-target", "p50=1s")
        out = self.load(None, self.serve(replies="503"), *options)
        self.assertEqual([step["rate"] for step in out["search"]["steps"]], [200, 100])
        self.assertEqual(out["search"]["sustained_rate"], 0)

    def test_nothing_listening_could_not_run(self):
        out = self.load(COULD_NOT_RUN, f"http://127.0.0.1:{self.reserve_port()}/", "--preloaded", 3)
        self.assertEqual(out["requests"]["failed"], 3)
        self.assertIn("Connection refused", self.printed)

    def test_bad_arguments_name_their_cause(self):
        url = self.serve()
        self.write("headers", "A: b\nhush\n")
        for arguments, cause in (
            ((url, "--rate", 5), "needs --rate and --duration"),
            ((url, "--rate", 0, "--duration", 1), "--rate takes"),
            ((url, "--rate", 1e9, "--duration", 1), "at most 50 million"),
            ((url, "--preloaded", 1, "--rate", 1), "takes no --rate"),
            ((url, "--rate", 1, "--duration", 1, "--concurrency", 1), "is for --preloaded"),
            ((url, "--rate", 1, "--duration", 1, "--latency-target", "p100=1s"), "p99=50ms"),
            ((url, "--preloaded", 1, "--body", "absent"), "absent"),
            ((url, "--preloaded", 1, "-H", "A: b\r\nC: d"), "NAME: VALUE"),
            ((url, "--preloaded", 1, "-H", "@headers"), "headers, line 2"),
            ((url, "--preloaded", 1, "--body", "headers", "--export-json", "headers"), "headers"),
            ((f"file://{self.folder}/headers", "--preloaded", 1), "not the URL of an HTTP"),
        ):
            self.assertIn(cause, self.assay(COULD_NOT_RUN, "load", *arguments))
        self.assertEqual(self.server.seen, [])
