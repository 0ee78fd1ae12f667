// What the page and its workers say to each other.

import type { Tables } from "dicevm";
import type { Sheet } from "../work/sheet";

export interface Problem {
  from: number;
  to: number;
  severity: "error" | "warning";
  message: string;
}

/** A parameter, or a prompt of Roll20. */
export interface Param {
  name: string;
  /** The value that it has until the user gives one. */
  initial: string;
  /** The text that the rest of this is about. */
  typed: string;
  /** The labels, if it is a menu. */
  menu?: string[];
  isSwept: boolean;
  /** What is wrong with the value that was typed. */
  fault?: string;
}

/** What is known of a sheet before any odds are worked out. */
export interface Outline {
  isAnyDice: boolean;
  /** Each roll of the sheet, even one that has a mistake. */
  rolls: { name: string | null; text: string }[];
  params: Param[];
  problems: Problem[];
  hasChoices: boolean;
}

/** Which rolls are simulated, how often and with what seed. The same method gives the same figures again. */
export interface Method {
  simulated: number[];
  rolls: number;
  seed: number;
}

export interface OddsTask {
  kind: "odds";
  /** Later tasks have higher numbers. */
  id: number;
  sheet: Sheet;
  triesHarder: boolean;
  /** That of a simulation which the user stopped. */
  method?: Method;
  wantsFiles: boolean;
}

export interface RollTask {
  kind: "roll";
  sheet: Sheet;
  /** The index of the one roll that is wanted. */
  only?: number;
}

/** All of a task that decides its results. The rest only lays them out. */
export const inputsOf = ({ sheet, triesHarder, method }: OddsTask) =>
  JSON.stringify([sheet.text, sheet.dialect, sheet.params, sheet.fractions, sheet.choices, triesHarder, method]);

export interface Odds {
  tables: Tables;
  /** The failures, each at its place in the sheet. */
  problems: Problem[];
  method: Method;
  /** Whether a larger budget might give exact odds where these are not. */
  isOverBudget: boolean;
  /** How far a simulation has come, from 0 to 1, if it goes on. */
  progress?: number;
  /** The same figures as files, or why there are none. */
  files?: { csv: string; svg: string | null } | { refusal: string };
}

export type OddsReply =
  | { kind: "outline"; id: number; outline: Outline }
  | { kind: "progress"; done: number; all: number }
  | { kind: "odds"; id: number; odds: Odds }
  | { kind: "failed"; id: number; message: string };

/** A piece of a roll as it is shown. Its `looks` are the flags of a die, or of a member's total. */
export type Piece =
  string | { label: string } | { die: string; looks: string[] } | { member: Piece[]; looks: string[] };

/** One roll in the history, where it is stored as it is. */
export interface ShownRoll {
  name: string;
  /** The values of its parameters, and any comment. */
  notes: string[];
  pieces: Piece[];
  result?: string;
  critical?: "success" | "failure" | null;
  error?: string;
}
