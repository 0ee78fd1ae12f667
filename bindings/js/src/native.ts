// The wasm module, and the little that is kept in it.
//
// Finalizers do not run inside a loop, so nothing here waits for one. A program is its text and settings, and the
// module only caches their compiled form. A roller is its state, which is lent to the module's one roller. So the
// module can be thrown away at any time, which is what mends it after a trap or an overflow of the stack.

import * as wasm from "native-glue";
import { wasmModule } from "native-module";
import { DiceError } from "./error.js";

/** What compiles to one program. */
export class Source {
  /** Its name in the module, or 0 while it is not there. */
  id = 0;
  /** About how many bytes it holds there. */
  weight = 0;

  constructor(
    readonly text: string,
    readonly settings: string,
  ) {}
}

/** What decides the next dice of one roller. It is stale while the module has it. */
export interface Dice {
  state: string;
}

/** The cache is bounded by weight, since a short text can expand to megabytes. */
const MAX_BYTES_CACHED = 16 << 20;
/** A text and its settings are each held twice, in UTF-16. */
const BYTES_PER_CHARACTER = 4;

const cache = new Map<string, Source>();
let cacheWeight = 0;
let lastId = 0;
let lender: Dice | undefined;
let isLoaded = false;

function load() {
  wasm.initSync({ module: wasmModule() });
  isLoaded = true;
}

function restart() {
  const owner = lender;
  lender = undefined;
  cache.forEach((source) => (source.id = 0));
  cache.clear();
  cacheWeight = 0;
  try {
    if (owner) owner.state = wasm.state();
  } finally {
    wasm.__wbg_reset_state();
  }
}

/** Every use of the module goes through here. */
export function call<T>(work: (module: typeof wasm) => T): T {
  if (!isLoaded) load();
  try {
    return work(wasm);
  } catch (thrown) {
    if (typeof thrown === "string") throw new DiceError(JSON.parse(thrown));
    // A call within this one has dealt with it.
    if (thrown instanceof DiceError) throw thrown;
    restart();
    if (thrown instanceof TypeError) throw thrown;
    throw new DiceError({ kind: "limit", message: "this needs more stack or memory than there is", cause: thrown });
  }
}

/** Within a call, the id of a program. It is compiled unless the module has it. */
export function idOf(source: Source): number {
  return source.id || cached(source.text, source.settings).id;
}

/** Within a call, the one source for this text and these settings. */
export function cached(text: string, settings: string): Source {
  const key = settings + text;
  let source = cache.get(key);
  if (source) return source;
  source = new Source(text, settings);
  lastId = (lastId % 2 ** 30) + 1;
  source.weight = wasm.compile(lastId, text, settings) + BYTES_PER_CHARACTER * key.length;
  source.id = lastId;
  cacheWeight += source.weight;
  if (cacheWeight > MAX_BYTES_CACHED) forgetOldest();
  cache.set(key, source);
  return source;
}

/** It makes room for many programs at once, since finding the oldest in a map is slow. */
function forgetOldest() {
  for (const [key, old] of cache) {
    if (cacheWeight <= 0.9 * MAX_BYTES_CACHED) break;
    wasm.forget(old.id);
    old.id = 0;
    cache.delete(key);
    cacheWeight -= old.weight;
  }
}

/** Within a call, has the module's roller go on from these dice. */
export function lend(dice: Dice) {
  if (lender === dice) return;
  if (lender) lender.state = wasm.state();
  wasm.set_state(dice.state);
  lender = dice;
}

let hidden: Dice | undefined;

/** Without a seed, the module needs the host's random bytes. */
export function checkCanRoll(seed: bigint | undefined) {
  if (seed === undefined && typeof globalThis.crypto?.getRandomValues !== "function") {
    throw new TypeError("this host has no global `crypto.getRandomValues`, so dice need a `seed` or a `key`");
  }
}

/** The dice of a seed, or with none, new dice that nobody can predict. */
export function newDice(seed: bigint | undefined): Dice {
  checkCanRoll(seed);
  return { state: call((module) => module.first_state(seed)) };
}

/** The dice of a seed, or with none, those that every such call shares. */
export function diceOf(seed: bigint | undefined): Dice {
  return seed === undefined ? (hidden ??= newDice(seed)) : newDice(seed);
}

/** A whole number as a `number`, if that is exact. */
export function exact(whole: bigint | string): number {
  const number = Number(whole);
  if (Number.isSafeInteger(number)) return number;
  throw new DiceError({ kind: "overflow", message: `a number cannot hold ${whole} exactly; ask for \`bigint: true\`` });
}

/** A total from the module. A fraction is always a number, since a `bigint` cannot hold one. */
export function totalFrom(total: bigint | number | string, isBig: boolean | undefined): number | bigint {
  if (typeof total === "number" || (typeof total === "string" && total.includes("."))) return Number(total);
  return isBig ? BigInt(total) : exact(total);
}

/** Reads the module's JSON, in which an integer that is too large for a number is marked. */
export function parse<T>(json: string, allowsBigint = false): T {
  if (!json.includes('{"$big":"')) return JSON.parse(json);
  return JSON.parse(json, (_, value) => (value?.$big ? (allowsBigint ? BigInt : exact)(value.$big) : value));
}
