import { HIDDEN } from "./hidden.js";
import { call, checkCanRoll, type Dice, diceOf, idOf, parse } from "./native.js";
import { Odds, Simulation } from "./odds.js";
import { checkIsRecord, type Options, seedOf, type Settings, unsigned } from "./options.js";
import type { Outcome } from "./outcome.js";
import { Program as RollingProgram, sourceOf, sourceToKeep } from "./rolling/program.js";
import { arrayFor, fill, outcomeColumns, type SampleOptions, split, type Totals } from "./sample.js";
import type { Choice } from "./strategy.js";

/** The lowest and highest totals, with `null` where there is no end. Unless `exact`, the totals only lie within them. */
export interface Bounds {
  min: number | null;
  max: number | null;
  exact: boolean;
}

/** A mean. Unless it is `exact` it is an estimate, and there may be no true mean. */
export interface Average {
  value: number;
  exact: boolean;
  /** The 95% interval of an estimate that was made by rolling. */
  interval?: [number, number];
}

/** The chance of an outcome, in lowest terms. */
export interface Fraction {
  outcome: Outcome;
  numerator: bigint;
  denominator: bigint;
}

/** @internal */
export function sampleOf<Big extends boolean>(
  what: string | RollingProgram,
  dice: Dice,
  size: number,
  options: SampleOptions<Big> = {},
): Totals<Big> {
  checkIsRecord("the options", options);
  const { params, out, ...settings } = options;
  const [fixed, columns] = split(params);
  const program = new Program(sourceOf(what, { ...settings, params: fixed }));
  const open = program.openParams;
  const missing = columns.size > 0 && open.find((name) => !columns.has(name));
  const extra = [...columns.keys()].find((name) => !open.includes(name));
  if (missing) throw new TypeError(`\`@${missing}\` has no value`);
  if (extra !== undefined) throw new TypeError(`\`@${extra}\` is given an array, but is not an open parameter`);
  const totals = arrayFor(size, out, settings.bigint);
  const values = open.map((name) => columns.get(name)).filter((column) => column !== undefined);
  fill(program[HIDDEN]().source, dice, totals, values);
  // Open parameters hide the shape of the result until they have values.
  const firstRow = Object.fromEntries(values.map((column, place) => [open[place], column[0]]));
  if (size > 0 && !(values.length > 0 ? program.bind({ params: firstRow }) : program).hasPlainTotal) {
    throw new TypeError("this result is a word, a list or a record, so `columns` is what samples it");
  }
  return totals as Totals<Big>;
}

/** Compiles `text`. A parameter that is given no value stays open, and gets one at each call. */
export function compile(text: string | Program, settings?: Settings): Program {
  return new Program(sourceToKeep(text, settings));
}

/** Compiled text, which can also be sampled and analysed. */
export class Program extends RollingProgram {
  /** The totals of many rolls, as a `Float64Array`, or with `bigint` as a `BigInt64Array`. */
  sample<Big extends boolean = false>(size: number, options?: SampleOptions<Big>): Totals<Big> {
    return sampleOf(this, diceOf(seedOf(options)), size, options);
  }

  /** The whole outcomes of many rolls: an array for each field of a record, or else one named `outcome`. */
  columns(size: number, options?: Options<boolean>): Record<string, Outcome[]> {
    return outcomeColumns(sourceOf(this, options), diceOf(seedOf(options)), size, options?.bigint);
  }

  /** The lowest and highest totals. */
  bounds(options?: Options<boolean>): Bounds {
    return this.ask("bounds", options);
  }

  /** The true mean total. It is `null` for words, and where there is only an `estimate`. */
  average(settings?: Settings): number | null {
    const average = this.estimate(settings);
    return average?.exact ? average.value : null;
  }

  /** The mean total, which is estimated from many rolls where the exact odds would pass the budget. */
  estimate(settings?: Settings): Average | null {
    return this.ask("average", settings);
  }

  /** The exact odds. */
  odds(options?: Options<boolean>): Odds {
    const source = sourceOf(this, options);
    return new Odds((key) => call((module) => module.odds(idOf(source), key)), options?.bigint);
  }

  /** The exact odds as fractions. It is an error if the rolls can go on for ever. */
  fractions(options?: Options<boolean>): Fraction[] {
    return this.ask<[Outcome, string, string][]>("fractions", options).map(([outcome, above, below]) => ({
      outcome,
      numerator: BigInt(above),
      denominator: BigInt(below),
    }));
  }

  /** Best play at each `choose` and `rival`. */
  strategy(options?: Options<boolean>): Choice[] {
    return this.ask("strategy", options);
  }

  /** Counts many rolls, in memory that does not grow with their number. `merge` joins the parts of `shard`. */
  simulate(rolls: number, options: Options<boolean> & { shard?: [index: number, parts: number] } = {}): Simulation {
    checkIsRecord("the options", options);
    const { shard = [], ...others } = options;
    const [source, count, seed] = [sourceOf(this, others), unsigned("the rolls", rolls), seedOf(others)];
    checkCanRoll(seed);
    const saved = call((module) => module.simulate(idOf(source), count, seed, Uint32Array.from(shard)));
    return new Simulation(saved, others);
  }

  private ask<T>(question: "bounds" | "average" | "fractions" | "strategy", options: Options<boolean> | undefined): T {
    const source = sourceOf(this, options);
    const json = call((module) => module[question](idOf(source)));
    return parse(json, options?.bigint);
  }
}
