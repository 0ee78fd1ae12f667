import { type Program, type Roll, Roller } from "dicevm";

/** Where the dice come from. */
export interface Engine {
  roll(program: Program): Roll;
}

/** These are dicevm's usual dice, which are cryptographic. */
const shared: Engine = { roll: (program) => program.roll() };

export const engines = {
  nativeMath: shared,
  nodeCrypto: shared,
  browserCrypto: shared,
  min: { roll: (program) => new Roller().rollMin(program) } as Engine,
  max: { roll: (program) => new Roller().rollMax(program) } as Engine,
  /** A seed fixes the dice, but they are dicevm's. */
  MersenneTwister19937: {
    seed: (seed: number): Engine => new Roller(BigInt.asUintN(64, BigInt(seed))),
    autoSeed: (): Engine => new Roller(),
  },
};

let current = shared;

export const generator = {
  get engine(): Engine {
    return current;
  },

  /** `null` restores the default. */
  set engine(engine: Engine | null | undefined) {
    if (engine && typeof engine.roll !== "function") {
      throw new TypeError("an engine with only `next()` cannot roll these dice; use one of `NumberGenerator.engines`");
    }
    current = engine || shared;
  },
};
