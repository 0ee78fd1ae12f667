import type { StandardDice } from "./dice.js";
import { type Description, Modified } from "./modified.js";
import type { Modifier } from "./modifiers.js";
import type { ResultGroup } from "./results.js";

/** A piece of parsed notation. A string is an operator, a bracket, or a function with its bracket. */
export type Token = number | string | StandardDice | RollGroup;

/** A group in braces, as `Parser` finds it. */
export class RollGroup extends Modified<ResultGroup> {
  constructor(
    readonly expressions: Token[][] = [],
    modifiers: readonly Modifier[] | null = null,
    description: Description | null = null,
  ) {
    super(modifiers, description);
  }

  protected get bare(): string {
    return `{${this.expressions.map((member) => member.join("")).join(", ")}}`;
  }

  toJSON(): object {
    const { description, expressions, modifiers, notation } = this;
    return { description, expressions, modifiers, notation, type: "group" };
  }
}
