import { call, parse } from "./native.js";
import { Odds } from "./odds.js";
import { checkIsRecord, combined, type Limits, refuseOptions } from "./options.js";
import type { Warning } from "./outcome.js";
import { type Question, report, type Report } from "./report.js";

/** What an AnyDice program gave. */
export interface AnyDice {
  /** In the order in which the program gave them. The empty die has no odds. */
  outputs: { name: string; odds: Odds | null }[];
  /** Where the results were cut short, or where the site's answer may differ. */
  warnings: Warning[];
  /** The outputs side by side. */
  report(question?: Question): Report;
}

type Chances = [total: number | bigint, chance: number][];

/** Runs a program of AnyDice. A mistake in it throws a `DiceError`. */
export function anydice(text: string, options: { limits?: Limits; bigint?: boolean } = {}): AnyDice {
  if (typeof text !== "string") throw new TypeError("a program must be text");
  checkIsRecord("the options", options);
  refuseOptions(options, ["dialect", "rules", "params", "advantage", "critical", "seed"], "it is not part of AnyDice");
  const settings = combined("{}", options);
  const json = call((module) => module.anydice(text, settings));
  const [outputs, warnings] = parse<[[string, Chances | null][], Warning[]]>(json, options.bigint);
  return {
    outputs: outputs.map(([name, chances]) => ({ name, odds: chances && oddsOf(chances, options.bigint) })),
    warnings,
    report: (question) => report([], { limits: options.limits, ...question, anydice: text }),
  };
}

function oddsOf(chances: Chances, isBig: boolean | undefined): Odds {
  const totals = BigInt64Array.from(chances, ([total]) => BigInt(total));
  const weights = Float64Array.from(chances, ([, chance]) => chance);
  return new Odds((key) => call((module) => module.odds_of_output(totals, weights, key)), isBig);
}

/** Whether `text` has a statement of AnyDice, and so is a program for `anydice`. */
export function isAnyDice(text: string): boolean {
  return call((module) => module.is_anydice(String(text)));
}
