// The `rolls` of an export, read back.

import { roll } from "dicevm";
import { type Item, RollResults } from "./results.js";

/** @internal An item as JSON has it, or a bare list of faces, with its methods again. */
export function revived(item: Item | number[]): Item {
  if (Array.isArray(item)) {
    const die = (value: number) => ({
      value,
      initialValue: value,
      calculationValue: value,
      modifierFlags: "",
      modifiers: [],
    });
    return new RollResults(item.map(die));
  }
  return typeof item === "object" && item.rolls ? new RollResults(item.rolls) : item;
}

/** @internal The value of the items as arithmetic. A flat list does not say what a group kept, so that has none. */
export function addedUp(items: readonly Item[]): number | undefined {
  if (items.includes("{")) return undefined;
  const arithmetic = items.map((item) => (typeof item === "object" ? `(${item.value})` : item)).join("");
  return roll(arithmetic, { dialect: "rpg-dice-roller", seed: 0, limits: { dice: 0 } }).value;
}
