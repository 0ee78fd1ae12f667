// Times a keystroke in Chromium: until its character is painted, and until the new odds are.

import { readFileSync } from "node:fs";
import { start } from "./browser.js";

const KEYSTROKES = 40;
const rules = (name) => readFileSync(`../examples/rules/${name}.dice`, "utf8");

/** Each keystroke changes the digit that ends the text. */
const SHEETS = {
  "One roll": { text: "4d6kh3 + 1" },
  "Three rolls": { text: "Straight: 3d6\nDrop lowest: 4d6kh3\nWith a bonus: 2d6 + 1" },
  "Two attacks over 15 armour classes": {
    text: `${rules("5e")}\nPlain: attack(7, @ac, 2d6, 4)\nPower: attack(2, @ac, 2d6, 14) + 1`,
    params: { ac: "10..24" },
  },
  "A heat map of 28 cells": { text: "((@dice)d6>=@target) + 1", params: { dice: "2..8", target: "3..6" } },
  "An AnyDice program": { text: 'output 3d6 named "straight"\noutput [highest 3 of 4d6] + 1' },
};

/** Runs in the page. It resolves to the milliseconds from the next key to the paint of its text, and to that of the odds. */
function timeNextKey() {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const odds = document.getElementById("odds");
  const settled = new Promise((resolve) => {
    const observer = new MutationObserver(() => odds.ariaBusy === "false" && (observer.disconnect(), resolve()));
    observer.observe(odds, { attributeFilter: ["aria-busy"] });
  });
  const pressed = new Promise((resolve) => addEventListener("keydown", resolve, { once: true, capture: true }));
  window.times = pressed.then(({ timeStamp }) =>
    Promise.all([painted(), settled.then(painted)].map((done) => done.then(() => performance.now() - timeStamp))),
  );
}

function summary(times) {
  const sorted = times.toSorted((one, other) => one - other);
  const at = (share) => sorted[Math.floor(share * sorted.length)].toFixed(0);
  return `median ${at(0.5)} ms, 90% within ${at(0.9)} ms`;
}

const browser = await start();
for (const [name, sheet] of Object.entries(SHEETS)) {
  await browser.visit(sheet, async (tab) => {
    await tab.settles();
    await tab.editor.press("ControlOrMeta+End");
    const all = [];
    for (let count = 0; count < KEYSTROKES; count++) {
      await tab.page.keyboard.press("Shift+ArrowLeft");
      await tab.page.evaluate(timeNextKey);
      await tab.page.keyboard.press(String(2 + (count % 8)));
      all.push(await tab.page.evaluate(() => window.times));
    }
    console.log(
      `${name}\n  text: ${summary(all.map(([text]) => text))}\n  odds: ${summary(all.map(([, odds]) => odds))}`,
    );
  });
}
await browser.close();
