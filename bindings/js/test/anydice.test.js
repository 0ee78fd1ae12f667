import assert from "node:assert/strict";
import { test } from "node:test";
import { anydice } from "dicevm";

test("outputs have odds that can be compared and rolled", () => {
  const run = anydice('output 2d6 named "sword" output d{} output d12 <= {3}');
  const [sword, empty, low] = run.outputs.map((output) => output.odds);
  assert.deepEqual([run.outputs[0].name, empty, run.warnings[0].span], ["sword", null, [47, 49]]);
  assert.ok(Math.abs(sword.against(low).beats - 1) < 1e-12 && Math.abs(sword.mean - 7) < 1e-12);
  assert.equal(new Set(sword.sample(2000, { seed: 1 })).size, 11);
  assert.match(run.report({ fractions: true }).text, /1\/36/);
  assert.throws(() => anydice("output 2D6"), { kind: "syntax", span: [8, 9] });
  assert.throws(() => anydice("output 1", { params: {} }), TypeError);
});

test("no program overflows the stack, or the module's memory", () => {
  const endless = 'set "maximum function depth" to 999999999';
  for (const [program, mean] of [
    [`${endless} function: f N { if N = 0 { result: 0 } result: 1 + [f N - 1] } output [f 50000]`, 50_000],
    [`output 0${"+1".repeat(50_000)}`, 50_000],
    [`${"if 0 { } else ".repeat(10_000)} { output 3 }`, 3],
    [`output ${"[absolute (".repeat(100)}2${")]".repeat(100)}`, 2],
  ]) {
    assert.equal(anydice(program).outputs[0].odds.mean, mean);
  }
  for (const program of [
    `${endless} function: f { result: [f] } output [f]`,
    "S: {1} loop I over {1..99} { S: {S, S} } output 1",
    "function: f R:s { result: R } output [f 5000000000d9]",
    "output d5000000000",
  ]) {
    assert.throws(
      () => anydice(program),
      (error) => error.kind === "budget" && !error.cause,
      program,
    );
  }
});
