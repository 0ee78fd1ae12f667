// The lowest and highest totals of notation.

import { compile, DiceError, type Program } from "dicevm";
import { StandardDice } from "./dice.js";
import { NotationError } from "./exceptions.js";
import { ExplodeModifier } from "./modifiers.js";
import { Parser } from "./parser.js";
import { RollGroup, type Token } from "./roll-group.js";

/** That library stops a die that has exploded so many times, so its bounds are always finite. */
const MOST_EXPLOSIONS = 1_000;

/** @internal A budget for figures that are worked out in passing, as for an export. It is about a millisecond. */
export const SMALL_BUDGET = { oddsWork: 2_000_000 };

/** @internal Where explosions leave a total with no end, this gives the one that it has in that library. */
export function boundOf(program: Program, end: "min" | "max"): number {
  const bound = program.bounds({ limits: SMALL_BUDGET })[end];
  if (bound !== null) return bound;
  const endless = end === "min" ? -Infinity : Infinity;
  try {
    const limits = { ...SMALL_BUDGET, dice: 2 ** 40, steps: 2 ** 50 };
    const notation = Parser.parse(program.source).map(fullyExploded).join("");
    return compile(notation, { dialect: "rpg-dice-roller", limits }).bounds()[end] ?? endless;
  } catch (error) {
    if (error instanceof NotationError || error instanceof DiceError) return endless;
    throw error;
  }
}

/** Notation with no explosions, whose dice can come to as much as those of the `token` can there. */
function fullyExploded(token: Token): string {
  if (typeof token !== "object") return String(token);
  const others = [...token.modifiers.values()].filter(({ name }) => name !== "explode" && name !== "unique").join("");
  if (token instanceof RollGroup) {
    return `{${token.expressions.map((member) => member.map(fullyExploded).join(""))}}${others}`;
  }
  const explode = token.modifiers.get("explode");
  if (!(token instanceof StandardDice && explode instanceof ExplodeModifier)) return token.notation;
  const lost = explode.penetrate ? MOST_EXPLOSIONS : 0;
  if (explode.compound) return `${token.qty}d${token.max * (MOST_EXPLOSIONS + 1) - lost}${others}`;
  const dice = `${token.qty * (MOST_EXPLOSIONS + 1)}d${token.sides}${others}`;
  return token.modifiers.has("target") ? dice : `(${dice}-${token.qty * lost})`;
}
