// Rolls the rolls of a sheet, and takes each apart for showing.

import { anydice, DiceError, type ExplanationPart, type Outcome, type ShownDie } from "dicevm";
import type { Piece, RollTask, ShownRoll } from "./messages";
import { attempt, LIMITS, type Plan, planOf, type Roll } from "./plan";

/** A roll with more parts or dice than this shows only its result. */
const MAX_SHOWN = 1_500;

export function rollsOf({ sheet, only }: RollTask): ShownRoll[] {
  const plan = planOf(sheet);
  if (plan.outline.isAnyDice) return outputsOf(sheet.text);
  return plan.rolls.filter((_, index) => only === undefined || index === only).map((roll) => rolled(roll, plan));
}

function rolled({ name, text, params, program, error }: Roll, plan: Plan): ShownRoll {
  const values = [...plan.params.values].filter(([name]) => params.includes(name));
  const notes = values.map(([name, value]) => `${name} = ${value}`);
  const shown = { name: name ?? text, notes, pieces: [] };
  const roll = program && attempt(() => program.roll({ bigint: true }));
  if (!roll || roll instanceof DiceError) return { ...shown, error: roll ? (roll.inRules ?? roll).message : error };
  const { explanation, faces, comment, critical, resultText } = roll;
  const isTooLong = faces.length > MAX_SHOWN || explanation.length > MAX_SHOWN;
  return {
    ...shown,
    notes: comment ? [...notes, comment] : notes,
    pieces: isTooLong ? [`${faces.length} dice, too many to show`] : piecesOf(explanation),
    result: resultText,
    critical,
  };
}

/** AnyDice has only odds, so each output is drawn from those and has no dice. */
function outputsOf(text: string): ShownRoll[] {
  const run = attempt(() => anydice(text, { limits: LIMITS, bigint: true }));
  if (run instanceof DiceError) return [{ name: "AnyDice", notes: [], pieces: [], error: run.message }];
  return run.outputs.map(({ name, odds }) => ({
    name,
    notes: ["drawn from its odds"],
    pieces: [],
    result: odds ? String(odds.sample(1)[0]) : "nothing",
  }));
}

function piecesOf(parts: ExplanationPart[]): Piece[] {
  const whole: Piece[] = [];
  /** The pieces of each member that has not ended yet, after those of the whole. */
  const open = [whole];
  for (const part of parts) {
    const pieces = open[open.length - 1];
    if ("memberStart" in part) {
      const member: Piece[] = [];
      pieces.push({ member, looks: part.memberStart.flags });
      open.push(member);
    } else if ("memberEnd" in part) {
      if (part.memberEnd !== null) pieces.push(` → ${textOf(part.memberEnd)}`);
      open.pop();
    } else if ("term" in part) {
      pieces.push(part.term.notation, { member: part.term.dice.flatMap(facesOf), looks: ["term"] });
    } else if ("label" in part) {
      pieces.push(part);
    } else if ("operator" in part) {
      pieces.push(` ${part.operator} `);
    } else if ("word" in part) {
      pieces.push(`"${part.word}"`);
    } else {
      pieces.push("text" in part ? part.text : part.modifiers);
    }
  }
  return whole;
}

/** The faces that a die showed before it was rerolled, and then the one that stands. */
function facesOf({ value, natural, flags, replaced = [] }: ShownDie): Piece[] {
  const hasExploded = flags.includes("exploded") || flags.includes("compounded");
  const face = `${natural}${hasExploded ? "!" : ""}${value === natural ? "" : `→${value}`}`;
  return [...replaced.map((face) => ({ die: String(face), looks: ["replaced"] })), { die: face, looks: flags }];
}

function textOf(outcome: Outcome): string {
  if (Array.isArray(outcome)) return `[${outcome.map(textOf).join(", ")}]`;
  if (typeof outcome !== "object") return typeof outcome === "string" ? `"${outcome}"` : String(outcome);
  const fields = Object.entries(outcome).map(([name, value]) => `${name}: ${textOf(value)}`);
  return `(${fields.join(", ")})`;
}
