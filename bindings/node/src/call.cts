/** One call of the package: its turn in a queue, its cancellation, and the handles that it holds. */
import { availableParallelism } from "node:os";
import { errorOf, ProofhouseError } from "./error.cjs";
import { addon, cName, type Handle, type Operation, type Reply, type Request } from "./native.cjs";

interface Waiter {
  signal: AbortSignal | undefined;
  start: () => void;
  fail: (reason: unknown) => void;
}

/** Bounds the threads, open files and memory of a program that starts many calls at once. */
export class Queue {
  readonly #waiting = new Set<Waiter>();
  #room: number;

  constructor(room: number) {
    this.#room = room;
  }

  /** Gives a promise only if the call must wait. */
  enter(signal: AbortSignal | undefined): Promise<void> | undefined {
    signal?.throwIfAborted();
    if (this.#room === 0) {
      return new Promise((start, fail) => this.#waiting.add({ signal, start, fail }));
    }
    this.#room--;
    return undefined;
  }

  leave(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next.start();
    else this.#room++;
  }

  abort(signal: AbortSignal): void {
    for (const waiter of this.#waiting) {
      if (waiter.signal === signal && this.#waiting.delete(waiter)) waiter.fail(signal.reason);
    }
  }
}

/** A proof uses every core, and any other call uses about one. */
export const queues = {
  proofs: new Queue(4),
  witnesses: new Queue(availableParallelism()),
  others: new Queue(availableParallelism()),
};

const NEVER_CANCELLED = new Int32Array(new SharedArrayBuffer(4));
const watches = new WeakMap<AbortSignal, Watch>();

/**
 * All the calls under a signal share one listener, since Node warns of more than ten. The last call
 * removes it, since Node never collects a signal from `AbortSignal.any` that has one.
 */
class Watch {
  readonly flag = new Int32Array(new SharedArrayBuffer(4));
  #calls = 0;

  private constructor(readonly signal: AbortSignal) {}

  static join(signal: AbortSignal): Watch {
    const watch = watches.get(signal) ?? new Watch(signal);
    if (watch.#calls === 0) signal.addEventListener("abort", watch);
    watch.#calls++;
    watches.set(signal, watch);
    return watch;
  }

  leave(): void {
    if (--this.#calls === 0) this.signal.removeEventListener("abort", this);
  }

  handleEvent(): void {
    Atomics.store(this.flag, 0, 1);
    for (const queue of Object.values(queues)) queue.abort(this.signal);
  }
}

export class Call {
  readonly #held: Handle[] = [];
  readonly #watch: Watch | undefined;

  constructor(signal?: AbortSignal) {
    this.#watch = signal ? Watch.join(signal) : undefined;
  }

  /**
   * `prepare` runs at once, so that later changes to the arguments do not reach the call. The work
   * that it returns runs in its turn.
   */
  static async make<T>(
    queue: Queue,
    signal: AbortSignal | undefined,
    prepare: (call: Call) => () => Promise<T>,
  ): Promise<T> {
    const call = new Call(signal);
    try {
      const work = prepare(call);
      await queue.enter(signal);
      try {
        return await work();
      } finally {
        queue.leave();
      }
    } finally {
      for (const handle of call.#held) addon.close(handle);
      call.#watch?.leave();
    }
  }

  /** Takes over a handle, and closes it when the call ends. */
  own(handle: Handle): Handle {
    this.#held.push(handle);
    return handle;
  }

  /** Keeps another owner's object open until the call ends. */
  share(handle: Handle, name: string): Handle {
    const shared = addon.share(handle);
    if (!shared) throw new ProofhouseError("BAD_ARGUMENT", `${name} is closed`);
    return this.own(shared);
  }

  async run(name: Operation, request: Request): Promise<Reply> {
    this.#watch?.signal.throwIfAborted();
    const cancelled = this.#watch?.flag ?? NEVER_CANCELLED;
    const { context, key, generator, inputs = [], options } = request;
    const operation = cName(name);
    const started = { operation, cancelled, context, key, generator, inputs, options };
    const reply = await addon.run(started);
    if (reply.status === 0) return reply;
    this.#watch?.signal.throwIfAborted();
    throw errorOf(reply.status, reply.message);
  }
}
