// What a roller can do in both entries of the package.

import { HIDDEN, type Hidden, hide } from "../hidden.js";
import { call, type Dice, lend, newDice } from "../native.js";
import { type Options, refuseOptions, seedOf, type Total } from "../options.js";
import { type Reply, type ReplyOptions, replyWith } from "../reply.js";
import { type Roll, rolled } from "../roll.js";
import { type Program, sourceOf, totalOf } from "./program.js";

export type Unseeded<T> = Omit<T, "seed">;

const KEY_BYTES = 32;

/**
 * A source of dice. Nobody can predict them, unless it has a seed. With a `key` of 32 bytes, only someone who has
 * the key can. A seed or a key gives the same dice as in Rust, in every release.
 */
export class Roller {
  /** @internal */
  [HIDDEN]: Hidden<Dice>;

  constructor(origin?: number | bigint | { key: Uint8Array }) {
    if (typeof origin !== "object" || origin === null) {
      this[HIDDEN] = hide(newDice(seedOf({ seed: origin })));
      return;
    }
    const { key, ...others } = origin;
    const isKey = ArrayBuffer.isView(key) && key.length === KEY_BYTES && key.byteLength === KEY_BYTES;
    if (!isKey || Object.keys(others).length > 0) {
      throw new TypeError(`a roller takes a seed, or else \`{ key }\` with a Uint8Array of ${KEY_BYTES} bytes`);
    }
    this[HIDDEN] = hide({ state: call((module) => module.state_of_key(key)) });
  }

  /** @internal Its own dice, which a call cannot replace with a seed. */
  protected diceFor(options: object | undefined): Dice {
    refuseOptions(options, ["seed"], "a `Roller` gets its seed when it is made");
    return this[HIDDEN]();
  }

  /** The roller that had this `state`. */
  static fromState(state: string): Roller {
    return new Roller(0).restore(state);
  }

  /** @internal */
  protected restore(state: string): this {
    const dice = { state: String(state) };
    call(() => lend(dice));
    this[HIDDEN] = hide(dice);
    return this;
  }

  /** All that decides the next dice, as text that any later release restores. Keep it from the players. */
  get state(): string {
    return call((module) => (lend(this[HIDDEN]()), module.state()));
  }

  /** Its `state`, so that a save game keeps its dice. */
  toJSON(): string {
    return this.state;
  }

  /** Rolls a text or a program once, and keeps every die. */
  roll<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Roll<Big> {
    return rolled(sourceOf(what, options), this.diceFor(options), "random", options?.bigint);
  }

  /** Rolls with each die at its lowest face. Dice that explosions add stay random. */
  rollMin<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Roll<Big> {
    return rolled(sourceOf(what, options), this.diceFor(options), "min", options?.bigint);
  }

  /** Rolls with each die at its highest face. */
  rollMax<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Roll<Big> {
    return rolled(sourceOf(what, options), this.diceFor(options), "max", options?.bigint);
  }

  /** Rolls once, for the total alone. */
  total<Big extends boolean = false>(what: string | Program, options?: Unseeded<Options<Big>>): Total<Big> {
    return totalOf(sourceOf(what, options), this.diceFor(options), options?.bigint);
  }

  /** As the function `reply`, with the dice of this roller. */
  reply(message: string, options?: Unseeded<ReplyOptions>): Reply {
    return replyWith(this.diceFor(options), message, options);
  }
}
