import { HIDDEN, type Hidden, hide } from "./hidden.js";
import { call, diceOf, exact, lend, parse } from "./native.js";
import { seedOf } from "./options.js";
import type { Outcome, Warning } from "./outcome.js";
import { checkSize } from "./sample.js";

/** The questions that odds and simulations both answer. */
export interface Chances<Chance> {
  between(low: number, high: number): Chance;
  exactly(total: number | string): Chance;
  atLeast(total: number): Chance;
  atMost(total: number): Chance;
  chance(outcome: Outcome): Chance;
}

/** The chances that one total is above, equal to and below another. */
export interface Contest {
  beats: number;
  ties: number;
  loses: number;
}

type Load = (key: number) => string;

let lastKey = 0;

/** The module answers every question. It keeps only its latest answers, so each knows how to `load` itself again. */
abstract class Answer<Chance> implements Chances<Chance> {
  /** The mean total. It is `null` for words, and where a tail that was cut off may have changed it. */
  declare readonly mean: number | null;
  /** The variance of the total, likewise. */
  declare readonly variance: number | null;
  /** The standard deviation of the total, likewise. */
  declare readonly deviation: number | null;
  /** Each whole outcome, such as a word or a record, with its chance or its count. It is `null` for plain totals. */
  declare readonly outcomes: [Outcome, number][] | null;
  /** @internal */
  declare readonly [HIDDEN]: Hidden<{ key: number; load: Load; isBig: boolean | undefined }>;

  /** @internal The weight of each total goes in the field `totalsName`. */
  constructor(load: Load, totalsName: string, isBig: boolean | undefined) {
    const key = (lastKey = (lastKey % 2 ** 30) + 1);
    // It is left out of comparisons and of copies by spreading, which are about the figures.
    Object.defineProperty(this, HIDDEN, { value: hide({ key, load, isBig }) });
    const json = call(() => load(key));
    const { totals, ...fields } = parse<{ totals: [number, number][] }>(json, isBig);
    Object.assign(this, fields, { [totalsName]: new Map(totals) });
  }

  /** @internal Has the module keep it as its latest answer. */
  protected kept(): number {
    const { key, load } = this[HIDDEN]();
    return call((module) => (module.has_answer(key) || load(key), key));
  }

  /** @internal */
  protected ask<T>(query: object): T {
    this.kept();
    const json = JSON.stringify(query, (_, value) => (typeof value === "bigint" ? Number(value) : value));
    const answer = call((module) => module.ask(json));
    return parse(answer, this[HIDDEN]().isBig);
  }

  /** The chance of a total from `low` to `high`, with both ends. */
  between(low: number, high: number): Chance {
    if ([low, high].some((total) => !["number", "bigint"].includes(typeof total) || Number.isNaN(total))) {
      throw new TypeError("a total must be a number; a `report` with an `order` can rank words");
    }
    return this.ask({ between: [String(low), String(high)] });
  }

  /** The chance of a total or a word. */
  exactly(total: number | string): Chance {
    return typeof total === "string" ? this.chance(total) : this.between(total, total);
  }

  atLeast(total: number): Chance {
    return this.between(total, Infinity);
  }

  atMost(total: number): Chance {
    return this.between(-Infinity, total);
  }

  /** The chance of one outcome. Of a record, only the fields that are given must match. */
  chance(outcome: Outcome): Chance {
    return this.ask({ chance: outcome ?? null });
  }

  /** The lowest total that `percent` in a hundred rolls do not pass. It is `null` if a simulation's bin hides it. */
  percentile(percent: number): number | null {
    return this.ask({ percentile: percent });
  }
}

/** The exact odds of a program. */
export class Odds extends Answer<number> {
  /** The chance of each total, in ascending order. */
  declare readonly pmf: Map<number, number>;
  /** The chance that was cut off, where the rolls can go on for ever. */
  declare readonly tail: number;
  /** Whether that tail is too light to move the mean. */
  declare readonly meanIsSure: boolean;
  /** The chance that the tests of `given` hold, or `null` if there are none. */
  declare readonly given: number | null;
  /** The warnings of the program. */
  declare readonly warnings: Warning[];

  /** @internal */
  constructor(load: Load, isBig: boolean | undefined) {
    super(load, "pmf", isBig);
  }

  /** So many totals, which are drawn from these odds with no dice being rolled. */
  sample(size: number, options?: { seed?: number | bigint }): number[] {
    checkSize(size);
    const dice = diceOf(seedOf(options));
    this.kept();
    return Array.from(
      call((module) => (lend(dice), module.sample_odds(size))),
      (total) => exact(total),
    );
  }

  /** How this total stands against that of an independent `other` roll. */
  against(other: Odds): Contest {
    return this.ask({ against: other.kept() });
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
  declare readonly histogram: Map<number, number>;
  declare readonly binWidth: number;
  /** The mean of the rolls. It is `NaN` for words. */
  declare readonly mean: number;
  /** How many rolls it holds. */
  declare readonly count: number;
  /** The 95% interval of the mean. */
  declare readonly meanInterval: [number, number] | null;

  /** Reads one line of a result file, such as the `saved` of another. */
  constructor(
    readonly saved: string,
    options?: { bigint?: boolean },
  ) {
    super((key) => call((module) => module.load_simulation(String(saved), key)), "histogram", options?.bigint);
    this.mean ??= NaN;
  }

  /** Its fields, with the `histogram` as pairs, since JSON has no maps. */
  toJSON(): object {
    return { ...this, histogram: [...this.histogram] };
  }
}

/** Joins shards into exactly the result of one run. A missing shard is an error, unless `partial` is true. */
export function merge(parts: Iterable<Simulation>, options?: { partial?: boolean; bigint?: boolean }): Simulation {
  const lines = Array.from(parts, (part) => String(part.saved));
  const merged = call((module) => module.merge(lines, options?.partial ?? false));
  return new Simulation(merged, options);
}
