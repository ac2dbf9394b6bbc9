// What is particular to Node. Each file of tests must exit by itself, or the runner never ends.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { getEventListeners, once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import * as proofhouse from "proofhouse";

const { Context, groth16, Key, WitnessGenerator, wtns } = proofhouse;
const require = createRequire(import.meta.url);
const REQUIRE = `const { groth16, wtns } = require(${JSON.stringify(require.resolve("proofhouse"))});`;
const json = (name) => JSON.parse(readFileSync(name));
const SMALL = { a: 3, b: 11 };
process.chdir(process.env.PROOFHOUSE_VECTORS);

test("import and require give the same objects", () => {
  assert.deepEqual({ ...require("proofhouse") }, { ...proofhouse });
});

test("the calldata is snarkjs's", async () => {
  const text = await groth16.exportSolidityCallData(json("proof.json"), json("public.json"));
  assert.equal(text, readFileSync("calldata.txt", "utf8"));
  await assert.rejects(groth16.exportSolidityCallData(json("proof.json"), [-1]), RangeError);
});

test("snarkjs's forms of files, its logger and its later options are taken", async () => {
  const witness = { type: "mem" };
  await wtns.calculate({ a: 3n, b: Uint8Array.of(11) }, pathToFileURL("factors.wasm"), witness);
  const key = { type: "file", fileName: "factors.zkey" };
  const { publicSignals } = await groth16.prove(key, witness, console, { singleThread: true });
  assert.deepEqual(publicSignals, ["33"]);
});

test("a number above 2^53 keeps its exact value", async () => {
  const prime = 21888242871839275222246405745257275088548364400416034343698204186575808495617n;
  const witnessOf = (b) => wtns.calculate({ a: 3, b }, "factors.wasm").catch((error) => error.code);
  assert.deepEqual(await witnessOf(prime + 11n), await wtns.calculate(SMALL, "factors.wasm"));
  // The circuit refuses the value. Written as 1e+21, the reader would refuse its form.
  assert.equal(await witnessOf(1e21), "INVALID");
});

test("a witness's file is private", async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/proofhouse-`);
  t.after(() => rmSync(folder, { recursive: true }));
  await wtns.calculate(json("factors.json"), "factors.wasm", `${folder}/w.wtns`);
  assert.deepEqual(readFileSync(`${folder}/w.wtns`), readFileSync("factors.wtns"));
  assert.equal(statSync(`${folder}/w.wtns`).mode & 0o777, 0o600);
});

test("an open key outlives its bytes, and a call outlives a close", async () => {
  const context = await Context.open({ threads: 2, residentKeys: true });
  const bytes = readFileSync("factors.zkey");
  const key = await Key.open(bytes, { context });
  const generator = await WitnessGenerator.open("factors.wasm", { context });
  bytes.fill(0);
  const values = Array.from({ length: 20 }, (_, i) => i + 2);
  const proofs = values.map((a) => groth16.fullProve({ a, b: 2 }, generator, key));
  for (const resource of [context, key, generator, key]) resource.close();
  const products = (await Promise.all(proofs)).map(({ publicSignals }) => Number(publicSignals));
  assert.deepEqual(
    products,
    values.map((a) => 2 * a),
  );
  await assert.rejects(groth16.prove(key, "factors.wtns"), { message: "the key is closed" });
});

test("options reach the library", async () => {
  await assert.rejects(Context.open({ backend: "abacus" }), { code: "BAD_ARGUMENT" });
  await assert.rejects(Context.open({ threads: -1 }), RangeError);
  const context = await Context.open({ memoryLimit: 1 << 20 });
  const tight = groth16.prove("factors.zkey", "factors.wtns", { context });
  await assert.rejects(tight, { code: "NO_MEMORY" });
  const symbols = readFileSync("factors.sym");
  const named = groth16.fullProve("one.json", "factors.wasm", "factors.zkey", { symbols });
  await assert.rejects(named, /main\.first/);
  const slow = wtns.calculate({ a: 1 }, "endless.wasm", null, { timeout: 0.01 });
  await assert.rejects(slow, { code: "BAD_INPUT" });
});

test("a wrong argument rejects, and shows no secret", async () => {
  const refusal = (error) => error instanceof TypeError && !error.message.includes("12345");
  await assert.rejects(groth16.fullProve('{"a": 12345}', "factors.wasm", "factors.zkey"), refusal);
  const likeBn = { toJSON: () => "12345" };
  await assert.rejects(wtns.calculate({ a: likeBn, b: 2 }, "factors.wasm"), refusal);
  await assert.rejects(groth16.prove(undefined, "factors.wtns"), refusal);
  await assert.rejects(groth16.prove("factors.zkey\0", "factors.wtns"), refusal);
});

test("timers and files go on during calls, and a signal cancels running and queued ones", async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal };
  const start = () => wtns.calculate({ a: 1 }, "endless.wasm", null, options);
  const calls = Array.from({ length: 200 }, start);
  await sleep(100);
  assert.deepEqual(await readFile("factors.wtns"), readFileSync("factors.wtns"));
  assert.ok(await groth16.prove("factors.zkey", "factors.wtns"));
  controller.abort();
  for (const { reason } of await Promise.allSettled([...calls, start()])) {
    assert.equal(reason, controller.signal.reason);
  }
  const { signal } = new AbortController();
  assert.ok(await wtns.calculate(SMALL, "factors.wasm", null, { signal }));
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("many calls at once leave no file open", async () => {
  const count = () => readdirSync("/proc/self/fd").length;
  const before = count();
  const prove = () => groth16.fullProve(SMALL, "factors.wasm", "factors.zkey");
  await Promise.all(Array.from({ length: 300 }, prove));
  await sleep(100);
  assert.ok(count() <= before + 2);
});

test("a worker or a process can end during a call", async () => {
  const start = `${REQUIRE} wtns.calculate({ a: 1 }, require("fs").readFileSync("endless.wasm"));`;
  const report = `setTimeout(() => require("worker_threads").parentPort.postMessage(0), 100);`;
  const worker = new Worker(start + report, { eval: true });
  await once(worker, "message");
  await worker.terminate();
  execFileSync(process.execPath, ["-e", `${start} setTimeout(() => process.exit(0), 100);`]);
});

test("a worker can end while it is starting a call", async () => {
  const addon = JSON.stringify(require.resolve("proofhouse").replace("index", "native"));
  // The getter stops the thread in the middle of the addon's reading, until it is terminated.
  const script = `require(${addon}).addon.run({ get operation() {
    require("worker_threads").parentPort.postMessage(0);
    for (;;);
  } });`;
  const worker = new Worker(script, { eval: true });
  await once(worker, "message");
  assert.equal(await worker.terminate(), 1);
});
