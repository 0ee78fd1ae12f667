// The rolls that have been made, with their dice.

import type { Part } from "dicevm";
import { byId, element } from "./dom";
import type { Shown } from "./messages";

const MAX_KEPT = 50;
const LOOKS: Record<string, string> = {
  ...{ dropped: "dropped", exploded: "exploded", compounded: "exploded" },
  ...{ success: "best", critical_success: "best", failure: "worst", critical_failure: "worst" },
};

function entry({ name, parts, result, critical }: Shown): HTMLElement {
  // The natural 20 or 1 is the first kept die that shows it.
  let natural = critical && { success: 20, failure: 1 }[critical];
  const shown = (part: Part): (Node | string)[] => {
    if ("text" in part) return [part.text];
    if (!("dice" in part)) return [element("em", {}, "word" in part ? `"${part.word}"` : part.label)];
    return part.dice.map((die) => {
      const looks = die.flags.map((flag) => LOOKS[flag] ?? "");
      if (Number(die.natural) === natural && !looks.includes("dropped")) {
        looks.push(critical === "success" ? "best" : "worst");
        natural = null;
      }
      const text = `${die.value}${looks.includes("exploded") ? "!" : ""}`;
      return element("span", { className: ["die", ...looks].join(" "), title: die.flags.join(", ") }, text);
    });
  };
  const dice = element("span", { className: "dice" }, ...parts.flatMap(shown));
  return element("div", {}, element("span", { className: "name" }, name), dice, element("strong", {}, result));
}

export function addToHistory(rolls: Shown[]) {
  const history = byId("history");
  if (rolls.length > 0) history.prepend(element("li", {}, ...rolls.map(entry)));
  history.children[MAX_KEPT]?.remove();
  history.scrollTop = 0;
}
