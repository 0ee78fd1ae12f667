// The dice that `Parser` finds.

import { type Description, Modified } from "./modified.js";
import type { Modifier } from "./modifiers.js";
import type { RollResults } from "./results.js";

type Modifiers = readonly Modifier[] | null;

export class StandardDice extends Modified<RollResults> {
  readonly name: string = "standard";
  readonly min: number;
  readonly max: number;

  constructor(
    readonly sides: number | string,
    readonly qty = 1,
    modifiers: Modifiers = null,
    min: number | null = null,
    max: number | null = null,
    description: Description | null = null,
  ) {
    super(modifiers, description);
    this.min = min ?? 1;
    this.max = max ?? Number(sides);
  }

  /** Halfway between the lowest and the highest face of one die. */
  get average(): number {
    return (this.min + this.max) / 2;
  }

  protected get bare(): string {
    return `${this.qty}d${this.sides}`;
  }

  toJSON(): object {
    const { description, average, max, min, modifiers, name, notation, qty, sides } = this;
    return { description, average, max, min, modifiers, name, notation, qty, sides, type: "die" };
  }
}

export class PercentileDice extends StandardDice {
  override readonly name = "percentile";

  constructor(qty = 1, modifiers: Modifiers = null, sidesAsNumber = false, description: Description | null = null) {
    super(sidesAsNumber ? 100 : "%", qty, modifiers, 1, 100, description);
  }
}

export class FudgeDice extends StandardDice {
  override readonly name = "fudge";

  constructor(
    readonly nonBlanks = 2,
    qty = 1,
    modifiers: Modifiers = null,
    description: Description | null = null,
  ) {
    super(`F.${nonBlanks}`, qty, modifiers, -1, 1, description);
  }
}
