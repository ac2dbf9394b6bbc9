"""--cuzk-config."""

import json

from daemon_case import DaemonTest
from tools import BIN, run

FULL = """\
# A provider's file, with a key of each table.
[daemon]
listen = "127.0.0.1:9820"   # Curio is on this machine.
status_listen = "127.0.0.1:9821"

[srs]
param_cache = '/srv/params #1'
preload = [
    "porep-32g",  # cuzk ignores this too.
]

[memory]
total_budget = "200 GB"
safety_margin = "5GiB"

[gpus]
devices = [0, 2]
gpu_threads = 32

[scheduler]
max_batch_size = 2
max_batch_wait_ms = 10_000

[synthesis]
threads = 48

[pipeline]
enabled = true
synthesis_lookahead = 3

[logging]
level = "info"
"""
OPTIONS = {
    "--grpc": "127.0.0.1:9820",
    "--keys": "/srv/params #1",
    "--memory-limit": "200000000000",
    "--backend": "cuda:0,2",
    "--threads": "48",
    "--batch-size": "2",
    "--batch-wait": "10000ms",
    "--lookahead": "3",
}
DEFAULTS = {"--grpc": "unix:///run/curio/cuzk.sock", "--keys": "/data/zk/params"}


class Config(DaemonTest):
    def write(self, text, encoding="utf-8"):
        path = self.folder / "cuzk.toml"
        path.write_bytes(text.encode(encoding))
        return path

    def translate(self, *content):
        """Only reads the file."""
        config = json.loads(run(BIN / "print-cuzk-config", self.write(*content))[1])
        return dict(word.split("=", 1) for word in config["options"]), config["unused"]

    def test_each_key_becomes_an_option_or_is_named_as_unused(self):
        unused = {
            "daemon.status_listen": "127.0.0.1:9821",
            "srs.preload": ["porep-32g"],
            "memory.safety_margin": "5GiB",
            "gpus.gpu_threads": 32,
            "logging.level": "info",
        }
        for content in (
            (FULL,),
            (FULL.replace("\n", "\r\n"), "utf-8-sig"),
            (FULL.replace("\n", " \n\t").strip(), "utf-16"),
        ):
            self.assertEqual(self.translate(*content), (OPTIONS, unused))

    def test_values_that_mean_automatic_give_no_option(self):
        automatic = 'memory.total_budget = "auto"\ngpus.devices = []\nsynthesis.threads = 0'
        for text in ("", automatic):
            self.assertEqual(self.translate(text), (DEFAULTS, {}))

    def test_a_margin_is_taken_from_the_machines_memory(self):
        def limit(margin):
            options, _ = self.translate(f'[memory]\nsafety_margin = "{margin}"')
            return int(options["--memory-limit"])

        self.assertEqual(limit("0") - limit("3MiB"), 3 << 20)

    def test_other_spellings_of_toml(self):
        text = (
            'pipeline = { enabled = false, "slot_size" = 0x10 }\n'
            "a . 'b' = [[+1, -2], 1.5, \"\\u00e9\\\\\", 1979-05-27]\n"
            "[ 'synthesis' ] # A comment.\nthreads=0b11"
        )
        unused = {"pipeline.slot_size": 16, "a.b": [[1, -2], None, "é\\", None]}
        options = DEFAULTS | {"--lookahead": "0", "--threads": "3"}
        self.assertEqual(self.translate(text), (options, unused))

    def test_a_mistake_is_refused_with_its_line_or_key(self):
        for text, cause in (
            ("[srs]\n\nparam_cache = /data", "line 3: a value was expected. A text goes in quotes"),
            ("[memory]\ntotal_budget = 200GiB", "memory.total_budget must be a text in quotes"),
            ('memory.total_budget = "1.5GiB"', "a whole number of GiB"),
            ('memory.total_budget = "200G"', "a whole number of GiB"),
            ('memory.safety_margin = "99999999GiB"', "leaves nothing"),
            ('synthesis.threads = "4"', "synthesis.threads must be a whole number"),
            ("synthesis.threads = -1", "synthesis.threads must be a whole number"),
            ("gpus.devices = 0", "gpus.devices must be a list"),
            ("pipeline.enabled = 1", "true or false"),
            ("a = 1\na = 2", "line 2: a is set twice"),
            ('a = "b\nc = "d"', "line 1: a string has no closing quote"),
            ("a = [1 2]", "a comma or ] was expected"),
            ("a = 1 ; comment", "a comment starts with #"),
            ("[daemon\n", "line 1: ] was expected"),
            (FULL.replace("\n", "\r"), "not in CR alone"),
            ("a =\xa01", "such as a no-break space"),
            ("listen: 1", "= was expected"),
            ('a = """b"""', "triple quotes"),
            ("#" * 70000, "not a cuzk.toml"),
        ):
            with self.subTest(text[:40]):
                status, output = run(BIN / "print-cuzk-config", self.write(text), check=False)
                self.assertEqual(status, 2)
                self.assertIn("cuzk.toml", output)
                self.assertIn(cause, output)

    def test_the_service_follows_the_file_unless_an_option_overrides_it(self):
        path = self.write(
            f'daemon.listen = "{self.address}"\nsrs.param_cache = "{self.keys}"\n'
            'memory.total_budget = "700MiB"\nscheduler.sort_by_type = true'
        )
        for options, budget in (((), 700), (("--memory-limit=600M",), 600)):
            self.service = self.launch(
                "serve", *options, "--cuzk-config", path, "--listen=127.0.0.1:0"
            )
            self.http_port = int(self.service.await_log(r"http://127.0.0.1:(\d+)\n")[1])
            self.assertIn(f"serving gRPC on {self.address}\n", self.service.log())
            self.assertIn("scheduler.sort_by_type has no meaning here", self.service.log())
            self.assertIn(f"memory_budget_bytes {budget << 20}\n", self.http("GET", "/metrics"))
            self.service.kill()
