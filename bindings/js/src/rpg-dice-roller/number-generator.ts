import { integer, MersenneTwister19937, real } from "random-js";

/** Where the dice come from: anything that gives 32 random bits at a call, as the engines of random-js do. */
export interface Engine {
  next(): number;
  /** The lowest and highest number that is being drawn. */
  range?: number[];
}

export interface SeededEngine extends Engine {
  discard(count: number): SeededEngine;
  getUseCount(): number;
}

const unpredictable = (): Engine => ({ next: () => crypto.getRandomValues(new Int32Array(1))[0] });

export const engines = {
  // These three roll dicevm's usual dice, which are cryptographic.
  nativeMath: unpredictable(),
  nodeCrypto: unpredictable(),
  browserCrypto: unpredictable(),
  min: { next: () => 0 } as Engine,
  max: {
    range: [0, 0],
    next() {
      return this.range[1] - this.range[0];
    },
  },
  /** A seed gives the dice that it gives in rpg-dice-roller. */
  MersenneTwister19937: MersenneTwister19937 as {
    seed(seed: number): SeededEngine;
    seedWithArray(seeds: ArrayLike<number>): SeededEngine;
    autoSeed(): SeededEngine;
  },
};

let current = engines.nativeMath;

export const generator = {
  get engine(): Engine {
    return current;
  },

  /** `null` restores the default. */
  set engine(engine: Engine | null | undefined) {
    if (engine && typeof engine.next !== "function") throw new TypeError("an engine needs a method `next()`");
    current = engine || engines.nativeMath;
  },

  /** A whole number from `min` to `max`, with both ends. */
  integer(min: number, max: number): number {
    Reflect.set(current, "range", [min, max]);
    return integer(min, max)(current);
  },

  real(min: number, max: number, isInclusive = false): number {
    Reflect.set(current, "range", [min, max]);
    return real(min, max, isInclusive)(current);
  },
};
