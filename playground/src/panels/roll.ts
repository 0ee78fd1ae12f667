// One roll as a player would check it: its name and result, and then each term beside its dice.

import { element, prose } from "../dom";
import type { Piece, ShownRoll } from "../worker/messages";

/** A roll whose working has more characters than this shows its dice, and folds the rest away. */
const LONGEST_IN_FULL = 150;
const MAX_DICE_IN_BRIEF = 60;
const NATURALS = { success: "natural 20", failure: "natural 1" };

export function rollElement({ name, notes, pieces, result, critical, error }: ShownRoll): HTMLElement {
  const badge = critical ? [element("span", { className: `badge ${critical}` }, NATURALS[critical])] : [];
  const isShort = (result ?? "").length <= 12;
  const heading = element(
    "div",
    { className: "bar" },
    element("span", { className: "name grow" }, name),
    ...badge,
    element("strong", { className: isShort ? "result short" : "result" }, result ?? ""),
  );
  const body = error ? element("div", { className: "error" }, ...prose(error)) : working(pieces);
  return element(
    "div",
    { className: "rolled" },
    heading,
    body,
    element("div", { className: "quiet" }, notes.join(" · ")),
  );
}

function working(pieces: Piece[]): HTMLElement {
  const full = element("div", { className: "working" }, ...pieces.flatMap(nodesOf));
  const leaves = pieces.flatMap(leavesOf);
  const characters = leaves.filter((leaf) => typeof leaf === "string").join("").length;
  if (characters <= LONGEST_IN_FULL) return full;
  const dice = leaves.filter((leaf) => typeof leaf === "object" && "die" in leaf);
  const brief = [...dice.slice(0, MAX_DICE_IN_BRIEF).flatMap(nodesOf), dice.length > MAX_DICE_IN_BRIEF ? "…" : ""];
  const folded = element("details", {}, element("summary", {}, "Show the working"), full);
  return element("div", {}, element("div", { className: "working" }, ...brief), folded);
}

const leavesOf = (piece: Piece): Piece[] =>
  typeof piece === "object" && "member" in piece ? piece.member.flatMap(leavesOf) : [piece];

function nodesOf(piece: Piece): (Node | string)[] {
  // Each round of a loop has a line.
  if (typeof piece === "string") return piece.startsWith("; ") ? [";", element("br", {}), piece.slice(2)] : [piece];
  if ("label" in piece) return [element("em", {}, piece.label)];
  const flags = piece.looks
    .filter((look) => look !== "term")
    .join(", ")
    .replaceAll("_", " ");
  const spoken = flags ? [element("span", { className: "unseen" }, ` (${flags}) `)] : [];
  const [kind, content] = "die" in piece ? ["die", [piece.die]] : ["member", piece.member.flatMap(nodesOf)];
  return [element("span", { className: [kind, ...piece.looks].join(" "), title: flags }, ...content, ...spoken)];
}
