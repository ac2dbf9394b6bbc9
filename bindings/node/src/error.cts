/** The library's statuses, in the order of their numbers. */
const CODES = [
  "INVALID",
  "BAD_INPUT",
  "BAD_ARGUMENT",
  "IO_ERROR",
  "NO_MEMORY",
  "CANCELLED",
  "UNSAFE_KEY",
  "FILE_EXISTS",
  "DEVICE_ERROR",
] as const;

export type ErrorCode = (typeof CODES)[number];

/** A failure in the library. Its message names the file and the cause, and no witness value. */
export class ProofhouseError extends Error {
  override readonly name = "ProofhouseError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** @internal */
export function errorOf(status: number, message: string): ProofhouseError {
  return new ProofhouseError(CODES[status - 1] ?? "BAD_INPUT", message);
}
