import assert from "node:assert/strict";
import { test } from "node:test";
import { DiceError } from "dicevm";
import { DiceRoll, DiceRoller, exportFormats, NumberGenerator, Results } from "dicevm/rpg-dice-roller";

const { engines, generator } = NumberGenerator;
const showing = (...faces) => (generator.engine = { next: () => faces.shift() - 1 });

test("a roll has that library's fields", () => {
  showing(2, 6, 3, 3, 1);
  const roll = new DiceRoll("4d6kh3+2*(1d4-1)");
  assert.equal(roll.output, "4d6kh3+2*(1d4-1): [2d, 6, 3, 3]+2*([1]-1) = 12");
  assert.deepEqual([roll.total, roll.minTotal, roll.maxTotal], [12, 3, 24]);
  assert.deepEqual(
    roll.rolls.map((it) => (it instanceof Results.RollResults ? [it.value] : it)),
    [[12], "+", 2, "*", "(", [1], "-", 1, ")"],
  );
  assert.deepEqual(JSON.parse(roll.export()).rolls[0].rolls[0], {
    ...{ calculationValue: 2, initialValue: 2, modifierFlags: "d", modifiers: ["drop"] },
    ...{ type: "result", useInTotal: false, value: 2 },
  });
});

test("targets score their dice, and fractions have two decimals", () => {
  showing(5, 1, 3);
  assert.deepEqual(
    new DiceRoll("3d6>=4f=1").rolls[0].rolls.map((die) => die.calculationValue),
    [1, -1, 0],
  );
  showing(7);
  assert.deepEqual([new DiceRoll("1d8/3").output, new DiceRoll("1d8").averageTotal], ["1d8/3: [7]/3 = 2.33", 4.5]);
});

test("a roller keeps a log, which can be exported and imported", () => {
  generator.engine = engines.max;
  const roller = new DiceRoller();
  assert.equal(roller.roll("1d2", "1d3 [火]").length, 2);
  assert.equal(roller.total, 5);
  generator.engine = engines.min;
  for (const format of Object.values(exportFormats)) {
    assert.equal(DiceRoller.import(roller.export(format)).export(), roller.export());
  }
  assert.equal((roller.log[0].roll(), roller.log[0].output), "1d2: [1] = 1");
  assert.equal((roller.clearLog(), roller.output), "");
  assert.throws(() => roller.roll("3d"), DiceError);
});

test("a seeded engine repeats its dice", () => {
  const seeded = () => ((generator.engine = engines.MersenneTwister19937.seed(3)), new DiceRoll("9d100").output);
  assert.equal(seeded(), seeded());
});

test("a term has at most 999 dice, unless the host says otherwise", () => {
  generator.engine = null;
  for (const text of ["1000d1", "(10*100)d1"]) assert.throws(() => new DiceRoll(text), { kind: "limit" });
  assert.equal(new DiceRoll("999d1+999d1").total, 1998);
  const usual = DiceRoll.limits;
  DiceRoll.limits = { dice: 2000 };
  assert.equal(new DiceRoll("2000d1").total, 2000);
  DiceRoll.limits = usual;
});

test("an import adds up its dice again", () => {
  showing(2, 6, 3, 3);
  const { notation, rolls, output } = new DiceRoll("floor(4d6kh3/5)-1").export(exportFormats.OBJECT);
  for (const saved of [
    { notation, rolls },
    { notation, rolls, output: output.replace(/\d+$/, "99"), total: 99 },
  ]) {
    assert.deepEqual([DiceRoll.import(saved).total, DiceRoll.import(saved).output], [1, output]);
  }
  assert.equal(DiceRoll.import({ notation: "2d6+1", rolls: [[3, 4], "+", 1] }).total, 8);
});

test("a roll that can fail is exported with no average", () => {
  showing(1002);
  assert.equal(new DiceRoll("10/(1d2000-1000)").export(exportFormats.OBJECT).averageTotal, null);
});

test("an engine that cannot serve is refused when it is set, and one that throws is heard", () => {
  assert.throws(() => (generator.engine = { roll: () => 4 }), /next/);
  generator.engine = { next: () => assert.fail("out of dice") };
  assert.throws(() => new DiceRoll("1d6"), /out of dice/);
});

test("an export in which a group is a flat list still opens", () => {
  const die = (value, modifiers) => ({ rolls: [{ value, modifiers, useInTotal: modifiers.length === 0 }] });
  const output = "{1d6,1d8}kh1: {([2])d, [5]} = 5";
  const rolls = ["{", "(", die(2, []), ")", "d", ",", die(5, []), "}"];
  const roll = DiceRoll.import({ notation: "{1d6,1d8}kh1", output, total: 5, rolls });
  assert.deepEqual([roll.output, roll.total], [output, 5]);
});
