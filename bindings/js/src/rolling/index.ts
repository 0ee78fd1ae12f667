// `dicevm/roll`, the small entry for bots. The main entry has all of this too.

export { DiceError, type InRules, type Span } from "../error.js";
export { type Dialect, type Limits, type Options, publicBotLimits, type Settings, type Total } from "../options.js";
export { type Outcome, type Warning } from "../outcome.js";
export { markdownText, reply, type Reply, type ReplyOptions } from "../reply.js";
export { type Die, type ExplanationPart, type Part, Roll, type RollJson, type ShownDie, type Term } from "../roll.js";
export { compile, Program, roll } from "./program.js";
export { Roller } from "./roller.js";
