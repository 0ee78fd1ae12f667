import { call, checkCanRoll, parse } from "./native.js";
import { checkIsRecord, combined, type Options, type Param, seedOf, textOf, wellFormed } from "./options.js";

export type View = "exactly" | "atLeast" | "atMost";

/** What is wanted of some expressions. Each view, as a key, asks for the chances of some totals or words. */
export interface Question extends Omit<Options, "bigint">, Partial<Record<View, Param | readonly Param[]>> {
  /** The values of up to two parameters. */
  sweep?: Readonly<Record<string, readonly Param[]>>;
  /** Words for ranges of totals. */
  names?: readonly (readonly [low: number, high: number, name: string])[];
  /** That one chance, for every total. */
  view?: View;
  fractions?: boolean;
  /** Simulates this many rolls of each, in place of exact odds. */
  rolls?: number;
}

/** An answer, in each of the command's formats. */
export interface Report {
  text: string;
  csv: string;
  /** One line for each result. */
  json: string;
  svg: string | null;
  /** The warnings, and the failures of results that are missing. */
  notices: string[];
}

type Series = string | readonly [name: string, text: string];

/** Compares expressions, as the command `dist` does, or as `sim` does if `rolls` is given. */
export function report(series: string | readonly Series[], question: Question = {}): Report {
  checkIsRecord("the question", question);
  const { sweep = {}, names = [], view, fractions = false, rolls, exactly, atLeast, atMost, ...settings } = question;
  checkIsRecord("`sweep`", sweep);
  const texts = (name: string, values: Param | readonly Param[] = []) => [values].flat().map((it) => textOf(name, it));
  const asked = JSON.stringify({
    series: (typeof series === "string" ? [series] : series).map((it) =>
      (typeof it === "string" ? ["", it] : it).map(wellFormed),
    ),
    sweeps: Object.entries(sweep).map(([name, values]) => [name, texts(name, values)]),
    chances: Object.entries({ atLeast, atMost, exactly }).flatMap(([name, targets]) =>
      texts(name, targets).map((target) => [name, target]),
    ),
    ...{ names, view, fractions, rolls },
  });
  const [json, seed] = [combined("{}", settings), seedOf(settings)];
  if (rolls !== undefined) checkCanRoll(seed);
  return parse(call((module) => module.report(asked, json, seed)));
}
