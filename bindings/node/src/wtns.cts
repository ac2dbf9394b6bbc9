/** snarkjs's `wtns`. */
import { writeFile } from "node:fs/promises";
import { Call, queues } from "./call.cjs";
import { isMemoryFile, jsonInput, pathOf } from "./inputs.cjs";
import type { FilePath, FileSource, JsonFile, MemoryFile } from "./inputs.cjs";
import { generatorFor, optionsOf } from "./resources.cjs";
import type { GeneratorOptions, WitnessGenerator } from "./resources.cjs";
import type { CircuitSignals } from "./types.cjs";

const MEMORY = ' or { type: "mem" }';

/**
 * Resolves to the bytes of a .wtns. It also writes them to `output`, if that is given. A new file
 * can be read only by its owner.
 */
export async function calculate(
  input: CircuitSignals | JsonFile,
  wasm: FileSource | WitnessGenerator,
  output?: FilePath | MemoryFile | null,
  options?: GeneratorOptions,
): Promise<Uint8Array> {
  const chosen = optionsOf(options);
  const path = output && !isMemoryFile(output) ? pathOf(output, "the output", MEMORY) : undefined;
  const { witness } = await Call.make(queues.witnesses, chosen.signal, (call) => {
    const inputs = [jsonInput(input, "the input")];
    const generator = generatorFor(call, wasm, chosen);
    return async () => call.run("calculate", { generator: await generator(), inputs });
  });
  if (isMemoryFile(output)) output.data = witness;
  if (path !== undefined) await writeFile(path, witness, { mode: 0o600 });
  return witness;
}
