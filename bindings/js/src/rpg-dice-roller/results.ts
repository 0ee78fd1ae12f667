// What `DiceRoll.rolls` is made of.

import { valueOf } from "./programs.js";

/** What follows a die or a member in the output, for each modifier that worked on it. */
const MARKS: Record<string, string> = {
  min: "^",
  max: "v",
  explode: "!",
  compound: "!",
  penetrate: "p",
  "re-roll": "r",
  "re-roll-once": "ro",
  unique: "u",
  "unique-once": "uo",
  drop: "d",
  "target-success": "*",
  "target-failure": "_",
  "critical-success": "**",
  "critical-failure": "__",
};

const marksOf = (modifiers: Set<string>) => Array.from(modifiers, (name) => MARKS[name] ?? name).join("");

export interface DieData {
  value?: number;
  initialValue?: number;
  calculationValue?: number;
  modifiers?: Iterable<string>;
  useInTotal?: boolean;
}

/** One die. */
export class RollResult {
  readonly value: number;
  /** The first face that it showed. */
  readonly initialValue: number;
  /** What it adds to the total: for a target, 1, 0 or -1. */
  readonly calculationValue: number;
  readonly modifiers: Set<string>;
  readonly useInTotal: boolean;

  constructor(die: number | DieData, modifiers: Iterable<string> = [], useInTotal = true) {
    const data = typeof die === "object" ? die : { value: die };
    this.value = Number(data.value ?? data.initialValue);
    if (!Number.isFinite(this.value)) throw new TypeError("a die's value must be a finite number");
    this.initialValue = Number(data.initialValue ?? this.value);
    this.calculationValue = Number(data.calculationValue ?? this.value);
    this.modifiers = new Set(data.modifiers ?? modifiers);
    this.useInTotal = data.useInTotal ?? useInTotal;
  }

  get modifierFlags(): string {
    return marksOf(this.modifiers);
  }

  toJSON(): object {
    const { calculationValue, initialValue, modifierFlags, useInTotal, value } = this;
    const modifiers = [...this.modifiers];
    return { calculationValue, initialValue, modifierFlags, modifiers, type: "result", useInTotal, value };
  }

  toString(): string {
    return this.value + this.modifierFlags;
  }
}

/** The dice of one term. */
export class RollResults {
  readonly rolls: RollResult[];

  constructor(rolls: readonly (number | DieData)[] = []) {
    this.rolls = rolls.map((die) => (die instanceof RollResult ? die : new RollResult(die)));
  }

  get length(): number {
    return this.rolls.length;
  }

  get value(): number {
    return this.rolls.reduce((sum, die) => sum + (die.useInTotal ? die.calculationValue : 0), 0);
  }

  [Symbol.iterator](): Iterator<RollResult> {
    return this.rolls.values();
  }

  toJSON(): object {
    return { rolls: this.rolls, type: "roll-results", value: this.value };
  }

  toString(): string {
    return `[${this.rolls.join(", ")}]`;
  }
}

export type Item = number | string | RollResults | ResultGroup;

/** A group in braces, if it `isRollGroup`. Its `results` are then its members, each of which is one of these too. */
export class ResultGroup {
  readonly modifiers: Set<string>;

  /** A `score` is what a member with a target adds to the total, in place of its value. */
  constructor(
    readonly results: Item[] = [],
    modifiers: Iterable<string> = [],
    readonly isRollGroup = false,
    readonly useInTotal = true,
    private readonly score?: number,
  ) {
    this.modifiers = new Set(modifiers);
  }

  get length(): number {
    return this.results.length;
  }

  get modifierFlags(): string {
    return marksOf(this.modifiers);
  }

  get value(): number {
    const values = this.results.map((item) => {
      if (item instanceof ResultGroup) return item.useInTotal ? item.calculationValue : 0;
      return item instanceof RollResults ? item.value : item;
    });
    if (values.every((value) => typeof value === "number")) return values.reduce((sum, value) => sum + value, 0);
    return valueOf(values.map((value) => (typeof value === "number" ? `(${inDigits(value)})` : value)).join(""));
  }

  get calculationValue(): number {
    return this.score ?? this.value;
  }

  toJSON(): object {
    const { calculationValue, isRollGroup, modifierFlags, results, useInTotal, value } = this;
    const modifiers = [...this.modifiers];
    const type = "result-group";
    return { calculationValue, isRollGroup, modifierFlags, modifiers, results, type, useInTotal, value };
  }

  toString(): string {
    const text = this.isRollGroup ? `{${this.results.join(", ")}}` : this.results.join("");
    return this.modifiers.size > 0 ? `(${text})${this.modifierFlags}` : text;
  }
}

/** A number with no exponent, and few enough decimals for exact arithmetic. */
const inDigits = (number: number) => (Number.isInteger(number) ? String(BigInt(number)) : number.toFixed(8));
