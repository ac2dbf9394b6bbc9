/** The interface of addon.c. Its texts are UTF-8 that ends in a zero byte. */

/** One reference to a context, a key or a generator. */
export interface Handle {
  readonly isHandle: unique symbol;
}

/** A path, or else bytes and their name for messages. */
export interface Input {
  name: Uint8Array;
  bytes?: Uint8Array;
}

export type Operation =
  | "openContext"
  | "openKey"
  | "openGenerator"
  | "prove"
  | "fullProve"
  | "calculate"
  | "verify"
  | "exportKey";

/** Those of a context, and those of a generator. */
interface Options {
  backend?: Uint8Array;
  threads?: number;
  residentKeys?: number;
  memoryLimit?: number;
  precomputeMemory?: number;
  cacheFolder?: Uint8Array;
  recordsTape?: number;
  timeout?: number;
}

export interface Request {
  context?: Handle;
  key?: Handle;
  generator?: Handle;
  inputs?: Input[];
  options?: Options;
}

/** Each operation sets only the results that it has. */
export interface Reply {
  status: number;
  message: string;
  opened: Handle;
  first: string;
  second: string;
  witness: Uint8Array;
}

interface Started extends Request {
  operation: Uint8Array;
  cancelled: Int32Array;
  inputs: Input[];
}

interface Addon {
  run(request: Started): Promise<Reply>;
  /** Gives another reference, or undefined if this one is closed. */
  share(handle: Handle): Handle | undefined;
  close(handle: Handle): void;
}

// eslint-disable-next-line @typescript-eslint/no-require-imports -- An addon cannot be imported.
export const addon = require("./proofhouse.node") as Addon;

export function cText(text: string): Uint8Array {
  if (text.includes("\0")) throw new TypeError("a path or a name must not hold a zero byte");
  return Buffer.from(`${text}\0`);
}

const names = new Map<string, Uint8Array>();

/** For the package's own few names, which every call would otherwise encode again. */
export function cName(name: string): Uint8Array {
  let text = names.get(name);
  if (!text) names.set(name, (text = cText(name)));
  return text;
}
