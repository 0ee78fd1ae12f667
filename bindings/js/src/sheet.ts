// What an editor needs to know of a sheet: its parts, its prompts, and the values that are typed for its parameters.

import { call, parse } from "./native.js";
import { combined, type Settings, wellFormed } from "./options.js";

export interface Sheet {
  /** The text with blanks for all but its definitions, which can be given as `rules`. */
  definitions: string;
  /** The `start` of a text counts UTF-16 units. A roll that has a `fault` must not be rolled. */
  rolls: { name: string | null; text: string; start: number; fault: string | null }[];
}

/** A question of a Roll20 formula, such as `?{Bonus|0}`. */
export interface Prompt {
  /** The parameter that answers it. */
  name: string;
  /** Nothing, its default, or the labels of a menu whose first is the default. */
  answers: string[];
}

/** Takes apart a text of definitions and named rolls. */
export function readSheet(text: string, settings?: Settings): Sheet {
  const plainSettings = combined("{}", settings);
  return parse(call((module) => module.read_sheet(wellFormed(text), plainSettings)));
}

/** The prompts of a formula. Those inside a value or an answer come up once that is among the `params`. */
export function prompts(text: string, settings?: Settings): Prompt[] {
  const plainSettings = combined("{}", settings);
  return parse(call((module) => module.prompts(wellFormed(text), plainSettings)));
}

/** The values of a sweep that is typed for `name` as the command takes one, such as `10..22:2`. One value gives null. */
export function readSweep(name: string, typed: string): string[] | null {
  return parse(call((module) => module.read_sweep(wellFormed(name), wellFormed(typed))));
}
