// Usage: node rate.mjs KEY.zkey WITNESS.wtns COUNT. It times the second of two rounds.
import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { groth16, Key } from "proofhouse";

const key = await Key.open(readFileSync(process.argv[2]));
const [witness, count] = [readFileSync(process.argv[3]), Number(process.argv[4])];
for (let i = 0; i < count; i++) await groth16.prove(key, witness);
const start = performance.now();
for (let i = 0; i < count; i++) await groth16.prove(key, witness);
console.log(`proofs a second: ${(1000 * count) / (performance.now() - start)}`);
