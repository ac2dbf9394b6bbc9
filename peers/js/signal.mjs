// Usage: node signal.mjs CIRCUIT_FOLDER COUNT
// Makes proofs with Semaphore's own package, prints their rate, and writes the last as snarkjs would.
import { writeFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { Group } from "@semaphore-protocol/group";
import { Identity } from "@semaphore-protocol/identity";
import { generateProof, unpackGroth16Proof, verifyProof } from "@semaphore-protocol/proof";
import { keccak256, toBeHex } from "ethers";

const [folder, count] = [process.argv[2], Number(process.argv[3])];
const files = { wasm: `${folder}/circuit.wasm`, zkey: `${folder}/key.zkey` };
const identity = new Identity("a secret");
const group = new Group([1n, 2n, identity.commitment, 3n]);

// The first proof is not timed, because snarkjs starts its threads then.
let signal = await generateProof(identity, group, 0, 7, 10, files);
const start = performance.now();
for (let message = 1; message <= count; message++) {
  signal = await generateProof(identity, group, message, 7, 10, files);
}
console.log(`proofs a second: ${(1000 * count) / (performance.now() - start)}`);

const isSound = (await verifyProof(signal)) && !(await verifyProof({ ...signal, scope: "8" }));
const hash = (value) => String(BigInt(keccak256(toBeHex(value, 32))) >> 8n);
const signals = [signal.merkleTreeRoot, signal.nullifier, hash(signal.message), hash(signal.scope)];
writeFileSync("public.json", JSON.stringify(signals));
writeFileSync("proof.json", JSON.stringify(unpackGroth16Proof(signal.points)));
process.exit(isSound ? 0 : 1); // snarkjs's threads would keep the process alive.
