// The user's sheets. Each has a key of its own in storage, so saving one cannot harm another.

import { sheetFromQuery } from "./first-format";
import { areSame, type Sheet, sheetFrom } from "./sheet";
import { keys, read, readText, write } from "./storage";

export interface Saved {
  key: string;
  sheet: Sheet;
  /** When it was last changed, in milliseconds since 1970. */
  edited: number;
}

const PREFIX = "dicevm-sheet-";
const KEY_OF_FIRST_FORMAT = "dicevm-playground";

export function load(key: unknown): Saved | undefined {
  if (typeof key !== "string" || !key.startsWith(PREFIX)) return undefined;
  const data = read(key) as { edited?: unknown } | undefined;
  try {
    return data && { key, sheet: sheetFrom(data), edited: Number(data.edited) || 0 };
  } catch {
    // It is from a later version, which will find it untouched.
    return undefined;
  }
}

/** The latest is first. */
export const loadAll = (): Saved[] =>
  keys()
    .flatMap((key) => load(key) ?? [])
    .sort((one, other) => other.edited - one.edited);

export const findSame = (sheet: Sheet) => loadAll().find((saved) => areSame(saved.sheet, sheet));

/** Gives `undefined` if the browser would not keep it. */
export function save(sheet: Sheet, key = PREFIX + crypto.getRandomValues(new BigUint64Array(1))[0]): Saved | undefined {
  const edited = Date.now();
  return write(key, { ...sheet, edited }) ? { key, sheet, edited } : undefined;
}

export const remove = (key: string) => write(key);

/** Makes a sheet of any work in format 1. That is removed only once the sheet is safe. */
export function adoptFirstFormat(): Sheet | undefined {
  const query = readText(KEY_OF_FIRST_FORMAT);
  if (!query) return undefined;
  const sheet = sheetFromQuery(query);
  if (findSame(sheet) ?? save(sheet)) write(KEY_OF_FIRST_FORMAT);
  return sheet;
}
