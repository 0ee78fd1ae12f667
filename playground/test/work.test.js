// Work is never lost: links, saved sheets, files, and having no network.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fragmentOf } from "../build/commands.js";
import { inBrowsers } from "./browser.js";

const { test, mainTest } = inBrowsers();

const MINE = "My homebrew: mine + 1d4\ndef mine = 3d8+2";

async function namesOfSheets(tab) {
  await tab.press("Sheets");
  return (await tab.page.locator("#sheet-list strong").allTextContents()).sort();
}

async function importFile(tab, name, buffer) {
  await tab.page.locator("#files").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
}

mainTest("a link, an example or a stray address opens beside the work", null, async (tab) => {
  await tab.write(MINE);
  await tab.inAnother(fragmentOf({ text: "Friend: 1d20+5" }), (other) => other.shows("#tables", "mean 15.5,"));
  await tab.inAnother("#rolls=Friend%3A+1d20%2B5", (other) => other.shows("#tables", "mean 15.5,"));
  await tab.inAnother("#notation");
  await tab.inAnother("", async (other) => {
    await other.press("Examples");
    await other.press(/^Death saves/);
    await other.showsRow("stable | 41.38%");
  });
  await tab.inAnother("", async (other) => assert.equal(await other.text(), MINE));
});

mainTest("an edit of a link is a new sheet, and the old one is whole", null, async (tab) => {
  await tab.write(MINE);
  await tab.control("Name of the sheet").fill("Mine");
  await tab.inAnother(fragmentOf({ name: "Mine", text: "1d4" }), (other) => other.write("1d6"));
  await tab.reload();
  await tab.shows("#tables", "mean 18.0,");
  assert.deepEqual(await namesOfSheets(tab), ["Mine", "Mine"]);
});

mainTest("the last key before a reload is kept, and undo then erases nothing", null, async (tab) => {
  await tab.write("Mine: 3d");
  await tab.page.keyboard.type("6");
  await tab.reload();
  await tab.shows("#tables", "mean 10.5,");
  await tab.editor.press("ControlOrMeta+z");
  await tab.reload();
  await tab.settles();
  assert.equal(await tab.text(), "Mine: 3d6");
});

test("Back returns from an example to the work", null, async (tab) => {
  await tab.write(MINE);
  await tab.press("Examples");
  await tab.press(/^Greatsword or greataxe/);
  await tab.showsRow("Greataxe");
  await tab.page.goBack();
  await tab.shows("#tables", "mean 18.0,");
});

test("an edit in another tab shows in this one", null, async (tab) => {
  await tab.write("1d4");
  await tab.inAnother("", (other) => other.write("1d8"));
  await tab.shows("#tables", "mean 4.5,");
});

test("a deleted sheet can be brought back", null, async (tab) => {
  await tab.control("Name of the sheet").fill("Mine");
  await tab.press("Sheets");
  await tab.press("Delete Mine");
  assert.deepEqual(await namesOfSheets(tab), []);
  await tab.press("Undo");
  assert.deepEqual(await namesOfSheets(tab), ["Mine"]);
});

test("with storage full, the page says that the work is not saved", null, async (tab) => {
  await tab.page.evaluate(() => {
    for (let size = 1 << 22; size > 0; size >>= 1) {
      try {
        localStorage.setItem(String(size), "x".repeat(size));
      } catch {
        // A smaller piece may still fit.
      }
    }
  });
  await tab.write(MINE);
  await tab.shows("#saved", "Not saved");
  await tab.shows("#tables", "mean 18.0,");
});

test(
  "an export opens whole for another user",
  { name: "Sweep", text: "1d6+@b", params: { b: "1..3" } },
  async (tab) => {
    await tab.press("Keep it");
    await tab.press("Sheets");
    assert.equal(String(await tab.download("Export this text")), "1d6+@b");
    const exported = await tab.download("Export all");
    await tab.page.evaluate(() => localStorage.clear());
    await tab.page.goto(tab.address);
    await tab.settles();
    await importFile(tab, "all.json", exported);
    await tab.showsRow("3 | 6.5");
    assert.deepEqual(await namesOfSheets(tab), ["Sweep"]);
  },
);

test("a file opens however it was saved, or the page says why not", null, async (tab) => {
  const text = (sides) => `\ufeffÉpée: twice\r\n\r\ndef twice =\r\n  2d${sides}\r\n`;
  await importFile(tab, "a.dice", Buffer.from(text(6)));
  await tab.shows("#tables", /Épée.*mean 7\.0,/);
  await importFile(tab, "b.dice", Buffer.from(text(8), "utf16le"));
  await tab.shows("#tables", /Épée.*mean 9\.0,/);
  await importFile(tab, "c.dice", Buffer.from(text(4).slice(1), "latin1"));
  await tab.shows("#notice", "Save it as UTF-8");
  await importFile(tab, "d.json", Buffer.from("[1]"));
  await tab.shows("#notice", "not an export");
  assert.deepEqual(await namesOfSheets(tab), ["a", "b"]);
});

test("a link that is cut short or inflates too far is refused", null, async (tab) => {
  const fragments = [fragmentOf({ text: MINE }).slice(0, -12), fragmentOf({ text: " ".repeat(20e6) })];
  for (const fragment of fragments) await tab.inAnother(fragment, (other) => other.shows("#notice", "did not open"));
});

// The release that wrote format 1 wrote these, for its own examples.
const FIRST_FORMAT = JSON.parse(readFileSync(new URL("first-format.json", import.meta.url), "utf8"));

mainTest("links of format 1 open whole", null, async (tab) => {
  for (const { query, shows } of FIRST_FORMAT) {
    await tab.inAnother(`#${query}`, async (other) => {
      await other.shows("#tables", shows);
      assert.equal(await other.page.locator("#problems .error").count(), 0);
    });
  }
});

mainTest("saved work of format 1 becomes a sheet, even if a link is opened first", null, async (tab) => {
  const query = "rolls=Mine%3A+mine+%2B+%40b&rules=def+mine+%3D%0A3d8&view=exactly&%40b=2";
  await tab.page.evaluate((query) => localStorage.setItem("dicevm-playground", query), query);
  await tab.inAnother(fragmentOf({ text: "1d4" }));
  await tab.inAnother("", (other) => other.shows("#tables", "mean 15.5,"));
});

test(
  "once it has loaded, the page works offline, and so do its dice and its manual",
  null,
  async (tab) => {
    await tab.page.waitForFunction(() => navigator.serviceWorker.controller);
    await tab.stopServing();
    await tab.reload();
    await tab.write("Offline: 3d1");
    await tab.shows("#tables", "mean 3.0,");
    await tab.press("Roll");
    await tab.shows("#history .result", "3");
    await tab.page.getByRole("link", { name: "Manual", exact: true }).click();
    await tab.page.locator("#search").fill("explode");
    await tab.shows("#found a", /explo/i);
  },
  { serviceWorkers: "allow" },
);
