export * from "./rolling/index.js";

export { type AnyDice, anydice, isAnyDice } from "./anydice.js";
export { type Chances, type Contest, merge, Odds, Simulation, type Estimate } from "./odds.js";
export { type Average, type Bounds, compile, type Fraction, Program } from "./program.js";
export { type Layout, type Progress, type Question, report, type Report, type View } from "./report.js";
export { type Block, type Drawing, type Failure, Results, type Table, type Tables } from "./results.js";
export { Roller } from "./roller.js";
export { type SampleOptions } from "./sample.js";
export { type Prompt, prompts, readSheet, readSweep, type Sheet } from "./sheet.js";
export { type Choice, type StrategyRow } from "./strategy.js";
