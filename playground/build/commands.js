// Turns a command of the manual into the sheet that asks the same question.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { deflateSync } from "node:zlib";
import { parse } from "shell-quote";

const text = { type: "string" };
const texts = { type: "string", multiple: true, default: [] };
const VIEWS = { "at-least": "atLeast", "at-most": "atMost", exactly: "exactly" };

/** A command with any other flag would give other figures in the playground, so it has no sheet. */
const OPTIONS = {
  ...{
    rules: texts,
    file: { ...texts, short: "f" },
    param: { ...texts, short: "p" },
    dialect: { ...text, short: "d" },
  },
  ...{ "at-least": texts, "at-most": texts, exactly: texts, label: texts },
  ...{ view: text, field: text, order: text, against: text, best: text, reach: text, title: text },
  ...{ fractions: { type: "boolean" }, choices: { type: "boolean" } },
  // These say only how the answer is written, or which dice come up.
  ...{ format: text, plot: text, seed: text, faces: text, count: { ...text, short: "n" } },
};

/** Gives `undefined` for a command that has no sheet. Its paths start from `root`. */
export function sheetOf(command, root) {
  const [program, ...words] = parse(command);
  if (program !== "dicevm" || words.some((word) => typeof word !== "string")) return undefined;
  if (["bench", "disasm", "merge", "reply", "help"].includes(words[0])) return undefined;
  const subcommand = ["roll", "dist", "sim", "anydice"].includes(words[0]) ? words.shift() : "roll";
  let values, positionals;
  try {
    ({ values, positionals } = parseArgs({ args: words, options: OPTIONS, allowPositionals: true }));
  } catch {
    return undefined;
  }
  const files = [...(subcommand === "anydice" ? positionals.splice(0) : []), ...values.file, ...values.rules];
  if (!files.every((file) => existsSync(join(root, file)))) return undefined;
  const rolls = positionals.join(values.dialect === "pydice" ? " " : "\n");
  const parts = [rolls, ...files.map((file) => readFileSync(join(root, file), "utf8"))].filter(Boolean);
  if (parts.length === 0) return undefined;

  const named = (pairs) =>
    Object.fromEntries(
      pairs.map((pair) => /^(.*?)=(.*)$/s.exec(pair).slice(1)).map(([name, value]) => [name.toLowerCase(), value]),
    );
  // A sheet asks for one kind of chance at a time.
  const asked = Object.keys(VIEWS).find((flag) => values[flag].length > 0);
  const { field, order, against, best, reach, title, fractions, choices } = values;
  return {
    format: 2,
    text: parts.join("\n\n"),
    dialect: values.dialect === "avrae" ? "d20" : values.dialect,
    params: named(values.param),
    labels: named(values.label),
    view: VIEWS[asked ?? values.view],
    targets: values[asked]?.join(", "),
    ...{ field, order, against, best, reach, title, fractions, choices },
  };
}

export const fragmentOf = (sheet) => `#sheet=${deflateSync(JSON.stringify(sheet)).toString("base64url")}`;
