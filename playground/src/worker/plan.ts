// From the state to compiled programs, and the problems that stand in the way.

import { compile, DiceError, type Program, readSheet, type Settings, type Sheet, type Span } from "dicevm";
import type { Problem } from "../messages";
import { FIRST_VALUE, type State } from "../state";

/** A link may come from anyone. */
const LIMITS = { dice: 100_000, steps: 5_000_000, oddsMemory: 256 << 20 };
const MAX_SERIES = 8;
const MAX_VALUES = 50;
const MAX_PARAMS = 40;

/** A range in a parameter's box. It is a sweep there, as it is for the command. */
const RANGE = /^\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*$/;

type Roll = Sheet["rolls"][number];

export interface Series extends Roll {
  /** Its parameters are open. */
  program: Program;
}

export interface Plan {
  series: Series[];
  params: string[];
  sweep?: { name: string; values: number[] };
  settings: Settings;
  problems: Problem[];
}

export function problemIn(
  roll: Roll,
  severity: Problem["severity"],
  it: { message: string; span: Span | null },
): Problem {
  const [from, to] = (it.span ?? [0, roll.text.length]).map((offset) => roll.start + offset);
  return { editor: "rolls", from, to, severity, message: it.message };
}

/** Gives `undefined` if the work fails, and notes why. The first text of rules is that of their own editor. */
function attempt<T>(roll: Roll | undefined, problems: Problem[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof DiceError)) throw error;
    const [from, to] = error.span ?? [0, 0];
    const editor = error.rules === 0 ? "rules" : "rolls";
    const isInRoll = roll && error.rules === null;
    problems.push(
      isInRoll ? problemIn(roll, "error", error) : { editor, from, to, severity: "error", message: error.message },
    );
  }
}

function sweepOf({ swept, sweepTo, params }: State, names: string[], problems: Problem[]): Plan["sweep"] {
  const rangeOf = (name: string) => RANGE.exec(params.get(name) ?? "")?.slice(1);
  const candidates = names.filter((name) => name === swept || rangeOf(name));
  if (candidates.length === 0) return undefined;
  const name = candidates[0];
  const ends = rangeOf(name) ?? [params.get(name) ?? FIRST_VALUE, sweepTo];
  const [from, to] = ends.map((text) => (text.trim() ? Number(text) : NaN));
  if (candidates.length === 1 && [from, to].every(Number.isSafeInteger) && to >= from && to - from < MAX_VALUES) {
    return { name, values: Array.from({ length: to - from + 1 }, (_, step) => from + step) };
  }
  const message = `@${name} is not swept: one parameter may go up through at most ${MAX_VALUES} whole numbers`;
  problems.push({ editor: "rolls", from: 0, to: 0, severity: "warning", message });
}

export function planOf(state: State): Plan {
  const problems: Problem[] = [];
  const given = { dialect: state.dialect, rules: [state.rules], limits: LIMITS };
  const sheet = attempt(undefined, problems, () => readSheet(state.rolls, given)) ?? { definitions: "", rolls: [] };
  const tooMany = { message: `only the first ${MAX_SERIES} rolls are shown`, span: null };
  if (sheet.rolls.length > MAX_SERIES) problems.push(problemIn(sheet.rolls[MAX_SERIES], "warning", tooMany));

  const shared = { ...given, rules: [state.rules, sheet.definitions] };
  const hasRules = attempt(undefined, problems, () => compile("0", shared));
  const series = sheet.rolls.slice(0, hasRules ? MAX_SERIES : 0).flatMap((roll) => {
    if (roll.fault) problems.push(problemIn(roll, "error", { message: roll.fault, span: null }));
    const program = roll.fault ? undefined : attempt(roll, problems, () => compile(roll.text, shared));
    return program ? [{ ...roll, program }] : [];
  });
  const params = [...new Set(series.flatMap(({ program }) => program.openParams))].slice(0, MAX_PARAMS);
  const firstValue = (text = FIRST_VALUE) => RANGE.exec(text)?.[1] ?? text;
  const values = Object.fromEntries(params.map((name) => [name, firstValue(state.params.get(name))]));
  for (const roll of series) {
    // The report has the failures, with the values that caused them.
    const warnings = attempt(roll, [], () => roll.program.bind({ params: values }).warnings) ?? [];
    problems.push(...warnings.map((warning) => problemIn(roll, "warning", warning)));
  }
  return { series, params, sweep: sweepOf(state, params, problems), settings: { ...shared, params: values }, problems };
}
