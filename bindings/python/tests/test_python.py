"""What is particular to Python."""

import array
import json
import multiprocessing
import os
import pickle
import signal
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from proofhouse import (
    Cancellation,
    Context,
    Key,
    ProofhouseError,
    Status,
    WitnessGenerator,
    calculate_witness,
    full_prove,
    prove,
    verify,
)

os.chdir(os.environ["PROOFHOUSE_VECTORS"])


def product(a):
    return full_prove({"a": a, "b": 2}, "factors.wasm", "factors.zkey")[1]


def open_files():
    return len(os.listdir("/proc/self/fd"))


class Python(unittest.TestCase):
    def assert_fails(self, status, fragment, function, *arguments, **options):
        with self.assertRaisesRegex(ProofhouseError, fragment) as caught:
            function(*arguments, **options)
        self.assertIs(pickle.loads(pickle.dumps(caught.exception)).status, status)

    def test_threads_share_a_key_that_outlives_its_bytes_and_its_context(self):
        contents = bytearray(Path("factors.zkey").read_bytes())
        with Context(threads=2, resident_keys=True) as context:
            key = Key(contents, context=context)
            generator = WitnessGenerator(Path("factors.wasm"), context=context)
        contents[:] = b""
        with key, ThreadPoolExecutor(4) as pool:
            inputs = [{"a": a, "b": array.array("i", [2])} for a in range(2, 20)]
            results = list(pool.map(lambda given: full_prove(given, generator, key)[1], inputs))
        self.assertEqual(results, [[str(2 * a)] for a in range(2, 20)])
        self.assert_fails(Status.BAD_ARGUMENT, "the Key is closed", prove, key, "factors.wtns")

    def test_a_proof_may_hold_integers(self):
        proof = json.loads(Path("proof.json").read_bytes())
        proof["pi_a"] = tuple(map(int, proof["pi_a"]))
        self.assertIs(verify("vk.json", [2621429689], proof), True)
        self.assertIs(verify("vk.json", [1 << 200], proof), False)

    def test_closing_releases_the_file(self):
        before = open_files()
        with Key("factors.zkey") as key:
            self.assertEqual(open_files(), before + 1)
            prove(key, "factors.wtns")
        self.assertEqual(open_files(), before)

    def test_options_reach_the_library(self):
        self.assert_fails(Status.BAD_ARGUMENT, "abacus", Context, backend="abacus")
        self.assertRaises(ValueError, Context, threads=-1)
        files, tight = ("factors.zkey", "factors.wtns"), Context(memory_limit=1 << 20)
        self.assert_fails(Status.NO_MEMORY, "too low", prove, *files, context=tight)
        named = WitnessGenerator("factors.wasm", symbols=Path("factors.sym").read_bytes())
        self.assert_fails(Status.INVALID, r"main\.first", calculate_witness, "one.json", named)
        slow = WitnessGenerator("endless.wasm", timeout=0.01)
        self.assert_fails(Status.BAD_INPUT, "", calculate_witness, {"a": 1}, slow)

    def test_a_wrong_argument_shows_no_secret(self):
        with self.assertRaises(TypeError) as caught:
            calculate_witness('{"a": 12345}', "factors.wasm")
        self.assertNotIn("12345", str(caught.exception))
        self.assertRaises(TypeError, prove, None, "factors.wtns")
        self.assertRaises(TypeError, Key, "factors.zkey", cancel=threading.Event())
        self.assertRaises(ValueError, prove, "factors.zkey\0", "factors.wtns")

    def test_another_thread_runs_during_a_call_and_cancels_it(self):
        cancel = Cancellation()
        threading.Timer(0.1, cancel.cancel).start()
        for _ in ("during", "before"):
            arguments = (calculate_witness, {"a": 1}, "endless.wasm")
            self.assert_fails(Status.CANCELLED, "cancelled", *arguments, cancel=cancel)

    def test_ctrl_c_cancels_only_its_own_call(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cancel = Cancellation()
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            calculate_witness({"a": 1}, "endless.wasm", cancel=cancel)
        self.assertEqual(prove("factors.zkey", "factors.wtns", cancel=cancel)[1], ["2621429689"])

    def test_after_a_fork_old_objects_raise_and_new_ones_work(self):
        context, key = Context(threads=2), Key("factors.zkey")

        def in_child():
            self.assert_fails(Status.BAD_ARGUMENT, "fork", prove, key, "factors.wtns")
            self.assert_fails(Status.BAD_ARGUMENT, "fork", Key, "factors.zkey", context=context)
            key.close()
            context.close()
            self.assertEqual(product(5), ["10"])

        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        child.join()
        self.assertEqual(child.exitcode, 0)
        self.assertEqual(prove(key, "factors.wtns")[1], ["2621429689"])
