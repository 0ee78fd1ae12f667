import type { Span } from "./error.js";
import { HIDDEN, type Hidden, hide } from "./hidden.js";
import { call, type Dice, idOf, lend, parse, type Source, totalFrom } from "./native.js";
import type { Total } from "./options.js";
import type { Outcome } from "./outcome.js";

export interface Die {
  value: number;
  /** Such as `"dropped"` or `"exploded"`. */
  flags: string[];
  /** The face, if a modifier changed the value. */
  natural?: number;
  /** The faces that it showed before it was rerolled. */
  replaced?: number[];
}

/** The dice of one term, such as `4d6kh3`. */
export interface Term {
  dice: Die[];
  sides: number | null;
  total: number | null;
  label: string | null;
  span: Span;
}

/** A die as a roll shows it. Its `marks` follow its value in the roll's text. */
export interface ShownDie extends Die {
  natural: number;
  marks: string;
}

/** A part of a roll's text. A label or a word is the user's own text, so escape it for where it goes. */
export type Part = { text: string } | { label: string } | { word: string } | { dice: ShownDie[] };

/** A part of a roll's explanation. Any text in it may be the user's own. */
export type ExplanationPart =
  | { text: string }
  | { operator: string }
  | { label: string }
  | { word: string }
  /** A term as it was written, and its dice. With a target, they count as successes and failures. */
  | { term: { notation: string; dice: ShownDie[]; hasTarget: boolean } }
  /** Those after a group or a parenthesis. */
  | { modifiers: string }
  /**
   * A member of a group or a list starts. If modifiers worked on the members' totals, its `flags` say what became of
   * it, and its `rank` is how many of those totals are lower than its own.
   */
  | { memberStart: { flags: string[]; rank: number } }
  /** The latest member ends, with its result unless that is plain to see. */
  | { memberEnd: Outcome | null };

/** The fields of the command's JSON, whose `start` and `end` count characters. */
export interface RollJson {
  expr: string;
  total: number;
  value?: number;
  outcome?: Outcome;
  text: string;
  values?: number[];
  terms: (Omit<Term, "span"> & { start: number; end: number })[];
  comment: string | null;
  warnings: string[];
  crit: "success" | "failure" | null;
  faces: number[];
  tries?: number;
  by_label: [string | null, number][];
}

/** @internal `how` is `random`, `min`, `max` or a list of faces. */
export function rolled<Big extends boolean>(source: Source, dice: Dice, how: string, isBig?: Big): Roll<Big> {
  const summary = call((module) => (lend(dice), module.roll(idOf(source), how)));
  return new Roll(source, summary, isBig);
}

/** One roll, with every die. It keeps what decided its dice, and works out each detail when that is wanted. */
export class Roll<Big extends boolean = false> {
  /** The result, with any fraction. For a word it is only a place, so see `outcome`. */
  readonly total: Total<Big>;
  /** The expression that was rolled. */
  readonly source: string;
  /** The expression with its dice in place, such as `[12, 10d]+5`. */
  readonly text: string;
  /** @internal */
  readonly [HIDDEN]: Hidden<{ source: Source; recipe: string; line: string; json?: RollJson }>;

  /** @internal The lines of the `summary` are what makes the roll again, its total, its text, and what it displays as. */
  constructor(source: Source, summary: string, isBig: boolean | undefined) {
    const first = summary.indexOf("\n");
    const second = summary.indexOf("\n", first + 1);
    const third = summary.indexOf("\n", second + 1);
    this.total = totalFrom(summary.slice(first + 1, second), isBig) as Total<Big>;
    this.source = source.text;
    this.text = summary.slice(second + 1, third);
    this[HIDDEN] = hide({ source, recipe: summary.slice(0, first), line: summary.slice(third + 1) });
  }

  private detail(view: string, limit?: number): string {
    const { source, recipe } = this[HIDDEN]();
    return call((module) => module.detail(idOf(source), recipe, view, limit));
  }

  /** Its text, in parts. */
  get parts(): Part[] {
    return parse(this.detail("parts"), typeof this.total === "bigint");
  }

  /** All that a player needs to check it, for showing the dice your own way. `markdown` is made of these parts. */
  get explanation(): ExplanationPart[] {
    return parse(this.detail("explanation"), typeof this.total === "bigint");
  }

  /** The roll as Markdown for a chat, in at most 2,000 characters. Labels and comments in it stay text. */
  get markdown(): string {
    return this.detail("markdown");
  }

  /** The same, shortened to at most `limit` characters. */
  markdownWithin(limit: number): string {
    return this.detail("markdown", Math.max(0, Math.min(limit, 2 ** 30)));
  }

  /** The kept values, if the result is a pool or a list. */
  get values(): number[] | null {
    return this.toJSON().values ?? null;
  }

  /** What is valid in the text but probably not meant. */
  get warnings(): string[] {
    return this.toJSON().warnings;
  }

  /** The total as a number. */
  get value(): number {
    return Number(this.total);
  }

  /** The result as the roll displays it, such as `17`, `4.67` or `(hit: 1, damage: 6)`. */
  get resultText(): string {
    return this.detail("result");
  }

  /** The whole result. */
  get outcome(): Outcome {
    return this.toJSON().outcome ?? this.toJSON().total;
  }

  /** Each dice term, with its dice. */
  get terms(): Term[] {
    const units = [0];
    for (const character of this.source) units.push(units[units.length - 1] + character.length);
    return this.toJSON().terms.map(({ start, end, ...term }) => ({ ...term, span: [units[start], units[end]] }));
  }

  /** What the dice showed, in the order in which `Program.replay` takes them. */
  get faces(): number[] {
    return this.toJSON().faces;
  }

  /** How many tries it took for the tests of `given` to hold. It is 1 if there are none. */
  get tries(): number {
    return this.toJSON().tries ?? 1;
  }

  /** `"success"` for a natural 20, and `"failure"` for a natural 1. */
  get critical(): "success" | "failure" | null {
    return this.toJSON().crit;
  }

  /** The part of the total that has each label. What has none is under `null`. */
  get totalsByLabel(): Map<string | null, number> {
    return new Map(this.toJSON().by_label);
  }

  /** The comment after the expression. */
  get comment(): string | null {
    return this.toJSON().comment;
  }

  toJSON(): RollJson {
    return (this[HIDDEN]().json ??= parse<RollJson>(this.detail("json"), typeof this.total === "bigint"));
  }

  /** Such as `2d20kh1+5: [12, 10d]+5 = 17`. */
  toString(): string {
    return this[HIDDEN]().line;
  }
}
