"""The command line: options, help, and mistakes in using them."""

import os
import re

import circuits
from curves import BN254
from harness import (
    CHECK,
    COULD_NOT_RUN,
    EXPORT_VK,
    INVALID,
    PROVE,
    SETUP,
    VERIFY,
    ProgramTest,
    available_backends,
)

COMMANDS = (SETUP, EXPORT_VK, PROVE, VERIFY, CHECK, ("info", "key.zkey"), ("devices",))
PROVE_PHASES = ["open key", "read witness", "rows", "quotient", "msm C", "msm A", "msm B"]
PROVE_PHASES += ["blind", "verify", "write"]


class Options(ProgramTest):
    def settled_on(self, *arguments, **options):
        """The back end and the thread count, as --timings reports them."""
        report = self.succeeds(*CHECK, "--timings", *arguments, **options).stderr
        backend, threads = re.search(r"^total .* ms  (\w+), (\d+) thread", report, re.M).groups()
        return backend, int(threads)

    def test_threads(self):
        self.assertEqual(self.settled_on("--threads", "1")[1], 1)
        self.assertEqual(self.settled_on("--threads=7")[1], 7)
        for threads in ("1", "3", "33"):
            self.assert_whole_flow(circuits.chain(BN254, 50), "--threads", threads)

    def test_threads_default_to_the_affinity_mask(self):
        cores = os.sched_getaffinity(0)
        self.assertLessEqual(self.settled_on()[1], len(cores))
        _, threads = self.settled_on(preexec_fn=lambda: os.sched_setaffinity(0, [min(cores)]))
        self.assertEqual(threads, 1)

    def test_verify_takes_threads_by_the_size_of_its_key(self):
        def threads_of(*arguments):
            report = self.succeeds(*VERIFY, "--timings", *arguments).stderr
            return int(re.search(r"(\d+) thread", report).group(1))

        self.assertEqual(threads_of(), 1)
        self.assertEqual(threads_of("--threads", "3"), 3)
        self.write("vk.json", self.read("vk.json").ljust(20 << 10))
        self.assertEqual(threads_of(), min(3, self.settled_on()[1]))

    def test_openmp_settings_cost_no_threads(self):
        pinning = {**os.environ, "OMP_PROC_BIND": "true"}
        self.assertEqual(self.settled_on(env=pinning), self.settled_on())

    def test_backend(self):
        available = available_backends()
        self.assertEqual(self.settled_on()[0], available[0])
        self.assertEqual(self.settled_on("--backend=auto")[0], available[0])
        for name in ("avx2", "adx", "portable"):
            if name in available:
                self.assertEqual(self.settled_on("--backend", name)[0], name)
            else:
                self.refuses((*CHECK, "--backend", name), name, "needs an x86-64 processor")

    def test_timings_list_each_phase(self):
        result = self.succeeds(*PROVE, "--timings")
        self.assertEqual(result.stdout, "")
        names = re.findall(r"^(.+?) +\d+\.\d ms", result.stderr, re.M)
        self.assertEqual(names, [*PROVE_PHASES, "total"])

    def traced_spans(self):
        return [e for e in self.read_json("trace.json")["traceEvents"] if e["ph"] == "X"]

    def test_a_trace_nests_consecutive_phases_in_the_command(self):
        for command in COMMANDS:
            self.succeeds(*command, "--trace", "trace.json")
            whole, *phases = self.traced_spans()
            self.assertEqual(whole["name"], command[0])
            edges = [time for e in phases for time in (e["ts"], e["ts"] + e["dur"])]
            edges = [whole["ts"], *edges, whole["ts"] + whole["dur"]]
            self.assertEqual(edges, sorted(edges))
            if command == PROVE:
                self.assertEqual([phase["name"] for phase in phases], PROVE_PHASES)

    def test_a_verdict_is_traced_and_a_failure_to_run_is_not(self):
        self.write("public.json", ["1", "2"])
        self.assertEqual(self.run_program(*VERIFY, "--trace=trace.json").returncode, INVALID)
        self.assertEqual(self.traced_spans()[-1]["name"], "verify")
        self.refuses(("info", "absent", "--trace=trace.json"), "absent")

    def test_options_stand_anywhere_before_a_double_dash(self):
        self.write("--timings", self.read("witness.wtns"))
        result = self.succeeds("--threads", "2", "check", "circuit.r1cs", "--", "--timings")
        self.assertEqual((result.stdout, result.stderr), ("satisfied\n", ""))

    def test_version(self):
        self.assertRegex(
            self.succeeds("--version").stdout, r"\Aproofhouse \d+\.\d+\.\d+\nBuilt with"
        )

    def test_help_covers_every_command_and_option(self):
        overview = self.succeeds("--help").stdout
        for option in ("--threads", "--backend", "--timings", "--trace", "--force", "--version"):
            self.assertIn(option, overview)
        for name, *_ in COMMANDS:
            self.assertRegex(overview, rf"  proofhouse {name}\s")
            for request in ((name, "--help"), (name, "-h"), ("help", name)):
                self.assertIn(f"Usage: proofhouse {name} ", self.succeeds(*request).stdout)
        bare = self.run_program()
        self.assertEqual((bare.returncode, bare.stdout, bare.stderr), (COULD_NOT_RUN, "", overview))

    def test_the_examples_in_the_help_run(self):
        overview = self.succeeds("--help").stdout
        # test_snarkjs_names.py runs those of snarkjs's commands.
        examples = re.findall(
            r"^  proofhouse (?!filecoin|groth16|wtns|zkey|powers)(.+)$", overview, re.M
        )
        self.assertEqual(len(examples), len(COMMANDS))
        order = [name for name, *_ in COMMANDS]
        for words in sorted(map(str.split, examples), key=lambda words: order.index(words[0])):
            self.succeeds(*words)

    def test_mistakes_are_named(self):
        mistakes = {
            ("proove",): 'no command "proove"',
            (*PROVE, "--thread", "2"): "no option --thread",
            (*PROVE, "--force"): "prove has no option --force",
            (*PROVE, "--backend", "mmx"): 'no back end "mmx"',
            (*PROVE, "--trace"): "--trace needs a value",
            (*PROVE, "--trace", "--timings"): "--trace needs a value",
            (*PROVE, "--threads="): "--threads needs a value",
            (*PROVE, "one", "more"): "Usage: proofhouse prove KEY.zkey",
            PROVE[:-1]: "Usage: proofhouse prove KEY.zkey",
        }
        for count in ("0", "-1", "1025", "2x", "1.5", str(2**32 + 1)):
            mistakes[(*PROVE, "--threads", count)] = f'from 1 to 1024, not "{count}"'
        for command, cause in mistakes.items():
            with self.subTest(command=command):
                self.refuses(command, cause)
