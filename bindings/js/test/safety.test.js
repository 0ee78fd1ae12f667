// No setting is ignored, nobody can predict the dice, and work stays within bounds.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { compile, publicBotLimits, roll, Roller } from "dicevm";

const WIDE = "1d1000000000000";

test("a key keeps its dice, and an unseeded roller has a key", () => {
  const roller = new Roller({ key: new Uint8Array(32) });
  // The first word of ChaCha20 with a key of zeros, by the draw rule.
  assert.equal(roller.total(WIDE, { bigint: true }), ((0x903df1a0ade0b876n * 10n ** 12n) >> 64n) + 1n);
  assert.match(new Roller().state, /^dicevm-roller-2-/);
  assert.notEqual(new Roller().total(WIDE), new Roller().total(WIDE));
  for (const origin of [{ key: new Uint8Array(31) }, { key: "secret" }, { seed: 1 }]) {
    assert.throws(() => new Roller(origin), TypeError);
  }
});

test("a host with no crypto is told so, and can still roll with a seed", () => {
  const page = { atob, TextDecoder, TextEncoder };
  runInNewContext(readFileSync(new URL("../dist/dicevm.global.js", import.meta.url), "utf8"), page);
  assert.throws(() => page.dicevm.roll("1d6"), /crypto/);
  assert.throws(() => page.dicevm.compile("1d6").simulate(10), /crypto/);
  assert.equal(page.dicevm.roll("1d20", { seed: 42 }).total, 12);
});

test("later limits go on top of earlier ones", () => {
  const program = compile("(@n)d1", { limits: publicBotLimits() });
  assert.throws(() => program.roll({ params: { n: 5000 }, limits: { length: 300 } }), { kind: "limit" });
  assert.equal(program.total({ params: { n: 5000 }, limits: { dice: 5000 } }), 5000);
});

test("a call refuses what it cannot honour", () => {
  const words = compile('d{"hit", "miss"}');
  for (const call of [
    () => roll("1d6", { limits: { odds_work: 10 } }),
    () => compile("1d6", { seed: 1 }),
    () => new Roller(1).roll("1d6", { seed: 2 }),
    () => roll("1d6", 42),
    () => roll("1d6+@a", { params: new Map([["a", 1]]) }),
    () => compile("1d6+@a").sample(1, { params: new Map([["a", 1]]) }),
    () => words.odds().atLeast("hit"),
    () => words.odds().atLeast(undefined),
    () => words.simulate(10).atMost("miss"),
  ]) {
    assert.throws(call, TypeError, String(call));
  }
});

test("values cross to the module as they are", () => {
  assert.equal(roll("1d1+@{a}", { dialect: "roll20", params: { a: 1.5e-7 } }).value, 1.00000015);
  assert.ok(Math.abs(roll("9d1*@a*@a", { dialect: "foundry", params: { a: 1 / 3 } }).value - 1) < 1e-12);
  assert.equal(compile("1d1+@a").sample(1, { params: { a: BigInt64Array.of(4n) } })[0], 5);
  assert.equal(roll("one", { rules: "def one = 1 # \ud800" }).total, 1);
});

test("JSON keeps a roller, a program and odds", () => {
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  const roller = new Roller();
  assert.equal(Roller.fromState(viaJson(roller)).total(WIDE), roller.total(WIDE));
  const settings = { limits: { oddsWork: 1e6 }, advantage: "disadvantage", params: { a: "2" } };
  assert.deepEqual(viaJson(compile("1d20+@a", settings)), { source: "1d20+@a", settings });
  assert.deepEqual(viaJson(compile("1d1").odds()).pmf, [[1, 1]]);
  assert.deepEqual(viaJson(compile("1d1").simulate(5)).histogram, [[1, 5]]);
});

test("markdown fits a message and is never empty", () => {
  for (const text of ["999d100", "each(700d6)"]) {
    const { length } = roll(text).markdown;
    assert.ok(length > 0 && length <= 2000);
  }
});

test("texts that expand do not pile up", () => {
  const outsideHeap = () => (globalThis.gc(), process.memoryUsage().external);
  const before = outsideHeap();
  for (let extra = 0; extra < 60; extra++) compile(`def a=d6*d2;${"def a=a+a;".repeat(13)}a+${extra}`);
  assert.ok(outsideHeap() - before < 100 << 20);
});

test("long tables and chains work in every engine", () => {
  const pieces = (count, piece) => Array.from({ length: count }, (_, index) => piece(index + 1));
  for (const [body, mean] of [
    [`match(d10000, ${pieces(10_000, (face) => `${face}: ${face % 4}`)})`, 1.5],
    [`let x = d2000 in ${pieces(2_000, (face) => `if x==${face} then ${face % 4} else `).join("")} 0`, 1.5],
    [`floor(${"d1/d1+".repeat(300)}1)`, 301],
    [`${"match(d1,2:0,else:".repeat(150)}7${")".repeat(150)}`, 7],
    [`loop (a:0) while a<3 do ${"if d1==2 then (a:9) else ".repeat(1_000)} (a:a+1) give a`, 3],
  ]) {
    const program = compile("long", { rules: `def long = ${body}` });
    assert.ok(Math.abs(program.odds().mean - mean) < 1e-9);
    assert.ok(Math.abs(program.simulate(2_000, { seed: 1 }).mean - mean) < 0.2);
    const { min, max } = program.bounds();
    const totals = [program.total(), program.roll().toJSON().total, ...program.sample(100)];
    assert.ok(totals.every((total) => total >= min && total <= max));
  }
});
