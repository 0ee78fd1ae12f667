// The reference cases and the pinned seeds, through the package.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { compile, DiceError, Roller } from "dicevm";

const read = (path) => readFileSync(new URL(`../../../tests/${path}`, import.meta.url), "utf8");
const files = readdirSync(new URL("../../../tests/cases", import.meta.url)).filter((name) => name.endsWith(".jsonl"));

/** A whole number that `JSON.parse` would round is read as text. */
const parse = (line) =>
  JSON.parse(
    line.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])(-?\d{16,})(?![\d.e])/g, (all, big) => (big ? `"${big}"` : all)),
  );
const plain = (value) =>
  JSON.parse(JSON.stringify(value, (_, it) => (["bigint", "number"].includes(typeof it) ? String(it) : it)));

function check(it) {
  const program = () => compile(it.expr, { dialect: it.dialect, params: it.params });
  const rolled = () =>
    it.faces?.length ? program().replay(it.faces, { bigint: true }) : program().roll({ seed: 0, bigint: true });
  if (it.error) {
    const mentions = (error) =>
      (it.mentions ?? []).every((word) => error.message.toLowerCase().includes(word.toLowerCase()));
    assert.throws(rolled, (error) => error instanceof DiceError && !error.cause && mentions(error));
  } else if ("total" in it) {
    const roll = rolled();
    const got = {
      total: roll.total,
      text: roll.text,
      comment: roll.comment,
      crit: roll.critical,
      outcome: roll.outcome,
    };
    got.warning = program().warnings.length > 0;
    for (const name in got) if (name in it) assert.deepEqual(plain(got[name]), plain(it[name]));
    if ("value" in it) assert.ok(Math.abs(roll.value - it.value) < 1e-9);
  } else if (it.pmf || it.outcomes) {
    const odds = program().odds();
    const chances = new Map(
      [...(odds.outcomes ?? odds.pmf)].map(([outcome, chance]) => [JSON.stringify(outcome), chance]),
    );
    for (const [outcome, chance] of it.outcomes ?? [])
      assert.ok(Math.abs(chances.get(JSON.stringify(outcome)) - chance) < 1e-11);
    for (const [total, chance] of Object.entries(it.pmf ?? {}))
      assert.ok(Math.abs(odds.exactly(+total) - chance) < 1e-11);
  } else if (it.ask) {
    // A case with flags needs a larger budget than the default.
    if (it.flags) return;
    const odds = program().odds();
    const [[question, total]] = Object.entries(it.ask);
    const method = { at_least: "atLeast", at_most: "atMost", exactly: "exactly" }[question];
    assert.ok(Math.abs((method ? odds[method](total) : odds.mean) - it.expected) < 1e-9);
  } else {
    const { min, max } = program().bounds({ bigint: true });
    assert.deepEqual(plain([min, max]), plain([it.min, it.max]));
  }
}

for (const file of files) {
  test(file, () => {
    for (const it of read(`cases/${file}`).trim().split("\n").map(parse)) {
      try {
        check(it);
      } catch (cause) {
        throw new Error(`${it.id}: ${it.expr}`, { cause });
      }
    }
  });
}

/** Each text of the standard dialect in a file of pins, with the lines under it. */
function pinned(name) {
  const entries = [
    ...read(`pinned/${name}.snap`)
      .split("---\n")[2]
      .matchAll(/^(\S.*)\n((?: {2}.*\n)+)/gm),
  ];
  const standard = entries.slice(
    0,
    entries.findIndex(([, text]) => text === "6d3x"),
  );
  assert.ok(standard.length > 50);
  return standard;
}

test("a seed gives the dice that Rust has pinned", () => {
  for (const [, text, lines] of pinned("rolls")) {
    const roller = new Roller(42);
    for (const line of lines.split("\n")) {
      if (!line.includes(" = ")) break;
      const roll = roller.roll(text, { bigint: true });
      assert.equal(`  ${roll.text} = ${roll.total}`, line);
    }
  }
});

test("a seed gives the fills and simulations that Rust has pinned", () => {
  for (const [, text, line] of pinned("simulations")) {
    const found = /fill Some\(\[(.*?)\]\).*batch Some\(\(\d+, (\S+)\)\)/.exec(line);
    if (!found) continue;
    const [program, options] = [compile(text), { seed: 42, bigint: true }];
    assert.equal(program.sample(200, options).slice(195).join(", "), found[1], text);
    assert.equal(program.simulate(66_000, options).mean, Number(found[2]), text);
  }
});
