import { call, type Dice, lend, newDice } from "./native.js";
import { type Options, refuseOptions, seedOf, type Total } from "./options.js";
import { type Program, sampleOf, sourceOf, totalOf } from "./program.js";
import { Roll } from "./roll.js";
import type { SampleOptions, Totals } from "./sample.js";

type Unseeded<T> = Omit<T, "seed">;

const KEY_BYTES = 32;

/**
 * A source of dice. Nobody can predict them, unless it has a seed. With a `key` of 32 bytes, only someone who has
 * the key can. A seed or a key gives the same dice as in Rust, in every release.
 */
export class Roller {
  #dice: Dice;

  constructor(origin?: number | bigint | { key: Uint8Array }) {
    if (typeof origin !== "object" || origin === null) {
      this.#dice = newDice(seedOf({ seed: origin }));
      return;
    }
    const { key, ...others } = origin;
    const isKey = ArrayBuffer.isView(key) && key.length === KEY_BYTES && key.byteLength === KEY_BYTES;
    if (!isKey || Object.keys(others).length > 0) {
      throw new TypeError(`a roller takes a seed, or else \`{ key }\` with a Uint8Array of ${KEY_BYTES} bytes`);
    }
    this.#dice = { state: call((module) => module.state_of_key(key)) };
  }

  /** Its own dice, which a call cannot replace with a seed. */
  #diceFor(options: object | undefined): Dice {
    refuseOptions(options, ["seed"], "a `Roller` gets its seed when it is made");
    return this.#dice;
  }

  /** The roller that had this `state`. */
  static fromState(state: string): Roller {
    const [roller, dice] = [new Roller(0), { state: String(state) }];
    call(() => lend(dice));
    roller.#dice = dice;
    return roller;
  }

  /** All that decides the next dice, as text that any later release restores. Keep it from the players. */
  get state(): string {
    return call((module) => (lend(this.#dice), module.state()));
  }

  /** Its `state`, so that a save game keeps its dice. */
  toJSON(): string {
    return this.state;
  }

  /** Rolls a text or a program once, and keeps every die. */
  roll<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Roll<Big> {
    return new Roll(sourceOf(what, options), this.#diceFor(options), "random", options?.bigint);
  }

  /** Rolls with each die at its lowest face. Dice that explosions add stay random. */
  rollMin<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Roll<Big> {
    return new Roll(sourceOf(what, options), this.#diceFor(options), "min", options?.bigint);
  }

  /** Rolls with each die at its highest face. */
  rollMax<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Roll<Big> {
    return new Roll(sourceOf(what, options), this.#diceFor(options), "max", options?.bigint);
  }

  /** Rolls once, for the total alone. */
  total<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Total<Big> {
    return totalOf(sourceOf(what, options), this.#diceFor(options), options?.bigint);
  }

  /** As `Program.sample`, with the dice of this roller. */
  sample<Big extends boolean = false>(
    what: string | Program,
    size: number,
    options?: Unseeded<SampleOptions<Big>>,
  ): Totals<Big> {
    return sampleOf(what, this.#diceFor(options), size, options);
  }
}
