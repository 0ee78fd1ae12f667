// Reports as data, for a page that shows them in its own way.

import type { InRules, Span } from "./error.js";
import { HIDDEN, type Hidden, hide } from "./hidden.js";
import { call, checkCanRoll, parse } from "./native.js";
import { refuseOptions } from "./options.js";
import { type Layout, type Progress, type Question, type Report, requestOf, type Series, workOut } from "./report.js";

export interface Table {
  /** A cell's `text` has only the digits that are sure, and any margin. Its `value` is for drawing. */
  columns: { heading: string; has_words: boolean; cells: { text: string; value: number | null }[] }[];
  /** How many of the first columns say what a row is. */
  keys: number;
  /** The ways to draw it. */
  drawings: Drawing[];
}

export interface Drawing {
  title: string;
  form: "totals" | "bars" | "lines" | "stacked" | "map";
  view?: "exactly" | "at_least" | "at_most";
  /**
   * Where each row stands on an axis that is to scale. For lines, that is the value of the sweep. Totals have these
   * if there are gaps between them, with null for an open-ended row.
   */
  values?: (number | bigint | null)[];
  /** In a map of winners or picks, the value of a cell is the index of one of these. */
  winners?: string[];
  subject: string;
  unit: "chance" | "number" | "share";
  /** Each is a name and the index of a column. */
  series: [name: string, column: number][];
  /** Whether the series follow each other, as the values of a sweep do. */
  is_ordered: boolean;
}

export type Block = { paragraph: string } | { line: string } | { table: Table };

/** A result that is missing. */
export interface Failure {
  /** The index of its series. */
  series: number;
  /** The values of any sweep, such as `@n=3`. */
  sweep: string;
  kind: string;
  message: string;
  span: Span | null;
  inRules: InRules | null;
}

export interface Tables {
  blocks: Block[];
  /** The fields of its records. */
  fields: string[];
  failures: Failure[];
  /** What is valid but probably not meant. */
  warnings: string[];
  /** What else the reader should be told, such as why a question has no answer. */
  notes: string[];
}

let lastKey = 0;

/** The results of a `report`, which can be laid out in many ways without being worked out again. */
export class Results {
  /** @internal */
  readonly [HIDDEN]: Hidden<{ key: number; load: () => void }>;

  constructor(series: string | readonly Series[], question: Question = {}, progress?: Progress) {
    const key = (lastKey = (lastKey % 2 ** 30) + 1);
    // The module keeps only the latest results. A seed lets it come to the same ones again.
    if (question.rolls !== undefined && question.seed === undefined) {
      checkCanRoll(undefined);
      question = { ...question, seed: crypto.getRandomValues(new BigUint64Array(1))[0] };
    }
    workOut(key, series, question, progress);
    this[HIDDEN] = hide({ key, load: () => workOut(key, series, question) });
  }

  private laidOut<T>(form: "tables" | "report", layout: Layout): T {
    const [request, others] = requestOf(layout);
    refuseOptions(others, Object.keys(others), "give it to `new Results`");
    const { key, load } = this[HIDDEN]();
    if (!call((module) => module.has_results(key))) load();
    const json = call((module) => module[form](request));
    return parse(json, true);
  }

  /** The paragraphs and tables. Their layout may change in any release. */
  tables(layout: Layout = {}): Tables {
    return this.laidOut("tables", layout);
  }

  /** The same in each of the command's formats. */
  report(layout: Layout = {}): Report {
    return this.laidOut("report", layout);
  }
}
