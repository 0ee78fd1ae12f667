import { call, parse } from "./native.js";
import type { Outcome, Warning } from "./outcome.js";

/** The questions that odds and simulations both answer. */
export interface Chances<Chance> {
  between(low: number, high: number): Chance;
  exactly(total: number): Chance;
  atLeast(total: number): Chance;
  atMost(total: number): Chance;
}

/** A word has no place among the totals, and would be read as none of them or as the first. */
function checkTotals(...totals: unknown[]) {
  if (totals.some((total) => !["number", "bigint"].includes(typeof total) || Number.isNaN(total))) {
    throw new TypeError("a total must be a number; for the chance of a word, see `outcomes`");
  }
}

abstract class Answer<Chance> implements Chances<Chance> {
  /** The mean total. */
  declare readonly mean: number;
  /** The variance of the total. */
  declare readonly variance: number;
  /** Each whole outcome, such as a word or a record, with its chance or its count. It is `null` for plain totals. */
  declare readonly outcomes: [Outcome, number][] | null;

  /** The standard deviation of the total. */
  get deviation(): number {
    return Math.sqrt(this.variance);
  }

  /** The chance of a total from `low` to `high`, with both ends. */
  abstract between(low: number, high: number): Chance;

  exactly(total: number): Chance {
    return this.between(total, total);
  }

  atLeast(total: number): Chance {
    return this.between(total, Infinity);
  }

  atMost(total: number): Chance {
    return this.between(-Infinity, total);
  }
}

/** The exact odds of a program. */
export class Odds extends Answer<number> {
  /** The chance of each total, in ascending order. */
  readonly pmf: Map<number, number>;
  /** The chance that was cut off, where the rolls can go on for ever. */
  declare readonly tail: number;
  /** Whether that tail is too light to move the mean. */
  declare readonly meanIsSure: boolean;
  /** The warnings of the program, and one if its totals lose a fraction. */
  declare readonly warnings: Warning[];

  /** @internal */
  constructor({ totals, ...fields }: { totals: [number, number][] }) {
    super();
    this.pmf = new Map(totals);
    Object.assign(this, fields);
  }

  between(low: number, high: number): number {
    checkTotals(low, high);
    let sum = 0;
    for (const [total, chance] of this.pmf) if (total >= low && total <= high) sum += chance;
    return Math.min(sum, 1);
  }

  /** Its fields, with the `pmf` as pairs, since JSON has no maps. */
  toJSON(): object {
    return { ...this, pmf: [...this.pmf] };
  }
}

/** A chance from a simulation, with its 95% interval. */
export interface Estimate {
  chance: number;
  low: number;
  high: number;
}

/** The counts of many rolls. Its `outcomes` are also `null` if there were too many different ones to keep. */
export class Simulation extends Answer<Estimate> {
  /** How often each total was rolled. Where `binWidth` is over 1, each key is the start of a bin. */
  readonly histogram: Map<number, number>;
  declare readonly binWidth: number;
  /** How many rolls it holds. */
  declare readonly count: number;
  /** The 95% interval of the mean. */
  declare readonly meanInterval: [number, number];
  /** One line of a result file, which the command reads. */
  declare readonly saved: string;

  /** @internal */
  constructor({ totals, ...fields }: { totals: [number, number][] }) {
    super();
    this.histogram = new Map(totals);
    Object.assign(this, fields);
  }

  between(low: number, high: number): Estimate {
    checkTotals(low, high);
    return parse(call((module) => module.estimate_within(this.saved, low, high)));
  }

  /** Its fields, with the `histogram` as pairs, since JSON has no maps. */
  toJSON(): object {
    return { ...this, histogram: [...this.histogram] };
  }

  /** The chance of each of some things that were `seen` so many times. */
  estimates(seen: readonly number[]): Estimate[] {
    const counts = Float64Array.from(seen);
    return parse(call((module) => module.estimates(this.saved, counts)));
  }
}
