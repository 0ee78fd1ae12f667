import { call, checkCanRoll, parse } from "./native.js";
import { checkIsRecord, combined, type Options, type Param, seedOf, textOf, unsigned, wellFormed } from "./options.js";

export type View = "exactly" | "atLeast" | "atMost";

/** What is wanted of some expressions. Each view, as a key, asks for the chances of some totals or words. */
export interface Question extends Omit<Options, "bigint">, Partial<Record<View, Param | readonly Param[]>> {
  /** A text of definitions and named rolls, which come after the other series. */
  sheet?: string;
  /** A program of AnyDice, whose outputs come last. */
  anydice?: string;
  /** The values of up to three parameters. */
  sweep?: Readonly<Record<string, readonly Param[]>>;
  /** Words for ranges of totals. */
  names?: readonly (readonly [low: number, high: number, name: string])[];
  /** That one chance, for every total. */
  view?: View;
  /** The words from lowest to highest. */
  order?: readonly string[];
  /** The field of a record that is reported. */
  field?: string;
  /** The figure that a sweep is to reach, such as `"90%"` or `7.5`. */
  reach?: number | string;
  best?: "highest" | "lowest";
  /** The name of the series that the others are given as shares of. */
  against?: string;
  title?: string;
  /** What headings and axes call a parameter, a field, `mean` or `total`. */
  labels?: Readonly<Record<string, string>>;
  fractions?: boolean;
  /** Shows best play, in place of the table of totals. */
  choices?: boolean;
  /** Simulates this many rolls of each, in place of exact odds. */
  rolls?: number;
  /** The indexes of the only series that are simulated. */
  simulated?: readonly number[];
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

export type Series = string | readonly [name: string, text: string];

/** Compares expressions, as the command `dist` does, or as `sim` does if `rolls` is given. */
export function report(series: string | readonly Series[], question: Question = {}): Report {
  return answer("report", series, question);
}

/** @internal */
export function answer<T>(form: "report" | "tables", series: string | readonly Series[], question: Question): T {
  checkIsRecord("the question", question);
  const { sweep = {}, exactly, atLeast, atMost, reach, rolls, ...rest } = question;
  const {
    sheet,
    anydice,
    names,
    view,
    order,
    field,
    best,
    against,
    title,
    labels,
    fractions,
    choices,
    simulated,
    ...settings
  } = rest;
  checkIsRecord("`sweep`", sweep);
  const texts = (name: string, values: Param | readonly Param[] = []) => [values].flat().map((it) => textOf(name, it));
  const request = {
    series: (typeof series === "string" ? [series] : series).map((it) => (typeof it === "string" ? ["", it] : it)),
    sweeps: Object.entries(sweep).map(([name, values]) => [name, texts(name, values)]),
    chances: Object.entries({ atLeast, atMost, exactly }).flatMap(([name, targets]) =>
      texts(name, targets).map((target) => [name, target]),
    ),
    reach: reach?.toString(),
    ...{ sheet, anydice, names, view, order, field, best, against, title, labels, fractions, choices, simulated },
  };
  const json = JSON.stringify(request, (_, value) => (typeof value === "string" ? wellFormed(value) : value));
  const [plainSettings, seed] = [combined("{}", settings), seedOf(settings)];
  const count = rolls === undefined ? undefined : unsigned("the rolls", rolls);
  if (count !== undefined) checkCanRoll(seed);
  const answered = call((module) => module[form](json, plainSettings, count, seed));
  return parse(answered, true);
}
