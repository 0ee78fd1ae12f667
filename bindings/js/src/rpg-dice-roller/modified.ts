import { itemsOf } from "./items.js";
import type { Modifier } from "./modifiers.js";
import { programOf, rollOf } from "./programs.js";

/** A label or a comment. */
export class Description {
  constructor(
    readonly text: string,
    readonly type: "inline" | "multiline",
  ) {}

  toString(): string {
    return this.type === "inline" ? `# ${this.text}` : `[${this.text}]`;
  }
}

/** Dice or a group, with their modifiers. Their roll gives a `Result`. */
export abstract class Modified<Result> {
  /** By their names, in the order in which they run. */
  readonly modifiers: Map<string, Modifier>;

  constructor(
    modifiers: readonly Modifier[] | null,
    readonly description: Description | null,
  ) {
    const inOrder = [...(modifiers ?? [])].sort((one, other) => one.order - other.order);
    this.modifiers = new Map(inOrder.map((modifier) => [modifier.name, modifier]));
  }

  /** The notation without the modifiers. */
  protected abstract get bare(): string;

  get notation(): string {
    return this.bare + [...this.modifiers.values()].join("");
  }

  roll(): Result {
    return itemsOf(rollOf(programOf(this.notation)))[0] as Result;
  }

  toString(): string {
    return this.description ? `${this.notation} ${this.description}` : this.notation;
  }
}
