// From a sheet to compiled rolls and the values of their parameters, with the problems that stand in the way.

import { compile, DiceError, type InRules, isAnyDice, type Program, readSheet, type Settings, type Span } from "dicevm";
import type { Sheet } from "../work/sheet";
import type { Outline, Problem } from "./messages";
import { Params } from "./params";

/** A link may come from anyone. */
export const LIMITS = { dice: 100_000, steps: 5_000_000, oddsMemory: 256 << 20 };

export interface Roll {
  name: string | null;
  text: string;
  /** Where the text starts in the sheet. */
  start: number;
  /** The names of the parameters that it uses. */
  params: string[];
  /** With the first value of any sweep. */
  program?: Program;
  error?: string;
  /** Whether the report is to have it. A roll that fails with the first value of a sweep may work with the others. */
  isReported: boolean;
}

export interface Plan {
  rolls: Roll[];
  settings: Settings;
  params: Params;
  outline: Outline;
}

interface Placed {
  message: string;
  span: Span | null;
  inRules?: InRules | null;
}

/** The definitions keep their places in the sheet, so a cause in those needs no shift. */
export function problemOf(cause: Placed, roll: Pick<Roll, "text" | "start">, severity: Problem["severity"]): Problem {
  const inRoll = (cause.span ?? [0, roll.text.length]).map((offset) => roll.start + offset);
  const [from, to] = cause.inRules?.span ?? inRoll;
  return { from, to, severity, message: (cause.inRules ?? cause).message };
}

/** What the work gives, or the engine's reason for refusing it. */
export function attempt<T>(work: () => T): T | DiceError {
  try {
    return work();
  } catch (error) {
    if (error instanceof DiceError) return error;
    throw error;
  }
}

export function planOf(sheet: Sheet): Plan {
  const params = new Params(sheet.params);
  const outline: Outline = { isAnyDice: false, rolls: [], params: params.all, problems: [], hasChoices: false };
  outline.isAnyDice = sheet.dialect === "standard" && isAnyDice(sheet.text);
  if (outline.isAnyDice) return { rolls: [], settings: { limits: LIMITS }, params, outline };

  const { definitions, rolls: written } = readSheet(sheet.text, { dialect: sheet.dialect, limits: LIMITS });
  const settings = { dialect: sheet.dialect, limits: LIMITS, rules: definitions };
  const rules = attempt(() => compile("0", settings));
  if (rules instanceof DiceError) outline.problems.push(problemOf(rules, { text: "", start: 0 }, "error"));

  const rolls = written.map(({ fault, ...place }): Roll => {
    const roll: Roll = { ...place, params: [], isReported: false };
    if (rules instanceof DiceError) return { ...roll, error: "a definition has a mistake" };
    const program = fault
      ? new DiceError({ kind: "syntax", message: fault })
      : attempt(() => params.compile(roll.text, settings, roll.params));
    if (program instanceof DiceError) {
      const problem = problemOf(program, roll, "error");
      const isReported = params.mayWorkWithOtherValues(roll.params);
      if (!isReported) outline.problems.push(problem);
      return { ...roll, error: problem.message, isReported };
    }
    outline.problems.push(...program.warnings.map((warning) => problemOf(warning, roll, "warning")));
    outline.hasChoices ||= program.hasChoices === true;
    return { ...roll, program, isReported: true };
  });
  outline.rolls = rolls.map(({ name, text }) => ({ name, text }));
  return { rolls, settings, params, outline };
}
