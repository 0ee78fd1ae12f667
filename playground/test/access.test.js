// The page by keyboard and by screen reader, and text from strangers.

import assert from "node:assert/strict";
import axe from "axe-core";
import { inBrowsers, PHONE } from "./browser.js";

const { test, mainTest } = inBrowsers();

const BUSY_SHEET = {
  text: "Pool: (@dice)d6!ro=1kh3>=@target f=1\nGroup: {1d20+5, 1d20}kh1 [fire]\nTypo: 1d6 +",
  params: { dice: "4..6", target: "4..5" },
};

async function assertAccessible({ page }, place) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, [], place);
}

for (const [screen, options] of Object.entries({ desk: {}, phone: PHONE })) {
  for (const colorScheme of ["light", "dark"]) {
    const check = async (tab) => {
      await tab.settles();
      await tab.press("Keep it");
      await tab.page.getByText("Compare and publish").click();
      await tab.settles();
      await assertAccessible(tab, "Write");
      await tab.press("Roll");
      await tab.press("Roll all");
      await tab.page.locator("#history > li:nth-child(2)").waitFor();
      for (const name of ["Dice", "Sheets", "Examples", "Help"]) {
        await tab.press(name);
        await assertAccessible(tab, name);
      }
      await tab.page.goto(`${tab.address}manual/docs/best-play.html`);
      await assertAccessible(tab, "the manual");
    };
    test(`axe finds nothing serious on a ${screen}, in the ${colorScheme}`, BUSY_SHEET, check, {
      ...options,
      colorScheme,
    });
  }
}

test("a sheet is written, varied, rolled and left by keyboard alone", null, async (tab) => {
  const { keyboard } = tab.page;
  const tabTo = async (target) => {
    await target.waitFor();
    for (let presses = 0; presses < 80; presses++) {
      await keyboard.press("Tab");
      if (await target.evaluate((it) => it.matches(":focus"))) return;
    }
    assert.fail(`Tab never came to ${target}`);
  };
  const press = async (name) => {
    await tabTo(tab.page.getByRole("button", { name }));
    await keyboard.press("Enter");
  };
  await press(/^Sheets$/);
  await press("New sheet");
  await tab.page.locator(".cm-focused .cm-placeholder").waitFor();
  await keyboard.type("Hit: 1d1 + @bonus");
  await tabTo(tab.control("bonus, slider"));
  await keyboard.press("ArrowRight");
  await tab.shows("#tables", "mean 3.0,");
  await keyboard.press("Control+Enter");
  await tab.shows("#history .result", "3");
  await press(/^Examples$/);
  await press(/^Death saves/);
  await tab.showsRow("stable");
});

const MARKUP = "<img src=x onerror=alert(1)><b>";
const HOSTILE_SHEET = {
  name: MARKUP,
  text: `${MARKUP}: d{"${MARKUP}", "b"}\nLabel: 1d6 [${MARKUP}] + @p\n# ${MARKUP}\n\`${MARKUP}\``,
  params: { p: "1", [MARKUP]: MARKUP },
  labels: { total: MARKUP, [MARKUP]: MARKUP },
  ...{ title: MARKUP, order: `${MARKUP}, b` },
};

mainTest("text from a link stays text", HOSTILE_SHEET, async (tab) => {
  await tab.shows("#tables", MARKUP);
  await tab.press("Keep it");
  assert.doesNotMatch(String(await tab.download("SVG")), /<img|<b>/);
  await tab.control("p").fill(MARKUP);
  await tab.settles();
  await tab.press("Roll");
  await tab.shows("#history", MARKUP);
  await tab.press("Sheets");
  await tab.shows("#sheet-list", MARKUP);
  assert.equal(await tab.page.locator('b, img[src="x"]').count(), 0);
});
