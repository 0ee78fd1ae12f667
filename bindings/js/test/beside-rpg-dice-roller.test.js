// The stand-in beside the package that it replaces, with the same engine.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as original from "@dice-roller/rpg-dice-roller";
import * as standIn from "dicevm/rpg-dice-roller";
import { MersenneTwister19937, Random } from "random-js";
import { formulas } from "./formulas.js";

/** Fractions are exact here and floating there, so they are compared to six places. */
const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(6)) + 0 : value);
const plain = (value) => JSON.parse(JSON.stringify(value, rounded));

/** Asserts that `use` gives the same with each library, whose engine is made by `newEngine`. */
function assertSame(use, message, newEngine = () => MersenneTwister19937.seed(1)) {
  const [ours, theirs] = [standIn, original].map((library) => {
    library.NumberGenerator.generator.engine = newEngine(library);
    return plain(use(library));
  });
  assert.deepEqual(ours, theirs, message);
}

test("5,000 formulas have the same output, total and rolls", () => {
  formulas(5_000, 1).forEach((notation, seed) => {
    const roll = ({ DiceRoll }) => {
      const { output, total, rolls } = new DiceRoll(notation);
      return { output, total, rolls };
    };
    assertSame(roll, notation, () => MersenneTwister19937.seed(seed));
  });
});

test("they parse to the same classes", () => {
  const described = (token) => {
    if (typeof token !== "object") return token;
    const modifiers = [...token.modifiers].map(([name, it]) => [name, it.constructor.name, it]);
    return [token.constructor.name, token, String(token), modifiers, token.expressions?.flat().map(described)];
  };
  for (const notation of [...formulas(2_000, 2), "2d6 # damage", "(1+1)d6 /* a */ + {1d4} [b]", "2d6!=3"]) {
    assertSame(({ Parser }) => Parser.parse(notation).map(described), notation);
  }
});

test("an export of either is imported whole", () => {
  for (const notation of formulas(300, 3)) {
    for (const library of [standIn, original]) {
      const roll = new library.DiceRoll(notation);
      // The original takes seconds to find the highest total of exploding dice, and an import does not read it.
      if (library === original) Object.defineProperty(roll, "maxTotal", { value: roll.total });
      const imported = standIn.DiceRoll.import(roll.export(library.exportFormats.BASE_64));
      assert.deepEqual(plain([imported.output, imported.rolls]), plain([roll.output, roll.rolls]));
    }
  }
});

test("engines are engines", () => {
  const roll = ({ DiceRoll }) => new DiceRoll("3d6+1d20+2dF+1d1").output;
  assertSame(roll, "a constant", () => ({ next: () => 1 }));
  for (const name of ["min", "max"]) assertSame(roll, name, (library) => library.NumberGenerator.engines[name]);
  assertSame(roll, "a seed", (library) => library.NumberGenerator.engines.MersenneTwister19937.seed(7));
  assertSame(({ NumberGenerator: { generator } }) => [generator.integer(1, 6), generator.real(0, 1)]);
  assertSame(({ Parser }) => Parser.parse("4d6kh3+{1d4,1d6}kl1").map((token) => token.roll?.()));

  const faces = new Random(standIn.NumberGenerator.engines.nodeCrypto).dice(6, 200);
  assert.deepEqual(new Set(faces), new Set([1, 2, 3, 4, 5, 6]));
});

test("exploding dice have that library's highest total", () => {
  for (const notation of ["1d6!", "2d6!+3", "2d8!!", "1d6!p", "2d6!!pkh1", "4d6!kh3", "3d10!>=10>=8", "{1d4!,2}"]) {
    assertSame(({ DiceRoll }) => new DiceRoll(notation).maxTotal, notation);
  }
});

test("the details that programs rely on", () => {
  assertSame(({ DiceRoll }) => new DiceRoll("d20+{3}[力量]").output);
  assertSame(({ DiceRoll }) => new DiceRoll({ notation: "2d6", rolls: [[3, 4]] }));
  assertSame(({ DiceRoller }) => new DiceRoller().roll("1d6", "", "2d4"));
  for (const notation of ["3d", "1d6+", "", 6]) {
    assertSame(({ DiceRoll }) => {
      try {
        return new DiceRoll(notation);
      } catch (error) {
        return error.name;
      }
    }, notation);
  }
});
