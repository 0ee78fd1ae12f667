export * from "./rolling/index.js";

export { type AnyDice, anydice, isAnyDice } from "./anydice.js";
export { type Chances, type Contest, merge, Odds, Simulation, type Estimate } from "./odds.js";
export { type Average, type Bounds, compile, type Fraction, Program } from "./program.js";
export { type Question, report, type Report, type View } from "./report.js";
export { Roller } from "./roller.js";
export { type SampleOptions } from "./sample.js";
export { type Choice, type StrategyRow } from "./strategy.js";
export { type Block, readSheet, type Sheet, type Table, tables, type Tables } from "./tables.js";
