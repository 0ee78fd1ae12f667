// Sheets and reports as data, for a page that shows them in its own way.

import type { Span } from "./error.js";
import { call, parse } from "./native.js";
import { combined, type Settings, wellFormed } from "./options.js";
import { answer, type Question, type Series } from "./report.js";

export interface Table {
  /** A cell's `text` has only the digits that are sure, and any margin. Its `value` is for drawing. */
  columns: { heading: string; has_words: boolean; cells: { text: string; value: number | null }[] }[];
  /** How many of the first columns say what a row is. */
  keys: number;
  /** The ways to draw it. Each of the `series` is a name and the index of a column. */
  drawings: {
    title: string;
    form: "totals" | "bars" | "lines" | "stacked" | "map";
    view?: "exactly" | "at_least" | "at_most";
    subject: string;
    unit: "chance" | "number" | "share";
    series: [name: string, column: number][];
  }[];
}

export type Block = { paragraph: string } | { line: string } | { table: Table };

export interface Tables {
  blocks: Block[];
  /** The fields of its records. */
  fields: string[];
  /** Whether the totals are amounts, and not words. */
  hasAmounts: boolean;
  /** The results that are missing. Each has the index of its series, and the values of any sweep. */
  failures: { series: number; sweep: string; kind: string; message: string; span: Span | null }[];
  /** What else the reader should be told. */
  notes: string[];
}

export interface Sheet {
  /** The text with blanks for all but its definitions, which can be given as `rules`. */
  definitions: string;
  /** The `start` of a text counts UTF-16 units. A roll that has a `fault` must not be rolled. */
  rolls: { name: string | null; text: string; start: number; fault: string | null }[];
}

/** The paragraphs and tables of a `report`. Their layout may change in any release. */
export function tables(series: string | readonly Series[], question: Question = {}): Tables {
  return answer("tables", series, question);
}

/** Takes apart a text of definitions and named rolls. */
export function readSheet(text: string, settings?: Settings): Sheet {
  const plainSettings = combined("{}", settings);
  return parse(call((module) => module.read_sheet(wellFormed(text), plainSettings)));
}
