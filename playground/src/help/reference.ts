// What each dialect can say, in brief. The tests run every example in its own dialect.

import type { Dialect } from "../work/sheet";

/** An example, what it means, and the words that the editor explains with it. */
export type Entry = [example: string, about: string, words?: string];

type Sections = Record<string, Entry[]>;

export const STANDARD: Sections = {
  Dice: [
    ["2d6 + 3", "Two dice and a bonus. There are also `d%`, `4dF` and `d{0,0,1,2}`."],
    ["4d6kh3", "Keeps the highest 3. There are also `kl`, `dh` and `dl`."],
    ["8d6!", "Explodes. `!!` compounds, and `!>=5` says when."],
    ["2d6ro<=2", "Rerolls once. `r` keeps on rerolling."],
    ["10d10>=8", "Counts successes. Add `f=1` to take away failures."],
    ["(2d6) >= 8", "Compares the total, and gives yes or no."],
    ["1d20 + @bonus", "A parameter, which gets a control and can be swept."],
    ["1d8 [slashing] + 1d6 [fire]", "Labels, which a roll shows beside the dice."],
  ],
  Rules: [
    ['if 1d20 >= 11 then "hit" else "miss"', "Rolls only the branch that is taken.", "if then else"],
    ["let d = 1d20 in d == 1 or d == 20", "Rolls once, and gives the result a name.", "let in"],
    ["let d = 1d20 in d > 5 and not d == 13", "Tests give 1 or 0, and can be joined.", "and or not"],
    ['match(2d6, ..6: "miss", 7..9: "weak", else: "strong")', "Looks a roll up in a table.", "match"],
    ["(hit: 1d20, damage: 1d8)", "A record gives several results at once. `.hit` picks a field."],
    ["repeat(3, 1d8 + 2)", "Rolls something afresh so many times.", "repeat"],
    ["for x in 5d6 where x > 2 give x - 2", "Does something for each die that passes a test.", "for where give"],
    [
      "loop (hp: 20) while hp > 0 do (hp: hp - 2d6) give rounds",
      "Repeats a step for as long as the test holds. `rounds` counts the steps.",
      "loop while do rounds",
    ],
    ["loop (at: 0) forever do (at: (at + 1d4) % 10) give at", "Where a game with no end spends its time.", "forever"],
    ["let d = 1d20 in d given d >= 11", "The odds among only the rolls that pass a test.", "given"],
    ["def check(dc) = 1d20 >= dc\nHard: check(15)", "A definition, which any roll of the sheet may use.", "def"],
    [
      "def twice(roll dice) = dice + dice\nCritical: twice(1d8)",
      "An argument that is marked `roll` is rolled afresh at each mention.",
      "roll",
    ],
    [
      'let d = 1d6 in if choose(("keep", "again")) == "keep" then d else 1d6',
      "A player picks whatever makes the mean result highest.",
      "choose",
    ],
    ["let d = 1d6 in if rival(0..1) == 0 then d else 1d6", "An opponent picks whatever makes it lowest.", "rival"],
  ],
  Functions: [
    ["max(1d6, 1d8)", "The highest of some totals, or the highest die of one pool.", "max"],
    ["min(3d6)", "The lowest of some totals, or the lowest die of one pool.", "min"],
    ["count(8d6 >= 5)", "How many dice pass a test.", "count"],
    ["sum(repeat(3, 1d4))", "The total of a pool or a list.", "sum"],
    ["nth(5d6, 2)", "The die of that rank, from the highest.", "nth"],
    ["each(3d6)", "Gives the dice as a list, in place of their total.", "each"],
    ["max(sets(5d6))", "The size of each group of equal dice.", "sets"],
    ["max(runs(5d6))", "The length of each straight.", "runs"],
    ["count(distinct(5d6))", "The different values of a pool.", "distinct"],
    ["commonest(5d6)", "The value that shows most often.", "commonest"],
    ["without(4d6, (1, 1))", "What is left of a pool when those values are taken out.", "without"],
    ['count(deal(7, (24 of "land", 36 of "spell")) == "land")', "Draws from a deck, and no card twice.", "deal of"],
    ["abs(1d6 - 1d6)", "A number without its sign.", "abs"],
    ["ceil(3d6 / 2)", "Works with exact fractions, and rounds once at the end.", "floor ceil round"],
  ],
};

const only = (...entries: Entry[]): Sections => ({ Dice: entries });

/** Each has the page of the manual that covers it. */
export const REFERENCES: Record<Dialect | "anydice", { page: string; sections: Sections }> = {
  standard: { page: "docs/notation", sections: STANDARD },
  roll20: {
    page: "docs/dialects/roll20",
    sections: only(
      ["/r 1d20+5 to hit", "Any text after the formula is its comment."],
      ["4d6kh3", "Keeps the highest 3. There are also `kl`, `dh` and `dl`."],
      ["8d6!", "Explodes. `!!` compounds, and `!p` penetrates."],
      ["2d6ro<2", "Rerolls once. `<` and `>` take in their number."],
      ["10d10>8", "Counts the dice of 8 or more. Add `f1` to take away failures."],
      ["{1d8!, 1d6!}kh1", "A group, of which the highest total is kept."],
      ["1d20+@{strength_mod}", "An attribute, which gets a control."],
      ["?{Roll|Normal,1d20|Advantage,2d20kh1}+?{Bonus|0}", "Prompts, which get controls."],
    ),
  },
  foundry: {
    page: "docs/dialects/foundry",
    sections: only(
      ["1d20 + 5 # to hit", "The comment comes after `#`."],
      ["4d6kh3", "Keeps the highest 3. There are also `kl`, `dh` and `dl`."],
      ["8d6x", "Explodes. `xo` explodes once, and `x>=5` says when."],
      ["2d6r<=2", "Rerolls once. `rr` keeps on rerolling."],
      ["10d10cs>=8", "Counts successes. Add `df=1` to take away failures."],
      ["{1d8x, 1d6x}kh", "A pool, of which the highest total is kept."],
      ["1d20 + @abilities.str.mod", "Roll data, which gets a control."],
    ),
  },
  d20: {
    page: "docs/dialects/d20",
    sections: only(
      ["!r 1d20+5 adv", "`adv` and `dis` roll the d20 twice. Other text is a comment."],
      ["4d6kh3", "Keeps the highest 3. `p` drops, as in `4d6pl1`."],
      ["8d6e6", "Explodes on a 6."],
      ["2d6ro<3", "Rerolls once. `rr` keeps on rerolling."],
      ["8d6mi2", "Raises low dice to 2. `ma` lowers high ones."],
      ["(1d8, 1d6)kh1", "A set, of which the highest total is kept."],
      ["1d8 [slashing] + 1d6 [fire]", "Labels."],
    ),
  },
  "rpg-dice-roller": {
    page: "docs/dialects/rpg-dice-roller",
    sections: only(
      ["4d6kh3", "Keeps the highest 3. There are also `kl`, `dh` and `dl`."],
      ["8d6!", "Explodes. `!!` compounds, and `!p` penetrates."],
      ["2d6ro<=2", "Rerolls once. `r` keeps on rerolling."],
      ["10d10>=8f=1", "Counts successes, and takes away failures."],
      ["{1d8!, 1d6!}kh1", "A group, of which the highest total is kept."],
      ["floor(3d6 / 2)", "`/` keeps its fraction, and `^` is a power."],
    ),
  },
  pydice: {
    page: "docs/coming-from",
    sections: only(
      ["4d6h3", "Keeps the highest 3. `l` keeps the lowest, and `m` the middle."],
      ["6d6x5", "Explodes on 5 or more."],
      ["4d6r2", "Rerolls a 2 or less once."],
      ["10d10e8", "Counts the dice of 8 or more."],
      ["4w6", "Dice with a wild die."],
    ),
  },
  dicexp: {
    page: "docs/coming-from",
    sections: only(["3d6+2", "Dice and arithmetic."], ["(1d10+5)x10", "`x` multiplies, and `/` rounds toward zero."]),
  },
  anydice: {
    page: "docs/anydice-and-icepool",
    sections: only(
      ['output 3d6 named "three dice"', "Each output is a series."],
      ["output [highest 3 of 4d6]", "There are also `lowest` and `middle`."],
      ["output [explode d6]", "Explodes, to a depth of 2."],
      ["output [count {5, 6} in 4d6]", "Counts the dice that show those faces."],
      ["output 2@4d6", "The die of that rank, from the highest."],
      ['loop N over {1..3} { output Nd6 named "[N]d6" }', "An output for each value."],
      ["function: double N:n { result: 2 * N }\noutput [double d6]", "A function, which is called for each outcome."],
    ),
  },
};
