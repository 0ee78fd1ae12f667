// Mistakes, completion and help in the editor.

import assert from "node:assert/strict";
import { inBrowsers } from "./browser.js";

const { test, mainTest } = inBrowsers();

const underlined = (tab) => tab.textOf(".cm-lintRange-error");

mainTest("a mistake in a definition is marked there, and other rolls keep their odds", null, async (tab) => {
  await tab.write("Hero: fight(1d6)\nPlain: 1d4\ndef fight(n) =\n  let harm = (taken: n) in harm.takn");
  await tab.shows("#problems", "Line 4");
  assert.equal(await underlined(tab), ".takn");
  await tab.shows("#tables", "mean 2.5,");
});

test("definitions are checked even with no roll", { text: "def a = )" }, async (tab) => {
  await tab.shows("#problems", "Line 1");
  assert.equal(await underlined(tab), ")");
});

test("a mistake after wide characters is marked at its place", { text: "火🔥: 1d6 + nope" }, async (tab) => {
  assert.equal(await underlined(tab), "nope");
});

test("a control stays while its line is half typed", { text: "1d6 + @bonus" }, async (tab) => {
  await tab.control("bonus").waitFor();
  await tab.write("1d6 + @bonus +");
  await tab.shows("#problems", "Line 1");
  assert.ok(await tab.control("bonus").isVisible());
});

test("functions, definitions and fields are offered", null, async (tab) => {
  const offers = (name) => tab.shows(".cm-tooltip-autocomplete li", name);
  await tab.write("def swing = (damage: 1d8)\n");
  await tab.page.keyboard.type("repe");
  await offers("repeat");
  await tab.page.keyboard.type("at(2, swi");
  await offers("swing");
  await tab.page.keyboard.type("ng.");
  await offers("damage");
  await tab.page.getByRole("option", { name: "damage" }).first().click();
  await tab.page.keyboard.type(")");
  await tab.shows("#tables", "mean 9.0,");
});

test("the comment above a definition is its help", { text: "swing\n# One blow.\ndef swing = 1d8" }, async (tab) => {
  await tab.settles();
  await tab.page
    .locator(".cm-line")
    .first()
    .hover({ position: { x: 25, y: 10 } });
  await tab.shows(".hint", "One blow.");
});

test("the editor works and saves before the engine has loaded", null, async (tab) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await tab.page.context().route("**/worker.js", (route) => released.then(() => route.continue()));
  await tab.reload();
  await tab.write("Early: 1d4");
  await tab.shows("#status", "Loading the engine");
  await tab.shows("#saved", "Saved in this browser");
  release();
  await tab.shows("#tables", "mean 2.5,");
});
