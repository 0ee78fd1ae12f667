// A sheet, with all that the user has set for it. Links, storage and exports all hold it as this JSON.

import type { Dialect as AnyDialect, View } from "dicevm";

/** `avrae` is only another name for `d20`. */
export type Dialect = Exclude<AnyDialect, "avrae">;

export interface Sheet {
  format: typeof FORMAT;
  /** If it is empty, the sheet goes by its first line. */
  name: string;
  text: string;
  dialect: Dialect;
  /** What was typed for each parameter: a number, dice, a sweep or the label of a menu. */
  params: Record<string, string>;
  fractions: boolean;
  /** Whether best play is shown. */
  choices: boolean;
  view: View | "";
  /** With a view, the only totals or words whose chance is shown. Commas part them. */
  targets: string;
  field: string;
  /** Words from lowest to highest. Commas part them. */
  order: string;
  against: string;
  best: "highest" | "lowest" | "";
  reach: string;
  title: string;
  labels: Record<string, string>;
}

/** Format 1 is the query string of `first-format.ts`. */
const FORMAT = 2;

export const DIALECTS: Record<Dialect, string> = {
  standard: "Standard",
  roll20: "Roll20",
  foundry: "Foundry",
  d20: "Avrae (d20)",
  "rpg-dice-roller": "rpg-dice-roller",
  pydice: "PyPI dice",
  dicexp: "dicexp",
};

/** A sheet may come from anyone, so each value is read as text or checked against a list. */
export function sheetFrom(data: unknown): Sheet {
  const given: Record<string, unknown> = Object(data);
  if (typeof given.format === "number" && given.format > FORMAT) {
    throw new Error("This sheet is from a later version of the playground. Close all its tabs, and open it again.");
  }
  const text = (name: string) => (typeof given[name] === "string" ? given[name].replace(/\r\n?/g, "\n") : "");
  const oneOf = <T extends string>(name: string, all: T[]) => all.find((it) => it === given[name]) ?? all[0];
  const texts = (name: string) =>
    Object.fromEntries(Object.entries<string>(Object(given[name])).filter(([, it]) => typeof it === "string"));
  return {
    format: FORMAT,
    name: text("name"),
    text: text("text"),
    dialect: oneOf("dialect", Object.keys(DIALECTS) as Dialect[]),
    params: texts("params"),
    fractions: given.fractions === true,
    choices: given.choices === true,
    view: oneOf("view", ["", "exactly", "atLeast", "atMost"]),
    targets: text("targets"),
    field: text("field"),
    order: text("order"),
    against: text("against"),
    best: oneOf("best", ["", "highest", "lowest"]),
    reach: text("reach"),
    title: text("title"),
    labels: texts("labels"),
  };
}

/** A user's name for something may be `constructor`, which every object has. */
export const entryOf = (record: Record<string, string>, name: string) =>
  Object.hasOwn(record, name) ? record[name] : undefined;

export const areSame = (one: Sheet, other: Sheet) => JSON.stringify(one) === JSON.stringify(other);

export function nameOf({ name, text }: Sheet): string {
  const LONGEST = 40;
  // A comment or a roll says more than a definition does.
  const firstLine = /^(?!def\b)\S.*/im.exec(text)?.[0] ?? text.trimStart().split("\n", 1)[0];
  return name.trim() || firstLine.replace(/^#\s*/, "").slice(0, LONGEST).trim() || "Untitled";
}

/** The same, as every system takes it for a file. */
export const fileNameOf = (sheet: Sheet) =>
  nameOf(sheet)
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "") || "sheet";
