"""Jobs over HTTP and gRPC, through a front and three workers, while things go wrong at random.

One worker at a time is left alone. The seed decides what goes wrong and when, but not how that
falls among the jobs."""

import base64
import http.client
import itertools
import json
import random
import re
import shutil
import signal
import socket
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import curio
from broker import PATIENCE, until
from container import overwrite
from small_disk import SmallDisk

from farm import IS_SANITIZED, PROOFHOUSE, FarmTest, damaged_keys, key_files, run, squares

LENGTH = 200
LIMIT_MIB = 192
GENERATIONS = 3
HTTP_CLIENTS, JOBS_AT_ONCE = 3, 4


class Node:
    """A front or a worker, with a folder of keys and a small disk of its own."""

    def __init__(self, test, name, disk_size):
        self.keys = test.make_keys(name, key_files(length=LENGTH)[0])
        self.disk = SmallDisk(test, test.folder / f"{name}-disk", disk_size)
        self.program = None
        self.peak_mib = 0

    def note_peak(self):
        status = Path(f"/proc/{self.program.pid}/status").read_text()
        self.peak_mib = max(self.peak_mib, int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024)


class ChaosCase(FarmTest):
    def start_node(self, node):
        limit = () if IS_SANITIZED else (f"--memory-limit={LIMIT_MIB}M",)
        front = (f"--listen=127.0.0.1:{self.port}", "--grpc", self.grpc_address, "--state")
        own = (
            ("serve", *front, node.disk.folder / "state")
            if node is self.front_node
            else ("worker",)
        )
        node.program = self.launch(
            *own, *limit, "--drain-timeout=0s", keys=node.keys, disk=node.disk
        )

    def start_nodes(self):
        # A job fails once it has been on --tries workers as they were killed, and here kills are
        # about as frequent as PoSts.
        ack_wait = "--ack-wait=4s" if IS_SANITIZED else "--ack-wait=1s"
        self.start_farm(
            ack_wait, "--tries=6", jetstream="max_file_store: 64KB", front=False, length=LENGTH
        )
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            self.port = placeholder.getsockname()[1]
        self.grpc_address = f"unix://{self.folder}/cuzk.sock"
        self.front_node = Node(self, "front", "128m")
        self.workers = [Node(self, f"worker-{i}", "4m") for i in range(3)]
        self.generation = 0
        # A sanitized build takes too long over a PoSt.
        self.has_grpc = curio.has_go() and not IS_SANITIZED
        if self.has_grpc:
            curio.client_program()
            run(self.folder, "filecoin", "setup", "2KiB", "params", "--kind=window")
        for node in (self.front_node, *self.workers):
            self.install_keys(node)
            self.start_node(node)

    def install_keys(self, node, damage=None):
        zkey = key_files(self.generation, length=LENGTH)[0]
        damaged = damaged_keys(self.generation, LENGTH)
        self.replace_key(node.keys, damaged.get(damage, zkey))
        for params in self.folder.glob("params/*.params"):
            if damage == "parameters":
                (node.keys / "new").write_bytes(overwrite(params.read_bytes(), 1 << 20, bytes(960)))
            else:
                shutil.copy(params, node.keys / "new")
            (node.keys / "new").replace(node.keys / params.name)

    # Each mishap gives the function that ends it.

    def kill(self, node):
        node.note_peak()
        node.program.kill()
        return lambda: self.start_node(node)

    def stop(self, node):
        node.program.send(signal.SIGSTOP)
        return lambda: node.program.send(signal.SIGCONT)

    def fill_disk(self, node):
        node.disk.fill()
        return node.disk.empty

    def damage_key(self, node):
        self.install_keys(node, self.random.choice([*damaged_keys(0, LENGTH), "parameters"]))
        return lambda: self.install_keys(node)

    def kill_broker(self, _):
        self.broker.kill()
        return self.broker.start

    def replace_keys(self, _):
        self.generation = (self.generation + 1) % GENERATIONS
        for node in self.random.sample([self.front_node, *self.workers], 4):
            self.replace_key(node.keys, key_files(self.generation, length=LENGTH)[0])
        return lambda: None

    def cause_mishaps(self, steps):
        """Each step takes half a second. Every kind of mishap comes once before any comes twice."""
        of_workers = [self.kill, self.stop, self.fill_disk, self.damage_key]
        kinds = [("worker", mishap) for mishap in 2 * of_workers]
        kinds += [("front", mishap) for mishap in of_workers[:3]]
        kinds += [("broker", self.kill_broker), ("all", self.replace_keys)]
        ongoing, waiting = {}, []
        for step in range(steps):
            for target in [target for target, (end, _) in ongoing.items() if end <= step]:
                ongoing.pop(target)[1]()
            waiting = waiting or self.random.sample(kinds, len(kinds))
            role, mishap = waiting[-1]
            sound = [worker for worker in self.workers if worker not in ongoing]
            target = {"worker": self.random.choice(sound), "front": self.front_node}.get(role, role)
            if target not in ongoing and (role != "worker" or len(sound) > 1):
                waiting.pop()
                length = self.random.randint(1, 6 if role == "worker" else 3)
                ongoing[target] = (step + length, mishap(target))
                self.mishaps[f"{role}: {mishap.__name__}"] += 1
            time.sleep(0.5)
        for _, end in ongoing.values():
            end()

    def insist(self, method, path, body=None, headers=None):
        """Repeats the request while the front is away, or refuses it for no fault of the input."""

        def attempt():
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
            try:
                connection.request(method, path, body, headers or {})
                reply = connection.getresponse()
                document = json.load(reply)
            except (OSError, http.client.HTTPException):
                return time.sleep(0.05)
            finally:
                connection.close()
            return (
                document
                if reply.status in (200, 202) or document["fault"] == "input"
                else time.sleep(0.05)
            )

        return until(attempt, f"the front answers {method} {path}")

    def send_job(self, number):
        """One in eight is bad. Half of the others go through the generator."""
        circuit = squares(number, length=LENGTH)
        circuit.values[1] += number % 8 == 0
        body = bytes(circuit.wtns())
        if number % 2:
            (self.folder / f"{number}.wtns").write_bytes(body)
            body = json.dumps({"x": number})
        return self.insist(
            "POST", "/v1/circuits/squares/jobs", body, {"Idempotency-Key": str(number)}
        )["id"]

    def be_http_client(self, numbers):
        jobs = {}
        while self.is_running:
            sent = {n: self.send_job(n) for n in itertools.islice(numbers, JOBS_AT_ONCE)}
            jobs |= {n: self.insist("GET", f"/v1/jobs/{each}?wait=1") for n, each in sent.items()}
        return jobs

    def send_post(self, client, miner):
        """One in five is bad, because it comes with other randomness."""
        request = self.folder / f"{miner}.json"
        run(self.folder, "filecoin", "sample", "2KiB", request, "--kind=window", f"--miner={miner}")
        overrides = {"randomness": base64.b64encode(bytes(32)).decode()} if miner % 5 == 0 else {}

        def attempt():
            outcome = client.call("Prove", request, **overrides)
            return outcome if outcome.code in ("OK", "InvalidArgument") else time.sleep(0.05)

        return until(attempt, "the front answers Prove")

    def be_grpc_client(self):
        client = curio.Client(self.grpc_address, PATIENCE)
        self.addCleanup(client.close)
        miners = itertools.takewhile(
            lambda miner: self.is_running or miner <= 1005, itertools.count(1004)
        )
        return {miner: self.send_post(client, miner) for miner in miners}

    def is_valid(self, job):
        for name in ("public", "proof"):
            (self.folder / f"{name}.json").write_text(json.dumps(job[name]))
        for generation in range(GENERATIONS):
            (self.folder / "vk.json").write_bytes(key_files(generation, length=LENGTH)[1])
            command = [PROOFHOUSE, "verify", "vk.json", "public.json", "proof.json"]
            if subprocess.run(command, cwd=self.folder, capture_output=True).returncode == 0:
                return True
        return False

    def judge_job(self, number, job):
        if self.insist("GET", f"/v1/jobs/{job['id']}") != job:
            return "changed afterwards"
        if job["state"] != "done":
            return (
                "bad, and the input's fault"
                if (number % 8, job["fault"]) == (0, "input")
                else job["error"]
            )
        return (
            "proved"
            if job["public"] == [str(number * number)] and self.is_valid(job)
            else "invalid"
        )

    def judge_post(self, miner, outcome):
        if miner % 5 == 0:
            return (
                "bad, and the input's fault" if outcome.code == "InvalidArgument" else str(outcome)
            )
        if outcome.code != "OK" or outcome.result["status"] != "COMPLETED":
            return str(outcome)
        (self.folder / "proof.bin").write_bytes(base64.b64decode(outcome.result["proof"]))
        run(self.folder, "filecoin", "verify", f"{miner}.json", "proof.bin", "--params=params")
        return "proved"

    def run_chaos(self, seconds, seed):
        self.random, self.mishaps, self.is_running = random.Random(seed), Counter(), True
        self.start_nodes()
        numbers = itertools.count(1)
        with ThreadPoolExecutor(HTTP_CLIENTS + 1) as pool:
            clients = [pool.submit(self.be_http_client, numbers) for _ in range(HTTP_CLIENTS)]
            posts = pool.submit(self.be_grpc_client if self.has_grpc else dict)
            try:
                self.cause_mishaps(int(2 * seconds))
            finally:
                self.is_running = False
        jobs = {number: job for client in clients for number, job in client.result().items()}
        over_http = Counter(itertools.starmap(self.judge_job, jobs.items()))
        over_grpc = Counter(itertools.starmap(self.judge_post, posts.result().items()))
        self.assert_streams_empty()
        for node in (self.front_node, *self.workers):
            node.note_peak()
        peaks = [round(node.peak_mib) for node in (self.front_node, *self.workers)]
        print(f"\nSeed {seed}, {seconds} s. Mishaps: {dict(sorted(self.mishaps.items()))}")
        print(f"HTTP: {dict(over_http)}")
        print(f"gRPC: {dict(over_grpc) or 'not run, as it needs Go and no sanitizer'}")
        print(f"Peak MiB of the front and the workers: {peaks}", flush=True)
        for outcomes in filter(None, (over_http, over_grpc)):
            self.assertEqual(set(outcomes), {"proved", "bad, and the input's fault"})
        if not IS_SANITIZED:
            self.assertLessEqual(max(peaks), LIMIT_MIB)
