import { type Program, sampleOf } from "./program.js";
import { Roller as RollingRoller, type Unseeded } from "./rolling/roller.js";
import type { SampleOptions, Totals } from "./sample.js";

/**
 * A source of dice. Nobody can predict them, unless it has a seed. With a `key` of 32 bytes, only someone who has
 * the key can. A seed or a key gives the same dice as in Rust, in every release.
 */
export class Roller extends RollingRoller {
  /** The roller that had this `state`. */
  static override fromState(state: string): Roller {
    return new Roller(0).restore(state);
  }

  /** As `Program.sample`, with the dice of this roller. */
  sample<Big extends boolean = false>(
    what: string | Program,
    size: number,
    options?: Unseeded<SampleOptions<Big>>,
  ): Totals<Big> {
    return sampleOf(what, this.diceFor(options), size, options);
  }
}
