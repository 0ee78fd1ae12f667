// The figures on the screen. Those that are expected were worked out by hand.

import assert from "node:assert/strict";
import { inBrowsers } from "./browser.js";

const { test, mainTest } = inBrowsers();

const MOVE = 'match(2d6+@stat, ..6: "miss", 7..9: "weak hit", 10..: "strong hit")';
const TOO_LARGE = "2000d2000kh1000 / 100000 + 1d4";

mainTest("an edit redraws the odds, with a summary and who beats whom", null, async (tab) => {
  await tab.write("Greatsword: 2d6\nGreataxe: 1d12");
  await tab.showsRow("Greatsword | 2d6 | 7.0 | 2.4152 | 3 | 7 | 11 | 2 to 12");
  await tab.showsRow("7 | 16.67% | 8.33% | 58.33% | 50.00%");
  await tab.showsRow("Greatsword against Greataxe | 50.00% | 8.33% | 41.67%");
  await tab.control("Fractions").check();
  await tab.showsRow("7 | 1/6 | 1/12 | 7/12 | 1/2");
});

mainTest("definitions and rolls share the editor, over several lines", null, async (tab) => {
  await tab.write("");
  await tab.page.keyboard.type(
    "def swing =\n  if 1d20 > 10 then 1d8 else 0\nTwice: swing + swing // bonus: 2\n// notes",
  );
  await tab.shows("#tables", "mean 4.5,");
  assert.equal(await tab.textOf("#problems"), "");
});

test("a name may have any signs", { text: "Sword (2h): 2d6\nAttack #1: 1d20\nBow [long]: 1d8" }, async (tab) => {
  for (const row of ["Sword (2h) | 2d6 | 7.0", "Attack #1 | 1d20 | 10.5", "Bow [long] | 1d8 | 4.5"]) {
    await tab.showsRow(row);
  }
});

test("a colon in a dialect's comment makes no name", { text: "/r 8d6 Fireball DC: 15", dialect: "roll20" }, (tab) =>
  tab.shows("#tables", "mean 28.0,"),
);

test("Avrae's adv rolls two dice", { text: "!r 1d20+5 adv", dialect: "d20" }, (tab) =>
  tab.shows("#tables", "mean 18.825,"),
);

test("a field stays chosen while a record is simulated", null, async (tab) => {
  await tab.write("Hero: (str: 4d6kh3, dex: 4d6kh3, con: 4d6kh3, int: 3d6, wis: 3d6, cha: 3d6, gold: 5d4*10)");
  await tab.page.locator("#field").selectOption("gold");
  await tab.ends();
  // The page picks its own seed. A miss of 1 would be 20 standard errors, and no other field is near.
  const [, mean] = (await tab.textOf("#tables")).match(/mean ([\d.]+)/);
  assert.ok(Math.abs(mean - 125) < 1, mean);
  assert.doesNotMatch(await tab.textOf("#tables"), /str: mean/);
});

test("records are compared on the same field, and one that is missing is 0", null, async (tab) => {
  await tab.write("Sword: (hit: 1d20, damage: 1d8)\nAxe: (damage: 1d12, hit: 1d20)\nNet: (hit: 1d20)");
  await tab.page.locator("#field").selectOption("hit");
  await tab.showsRow("20 | 5.00% | 5.00% | 5.00%");
  await tab.page.locator("#field").selectOption("damage");
  await tab.showsRow("0 | 0.00% | 0.00% | 100.00%");
  await tab.showsRow("8 | 12.50% | 8.33% | 0.00%");
});

test("a record's fields are shown alone and together", { text: "(won: 1d4 > 1, luck: 1d2 > 1)" }, async (tab) => {
  await tab.showsRow("yes | 75.00%");
  await tab.showsRow("yes | 37.50% | 37.50%");
});

mainTest("a range in a parameter's box is a sweep, and keeps its end", { text: MOVE }, async (tab) => {
  await tab.control("stat").fill("-1..3");
  await tab.showsRow("-1 | 58.33% | 33.33% | 8.33%");
  await tab.showsRow("3 | 8.33% | 33.33% | 58.33%");
  await tab.control("Sweep stat").click();
  await tab.showsRow("weak hit | 44.44%");
  await tab.control("Sweep stat").click();
  assert.equal(await tab.control("stat").inputValue(), "-1..3");
});

test("words that differ only in case are one", null, async (tab) => {
  await tab.write('A: if 1d2==1 then "Hit" else "Miss"\nB: if 1d4==1 then "hit" else "miss"');
  await tab.showsRow("Hit | 50.00% | 25.00%");
});

test("of many outcomes, the likeliest are shown", { text: "Stats: each(repeat(6, 4d6kh3))" }, (tab) =>
  tab.showsRow("[15, 14, 13, 12, 11, 10] | 0.17%"),
);

test("one total of many can be asked for", { text: "1d1000", view: "atLeast", targets: "500" }, (tab) =>
  tab.showsRow("at least 500 | 50.10%"),
);

test("words beside numbers have tables of their own", null, async (tab) => {
  await tab.write(`Move: ${MOVE}\nTotal: 2d6+@stat`);
  await tab.control("stat").fill("0..1");
  await tab.showsRow("1 | 27.78% | 44.44% | 27.78%");
  await tab.showsRow("1 | 8.0");
});

test(
  "one bad value of a sweep is named, and spoils no other",
  { text: "1d20/@b", params: { b: "0..3" } },
  async (tab) => {
    await tab.showsRow("2 | 5.0");
    await tab.shows("#problems", "division by zero, with @b=0");
  },
);

test("two sweeps make a heat map that says what it holds", null, async (tab) => {
  await tab.write("(@dice)d6>=@target");
  await tab.control("dice").fill("2..3");
  await tab.control("target").fill("4..6");
  await tab.page.locator("#view").selectOption("atLeast");
  await tab.page.locator("#targets").fill("2");
  await tab.showsRow("2 | 25.00% | 11.11% | 2.78%");
  await tab.shows("#tables h2", "Chance of at least 2");
  await tab.shows("#tables .map", "@dice ↓ @target →");
});

test("a condition leaves out what fails it", { text: "let d = 1d6 in d given d > 4" }, (tab) =>
  tab.showsRow("5 | 50.00%"),
);

test("best play is a table to play by", null, async (tab) => {
  await tab.write('let first = 1d6 in if choose(("keep", "again")) == "again" then 1d6 else first');
  await tab.control("Best play").check();
  await tab.showsRow("1 to 3 | again");
  await tab.showsRow("4 to 6 | keep");
});

mainTest("a pasted AnyDice program runs, and its mistakes are marked", null, async (tab) => {
  await tab.write('output [highest 3 of 4d6] named "stat"');
  await tab.shows("#tables", "mean 12.2446,");
  await tab.write("output 1\noutput X");
  await tab.shows("#problems", "Line 2: the variable X has no value");
});

test("an AnyDice program that recurses without end is refused", null, async (tab) => {
  await tab.write('set "maximum function depth" to 100000000\nfunction: f N:n { result: [f N + 1] }\noutput [f 1]');
  await tab.shows("#problems", /budget|memory/);
});

test("a prompt of Roll20 is a control", null, async (tab) => {
  await tab.control("Dialect").selectOption("roll20");
  await tab.write("/r ?{Roll|Normal,1d20|Advantage,2d20kh1}+?{Modifier|0}");
  await tab.shows("#tables", "mean 10.5,");
  await tab.control("roll").selectOption({ index: 1 });
  await tab.control("modifier").fill("2");
  await tab.shows("#tables", "mean 15.825,");
});

test(
  "a parameter after a number gets no first guess",
  { text: "2@scale.monk.die", dialect: "foundry" },
  async (tab) => {
    await tab.shows("#problems", "needs a value");
    await tab.control("scale.monk.die").fill("d6");
    await tab.shows("#tables", "mean 7.0,");
  },
);

test("the odds follow a slider while it is dragged", { text: "1d2 + @bonus" }, async (tab) => {
  await tab.settles();
  const { x, y, width, height } = await tab.control("bonus, slider").boundingBox();
  await tab.page.mouse.move(x + width / 2, y + height / 2);
  await tab.page.mouse.down();
  await tab.shows("#tables", "mean 11.5,");
  await tab.page.mouse.move(x + width, y + height / 2, { steps: 5 });
  await tab.shows("#tables", "mean 21.5,");
});

mainTest("a file holds the field and the question that the screen shows", null, async (tab) => {
  await tab.write("Atk: (hit: 1d20+@b, damage: 1d8+@b)");
  await tab.page.locator("#field").selectOption("damage");
  await tab.control("b").fill("1..3");
  await tab.page.locator("#view").selectOption("atLeast");
  await tab.page.locator("#targets").fill("8");
  await tab.showsRow("2 | 37.50%");
  const csv = String(await tab.download("CSV"));
  assert.match(csv, /damage/);
  assert.match(csv, /,0\.375/);
  assert.doesNotMatch(csv, /,0\.75/);
});

test("a question that no longer fits is in sight, and gives no zeros", null, async (tab) => {
  await tab.page.locator("#view").selectOption("atLeast");
  await tab.page.locator("#targets").fill("8");
  await tab.write(MOVE);
  await tab.showsRow("weak hit | 44.44%");
  assert.ok(await tab.page.locator("#targets").isVisible());
  await tab.shows("#notes", "at least 8 asks about a total");
});

test("a chart downloads with its title and labels", { text: "2d6", title: "Two <dice>" }, async (tab) => {
  await tab.page.getByText("Compare and publish").click();
  await tab.control("Label for total").fill("Pips");
  const svg = String(await tab.download("SVG"));
  assert.match(svg, /Two &lt;dice&gt;/);
  assert.match(svg, /Pips/);
  assert.equal((await tab.download("PNG")).subarray(1, 4).toString(), "PNG");
});

test("with no rolls, nothing is downloaded, and the page says so", { text: "# only a comment" }, async (tab) => {
  await tab.press("CSV");
  await tab.shows("#notice", "Nothing was downloaded");
});

test(
  "a simulation can be stopped, and its figures then stay",
  { text: `Sword: 2d6\nBig: ${TOO_LARGE}` },
  async (tab) => {
    await tab.shows("#status", "simulated");
    await tab.press("Stop");
    const shown = await tab.textOf("#tables");
    assert.match(shown, /±/);
    const [first, second] = [String(await tab.download("CSV")), String(await tab.download("CSV"))];
    assert.equal(first, second);
    assert.match(first, /^2d6,exact,Sword,2,,0\.02777/m);
    assert.equal(await tab.textOf("#tables"), shown);
  },
);

mainTest("typing goes on during long work, and the new odds do not wait for it", null, async (tab) => {
  await tab.write(TOO_LARGE);
  await tab.press("Try harder for exact odds");
  await tab.write("1d4");
  await tab.shows("#tables", "mean 2.5,");
});

test("a chart does not widen the page while it waits to be drawn narrower", { text: "3d6" }, async (tab) => {
  await tab.page.locator(".plot canvas").waitFor();
  // One script narrows the panel and measures it, so that the chart cannot be drawn again in between.
  const overflow = await tab.page.locator("#odds").evaluate((panel) => {
    panel.style.width = "300px";
    return panel.scrollWidth - panel.clientWidth;
  });
  assert.equal(overflow, 0);
});

test("the user's own words are not taken for flags", { text: "Sword --best: 1d8" }, (tab) =>
  tab.shows("#tables p", "Sword --best"),
);
