// Best play, with the fields of the command's JSON.

import type { Outcome } from "./outcome.js";

/** One `choose` or `rival`. */
export interface Choice {
  /** As it is written. */
  text: string;
  /** If it stands in a definition, the call in the expression that led there. */
  within: string | null;
  player: "choose" | "rival";
  /** What the best pick depends on. */
  names: string[];
  rows: StrategyRow[];
  /** How often it comes up in a roll under best play, on average. */
  times: number;
  /** What the next best pick would cost at one of those times, on average. */
  mean_cost: number;
}

/** Some neighbouring states that have the same best picks. */
export interface StrategyRow {
  /** The lowest and the highest value of each of the names. */
  state: [low: Outcome, high: Outcome][];
  pick: Outcome;
  /** The other picks that are just as good. */
  ties: Outcome[];
  /** The least and the most that each option is worth in these states. */
  worths: [option: Outcome, low: number, high: number][];
  /** The least and the most by which the next best pick is worse, or `null` if the pick makes no difference. */
  cost: [low: number, high: number] | null;
  times: number;
}
