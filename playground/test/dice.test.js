// Rolls, which a player must be able to check.

import assert from "node:assert/strict";
import { inBrowsers, PHONE } from "./browser.js";

const { test, mainTest } = inBrowsers();

const LATEST = "#history > li:first-child";

/** Rolls the whole sheet so many times, and waits for them all. */
async function roll(tab, times = 1) {
  const before = await tab.page.locator("#history > li").count();
  for (let time = 0; time < times; time++) await tab.page.keyboard.press("Control+Enter");
  await tab.page.locator(`#history > li:nth-child(${before + times})`).waitFor();
}

/** The number that each match of the `selector` starts with, in the latest throw. */
const numbers = async (tab, selector) =>
  (await tab.page.locator(`${LATEST} ${selector}`).allTextContents()).map((text) => parseInt(text));

mainTest("the dice and the modifiers add up to the result", { text: "2d6*2+3-1d4" }, async (tab) => {
  await tab.settles();
  await roll(tab);
  const [one, two, three] = await numbers(tab, ".die");
  assert.equal(await tab.textOf(`${LATEST} .working`), `2d6${one}${two} * 2 + 3 - 1d4${three}`);
  assert.deepEqual(await numbers(tab, ".result"), [(one + two) * 2 + 3 - three]);
});

test("a member that a group drops is struck out", { text: "{1d20+5, 1d20+5}kh1" }, async (tab) => {
  await tab.settles();
  await roll(tab);
  const all = await numbers(tab, ".die");
  assert.deepEqual(await numbers(tab, ".member.dropped .die"), [Math.min(...all)]);
  assert.deepEqual(await numbers(tab, ".result"), [Math.max(...all) + 5]);
});

test("what a modifier drops from a name or a list is struck out", null, async (tab) => {
  await tab.write("(let p=4d6 in (p)kh3) + (2d6, 3d6)kh1");
  await roll(tab);
  const all = await numbers(tab, ".die");
  const [pool, totals] = [all.slice(0, 4), all.slice(-2)];
  assert.deepEqual(await numbers(tab, ".die.dropped"), [Math.min(...pool), Math.min(...totals)]);
});

test(
  "each die that meets a target after arithmetic is marked",
  { text: "{20d6+1}>5", dialect: "roll20" },
  async (tab) => {
    await tab.settles();
    await roll(tab);
    const successes = (await numbers(tab, ".die")).filter((face) => face >= 4);
    assert.deepEqual(await numbers(tab, ".die.success"), successes);
    assert.deepEqual(await numbers(tab, ".result"), [successes.length]);
  },
);

test("dropped, rerolled and exploded dice differ, in a definition too", null, async (tab) => {
  await tab.write("def stat = 4d6kh3\nstat + 60d2ro=1 + 60d2!");
  await roll(tab);
  assert.equal((await numbers(tab, ".die.dropped")).length, 1);
  assert.deepEqual(new Set(await numbers(tab, ".die.replaced")), new Set([1]));
  assert.deepEqual(new Set(await numbers(tab, ".die.exploded")), new Set([2]));
  const counted = await numbers(tab, ".die:not(.dropped, .replaced)");
  assert.deepEqual(await numbers(tab, ".result"), [counted.reduce((sum, face) => sum + face)]);
});

test("a roll names the values that it had", { text: "1d20 >= @ac", params: { ac: "12..20" } }, async (tab) => {
  await tab.settles();
  await roll(tab);
  await tab.shows(LATEST, "ac = 12");
});

test("results are shown whole, and as their dialect rounds them", { text: '(a: 1d1, b: "x = y")' }, async (tab) => {
  await tab.settles();
  await roll(tab);
  assert.equal(await tab.textOf(`${LATEST} .result`), '(a: 1, b: "x = y")');
  await tab.control("Dialect").selectOption("foundry");
  await tab.write("14d1/3");
  await roll(tab);
  assert.equal(await tab.textOf(`${LATEST} .result`), "4.67");
});

test("every press rolls, and a roll that fails says why beside its name", null, async (tab) => {
  await tab.write("Attack: 1d20+5\nShare: 12/(1d1-1)\nTypo: 1d6 +");
  await roll(tab, 10);
  const count = (hasText) => tab.page.locator("#history .rolled", { hasText }).count();
  assert.deepEqual(
    [await count(/^Attack(natural )?\d/), await count(/^Share.*division by zero/), await count("Typo")],
    [10, 10, 10],
  );
});

mainTest("the history and the theme survive a reload", { text: "Attack: 1d1000000" }, async (tab) => {
  await tab.settles();
  await roll(tab, 3);
  await tab.page.locator("#theme").click();
  const state = async () => [await tab.textOf("#history"), await tab.page.locator("html").getAttribute("data-theme")];
  const before = await state();
  await tab.reload();
  assert.deepEqual(await state(), before);
});

test(
  "on a phone, a roll's button and its result are in sight together",
  { text: "Attack: 1d20 + @abilities.str.mod", dialect: "foundry" },
  async (tab) => {
    await tab.settles();
    await tab.press("Dice");
    await tab.press(/^Attack/);
    for (const selector of ["button.roll", `${LATEST} .result`]) {
      const { y, height } = await tab.page.locator(selector).boundingBox();
      assert.ok(y >= 0 && y + height < PHONE.viewport.height - 60, selector);
    }
    await tab.page.setViewportSize({ width: 320, height: 640 });
    for (const name of ["Write", "Odds", "Dice", "Sheets", "Examples", "Help"]) {
      await tab.press(name);
      assert.equal(await tab.page.locator("html").evaluate((root) => root.scrollWidth), 320, name);
    }
  },
  PHONE,
);
