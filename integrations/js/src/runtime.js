// Loads the module, and carries checked arguments into its memory and results out of it.

/// <reference lib="esnext.disposable" preserve="true" />

import init from "./module.js";

/** @typedef {import("./tickwire.js").ErrorKind} ErrorKind */
/** @typedef {(at: number, value: any, name: string) => void} Writer */

const url = new URL("module_bg.wasm", import.meta.url);
// Node cannot fetch a file, and a bundler would try to follow an import of its `fs`.
const file = url.protocol === "file:" && Reflect.get(globalThis, "process").getBuiltinModule("fs").readFileSync(url);
const native = await init({ module_or_path: file || url });
native.tw_web_start();

/** A call that failed. An argument of the wrong type is a `TypeError` instead. */
export class TickwireError extends Error {
  /**
   * @param {ErrorKind} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.name = "TickwireError";
    /** The sort of failure. */
    this.kind = kind;
  }
}

/** @type {ErrorKind[]} */
export const errorKinds = [];

let view = new DataView(native.memory.buffer);

/** The module's memory, which is another buffer whenever it has grown. */
function memory() {
  if (view.buffer !== native.memory.buffer) view = new DataView(native.memory.buffer);
  return view;
}

const SCRATCH_WORDS = 8192;
const scratch = native.tw_web_allocate(SCRATCH_WORDS) >>> 0;
let scratchUsed = 0;
/** @type {{ at: number, words: number }[]} */
const overflow = [];
let isInCall = false;

/**
 * Zeroed room that lasts until the call is over.
 * @param {number} bytes
 */
function allocate(bytes) {
  const words = Math.ceil(bytes / 8);
  if (scratchUsed + words <= SCRATCH_WORDS) {
    const at = scratch + 8 * scratchUsed;
    scratchUsed += words;
    new Uint8Array(memory().buffer, at, 8 * words).fill(0);
    return at;
  }
  const at = words < 2 ** 28 ? native.tw_web_allocate(words) >>> 0 : 0;
  if (at === 0) throw new TickwireError("badArgument", `there is no room for ${bytes} bytes`);
  overflow.push({ at, words });
  return at;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {number} at */
function textAt(at) {
  const bytes = new Uint8Array(memory().buffer, at);
  return decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
}

/**
 * @param {string} symbol
 * @param {unknown[]} values
 */
function invoke(symbol, values) {
  let status;
  try {
    status = native[symbol](...values);
  } catch (cause) {
    const message = textAt(native.tw_last_error() >>> 0);
    throw Object.assign(new TickwireError("panic", message || String(cause)), { cause });
  }
  if (status !== 0) throw new TickwireError(errorKinds[status - 1], textAt(native.tw_last_error() >>> 0));
}

/**
 * Makes a call that has a result.
 * @template T
 * @param {string} symbol
 * @param {() => unknown[]} values
 * @param {number} size
 * @param {(at: number) => T} reader
 * @returns {T}
 */
export function ask(symbol, values, size, reader) {
  // A getter in an argument can make a call of its own, which must leave this one's memory alone.
  const isOutermost = !isInCall;
  isInCall = true;
  try {
    const out = allocate(size);
    invoke(symbol, [...values(), out]);
    return reader(out);
  } finally {
    if (isOutermost) {
      isInCall = false;
      scratchUsed = 0;
      for (const { at, words } of overflow.splice(0)) native.tw_web_free(at, words);
    }
  }
}

/**
 * Makes a call that has none.
 * @param {string} symbol
 * @param {() => unknown[]} values
 */
export function call(symbol, values) {
  ask(symbol, values, 0, () => undefined);
}

/** What only this package can make an object with. */
export const own = Symbol("tickwire");
/** @type {WeakMap<object, number>} */
const handles = new WeakMap();
/** @type {FinalizationRegistry<() => void>} */
const forgotten = new FinalizationRegistry((free) => free());

/** Something that the module holds. */
export class NativeObject {
  #free;

  /**
   * @param {symbol} token
   * @param {number} handle
   * @param {string} disposer
   */
  constructor(token, handle, disposer) {
    if (token !== own) throw new TypeError(`a ${new.target.name} comes from one of its static functions`);
    handles.set(this, handle);
    this.#free = native[disposer].bind(undefined, handle);
    forgotten.register(this, this.#free);
  }

  /** Frees it. Any later call on it throws. */
  dispose() {
    this.#free();
  }

  [Symbol.dispose]() {
    this.dispose();
  }
}

/** Each gives the value at an address, or makes a function that does. */
export const read = {
  bool: (/** @type {number} */ at) => memory().getUint8(at) !== 0,
  i32: (/** @type {number} */ at) => memory().getInt32(at, true),
  u32: (/** @type {number} */ at) => memory().getUint32(at, true),
  u64: (/** @type {number} */ at) => memory().getBigUint64(at, true),
  tick: (/** @type {number} */ at) => Number(memory().getBigUint64(at, true)),
  f32: (/** @type {number} */ at) => memory().getFloat32(at, true),
  f64: (/** @type {number} */ at) => memory().getFloat64(at, true),
  text: (/** @type {number} */ at) => textAt(read.u32(at)),
  bytes: (/** @type {number} */ at) => new Uint8Array(memory().buffer, read.u32(at), read.u32(at + 4)).slice(),
  /** @type {<T>(names: T[]) => (at: number) => T} */
  oneOf: (names) => (at) => names[read.u32(at)],
  /** @type {<T>(size: number, item: (at: number) => T) => (at: number) => T[]} */
  list: (size, item) => (at) => Array.from({ length: read.u32(at + 4) }, (_, place) => item(read.u32(at) + size * place)),
  /** @type {<T>(item: (at: number) => T) => (at: number) => T | null} */
  optional: (item) => (at) => (read.u32(at) === 0 ? null : item(read.u32(at))),
};

/**
 * @param {boolean} isRight
 * @param {string} name
 * @param {string} wanted
 */
function demand(isRight, name, wanted) {
  if (!isRight) throw new TypeError(`\`${name}\` must be ${wanted}`);
}

/** @type {(least: number, most: number) => (value: number, name: string) => number} */
const whole = (least, most) => (value, name) => {
  demand(typeof value === "number", name, "a number");
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new TickwireError("badArgument", `\`${name}\` must be a whole number from ${least} to ${most}, and is ${value}`);
};

/** @type {(value: number, name: string) => number} */
const fraction = (value, name) => (demand(typeof value === "number", name, "a number"), value);

/** @type {(value: number | bigint, name: string) => bigint} */
function wide(value, name) {
  if (typeof value !== "bigint") return BigInt(whole(0, Number.MAX_SAFE_INTEGER)(value, name));
  if (BigInt.asUintN(64, value) === value) return value;
  throw new TickwireError("badArgument", `\`${name}\` must fit 64 bits with no sign, and is ${value}`);
}

/** Each checks an argument, and gives what the module takes for it. */
export const pass = {
  bool: (/** @type {boolean} */ value, /** @type {string} */ name) => (
    demand(typeof value === "boolean", name, "true or false"), Number(value)
  ),
  i32: whole(-(2 ** 31), 2 ** 31 - 1),
  u32: whole(0, 2 ** 32 - 1),
  u64: wide,
  tick: wide,
  f32: fraction,
  f64: fraction,
  /** @type {(value: string, name: string) => number} */
  text(value, name) {
    demand(typeof value === "string", name, "a string");
    if (value.includes("\0") || !value.isWellFormed()) {
      throw new TickwireError("badArgument", `\`${name}\` has a zero character or half a surrogate pair in it`);
    }
    const bytes = encoder.encode(value);
    const at = allocate(bytes.length + 1);
    new Uint8Array(memory().buffer).set(bytes, at);
    return at;
  },
  /** @type {(value: string, names: string[], name: string) => number} */
  oneOf: (value, names, name) => (demand(names.includes(value), name, `one of ${names.join(", ")}`), names.indexOf(value)),
  /** @type {(value: object, sort: Function, name: string) => number | undefined} */
  object: (value, sort, name) => (demand(value instanceof sort && handles.has(value), name, `a ${sort.name}`), handles.get(value)),
  /** @type {(value: unknown, size: number, writer: Writer, name: string) => number} */
  struct(value, size, writer, name) {
    const at = allocate(size);
    writer(at, value, name);
    return at;
  },
  /** @type {(value: unknown, writer: Writer, name: string) => number[]} */
  list(value, writer, name) {
    const at = pass.struct(value, 8, writer, name);
    return [read.u32(at), read.u32(at + 4)];
  },
};

/** @type {(at: number, ...words: number[]) => void} */
function putWords(at, ...words) {
  for (const [place, word] of words.entries()) memory().setUint32(at + 4 * place, word, true);
}

/** Each checks a value and puts it at an address, or makes a function that does. */
export const write = {
  /** @type {Writer} */
  bool: (at, value, name) => memory().setUint8(at, pass.bool(value, name)),
  /** @type {Writer} */
  u32: (at, value, name) => putWords(at, pass.u32(value, name)),
  /** @type {Writer} */
  u64: (at, value, name) => memory().setBigUint64(at, pass.u64(value, name), true),
  /** @type {Writer} */
  f32: (at, value, name) => memory().setFloat32(at, pass.f32(value, name), true),
  /** @type {Writer} */
  f64: (at, value, name) => memory().setFloat64(at, pass.f64(value, name), true),
  /** @type {Writer} */
  text: (at, value, name) => putWords(at, pass.text(value, name)),
  /** @type {Writer} */
  bytes(at, value, name) {
    demand(ArrayBuffer.isView(value) && Reflect.get(value, "BYTES_PER_ELEMENT") === 1, name, "a Uint8Array");
    const items = allocate(value.length);
    new Uint8Array(memory().buffer).set(value, items);
    putWords(at, items, value.length);
  },
  /** @type {(size: number, item: Writer) => Writer} */
  list: (size, item) => (at, value, name) => {
    demand(Array.isArray(value), name, "an array");
    const all = [...value];
    const items = allocate(size * all.length);
    for (const [place, one] of all.entries()) item(items + size * place, one, `${name}[${place}]`);
    putWords(at, items, all.length);
  },
  /** @type {(fields: Record<string, [number, Writer]>) => Writer} */
  struct: (fields) => (at, value, name) => {
    demand(typeof value === "object" && value !== null, name, "an object");
    const known = Object.keys(fields);
    for (const key of Object.keys(value)) demand(known.includes(key), `${name}.${key}`, `one of ${known.join(", ")}`);
    for (const [key, [offset, writer]] of Object.entries(fields)) {
      const field = value[key];
      if (field !== undefined) writer(at + offset, field, `${name}.${key}`);
    }
  },
};
