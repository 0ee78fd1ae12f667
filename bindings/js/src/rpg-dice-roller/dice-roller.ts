import { DiceRoll, type Saved, toTwoDecimals } from "./dice-roll.js";
import { RequiredArgumentError } from "./exceptions.js";
import { exported, exportFormats, imported } from "./formats.js";

type SavedLog = string | readonly Saved[] | { log?: readonly Saved[] };

/** Rolls notation, and keeps a log. */
export class DiceRoller {
  readonly log: DiceRoll[] = [];

  constructor(data?: SavedLog) {
    if (data) this.import(data);
  }

  static import(data: SavedLog): DiceRoller {
    return new DiceRoller(data);
  }

  /** Rolls each notation, for one roll or an array of several. */
  roll(notation: string): DiceRoll;
  roll(...notations: string[]): DiceRoll | DiceRoll[];
  roll(...notations: string[]): DiceRoll | DiceRoll[] {
    const rolls = notations.filter(Boolean).map((notation) => new DiceRoll(notation));
    if (rolls.length === 0) throw new RequiredArgumentError("notations");
    this.log.push(...rolls);
    return rolls.length > 1 ? rolls : rolls[0];
  }

  get total(): number {
    return toTwoDecimals(this.log.reduce((sum, roll) => sum + roll.total, 0));
  }

  get output(): string {
    return this.log.join("; ");
  }

  clearLog() {
    this.log.length = 0;
  }

  /** Adds the rolls of an export to the log. */
  import(data: SavedLog): DiceRoll[] {
    const saved = imported(data);
    for (const roll of "length" in saved ? saved : (saved.log ?? [])) this.log.push(DiceRoll.import(roll));
    return this.log;
  }

  export(format: number = exportFormats.JSON): string | object {
    return exported(this, format);
  }

  toJSON(): object {
    return { log: this.log, output: this.output, total: this.total, type: "dice-roller" };
  }

  toString(): string {
    return this.output;
  }
}
