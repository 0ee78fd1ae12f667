// Questions from real games, with the rules files that the manual uses.

import pushYourLuck from "../../../examples/push-your-luck.dice";
import fifthEdition from "../../../examples/rules/5e.dice";
import blackjack from "../../../examples/rules/blackjack.dice";
import blades from "../../../examples/rules/blades.dice";
import cthulhu from "../../../examples/rules/cthulhu.dice";
import fate from "../../../examples/rules/fate.dice";
import genesys from "../../../examples/rules/genesys.dice";
import pathfinder from "../../../examples/rules/pathfinder2e.dice";
import pig from "../../../examples/rules/pig.dice";
import risk from "../../../examples/rules/risk.dice";
import savageWorlds from "../../../examples/rules/savage-worlds.dice";
import shadowrun from "../../../examples/rules/shadowrun.dice";
import randomTables from "../../../examples/rules/tables.dice";
import yahtzee from "../../../examples/rules/yahtzee.dice";
import anydiceProgram from "../../../examples/stats.anydice";
import weapons from "../../../examples/weapons.dice";
import { type Sheet, sheetFrom } from "../work/sheet";

/** The `rolls` stand above the `rules`, where they are seen first. */
function example(name: string, about: string, rolls: string, rules = "", settings: Partial<Sheet> = {}) {
  const withoutCommands = rules.replace(/^#\n(# +dicevm .*\n)+/gm, "");
  return {
    about,
    sheet: sheetFrom({ name, text: [rolls, withoutCommands].filter(Boolean).join("\n\n"), ...settings }),
  };
}

export const GALLERY: Record<string, { about: string; sheet: Sheet }[]> = {
  "First steps": [
    example(
      "Ability scores",
      "Three rolls side by side, one with a slider.",
      "Straight: 3d6\nDrop lowest: 4d6kh3\nWith a bonus: 2d6 + @bonus",
      "",
      { params: { bonus: "6" } },
    ),
    example("Greatsword or greataxe", "Which is likelier to reach each total?", "Greatsword: 2d6\nGreataxe: 1d12", "", {
      view: "atLeast",
    }),
    example(
      "A heat map",
      "Two successes, by the size of the pool and the target.",
      "Successes: (@dice)d6>=@target",
      "",
      { params: { dice: "2..8", target: "3..6" }, view: "atLeast", targets: "2" },
    ),
    example(
      "Damage, given a hit",
      "A condition leaves the misses out.",
      "Damage:\n  let d = 1d20 in (if d == 20 then 2d8 else 1d8) + 4\n  given d + 7 >= @ac",
      "",
      { params: { ac: "15" } },
    ),
    example(
      "Random tables",
      "Weather, encounters and loot, to roll at the table.",
      "Weather: weather\nEncounter: encounter",
      randomTables,
    ),
  ],
  "D&D, fifth edition": [
    example(
      "Power attacks",
      "Against what armour is −5 for +10 worth it?",
      "Plain: attack(7, @ac, 2d6, 4)\nPower: attack(2, @ac, 2d6, 14)",
      fifthEdition,
      { params: { ac: "10..24" } },
    ),
    example("Five ways to fight", "Five weapons, by level and armour class.", "", weapons, {
      params: { level: "1..20", ac: "12..21:3" },
    }),
    example("Death saves", "How it ends with no help.", "Death saves: death_saves", fifthEdition),
    example(
      "A character's rolls",
      "A button for each, under Dice.",
      "Longsword: 1d20 + 7\nWith advantage: 2d20kh1 + 7\nDamage: 1d8 + 4 [slashing]\nStealth: 1d20 + 3\nFireball: 8d6 [fire]",
    ),
  ],
  "Other role-playing games": [
    example(
      "Pathfinder 2e",
      "What each +1 does to the four degrees of success.",
      "Check: check(@bonus, 20)",
      pathfinder,
      { params: { bonus: "5..18" } },
    ),
    example("Blades in the Dark", "An action roll, for each size of pool.", "Action: action(@dice)", blades, {
      params: { dice: "0..6" },
    }),
    example("Call of Cthulhu", "Bonus and penalty dice, at a skill of 60.", "Check: check_with(@bonus, 60)", cthulhu, {
      params: { bonus: "-2..2" },
    }),
    example("Savage Worlds", "A Wild Card's test, for each trait die.", "Test: test(@die, 0)", savageWorlds, {
      params: { die: "4..12:2" },
    }),
    example("Fate", "Overcoming a Fair obstacle.", "Overcome: overcome(@skill, 2)", fate, {
      params: { skill: "0..4" },
    }),
    example("Shadowrun", "Hits and glitches.", "Test: test(@dice, 3)", shadowrun, { params: { dice: "2..12:2" } }),
    example(
      "Genesys",
      "Dice with symbols, and what a boost adds.",
      "Check: verdict(check(3, 2, 2) + repeat(@boosts, boost))",
      genesys,
    ),
  ],
  "Board and card games": [
    example("Risk", "How many armies does it take to beat five?", "Conquest: conquers(@armies, 5)", risk, {
      params: { armies: "2..12" },
    }),
    example("Pig", "When to stop rolling.", "One turn: turn", pig, { choices: true }),
    example("Push your luck", "A strategy that depends on two things.", "One turn: turn(4, 3)", pushYourLuck, {
      choices: true,
    }),
    example(
      "Yahtzee",
      "Each box, if you play for it alone.",
      "Full house: full_house\nLarge straight: large_straight\nYahtzee: yahtzee",
      yahtzee,
    ),
    example("Blackjack", "When to hit a hand with no ace.", "Hard hand: hard_hand(1d9 + 11, card)", blackjack, {
      choices: true,
    }),
  ],
  "From other tools": [
    example("An AnyDice program", "It runs unchanged.", anydiceProgram),
    example(
      "A Roll20 macro",
      "Its prompts and attributes are controls.",
      "Attack: ?{Roll|Normal,1d20|Advantage,2d20kh1} + @{strength_mod} + ?{Bonus|0}",
      "",
      { dialect: "roll20", params: { strength_mod: "3" } },
    ),
    example("A Foundry formula", "Roll data may be dice.", "Flurry: 2@scale.monk.die + @mod", "", {
      dialect: "foundry",
      params: { "scale.monk.die": "d6", mod: "3" },
    }),
  ],
};
