// All that the user has set. It is kept as a query string, both in a link and in the browser's storage.

import type { Dialect, View } from "dicevm";

export interface State {
  rolls: string;
  rules: string;
  dialect: Dialect;
  view: View;
  /** A parameter that is not here has the `FIRST_VALUE`. */
  params: Map<string, string>;
  /** The parameter that goes from its value up to `sweepTo`, or "". */
  swept: string;
  sweepTo: string;
  /** In a sweep, the total whose chance is shown, or "" for the mean. */
  target: string;
  /** The field of a record that is shown. */
  field: string;
}

export const FIRST_VALUE = "1";
const DIALECTS: Dialect[] = ["standard", "roll20", "foundry", "d20", "rpg-dice-roller", "pydice", "dicexp"];
const VIEWS: View[] = ["exactly", "atLeast", "atMost"];

/** A link may come from anyone, so each value is read as text or checked against a list. */
export function decode(query: string | Record<string, string>): State {
  const values = new URLSearchParams(query);
  const text = (name: string) => (values.get(name) ?? "").replace(/\r\n?/g, "\n");
  const oneOf = <T extends string>(name: string, all: T[]) => all.find((it) => it === text(name)) ?? all[0];
  const params = [...values].filter(([name]) => name.startsWith("@"));
  return {
    rolls: text("rolls"),
    rules: text("rules"),
    dialect: oneOf("dialect", DIALECTS),
    view: oneOf("view", VIEWS),
    params: new Map(params.map(([name, value]) => [name.slice(1), value])),
    swept: text("swept"),
    sweepTo: text("sweepTo"),
    target: text("target"),
    field: text("field"),
  };
}

export function encode({ params, ...texts }: State): string {
  const values = [...params].map(([name, value]) => [`@${name}`, value]);
  return new URLSearchParams([...Object.entries(texts).filter(([, text]) => text), ...values]).toString();
}

/** The state in the address. A fragment such as `#notation` has none. */
export function linked(): State | undefined {
  const query = location.hash.slice(1);
  const values = new URLSearchParams(query);
  return values.has("rolls") || values.has("rules") ? decode(query) : undefined;
}

export function showInAddress(state: State) {
  history.replaceState(null, "", `#${encode(state)}`);
}
