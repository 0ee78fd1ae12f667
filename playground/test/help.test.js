// Every example of the gallery, the reference and the manual runs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { inBrowsers } from "./browser.js";

const { test } = inBrowsers();

const LONGEST_FOR_CHAT = 2_000;
/** Leaves room for the name of a real host. */
const LONGEST_HOST = 60;

async function assertRuns(tab, example) {
  await tab.settles();
  assert.deepEqual(await tab.page.locator("#problems .error").allTextContents(), [], example);
  assert.notEqual(await tab.textOf("#tables"), "", example);
}

test(
  "every example of the gallery runs, and its link fits in a chat",
  null,
  async (tab) => {
    const names = await tab.page.locator("#examples strong").allTextContents();
    assert.ok(names.length > 20);
    for (const [index, name] of names.entries()) {
      await tab.press("Examples");
      await tab.page.locator("#examples button").nth(index).click();
      await tab.page.locator('#main[data-tab="write"]').waitFor();
      await assertRuns(tab, name);
      assert.equal((await tab.textOf("#problems")) + (await tab.textOf("#notes")), "", name);
      const { hash } = new URL(await tab.copyLink());
      assert.ok(hash.length + LONGEST_HOST <= LONGEST_FOR_CHAT, `${name}: ${hash.length}`);
    }
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

test("every entry of the reference runs in its own dialect", null, async (tab) => {
  const dialects = await tab.page.locator("#dialect option").evaluateAll((all) => all.map(({ value }) => value));
  for (const [dialect, text] of [...dialects.map((dialect) => [dialect, "1d6"]), ["standard", "output 1"]]) {
    await tab.control("Dialect").selectOption(dialect);
    await tab.write(text);
    await tab.settles();
    const examples = await tab.page.locator("#help dt").allTextContents();
    assert.ok(examples.length > 0);
    for (const example of examples) {
      await tab.write(example);
      await assertRuns(tab, `${dialect}: ${example}`);
    }
  }
});

test("every example of the manual opens and runs", null, async (tab) => {
  const pages = readdirSync("dist/manual", { recursive: true }).filter((file) => file.endsWith(".html"));
  const fragments = pages.flatMap((page) => readFileSync(`dist/manual/${page}`, "utf8").match(/#sheet=[\w-]+/g) ?? []);
  assert.ok(fragments.length > 100);
  await tab.settles();
  for (const fragment of new Set(fragments)) {
    await tab.page.locator("#odds").evaluate((odds, fragment) => {
      odds.ariaBusy = "true";
      location.hash = fragment;
    }, fragment);
    await tab.settles();
    await assertRuns(tab, await tab.text());
  }
});

test("the manual is searched, and its examples open beside the work", null, async (tab) => {
  await tab.write("Mine: 1d4");
  await tab.page.getByRole("link", { name: "Manual", exact: true }).click();
  await tab.page.locator("#search").fill("best play");
  await tab.page.locator('#found a[href*="best-play"]').first().click();
  await tab.page.waitForURL(/best-play/);
  const link = await tab.page.getByRole("link", { name: "Open in the playground" }).first().getAttribute("href");
  await tab.page.goto(new URL(link, tab.page.url()).href);
  await tab.showsRow("1 to 3 | again");
  await tab.press("Sheets");
  await tab.shows("#sheet-list", "Ability scores");
});
