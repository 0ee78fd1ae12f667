import { DiceError, type Program, type Roll } from "dicevm";
import { boundOf, SMALL_BUDGET } from "./bounds.js";
import { NotationError, RequiredArgumentError } from "./exceptions.js";
import { exported, exportFormats, imported } from "./formats.js";
import { itemsOf, revived, type SavedItem } from "./items.js";
import { programOf, rollOf, settings, type StandInLimits } from "./programs.js";
import { type Item, ResultGroup } from "./results.js";

/** What `export` gives. */
export interface Saved {
  notation: string;
  output?: string;
  total?: number;
  rolls?: readonly SavedItem[];
}

/** The latest roll, and what is known of it so far. One that was imported has only its `rolls` and `total`. */
interface Latest {
  roll?: Roll;
  rolls?: readonly Item[];
  total: number;
  /** Its dice and operators, where an import has them as text. */
  text?: string;
}

/** Notation with none of these has the same text in dicevm as in that library. */
const SPELLED_OTHERWISE = /[[{.]|\*\*|[^ -~]/;

/** @internal */
export const toTwoDecimals = (number: number) => (Number.isInteger(number) ? number : Number(number.toFixed(2)));

/** Some notation, and its latest roll. */
export class DiceRoll {
  /** What notation may ask for. That library refuses a term of over 999 dice too. */
  static get limits(): StandInLimits {
    return settings.limits;
  }

  static set limits(limits: StandInLimits) {
    settings.limits = limits;
  }

  readonly notation: string;
  private readonly program: Program;
  private latest: Latest;

  constructor(notation: string | Saved) {
    const saved = typeof notation === "object" && notation !== null ? notation : { notation };
    if (!saved.notation) throw new RequiredArgumentError("notation");
    if (typeof saved.notation !== "string") throw new NotationError(saved.notation);
    this.notation = saved.notation;
    this.program = programOf(saved.notation);
    this.latest = (saved as Saved).rolls?.length ? restored(saved) : rolledAnew(this.program);
  }

  static import(data: string | Saved): DiceRoll {
    return new DiceRoll(imported(data));
  }

  /** Rolls the same notation again. */
  roll(): readonly Item[] {
    this.latest = rolledAnew(this.program);
    return this.rolls;
  }

  /** The numbers, operators, dice and groups, in order. */
  get rolls(): readonly Item[] {
    return (this.latest.rolls ??= itemsOf(this.latest.roll as Roll));
  }

  get total(): number {
    return this.latest.total;
  }

  get output(): string {
    const { roll, text } = this.latest;
    const dice = roll && !SPELLED_OTHERWISE.test(this.notation) ? roll.text : (text ?? this.rolls.join(""));
    return `${this.notation}: ${dice} = ${this.total}`;
  }

  get minTotal(): number {
    return toTwoDecimals(boundOf(this.program, "min"));
  }

  get maxTotal(): number {
    return toTwoDecimals(boundOf(this.program, "max"));
  }

  /** The true mean, or an estimate if that would take too long. */
  get averageTotal(): number {
    return Number(this.program.estimate()?.value.toPrecision(12));
  }

  /** The same within a small budget. A roll that can fail, as `10/(1d6-1)` can, has no mean. */
  private quickAverage(): number | null {
    try {
      return Number(this.program.estimate({ limits: SMALL_BUDGET })?.value.toPrecision(12));
    } catch (error) {
      if (error instanceof DiceError) return null;
      throw error;
    }
  }

  hasExpressions(): boolean {
    return true;
  }

  hasRolls(): boolean {
    return this.rolls.length > 0;
  }

  export(format: number = exportFormats.JSON): string | object {
    return exported(this, format);
  }

  toJSON(): object {
    const { maxTotal, minTotal, notation, output, rolls, total } = this;
    const averageTotal = this.quickAverage();
    return { averageTotal, maxTotal, minTotal, notation, output, rolls, total, type: "dice-roll" };
  }

  toString(): string {
    return this.output;
  }
}

function rolledAnew(program: Program): Latest {
  const roll = rollOf(program);
  return { roll, total: toTwoDecimals(roll.total) };
}

/** The dice decide the total, whatever the export says that it was. */
function restored(saved: Saved): Latest {
  const rolls = (saved.rolls ?? []).map(revived);
  if (!rolls.includes("{")) return { rolls, total: toTwoDecimals(new ResultGroup(rolls).value) };
  // Some exports have a group as a flat list of its braces and dice, which does not say what the group kept.
  if (saved.total === undefined) throw new TypeError("a roll with a group needs its `total` to be imported");
  const text = saved.output?.slice(`${saved.notation}: `.length, saved.output.lastIndexOf(" = "));
  return { rolls, total: saved.total, text };
}
