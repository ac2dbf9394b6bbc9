/** Turns the files and documents that snarkjs takes into the library's inputs. */
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { cName, cText, type Input } from "./native.cjs";

/** snarkjs's file in memory. */
export interface MemoryFile {
  /** It is "mem". */
  type: string;
  data?: Uint8Array;
}

export type FilePath = string | URL | { type: "file"; fileName: string };

/** A path or bytes. The bytes must not be changed or transferred until the call has settled. */
export type FileSource = FilePath | Uint8Array | ArrayBuffer | MemoryFile;

/** A path or bytes that hold JSON. */
export type JsonFile = string | URL | Uint8Array;

/** @internal */
export function isMemoryFile(file: unknown): file is MemoryFile {
  return (file as Partial<MemoryFile> | undefined)?.type === "mem";
}

/** @internal */
export function pathOf(file: unknown, name: string, otherForm = ""): string {
  if (typeof file === "string") return file;
  if (file instanceof URL) return fileURLToPath(file);
  const { type, fileName } = (file ?? {}) as { type?: unknown; fileName?: unknown };
  if (type === "file" && typeof fileName === "string") return fileName;
  throw new TypeError(`${name} must be a path${otherForm}`);
}

/** @internal */
export function fileInput(file: unknown, name: string): Input {
  const data = isMemoryFile(file) ? file.data : file;
  const bytes = types.isAnyArrayBuffer(data) ? new Uint8Array(data) : data;
  if (types.isUint8Array(bytes)) return { name: cName(name), bytes };
  return { name: cText(pathOf(file, name, " or a Uint8Array")) };
}

/** JSON has no bigint, and would round the digits of a number above 2^53. */
function exactValue(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // A Buffer or a patched BigInt has already been through its toJSON in `value`.
  const given = this[key];
  if (typeof given === "bigint") return given.toString();
  if (typeof given === "number" && Number.isInteger(given) && !Number.isSafeInteger(given)) {
    return BigInt(given).toString();
  }
  if (types.isTypedArray(given)) return [...given];
  if (typeof given === "object" && value !== given) {
    // bn.js's toJSON gives hexadecimal with no prefix, which would be read as another number.
    throw new TypeError("a value is an object with a toJSON, such as a BN. Give a bigint instead.");
  }
  return value;
}

/** @internal */
export function jsonInput(document: unknown, name: string): Input {
  if (typeof document === "string" && /^\s*[{[]/.test(document)) {
    // As a path, this text would appear in a message, and it may hold secrets.
    throw new TypeError(`${name} is JSON in a string, which would be a path. Parse it first.`);
  }
  if (typeof document === "string" || document instanceof URL || types.isUint8Array(document)) {
    return fileInput(document, name);
  }
  return fileInput(Buffer.from(JSON.stringify(document ?? null, exactValue)), name);
}
