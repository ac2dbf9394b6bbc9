export * as groth16 from "./groth16.cjs";
export * as wtns from "./wtns.cjs";
export * as zKey from "./zkey.cjs";
export { ProofhouseError, type ErrorCode } from "./error.cjs";
export { Context, Key, WitnessGenerator } from "./resources.cjs";
export type { CallOptions, ContextOptions, GeneratorOptions } from "./resources.cjs";
export type { FilePath, FileSource, JsonFile, MemoryFile } from "./inputs.cjs";
export type * from "./types.cjs";
