// Figures keep their fractions and their certainty, and reports agree with the other interfaces.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compile, merge, report } from "dicevm";
import { DiceRoll } from "dicevm/rpg-dice-roller";

const read = (name) => readFileSync(new URL(`../../../tests/interfaces/${name}`, import.meta.url), "utf8");
/** Processors differ in the last digits of a float. */
const rounded = (text) => text.trim().replace(/\d\.\d{9,}(e-?\d+)?/g, (found) => +Number(found).toPrecision(8));

test("every interface gives the same figures", () => {
  for (const line of read("requests.jsonl").trim().split("\n")) {
    const { id, series = [], at_least: atLeast, ...question } = JSON.parse(line);
    const { text, csv } = report(series, { ...question, atLeast });
    assert.equal(rounded(text + csv), rounded(read(`${id}.snap`).replace(/^---\n.*?---\n/s, "")), id);
  }
});

test("a total keeps its fraction", () => {
  const half = compile("1d6/2", { dialect: "foundry" });
  assert.deepEqual([half.replay([3]).total, half.average(), half.bounds().min], [1.5, 1.75, 0.5]);
  assert.deepEqual([...new Set(half.sample(500, { seed: 1 }))].sort(), [0.5, 1, 1.5, 2, 2.5, 3]);
  assert.deepEqual(
    [...compile("3/@n", { dialect: "foundry" }).sample(3, { params: { n: [1, 2, 4] } })],
    [3, 1.5, 0.75],
  );
  assert.throws(() => half.sample(1, { bigint: true }), /floor/);
  const { minTotal, maxTotal, averageTotal } = new DiceRoll("1d3/4");
  assert.deepEqual([minTotal, maxTotal, averageTotal], [0.25, 0.75, 0.5]);
});

test("a figure keeps its certainty", () => {
  const fireball = compile("8d6!").odds();
  assert.ok(fireball.atLeast(8) === 1 && fireball.atLeast(1000) > 0);
  const endless = compile("2**count(1d2!)");
  assert.deepEqual(
    [endless.average(), endless.odds({ bigint: true }).mean, endless.estimate().exact],
    [null, null, false],
  );
  const words = compile('d{"hit", "miss", "miss", "miss"}').odds();
  assert.deepEqual([words.exactly("HIT"), words.mean], [0.25, null]);
});

test("odds can be asked long after later ones, and set against each other", () => {
  const dice = [2, 4, 6, 8, 10, 12, 20].map((sides) => compile(`1d${sides}`).odds());
  assert.deepEqual(dice[0].against(dice[1]), { beats: 0.125, ties: 0.25, loses: 0.625 });
  assert.equal(dice[2].percentile(50), 3);
});

test("shards merge to the whole run", () => {
  const part = (shard) => compile("3d6").simulate(200_000, { seed: 7, shard });
  assert.equal(merge([part([2, 2]), part([1, 2])]).saved, part(undefined).saved);
});

test("best play is data and a table", () => {
  const text = "let first = 1d6 in if choose(0..1) then 1d6 else first";
  const [choice] = compile(text).strategy();
  assert.deepEqual(choice.names, ["first"]);
  assert.deepEqual(choice.rows[0].state, [[1, 3]]);
  assert.match(report(text, { choices: true }).text, /\| 4 to 6 \| 0 /);
  assert.equal(compile(text).replay([2, 5]).total, 5);
});

test("a condition has its chance and its tries", () => {
  const program = compile("let n = 1d4 in n given n > 3");
  assert.equal(program.odds().given, 0.25);
  assert.equal(program.replay([1, 2, 4]).tries, 3);
  assert.deepEqual(compile('(2 of "ash")').roll().outcome, ["ash", "ash"]);
});
