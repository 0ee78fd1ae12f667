// The user's work in the browser's storage. Only an edit saves, and it replaces only the work that it was made to.

import { decode, encode, type State } from "./state";

/** The work that was last edited, as a query string. */
const LATEST_KEY = "dicevm-playground";
/** Every other piece of work, newest first and one a line. */
const EARLIER_KEY = "dicevm-playground-earlier";

/** Every piece of work, newest first. */
export function savedWork(): State[] {
  try {
    const queries = [localStorage.getItem(LATEST_KEY), ...(localStorage.getItem(EARLIER_KEY)?.split("\n") ?? [])];
    return queries.filter((query): query is string => Boolean(query)).map(decode);
  } catch {
    // Storage may be off.
    return [];
  }
}

/** Saves the `edited` query in place of the `original`, which may be a link's or an example's and so not be stored. */
export function save(edited: string, original: string) {
  const others = savedWork()
    .map(encode)
    .filter((query) => query !== original && query !== edited);
  try {
    // If there is no room for the others, the latest is left as it is.
    localStorage.setItem(EARLIER_KEY, others.join("\n"));
    localStorage.setItem(LATEST_KEY, edited);
  } catch {
    // The address still holds the work.
  }
}
