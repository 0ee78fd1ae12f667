// Format 1 of links and saved work: a query string, with the rolls and the rules apart and at most one sweep.

import { type Sheet, sheetFrom } from "./sheet";

export function sheetFromQuery(query: string): Sheet {
  const values = new URLSearchParams(query);
  const text = (name: string) => (values.get(name) ?? "").replace(/\r\n?/g, "\n");
  const params = new Map([...values].filter(([name]) => name[0] === "@").map(([name, it]) => [name.slice(1), it]));
  const swept = text("swept");
  if (swept) params.set(swept, `${params.get(swept) ?? 1}..${text("sweepTo")}`);
  const { dialect } = sheetFrom({ dialect: text("dialect") });
  const rules = dialect === "standard" ? asDefinitions(text("rules")) : asComments(text("rules"));
  // A sweep showed means unless it had a target, and nothing else had a use for one.
  const targets = swept ? text("target").trim() : "";
  const view = text("view") || "exactly";
  const hasView = swept ? targets !== "" : view !== "exactly";
  return sheetFrom({
    text: [text("rolls"), rules].filter(Boolean).join("\n\n"),
    dialect,
    params: Object.fromEntries(params),
    view: hasView ? view : "",
    targets,
    field: text("field"),
  });
}

/** In a sheet, a line that goes on with a definition is indented, or it could be taken for a roll. */
const asDefinitions = (rules: string) => rules.replace(/^(?!def\b|#|\/\/|\s|$)/gim, "  ");

/** Only the standard dialect has definitions. */
const asComments = (rules: string) => rules.replace(/^(?=.)/gm, "# ");
