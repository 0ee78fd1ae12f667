import { compile, DiceError, type Limits, type Program, type Roll } from "dicevm";
import { exported, exportFormats, imported } from "./formats.js";
import { addedUp, revived } from "./imports.js";
import { generator } from "./number-generator.js";
import { type Item, itemsOf } from "./results.js";

/** What `export` gives. */
export interface Saved {
  notation: string;
  output?: string;
  total?: number;
  rolls?: readonly Item[];
}

/** @internal */
export const toTwoDecimals = (number: number) => Number(number.toFixed(2));

/** Some notation, and its latest roll. */
export class DiceRoll {
  /** What notation may ask for. That library refuses a term of over 999 dice too. */
  static limits: Limits & { diceInTerm?: number } = { diceInTerm: 999, dice: 100_000 };

  readonly notation: string;
  readonly #program: Program;
  #roll: Roll | undefined;
  /** What is known of that roll so far, or all of one that was imported. */
  #known: Omit<Saved, "notation"> = {};

  constructor(notation: string | Saved) {
    const saved = typeof notation === "string" ? { notation } : notation;
    const { diceInTerm, ...limits } = DiceRoll.limits;
    const dialect = "rpg-dice-roller";
    // Compiling holds each term to the limit on dice, and only rolling adds them up.
    if (diceInTerm !== undefined) compile(saved?.notation, { dialect, limits: { ...limits, dice: diceInTerm } });
    this.#program = compile(saved?.notation, { dialect, limits });
    this.notation = saved.notation;
    if ((saved as Saved).rolls?.length) this.#restore(saved);
    else this.#rollAgain();
  }

  /** The dice decide the total, whatever the export says that it was. */
  #restore(saved: Saved) {
    const rolls = (saved.rolls ?? []).map(revived);
    const sum = addedUp(rolls);
    const total = sum === undefined ? saved.total : toTwoDecimals(sum);
    if (total === undefined) throw new TypeError("a roll with a group needs its `total` to be imported");
    const text = saved.output?.slice(0, saved.output.lastIndexOf(" = ")) ?? `${this.notation}: ${rolls.join("")}`;
    this.#known = { output: `${text} = ${total}`, total, rolls };
  }

  static import(data: string | Saved): DiceRoll {
    return new DiceRoll(imported(data));
  }

  #rollAgain() {
    this.#roll = generator.engine.roll(this.#program);
    this.#known = {};
  }

  /** Rolls the same notation again. */
  roll(): readonly Item[] {
    this.#rollAgain();
    return this.rolls;
  }

  /** A flat list of numbers, operators and dice. */
  get rolls(): readonly Item[] {
    return (this.#known.rolls ??= itemsOf(this.#roll as Roll));
  }

  get total(): number {
    return (this.#known.total ??= toTwoDecimals((this.#roll as Roll).total));
  }

  get output(): string {
    const line = String(this.#roll);
    return (this.#known.output ??= `${line.slice(0, line.lastIndexOf(" = "))} = ${this.total}`);
  }

  get minTotal(): number {
    return toTwoDecimals(this.#program.bounds().min ?? -Infinity);
  }

  get maxTotal(): number {
    return toTwoDecimals(this.#program.bounds().max ?? Infinity);
  }

  /** The true mean, or an estimate if that would take too long. */
  get averageTotal(): number {
    return Number(this.#program.estimate()?.value.toPrecision(12));
  }

  /** A roll that can fail, as `10/(1d6-1)` can, has no mean. */
  #averageIfAny(): number | null {
    try {
      return this.averageTotal;
    } catch (error) {
      if (error instanceof DiceError) return null;
      throw error;
    }
  }

  hasRolls(): boolean {
    return this.rolls.length > 0;
  }

  export(format: number = exportFormats.JSON): string | object {
    return exported(this, format);
  }

  toJSON(): object {
    const { maxTotal, minTotal, notation, output, rolls, total } = this;
    const averageTotal = this.#averageIfAny();
    return { averageTotal, maxTotal, minTotal, notation, output, rolls, total, type: "dice-roll" };
  }

  toString(): string {
    return this.output;
  }
}
