import type { Span } from "./error.js";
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

/** A part of a roll's text. A label or a word is the user's own text, so escape it for where it goes. */
export type Part =
  | { text: string }
  | { label: string }
  | { word: string }
  | { dice: { value: number; natural: number; flags: string[]; marks: string }[] };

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

/** One roll, with every die. It keeps what decided its dice, and works out each detail when that is wanted. */
export class Roll<Big extends boolean = false> {
  /** The result, with any fraction. For a word it is only a place, so see `outcome`. */
  readonly total: Total<Big>;
  readonly #source: Source;
  readonly #how: string;
  readonly #state: string;
  readonly #line: string;
  #json: RollJson | undefined;

  /** @internal `how` is `random`, `min`, `max` or a list of faces. */
  constructor(source: Source, dice: Dice, how: string, isBig: boolean | undefined) {
    const lines = call((module) => (lend(dice), module.roll(idOf(source), how)));
    const first = lines.indexOf("\n");
    const second = lines.indexOf("\n", first + 1);
    this.total = totalFrom(lines.slice(first + 1, second), isBig) as Total<Big>;
    this.#source = source;
    this.#how = how;
    this.#state = lines.slice(0, first);
    this.#line = lines.slice(second + 1);
  }

  #detail(view: string, limit?: number): string {
    return call((module) => module.detail(idOf(this.#source), this.#state, this.#how, view, limit));
  }

  /** The expression with its dice in place, such as `[12, 10d]+5`. */
  get text(): string {
    return this.#detail("text");
  }

  /** The same, in parts, for showing the dice your own way. */
  get parts(): Part[] {
    return parse(this.#detail("parts"), typeof this.total === "bigint");
  }

  /** The roll as Markdown for a chat, in at most 2,000 characters. Labels and comments in it stay text. */
  get markdown(): string {
    return this.#detail("markdown");
  }

  /** The same, shortened to at most `limit` characters. */
  markdownWithin(limit: number): string {
    return this.#detail("markdown", Math.max(0, Math.min(limit, 2 ** 30)));
  }

  /** The total as a number. */
  get value(): number {
    return Number(this.total);
  }

  /** The whole result. */
  get outcome(): Outcome {
    return this.toJSON().outcome ?? this.toJSON().total;
  }

  /** Each dice term, with its dice. */
  get terms(): Term[] {
    const units = [0];
    for (const character of this.#source.text) units.push(units[units.length - 1] + character.length);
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
    return (this.#json ??= parse<RollJson>(this.#detail("json"), typeof this.total === "bigint"));
  }

  /** Such as `2d20kh1+5: [12, 10d]+5 = 17`. */
  toString(): string {
    return this.#line;
  }
}
