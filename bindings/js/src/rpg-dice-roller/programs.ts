// Compiling and rolling notation as that library would.

import { compile, DiceError, type Limits, type Program, type Roll, roll, Roller } from "dicevm";
import { engines, generator } from "./number-generator.js";

export type StandInLimits = Limits & { diceInTerm?: number };

/** @internal What `DiceRoll.limits` holds. */
export const settings: { limits: StandInLimits } = { limits: { diceInTerm: 999, dice: 100_000 } };

const dialect = "rpg-dice-roller";
const MAX_PROGRAMS_KEPT = 256;
/** The kinds of error that are about the text alone. */
const NOTATION_ERRORS = ["syntax", "ambiguous", "unbound"];

/** Recent programs, which were compiled with the `keptLimits`. Putting settings together costs more than a roll does. */
const kept = new Map<string, Program>();
let keptLimits: StandInLimits = {};

function haveLimitsChanged(): boolean {
  const names = Object.keys(settings.limits) as (keyof StandInLimits)[];
  return names.length !== Object.keys(keptLimits).length || names.some((it) => settings.limits[it] !== keptLimits[it]);
}

/** @internal */
export function programOf(notation: string): Program {
  if (kept.size >= MAX_PROGRAMS_KEPT || haveLimitsChanged()) {
    kept.clear();
    keptLimits = { ...settings.limits };
  }
  let program = kept.get(notation);
  if (!program) kept.set(notation, (program = compiled(notation)));
  return program;
}

function compiled(notation: string): Program {
  const { diceInTerm, ...limits } = settings.limits;
  try {
    // Compiling holds each term to the limit on dice, and only rolling adds them up.
    if (diceInTerm !== undefined && mayHaveMoreDice(notation, diceInTerm)) {
      compile(notation, { dialect, limits: { ...limits, dice: diceInTerm } });
    }
    return compile(notation, { dialect, limits });
  } catch (error) {
    // That library's users tell bad notation by this name.
    if (error instanceof DiceError && NOTATION_ERRORS.includes(error.kind))
      Object.assign(error, { name: "SyntaxError" });
    throw error;
  }
}

/** Whether a term may have over `most` dice. It cannot if each count is written out and every number is smaller. */
function mayHaveMoreDice(notation: string, most: number): boolean {
  return /[^ -~]|\)\s*[duw]/i.test(notation) || (notation.match(/\d+/g) ?? []).some((digits) => Number(digits) > most);
}

/** @internal Rolls with the engine that is set. */
export function rollOf(program: Program): Roll {
  const { engine } = generator;
  if (engine === engines.nativeMath || engine === engines.nodeCrypto || engine === engines.browserCrypto) {
    return program.roll();
  }
  // At one end for ever, an explosion or a reroll would never stop.
  if (engine === engines.min) return new Roller().rollMin(program);
  if (engine === engines.max) return new Roller().rollMax(program);
  return program.rollWith((faces) => generator.integer(1, faces));
}

/** @internal The value of some arithmetic that has no dice. */
export function valueOf(arithmetic: string): number {
  return roll(arithmetic, { dialect, seed: 0, limits: { dice: 0, length: 1_000_000 } }).value;
}
