/** The documents that snarkjs takes and gives, under the names of its type definitions. */

export type NumericString = string;
export type ZKArtifact = string | Uint8Array;
export type SignalValueType =
  | NumericString
  | number
  | bigint
  | boolean
  | ArrayLike<SignalValueType>
  | CircuitSignals;

export interface CircuitSignals {
  [signal: string]: SignalValueType;
}

export interface Groth16Proof {
  pi_a: NumericString[];
  pi_b: NumericString[][];
  pi_c: NumericString[];
  protocol: string;
  curve: string;
}

export type PublicSignals = NumericString[];

export interface ProofAndSignals {
  proof: Groth16Proof;
  publicSignals: PublicSignals;
}

export interface VerificationKey {
  protocol: string;
  curve: string;
  nPublic: number;
  vk_alpha_1: NumericString[];
  vk_beta_2: NumericString[][];
  vk_gamma_2: NumericString[][];
  vk_delta_2: NumericString[][];
  vk_alphabeta_12: NumericString[][][];
  IC: NumericString[][];
}

/** snarkjs takes a logger where this package takes options. It is accepted, and never called. */
export interface Logger {
  info: (message: string) => unknown;
}
