// Both module systems share one copy of the classes, the queues and the default context.
export { Context, groth16, Key, ProofhouseError, WitnessGenerator, wtns, zKey } from "./index.cjs";
export type * from "./index.cjs";
