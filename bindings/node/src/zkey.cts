/** snarkjs's `zKey`. */
import { Call, queues } from "./call.cjs";
import type { FileSource } from "./inputs.cjs";
import { keyFor, optionsOf, type CallOptions, type Key } from "./resources.cjs";
import type { Logger, VerificationKey } from "./types.cjs";

export async function exportVerificationKey(
  zkey: FileSource | Key,
  options?: CallOptions | Logger | null,
): Promise<VerificationKey> {
  const chosen = optionsOf(options);
  const { first } = await Call.make(queues.others, chosen.signal, (call) => {
    const key = keyFor(call, zkey, chosen);
    return async () => call.run("exportKey", { key: await key() });
  });
  return JSON.parse(first) as VerificationKey;
}
