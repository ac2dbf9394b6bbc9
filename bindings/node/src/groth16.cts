/** snarkjs's `groth16`. */
import { Call, queues } from "./call.cjs";
import { ProofhouseError } from "./error.cjs";
import { fileInput, jsonInput, type FileSource, type JsonFile } from "./inputs.cjs";
import type { Reply } from "./native.cjs";
import { contextFor, generatorFor, keyFor, optionsOf } from "./resources.cjs";
import type { CallOptions, GeneratorOptions, Key, WitnessGenerator } from "./resources.cjs";
import type { CircuitSignals, Groth16Proof, Logger, ProofAndSignals } from "./types.cjs";

function resultOf({ first, second }: Reply): ProofAndSignals {
  return {
    proof: JSON.parse(first) as Groth16Proof,
    publicSignals: JSON.parse(second) as string[],
  };
}

/**
 * Computes the witness, proves it, and verifies the proof. snarkjs's options for its witness
 * calculator and its prover may follow, and are ignored.
 */
export function fullProve(
  input: CircuitSignals | JsonFile,
  wasm: FileSource | WitnessGenerator,
  zkey: FileSource | Key,
  options?: GeneratorOptions | Logger | null,
  ...ignored: unknown[]
): Promise<ProofAndSignals>;
export function fullProve(
  input: unknown,
  wasm: FileSource | WitnessGenerator,
  zkey: FileSource | Key,
  given?: GeneratorOptions | Logger | null,
): Promise<ProofAndSignals> {
  const options = optionsOf(given);
  return Call.make(queues.proofs, options.signal, (call) => {
    const inputs = [jsonInput(input, "the input")];
    const generator = generatorFor(call, wasm, options);
    const key = keyFor(call, zkey, options);
    return async () => {
      const request = { generator: await generator(), key: await key(), inputs };
      return resultOf(await call.run("fullProve", request));
    };
  });
}

/** Proves a .wtns, and verifies the proof. */
export function prove(
  zkey: FileSource | Key,
  wtns: FileSource,
  options?: CallOptions | Logger | null,
  ...ignored: unknown[]
): Promise<ProofAndSignals>;
export function prove(
  zkey: FileSource | Key,
  wtns: FileSource,
  given?: CallOptions | Logger | null,
): Promise<ProofAndSignals> {
  const options = optionsOf(given);
  return Call.make(queues.proofs, options.signal, (call) => {
    const inputs = [fileInput(wtns, "the witness")];
    const key = keyFor(call, zkey, options);
    return async () => resultOf(await call.run("prove", { key: await key(), inputs }));
  });
}

/** Resolves to whether the proof is valid. It rejects if a document is malformed. */
export async function verify(
  verificationKey: object | JsonFile,
  publicSignals: readonly (string | number | bigint)[] | JsonFile,
  proof: object | JsonFile,
  options?: CallOptions | Logger | null,
): Promise<boolean> {
  const chosen = optionsOf(options);
  try {
    await Call.make(queues.others, chosen.signal, (call) => {
      const inputs = [
        jsonInput(verificationKey, "the verification key"),
        jsonInput(publicSignals, "the list of public signals"),
        jsonInput(proof, "the proof"),
      ];
      const context = contextFor(call, chosen);
      return async () => call.run("verify", { context: await context(), inputs });
    });
    return true;
  } catch (error) {
    if (error instanceof ProofhouseError && error.code === "INVALID") return false;
    throw error;
  }
}

type Numeric = string | number | bigint;

function word(value: Numeric | undefined): string {
  if (value === undefined) throw new TypeError("the proof lacks a coordinate");
  const number = BigInt(value);
  if (BigInt.asUintN(256, number) !== number) {
    throw new RangeError("a value does not fit in a uint256. The contract takes only BN254.");
  }
  return `"0x${number.toString(16).padStart(64, "0")}"`;
}

/** The arguments of the contract's verifyProof, as the same text that snarkjs gives. */
export function exportSolidityCallData(
  proof: { pi_a: Numeric[]; pi_b: Numeric[][]; pi_c: Numeric[] },
  publicSignals: readonly Numeric[],
): Promise<string> {
  const pair = (x?: Numeric, y?: Numeric): string => `[${word(x)}, ${word(y)}]`;
  return new Promise((resolve) => {
    // The EVM takes the imaginary part of each of B's coordinates first.
    const b = [0, 1].map((i) => pair(proof.pi_b[i]?.[1], proof.pi_b[i]?.[0]));
    const signals = publicSignals.map(word);
    resolve(`${pair(...proof.pi_a)},[${b.join()}],${pair(...proof.pi_c)},[${signals.join()}]`);
  });
}
