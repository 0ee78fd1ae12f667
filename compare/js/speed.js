// Prints the speed of the npm package against rpg-dice-roller and `Math.random`, on the ten workloads.
// Its size follows.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { DiceRoll } from "@dice-roller/rpg-dice-roller";
import { compile, roll } from "dicevm";
import { DiceRoll as StandIn } from "dicevm/rpg-dice-roller";

const ROLLS = 100_000;
const d = (sides) => Math.floor(Math.random() * sides) + 1;

function sum(count, sides) {
  let total = 0;
  for (let die = 0; die < count; die++) total += d(sides);
  return total;
}

function exploding() {
  let total = 0;
  for (let owed = 8; owed > 0;) {
    const face = d(6);
    total += face;
    if (face < 6) owed--;
  }
  return total;
}

const counts = new Int32Array(7);
function highestTenOfExploding() {
  counts.fill(0);
  for (let owed = 20; owed > 0;) {
    const face = d(6);
    counts[face]++;
    if (face < 6) owed--;
  }
  let total = 0;
  for (let face = 6, left = 10; left > 0; face--) {
    const taken = Math.min(left, counts[face]);
    total += taken * face;
    left -= taken;
  }
  return total;
}

function successes() {
  let total = 0;
  for (let die = 0; die < 10; die++) total += d(10) >= 8;
  return total;
}

const allButLowest = (a, b, c, e) => a + b + c + e - Math.min(a, b, c, e);
const rerolledOnce = (face) => (face > 2 ? face : d(6));

// Each has a loop of its own, so that the compiler inlines its roll.
// prettier-ignore
const BY_HAND = {
  "1d20+5": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = d(20) + 5; },
  "3d6": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = d(6) + d(6) + d(6); },
  "8d6!": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = exploding(); },
  "4d6kh3": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = allButLowest(d(6), d(6), d(6), d(6)); },
  "2d20kh1+7": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = Math.max(d(20), d(20)) + 7; },
  "10d10>=8": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = successes(); },
  "2d6ro<=2+5": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = rerolledOnce(d(6)) + rerolledOnce(d(6)) + 5; },
  "100d6": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = sum(100, 6); },
  "20d6!kh10": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = highestTenOfExploding(); },
  "(1d10+5)*10+(1d20-10)": (out) => { for (let i = 0; i < ROLLS; i++) out[i] = (d(10) + 5) * 10 + d(20) - 10; },
};

/** The nanoseconds of a call to each job. Each keeps its best of 20 turns. */
function race(calls, ...jobs) {
  const best = jobs.map(() => Infinity);
  for (let turn = 0; turn < 20; turn++) {
    jobs.forEach((job, place) => {
      const start = performance.now();
      for (let call = 0; call < calls; call++) job();
      best[place] = Math.min(best[place], ((performance.now() - start) * 1e6) / calls);
    });
  }
  return best;
}

console.log("| Workload | Text, ns | Against rpg-dice-roller | `sample`, ns | Against `Math.random` |");
console.log("| --- | --: | --: | --: | --: |");
const ratios = Object.entries(BY_HAND).map(([text, byHand]) => {
  const [program, out] = [compile(text), new Float64Array(ROLLS)];
  const [shown, theirs] = race(
    300,
    () => String(roll(text)),
    () => new DiceRoll(text).output,
  );
  const [sampled, loop] = race(
    1,
    () => program.sample(ROLLS, { out }),
    () => byHand(out),
  );
  const cells = [shown, theirs / shown, sampled / ROLLS, loop / sampled].map((it) => Number(it.toPrecision(3)));
  console.log(`| \`${text}\` | ${cells[0]} | ${cells[1]}× | ${cells[2]} | ${cells[3]}× |`);
  return [theirs / shown, loop / sampled];
});
const mean = (place, rows = ratios) =>
  (rows.reduce((product, row) => product * row[place], 1) ** (1 / rows.length)).toPrecision(3);
console.log(`| Geometric mean | | ${mean(0)}× | | ${mean(1)}× |`);

console.log("\n| Workload | The stand-in against rpg-dice-roller | The same, on text that is new each time |");
console.log("| --- | --: | --: |");
let bonus = 0;
const standInRatios = Object.keys(BY_HAND).map((text) => {
  const row = [() => text, () => `${text}+${++bonus % 999}+${Math.floor(bonus / 999)}`].map((nextText) => {
    const [ours, theirs] = race(300, ...[StandIn, DiceRoll].map((Kind) => () => new Kind(nextText()).output));
    return theirs / ours;
  });
  console.log(`| \`${text}\` | ${row.map((ratio) => `${ratio.toPrecision(3)}×`).join(" | ")} |`);
  return row;
});
console.log(`| Geometric mean | ${mean(0, standInRatios)}× | ${mean(1, standInRatios)}× |`);

console.log("\n| File | kB | Gzipped |\n| --- | --: | --: |");
for (const file of [
  "dist/workerd/dicevm.wasm",
  "dist/dicevm.global.js",
  "dist/workerd/roll.wasm",
  "dist/roll.global.js",
]) {
  const bytes = readFileSync(new URL(`../../bindings/js/${file}`, import.meta.url));
  const sizes = [bytes, gzipSync(bytes, { level: 9 })].map(({ length }) => Math.round(length / 1000));
  console.log(`| \`${file}\` | ${sizes.join(" | ")} |`);
}
