/** The objects that stay open across calls. */
import { Call, queues } from "./call.cjs";
import { fileInput, pathOf, type FileSource } from "./inputs.cjs";
import { addon, cText, type Handle } from "./native.cjs";
import type { Logger } from "./types.cjs";

export interface ContextOptions {
  /** By default, the cores that affinity and the cgroup allow. */
  threads?: number;
  /** Such as "avx2" or "cuda:0". The default is "auto". */
  backend?: string;
  /** Bytes for the whole process. A proof waits until it fits. By default there is no limit. */
  memoryLimit?: number;
  /** Reads each open key into memory at its first proof. */
  residentKeys?: boolean;
  /** The most bytes for precomputed points, which speed up keys that are in memory. */
  precomputeMemory?: number;
}

export interface CallOptions {
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** For the files that the call opens. By default, all calls share one context. */
  context?: Context;
}

export interface GeneratorOptions extends CallOptions {
  /** The circuit's .sym, with which messages name signals and components. */
  symbols?: FileSource;
  /** Where the module's tape is stored, to be loaded by later processes. */
  cacheFolder?: string | URL;
  /** Seconds of processor time for one witness. The default is 600. */
  timeout?: number;
}

function count(value: number | undefined, name: string, most = Number.MAX_SAFE_INTEGER): number {
  if (value === undefined) return 0;
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw new RangeError(`${name} must be an integer from 0 to ${String(most)}`);
}

/** An object that is not closed is released when it is collected. */
class Resource {
  /** @internal */
  constructor(
    /** @internal */
    readonly handle: Handle,
  ) {}

  /** Calls that have already been made still finish. */
  close(): void {
    addon.close(this.handle);
  }
}

async function openContext(call: Call, options: ContextOptions): Promise<Handle> {
  const checked = {
    backend: cText(options.backend ?? "auto"),
    threads: count(options.threads, "threads", 2 ** 32 - 1),
    residentKeys: Number(options.residentKeys ?? false),
    memoryLimit: count(options.memoryLimit, "memoryLimit"),
    precomputeMemory: count(options.precomputeMemory, "precomputeMemory"),
  };
  return (await call.run("openContext", { options: checked })).opened;
}

/** A thread pool, a back end and a memory limit. */
export class Context extends Resource {
  declare private readonly isContext: true;

  static async open(options: ContextOptions = {}): Promise<Context> {
    return new Context(await openContext(new Call(), options));
  }
}

let sharedContext: Promise<Handle> | undefined;

/** @internal Gives a handle when the call's turn comes. The call closes it. */
export type Pending = () => Promise<Handle>;

function pendingShare(call: Call, resource: Resource, name: string): Pending {
  const handle = call.share(resource.handle, name);
  return () => Promise.resolve(handle);
}

/** @internal */
export function contextFor(call: Call, { context }: CallOptions): Pending {
  if (context instanceof Context) return pendingShare(call, context, "the context");
  if (context as unknown) throw new TypeError("context must come from Context.open");
  return () =>
    (sharedContext ??= openContext(new Call(), {}).catch((error: unknown) => {
      sharedContext = undefined;
      throw error;
    }));
}

function keyOpener(call: Call, zkey: FileSource, options: CallOptions): Pending {
  const inputs = [fileInput(zkey, "the key")];
  const context = contextFor(call, options);
  return async () => (await call.run("openKey", { context: await context(), inputs })).opened;
}

function generatorOpener(
  call: Call,
  wasm: FileSource,
  options: GeneratorOptions,
  recordsTape: boolean,
): Pending {
  const { symbols, cacheFolder, timeout = 0 } = options;
  if (typeof timeout !== "number") throw new TypeError("timeout must be a number of seconds");
  const inputs = [fileInput(wasm, "the module")];
  if (symbols) inputs.push(fileInput(symbols, "the .sym"));
  const checked = {
    cacheFolder: cacheFolder === undefined ? undefined : cText(pathOf(cacheFolder, "cacheFolder")),
    recordsTape: Number(recordsTape),
    timeout,
  };
  const context = contextFor(call, options);
  return async () =>
    (await call.run("openGenerator", { context: await context(), inputs, options: checked })).opened;
}

/** A .zkey, open for many proofs. Bytes are copied. */
export class Key extends Resource {
  declare private readonly isKey: true;

  static async open(zkey: FileSource, options: CallOptions = {}): Promise<Key> {
    const prepare = (call: Call): Pending => keyOpener(call, zkey, options);
    return new Key(await Call.make(queues.others, options.signal, prepare));
  }
}

/** A circuit's .wasm, open for many witnesses. It records a tape, which makes each one quicker. */
export class WitnessGenerator extends Resource {
  declare private readonly isGenerator: true;

  static async open(wasm: FileSource, options: GeneratorOptions = {}): Promise<WitnessGenerator> {
    const prepare = (call: Call): Pending => generatorOpener(call, wasm, options, true);
    return new WitnessGenerator(await Call.make(queues.witnesses, options.signal, prepare));
  }
}

/** @internal */
export function keyFor(call: Call, zkey: FileSource | Key, options: CallOptions): Pending {
  if (zkey instanceof Key) return pendingShare(call, zkey, "the key");
  const open = keyOpener(call, zkey, options);
  return async () => call.own(await open());
}

/** @internal */
export function generatorFor(
  call: Call,
  wasm: FileSource | WitnessGenerator,
  options: GeneratorOptions,
): Pending {
  if (wasm instanceof WitnessGenerator) return pendingShare(call, wasm, "the generator");
  const open = generatorOpener(call, wasm, options, false);
  return async () => call.own(await open());
}

/** @internal A logger gives the defaults. */
export function optionsOf(given: GeneratorOptions | Logger | null | undefined): GeneratorOptions {
  return given && typeof given === "object" && !("info" in given) ? given : {};
}
