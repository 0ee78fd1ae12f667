// What the page and its workers say to each other.

import type { Part, Tables } from "dicevm";
import type { State } from "./state";

export interface Problem {
  editor: "rolls" | "rules";
  from: number;
  to: number;
  severity: "error" | "warning";
  message: string;
}

export interface Shown {
  name: string;
  parts: Part[];
  result: string;
  critical: "success" | "failure" | null;
}

export interface Task {
  kind: "odds" | "roll" | "csv" | "svg";
  state: State;
  /** For a download, what gave the odds on the page, if it has any yet. */
  method?: Method;
}

/** Which rolls are simulated, how often and with what seed. The same method gives the same figures again. */
export interface Method {
  simulated: number[];
  rolls: number;
  seed: number;
}

export type Reply =
  | { kind: "checked"; problems: Problem[]; params: string[] }
  | { kind: "tables"; tables: Tables; method: Method; isSwept: boolean; progress?: number }
  | { kind: "rolled"; rolls: Shown[] }
  | { kind: "file"; name: string; type: string; text: string }
  | { kind: "failed"; message: string }
  | { kind: "done" };
