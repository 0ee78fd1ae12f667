import type { InRules, Span } from "./error.js";

type Field = number | string | number[] | string[];

/** A whole result: a number, a word, a list of dice or of words, or a record of those. */
export type Outcome = Field | Record<string, Field>;

/** Something valid that is probably not what was meant. */
export interface Warning {
  message: string;
  span: Span | null;
  inRules?: InRules;
}
