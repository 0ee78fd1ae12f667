import { call, checkCanRoll, parse } from "./native.js";
import { checkIsRecord, combined, type Options, type Param, seedOf, textOf, unsigned, wellFormed } from "./options.js";

export type View = "exactly" | "atLeast" | "atMost";

/** What is asked of some results. Each view, as a key, asks for the chances of some totals or words. */
export interface Layout extends Partial<Record<View, Param | readonly Param[]>> {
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
}

/** What is to be worked out for some expressions, and what is asked of the results. */
export interface Question extends Omit<Options, "bigint">, Layout {
  /** A text of definitions and named rolls, which come after the other series. */
  sheet?: string;
  /** A program of AnyDice, whose outputs come last. */
  anydice?: string;
  /** The values of up to three parameters. */
  sweep?: Readonly<Record<string, readonly Param[]>>;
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

/** It is told how many results are done, and of how many. */
export type Progress = (done: number, all: number) => void;

/** Compares expressions, as the command `dist` does, or as `sim` does if `rolls` is given. */
export function report(series: string | readonly Series[], question: Question = {}): Report {
  workOut(0, series, question);
  return parse(
    call((module) => module.report()),
    true,
  );
}

const texts = (name: string, values: Param | readonly Param[] = []) => [values].flat().map((it) => textOf(name, it));

/** @internal A request of the module, as JSON, and whatever options are no part of a layout. */
export function requestOf<Given extends Layout>(given: Given, more: object = {}): [string, Omit<Given, keyof Layout>] {
  checkIsRecord("the question", given);
  const { exactly, atLeast, atMost, reach, names, view, order, field, best, against, title, labels, ...rest } = given;
  const chances = Object.entries({ atLeast, atMost, exactly }).flatMap(([name, targets]) =>
    texts(name, targets).map((target) => [name, target]),
  );
  const request = { chances, reach: reach?.toString(), names, view, order, field, best, against, title, labels };
  const json = JSON.stringify({ ...request, ...more }, (_, it) => (typeof it === "string" ? wellFormed(it) : it));
  return [json, rest];
}

/** @internal Has the module work out the results, and keep them as `key`. */
export function workOut(key: number, series: string | readonly Series[], question: Question, progress?: Progress) {
  checkIsRecord("the question", question);
  const { sweep = {}, rolls, sheet, anydice, fractions, choices, simulated, ...rest } = question;
  checkIsRecord("`sweep`", sweep);
  const [request, settings] = requestOf(rest, {
    series: (typeof series === "string" ? [series] : series).map((it) => (typeof it === "string" ? ["", it] : it)),
    sweeps: Object.entries(sweep).map(([name, values]) => [name, texts(name, values)]),
    ...{ sheet, anydice, fractions, choices, simulated },
  });
  const [plainSettings, seed] = [combined("{}", settings), seedOf(settings)];
  const count = rolls === undefined ? undefined : unsigned("the rolls", rolls);
  if (count !== undefined) checkCanRoll(seed);
  call((module) => module.work_out(key, request, plainSettings, count, seed, progress ?? (() => {})));
}
