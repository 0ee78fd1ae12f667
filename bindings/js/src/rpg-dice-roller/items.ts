// `DiceRoll.rolls`, from the explanation of a roll or from an export.

import type { ExplanationPart, Roll, ShownDie } from "dicevm";
import { type DieData, type Item, ResultGroup, RollResult, RollResults } from "./results.js";

/** That library's names for each flag. */
const MODIFIERS: Record<string, string[]> = {
  raised: ["min"],
  lowered: ["max"],
  exploded: ["explode"],
  compounded: ["explode", "compound"],
  penetrated: ["penetrate"],
  rerolled: ["re-roll"],
  rerolled_once: ["re-roll-once"],
  rerolled_above: ["re-roll"],
  unique_once: ["unique-once"],
  dropped: ["drop"],
  success: ["target-success"],
  failure: ["target-failure"],
  critical_success: ["critical-success"],
  critical_failure: ["critical-failure"],
};

const modifiersOf = (flags: string[]) => flags.flatMap((flag) => MODIFIERS[flag] ?? flag);
const scoreOf = (flags: string[]) => Number(flags.includes("success")) - Number(flags.includes("failure"));

function dieOf({ value, natural, replaced, flags }: ShownDie, hasTarget: boolean): RollResult {
  const data = { value, initialValue: replaced?.[0] ?? natural, calculationValue: hasTarget ? scoreOf(flags) : value };
  return new RollResult(data, modifiersOf(flags), !flags.includes("dropped"));
}

/** Adds a number, a sign, a bracket or the name of a function. That library joins a sign and a name to what follows. */
function addText(items: Item[], text: string, previous: ExplanationPart | undefined) {
  const lastText = previous && "text" in previous ? previous.text : "";
  if (/^[\d.]/.test(text) && lastText === "-") items[items.length - 1] = -Number(text);
  else if (text === "(" && /^[a-z]/.test(lastText)) items[items.length - 1] = `${lastText}(`;
  else items.push(/^-?[\d.]/.test(text) ? Number(text) : text);
}

/** @internal */
export function itemsOf(roll: Roll): Item[] {
  const parts = roll.explanation;
  let next = 0;

  /** The items up to the end of the roll, or of the member that is being read. */
  function items(): Item[] {
    const found: Item[] = [];
    while (next < parts.length) {
      const part = parts[next++];
      if ("memberEnd" in part) break;
      if ("operator" in part) found.push(part.operator.replace("**", "^"));
      else if ("term" in part)
        found.push(new RollResults(part.term.dice.map((die) => dieOf(die, part.term.hasTarget))));
      else if ("text" in part && part.text === "{") found.push(group());
      else if ("text" in part) addText(found, part.text, parts[next - 2]);
    }
    return found;
  }

  /** The group whose brace has just been read. */
  function group(): ResultGroup {
    const members: { results: Item[]; flags: string[] }[] = [];
    for (let part = parts[next++]; !("text" in part && part.text === "}"); part = parts[next++]) {
      if ("memberStart" in part) members.push({ results: items(), flags: part.memberStart.flags });
    }
    const after = parts.at(next);
    const hasTarget = after !== undefined && "modifiers" in after && /[<>=]/.test(after.modifiers);
    const member = ({ results, flags }: (typeof members)[number]) => {
      const score = hasTarget ? scoreOf(flags) : undefined;
      return new ResultGroup(results, modifiersOf(flags), false, !flags.includes("dropped"), score);
    };
    return new ResultGroup(members.map(member), [], true);
  }

  return items();
}

interface GroupData {
  results: SavedItem[];
  modifiers?: Iterable<string>;
  isRollGroup?: boolean;
  useInTotal?: boolean;
  calculationValue?: number;
  value?: number;
}

/** An item as JSON has it, or a bare list of faces. */
export type SavedItem = number | string | readonly number[] | { rolls: readonly (number | DieData)[] } | GroupData;

/** @internal The same item, with its methods again. */
export function revived(item: SavedItem): Item {
  if (typeof item !== "object") return item;
  if ("rolls" in item) return new RollResults(item.rolls);
  if (!("results" in item)) return new RollResults(item);
  const score = item.calculationValue === item.value ? undefined : item.calculationValue;
  return new ResultGroup(item.results.map(revived), item.modifiers, item.isRollGroup, item.useInTotal, score);
}
