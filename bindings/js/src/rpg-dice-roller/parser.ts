// Notation as that library's classes. dicevm checks the text first, so this only has to split it up.

import { ComparePoint } from "./compare-point.js";
import { FudgeDice, PercentileDice, StandardDice } from "./dice.js";
import { NotationError, RequiredArgumentError } from "./exceptions.js";
import { Description } from "./modified.js";
import * as Modifiers from "./modifiers.js";
import { programOf, valueOf } from "./programs.js";
import { RollGroup, type Token } from "./roll-group.js";

const NUMBER = String.raw`-?\d*\.?\d+`;
const POINT = String.raw`(?:[<>!]?=|<>|[<>])${NUMBER}`;
/** A count or sides: digits, or arithmetic in parentheses that nest at most twice. */
const AMOUNT = String.raw`\d+|\((?:[^()d]|\([^()d]*\))*\)`;

const sticky = (pattern: string) => new RegExp(pattern, "iy");

function pointOf(text: string | undefined): ComparePoint | null {
  const start = text?.search(/[-\d.]/);
  return text ? new ComparePoint(text.slice(0, start), Number(text.slice(start))) : null;
}

/** Each spelling of a modifier, and what makes the modifier of its groups. */
const SPELLINGS: [RegExp, (groups: string[]) => Modifiers.Modifier][] = [
  [sticky(`min(${NUMBER})`), ([min]) => new Modifiers.MinModifier(Number(min))],
  [sticky(`max(${NUMBER})`), ([max]) => new Modifiers.MaxModifier(Number(max))],
  [sticky(`!(!)?(p)?(${POINT})?`), ([twice, p, point]) => new Modifiers.ExplodeModifier(pointOf(point), !!twice, !!p)],
  [sticky(`r(o)?(${POINT})?`), ([once, point]) => new Modifiers.ReRollModifier(!!once, pointOf(point))],
  [sticky(`u(o)?(${POINT})?`), ([once, point]) => new Modifiers.UniqueModifier(!!once, pointOf(point))],
  [sticky(String.raw`k([hl])?(\d+)?`), ([end, qty = 1]) => new Modifiers.KeepModifier(end, Number(qty))],
  [sticky(String.raw`d([hl])?(\d+)?`), ([end, qty = 1]) => new Modifiers.DropModifier(end, Number(qty))],
  [sticky(`cs(${POINT})?`), ([point]) => new Modifiers.CriticalSuccessModifier(pointOf(point))],
  [sticky(`cf(${POINT})?`), ([point]) => new Modifiers.CriticalFailureModifier(pointOf(point))],
  [sticky("s([ad])?"), ([direction]) => new Modifiers.SortingModifier(direction)],
  [
    sticky(`(${POINT})(?:f(${POINT}))?`),
    ([success, failure]) => new Modifiers.TargetModifier(pointOf(success) as ComparePoint, pointOf(failure)),
  ],
];

const DICE = sticky(String.raw`(${AMOUNT})?d(?:(${AMOUNT})|(%)|f(?:\.([12]))?)`);
const SIGNED_NUMBER = sticky(`(${NUMBER})`);
const OPENER = sticky(String.raw`([a-z]*\(|[-+])`);
const OPERATOR = sticky(String.raw`(\*\*|[-+*/%^,)])`);
const DESCRIPTION = sticky(String.raw`\s*(?:\[([^\]]*)\]|/\*([^]*?)\*/|(?:#|//)(.*))`);
const SPACE = sticky(String.raw`\s*`);
const OPEN_BRACE = sticky("{");
const MEMBER_END = sticky("([,}])");

class Reader {
  private at = 0;

  constructor(private readonly notation: string) {}

  /** The groups of the `pattern`, if it is next. */
  private take(pattern: RegExp): string[] | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.notation);
    if (found) this.at = pattern.lastIndex;
    return found?.slice(1);
  }

  /** The tokens up to the end of the notation or, in a group, of the member. */
  tokens(): Token[] {
    const tokens: Token[] = [];
    let depth = 0;
    let isAfterOperand = false;
    for (;;) {
      this.description();
      this.take(SPACE);
      const next = this.notation.at(this.at);
      if (next === undefined || (depth === 0 && ",}".includes(next))) return tokens;
      const token: Token | undefined = isAfterOperand ? this.take(OPERATOR)?.[0].replace("**", "^") : this.operand();
      if (token === undefined) throw new NotationError(this.notation);
      if (typeof token === "string") depth += Number(token.endsWith("(")) - Number(token === ")");
      isAfterOperand = typeof token !== "string" || token === ")";
      tokens.push(token);
    }
  }

  /** An operand, or what opens one. */
  private operand(): Token | undefined {
    if (this.take(OPEN_BRACE)) return this.group();
    const dice = this.take(DICE);
    if (dice) return this.dice(dice);
    const number = this.take(SIGNED_NUMBER);
    return number ? Number(number[0]) : this.take(OPENER)?.[0].toLowerCase();
  }

  private dice([count = "1", sides, percent, nonBlanks = "2"]: string[]): StandardDice {
    const amountOf = (text: string) => (text.startsWith("(") ? valueOf(text) : Number(text));
    const qty = amountOf(count);
    const modifiers = this.modifiers();
    if (sides) return new StandardDice(amountOf(sides), qty, modifiers, null, null, this.description());
    if (percent) return new PercentileDice(qty, modifiers, false, this.description());
    return new FudgeDice(Number(nonBlanks), qty, modifiers, this.description());
  }

  private group(): RollGroup {
    const members = [this.tokens()];
    while (this.take(MEMBER_END)?.[0] === ",") members.push(this.tokens());
    return new RollGroup(members, this.modifiers(), this.description());
  }

  private modifiers(): Modifiers.Modifier[] {
    const modifiers = [];
    for (let modifier = this.modifier(); modifier; modifier = this.modifier()) modifiers.push(modifier);
    return modifiers;
  }

  private modifier(): Modifiers.Modifier | undefined {
    for (const [spelling, make] of SPELLINGS) {
      const groups = this.take(spelling);
      if (groups) return make(groups.map((group) => group?.toLowerCase()));
    }
  }

  /** The first of the labels and comments that are next. */
  private description(): Description | null {
    let first = null;
    for (let groups = this.take(DESCRIPTION); groups; groups = this.take(DESCRIPTION)) {
      const [label, block, line] = groups;
      first ??= new Description((label ?? block ?? line).trim(), line === undefined ? "multiline" : "inline");
    }
    return first;
  }
}

export const Parser = {
  /** The numbers, operators, dice and groups of some notation. It refuses what only dicevm can read. */
  parse(notation: string): Token[] {
    if (!notation) throw new RequiredArgumentError("notation");
    programOf(notation);
    return new Reader(notation).tokens();
  },
};
