// What a page builds on: results that are laid out again, and what an editor asks of a sheet.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, prompts, readSweep, report, Results, roll } from "dicevm";

const textsOf = ({ blocks }) => blocks.flatMap((it) => it.table?.columns.flatMap(({ cells }) => cells) ?? []);

test("results give the report of any layout, even after others have taken their place", () => {
  const series = [["Attack", "(hit: 1d20 + @b, damage: 1d8 + @b)"]];
  const question = { sweep: { b: [1, 2, 3] } };
  const layout = { field: "damage", atLeast: 8, title: "Damage" };
  const steps = [];
  const results = new Results(series, question, (done, all) => steps.push(`${done}/${all}`));
  assert.deepEqual(steps, ["0/3", "1/3", "2/3"]);
  assert.deepEqual(results.tables().fields, ["hit", "damage"]);
  assert.equal(textsOf(results.tables(layout)).at(-1).text, "50.00%");
  assert.deepEqual(report(series, { ...question, ...layout }), results.report(layout));
  assert.throws(() => results.tables({ fractions: true }), /would be ignored/);
});

test("totals with gaps between them have their places on an axis", () => {
  const placesOf = (text) => new Results(text).tables().blocks.find(({ table }) => table).table.drawings[0].values;
  assert.deepEqual(placesOf("if 1d2 == 1 then 0 else 1d3 + 4"), [0, 5, 6, 7]);
  assert.deepEqual(placesOf("2 * 1d3"), [2, 4, 6]);
  const exploding = placesOf("1d4!");
  assert.deepEqual([...exploding.slice(0, 5), exploding.at(-1)], [1, 2, 3, 5, 6, null]);
  for (const text of ["3d6", "1d8 * 1000 + 1d2", "1d10000", "2 * 1d3 + 10 ** 17"]) {
    assert.equal(placesOf(text), undefined, text);
  }
});

test("simulated results stay the same, though they had no seed", () => {
  const results = new Results("100d100", { rolls: 1_000 });
  const first = results.report().csv;
  assert.notEqual(new Results("100d100", { rolls: 1_000 }).report().csv, first);
  assert.equal(results.report().csv, first);
});

test("a failure names its series as it was given, and its cause in the rules", () => {
  const rules = "# 🎲\ndef share = 12 / 0";
  const { failures } = new Results(["@die", "1 + share"], { rules, sweep: { die: ["1d4", "1d6"] } }).tables();
  assert.deepEqual([...new Set(failures.map(({ series }) => series))], [1]);
  assert.deepEqual(failures[0].span, [4, 9]);
  assert.deepEqual(failures[0].inRules, { span: [rules.length - 1, rules.length], message: "division by zero" });
  assert.throws(() => compile("1 + share", { rules }), { inRules: failures[0].inRules });
});

test("sweeps are read as the command reads them", () => {
  assert.deepEqual(readSweep("ac", "10..16:3"), ["10", "13", "16"]);
  assert.deepEqual(readSweep("die", "1d8, max(1d6, 2)"), ["1d8", "max(1d6, 2)"]);
  assert.equal(readSweep("die", "1d8"), null);
  assert.throws(() => readSweep("n", "1-5"), /write `1..5`/);
  assert.equal(readSweep("n", "0..9000000000000000000").length, 10_001);
});

test("a prompt inside an answer comes up with that answer", () => {
  const text = "?{Roll|Plain,1d20|Other,?{Die&#124;1d12&#125;}";
  assert.deepEqual(prompts(text, { dialect: "roll20" }), [{ name: "roll", answers: ["Plain", "Other"] }]);
  assert.deepEqual(prompts(text, { dialect: "roll20", params: { roll: "Other" } })[1], {
    name: "die",
    answers: ["1d12"],
  });
});

test("a value with a sign is pasted in with that sign", () => {
  assert.equal(roll("1d1@{bonus}", { dialect: "roll20", params: { bonus: "+3" } }).total, 4);
});

test("a roll has its result as text", () => {
  assert.equal(roll('(a: 1d1, b: "x = y")').resultText, '(a: 1, b: "x = y")');
  assert.equal(roll("14d1/3", { dialect: "foundry" }).resultText, "4.67");
});
