// The parameters and prompts that the rolls of a sheet come to, and what the user has typed for each.

import { compile, DiceError, type Program, type Prompt, prompts, readSweep, type Settings } from "dicevm";
import { entryOf } from "../work/sheet";
import type { Param } from "./messages";

const MAX_PARAMS = 60;

export class Params {
  /** In order of first appearance. */
  readonly all: Param[] = [];
  /** The value of each that has one. For a sweep it is the first. */
  readonly values = new Map<string, string>();
  readonly sweeps = new Map<string, string[]>();

  constructor(readonly typed: Record<string, string>) {}

  /**
   * Compiles a roll with values for all its parameters, and adds their names to `used`.
   * They are found one by one, since an answer or a value may bring in others.
   */
  compile(text: string, settings: Settings, used: string[]): Program {
    for (;;) {
      const params = Object.fromEntries([...this.values].filter(([name]) => used.includes(name)));
      const prompt = prompts(text, { ...settings, params }).find(({ name }) => !used.includes(name));
      const program = prompt ? undefined : compile(text, { ...settings, params });
      const name = prompt?.name ?? program?.openParams.find((name) => !used.includes(name));
      if (name === undefined) return this.#complete(program as Program, used);
      used.push(name);
      if (this.all.every((known) => known.name !== name)) this.#add(name, text, prompt);
    }
  }

  mayWorkWithOtherValues(names: string[]): boolean {
    return names.some((name) => this.sweeps.has(name)) && !this.#firstFault(names);
  }

  #firstFault = (names: string[]) => this.all.find(({ name, fault }) => fault && names.includes(name));

  #complete(program: Program, used: string[]): Program {
    const faulty = this.#firstFault(used);
    if (faulty) throw new DiceError({ kind: "unbound", message: `\`${faulty.name}\` needs a value, under Parameters` });
    return program;
  }

  #add(name: string, text: string, prompt: Prompt | undefined) {
    if (this.all.length === MAX_PARAMS) {
      throw new DiceError({ kind: "limit", message: `a sheet may have ${MAX_PARAMS} parameters` });
    }
    const answers = prompt?.answers ?? [];
    const initial = answers[0] ?? firstGuess(name, text);
    const typed = entryOf(this.typed, name)?.trim();
    const param: Param = { name, initial, typed: typed ?? initial, isSwept: false };
    this.all.push(param);
    if (answers.length > 1) {
      param.menu = answers;
      if (typed !== undefined && answers.includes(typed)) this.values.set(name, typed);
    } else if (typed || answers.length === 0) {
      this.#read(param);
    }
  }

  #read(param: Param) {
    const { typed } = param;
    try {
      if (typed === "") throw new Error("give it a value");
      const sweep = readSweep(param.name, typed);
      param.isSwept = sweep !== null;
      if (sweep) this.sweeps.set(param.name, sweep);
      this.values.set(param.name, sweep?.[0] ?? typed);
    } catch (error) {
      param.fault = (error as Error).message;
    }
  }
}

/** A parameter starts at 1, unless that would be pasted onto a number, as in Foundry's `2@die`. */
function firstGuess(name: string, text: string): string {
  const afterNumbers = text
    .toLowerCase()
    .split(/[\d}]@\{?/)
    .slice(1);
  return afterNumbers.some((rest) => rest.startsWith(name)) ? "" : "1";
}
