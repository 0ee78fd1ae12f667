// Stands in for @dice-roller/rpg-dice-roller 5.5.1. It uses only the public API of dicevm.

export { ComparePoint } from "./compare-point.js";
export * as Dice from "./dice.js";
export { DiceRoll } from "./dice-roll.js";
export { DiceRoller } from "./dice-roller.js";
export * as Exceptions from "./exceptions.js";
export { exportFormats } from "./formats.js";
export * as Modifiers from "./modifiers.js";
export * as NumberGenerator from "./number-generator.js";
export { Parser } from "./parser.js";
export * as Results from "./results.js";
export { RollGroup } from "./roll-group.js";
