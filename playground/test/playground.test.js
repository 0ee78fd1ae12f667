// Drives the built page in Chromium, which is found on PATH or in CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { context } from "esbuild";
import { chromium } from "playwright-core";

let server, browser, address;

before(async () => {
  server = await context({});
  address = `http://127.0.0.1:${(await server.serve({ servedir: "dist", host: "127.0.0.1", port: 0 })).port}/`;
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
});
after(() => Promise.all([browser?.close(), server.dispose()]));

/** Runs `drive` on a fresh page, which must neither throw nor call another site. */
function drives(name, state, drive, options = {}) {
  test(name, async () => {
    const page = await (await browser.newContext(options)).newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on(
      "request",
      (request) => /^https?:/.test(request.url()) && !request.url().startsWith(address) && faults.push(request.url()),
    );
    await page.goto(`${address}#${new URLSearchParams(state)}`);
    await drive(page);
    assert.deepEqual(faults, []);
    await page.context().close();
  });
}

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const type = (page, editor, text) => page.getByRole("textbox", { name: editor, exact: true }).fill(text);
const picture = (page) => page.evaluate(() => document.getElementById("chart").toDataURL());

drives("odds follow the typing, in each view, with values on hover", {}, async (page) => {
  await type(page, "rolls", "Sword: 2d6\nAxe: 1d12");
  await shows(page, "tbody tr", /^716.67%8.33%$/);
  await shows(page, "tbody tr", /^Sword2d67.0/);
  await shows(page, ".tok-typeName", "2d6");
  await page.getByLabel("At least").check();
  await shows(page, "tbody tr", /^758.33%50.00%$/);
  await page.getByLabel("At most").check();
  await shows(page, "tbody tr", /^10.00%8.33%$/);
  const plain = await picture(page);
  await page.locator("#chart").hover();
  await page.waitForFunction((plain) => document.getElementById("chart").toDataURL() !== plain, plain);
});

drives(
  "errors and warnings are underlined in place",
  { rolls: "🎲: 1d6/0\nb: 8d6e6", rules: "def a = 1" },
  async (page) => {
    await shows(page, "#rolls .cm-lintRange-error", /^0$/);
    await shows(page, "#rolls .cm-lintRange-warning", "e6");
    await type(page, "rules", "def a = )");
    await shows(page, "#rules .cm-lintRange-error", ")");
  },
);

drives("the dialect changes the reading", { rolls: "8d6e6" }, async (page) => {
  await shows(page, "#tables", "mean 1.33");
  await page.getByLabel("Dialect").selectOption("d20");
  await shows(page, "#tables", "mean 33.6");
});

drives("a parameter has a control, and can be swept", { rolls: "1d20+@bonus" }, async (page) => {
  await page.getByLabel("@bonus slider").fill("5");
  await shows(page, "#tables", "mean 15.5");
  await page.getByLabel("Sweep @bonus").check();
  await shows(page, "tbody tr", /^1525.5/);
  await page.getByLabel("At least").check();
  await page.locator("#target").fill("21");
  await shows(page, "tbody tr", /^525.00%$/);
});

drives("the fields of a record can be chosen", { rolls: '(a: 1d2, b: if 1d4 > 1 then "x" else "y")' }, async (page) => {
  await page.getByLabel("Field").selectOption("b");
  await shows(page, "tbody tr", /^x75.00%$/);
});

drives("rolls show their dice apart, by click or by key", { rolls: "60d2!kh30\n9d1cs" }, async (page) => {
  await page.getByRole("button", { name: "Roll" }).click();
  for (const look of ["dropped", "exploded", "best"]) await page.locator(`#history .die.${look}`).first().waitFor();
  await page.getByRole("textbox", { name: "rolls" }).press("Control+Enter");
  await page.locator("#history li").nth(1).waitFor();
});

drives("what passes the budget is simulated, and stale work is dropped", { rolls: "2000d2000kh1000" }, async (page) => {
  await shows(page, "#status", "simulated");
  await page.locator("#progress").waitFor();
  await shows(page, "td", "% ±");
  const ended = page.workers()[0].waitForEvent("close");
  await type(page, "rolls", "1d4");
  await shows(page, "#status", "Exact odds.");
  await page.waitForFunction(() => document.getElementById("progress").hidden);
  await ended;
});

drives(
  "work survives a reload, and a link holds all of it",
  {},
  async (page) => {
    await page.getByLabel("Examples").selectOption("5e: power attacks");
    await shows(page, "thead", "@ac");
    const table = await page.locator("#tables").textContent();
    const stranger = await (await browser.newContext()).newPage();
    await page.getByRole("button", { name: "Copy link" }).click();
    await stranger.goto(await page.evaluate(() => navigator.clipboard.readText()));
    await page.reload();
    for (const it of [page, stranger]) await shows(it, "#tables", table);
    await stranger.context().close();
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

const editorText = (page, editor) => page.getByRole("textbox", { name: editor, exact: true }).textContent();

/** Opens `fragment` in another tab, runs `drive` there once it has odds, and closes it. */
async function inAnotherTab(page, fragment, drive = async () => {}) {
  const tab = await page.context().newPage();
  await tab.goto(address + fragment);
  await tab.locator('#odds[aria-busy="false"]').waitFor();
  await drive(tab);
  await tab.close();
}

drives("a link, an example or an unknown fragment leaves saved work alone", {}, async (page) => {
  await type(page, "rolls", "Mine: 3d8+2");
  await inAnotherTab(page, "#rolls=Friend%3A+1d20%2B5", (tab) => shows(tab, "#tables", "Friend"));
  await inAnotherTab(page, "#notation", (tab) => shows(tab, "#tables", "Mine"));
  await inAnotherTab(page, "", (tab) => tab.getByLabel("Examples").selectOption("5e: power attacks"));
  await inAnotherTab(page, "", (tab) => shows(tab, "#tables", "Mine"));
});

drives("an edit to a link is saved beside the user's own work", {}, async (page) => {
  await type(page, "rolls", "Mine: 3d8");
  await inAnotherTab(page, "#rolls=Friend%3A+1d20", (tab) => type(tab, "rolls", "Friend: 1d20+1"));
  await type(page, "rolls", "Mine: 3d8+2");
  await inAnotherTab(page, "#rolls=1d4", async (tab) => {
    assert.deepEqual(await tab.locator("#saved option").allTextContents(), ["Mine: 3d8+2", "Friend: 1d20+1"]);
    await tab.getByLabel("Examples").selectOption({ label: "Friend: 1d20+1" });
    await shows(tab, "#tables", "mean 11.5");
  });
});

drives("work that the first release saved opens whole, and a load cannot be undone", {}, async (page) => {
  const stored = "rolls=Mine%3A+mine%2B%40n&rules=def+mine+%3D+3d6&dialect=standard&view=atLeast&%40n=2";
  await page.evaluate((stored) => localStorage.setItem("dicevm-playground", stored), stored);
  await inAnotherTab(page, "", async (tab) => {
    await shows(tab, "#tables", "mean 12.5");
    await tab.getByRole("textbox", { name: "rolls" }).press("Control+z");
    assert.equal(await editorText(tab, "rolls"), "Mine: mine+@n");
  });
});

drives("a table of 10,000 arms has its odds, and rolls", {}, async (page) => {
  const arms = Array.from({ length: 10_000 }, (_, arm) => `${arm + 1}:${arm % 4}`);
  const state = new URLSearchParams({ rolls: "table", rules: `def table = match(d10000,${arms})` });
  await inAnotherTab(page, `#${state}`, async (tab) => {
    await shows(tab, "#status", "Exact odds.");
    await shows(tab, "tbody tr", /^325.00%$/);
    await tab.getByRole("button", { name: "Roll" }).click();
    await tab.locator("#history .die").waitFor();
  });
});

drives("CSV and SVG download", { rolls: "Sword: 2d6\nAxe: 1d12" }, async (page) => {
  for (const name of ["CSV", "SVG"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
    assert.equal(download.suggestedFilename(), `odds.${name.toLowerCase()}`);
    assert.match(readFileSync(await download.path(), "utf8"), /Sword/);
  }
});

const downloaded = async (page, name) => {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return readFileSync(await download.path(), "utf8");
};

drives(
  "a download holds the field and the figures that are shown",
  { rolls: "Atk: (hit: 1d20+@b, damage: 1d8+@b)", "@b": "1..3", field: "damage", view: "atLeast", target: "8" },
  async (page) => {
    await shows(page, "tbody tr", /^237.50%$/);
    assert.match(await downloaded(page, "CSV"), /,damage,2,.*,0\.375\d*\n/);
    await type(page, "rolls", 'Move: match(2d6+@b, ..6: "miss", 7..9: "weak", else: "strong")');
    await shows(page, "tbody tr", /^127.78%44.44%27.78%$/);
    assert.match(await downloaded(page, "CSV"), /,miss,weak,strong\n/);
  },
);

drives("a download is the simulation that is shown", { rolls: "Sword: 2d6\nBig: 2000d2000kh1000" }, async (page) => {
  await shows(page, "#status", "simulated");
  await page.locator("#progress").waitFor({ state: "hidden", timeout: 120_000 });
  const seed = /seed \d+/.exec(await page.locator("#tables").textContent())[0];
  const svg = await downloaded(page, "SVG");
  assert.ok(svg.includes(seed) && svg.includes("exact, or simulated"));
});

drives("the rolls are a sheet", { rolls: "def a = 1d6\n// notes\nSword (2h): a\n  + 2 // bonus: 9" }, async (page) => {
  await shows(page, "#tables", "mean 5.5");
  await type(page, "rolls", "🎲: a\ndef a = 1d6 +)");
  await shows(page, "#rolls .cm-lintRange-error", ")");
});

drives("every example, and all of the notation, has exact odds", {}, async (page) => {
  const isClean = async (what) => {
    await page.locator('#odds[aria-busy="false"]').waitFor();
    assert.match(await page.locator("#status").textContent(), /^Exact odds/, what);
    assert.equal(await page.locator("#problems").textContent(), "", what);
  };
  for (const text of await page.locator("#notation dt").allTextContents())
    await type(page, "rolls", text).then(() => isClean(text));
  for (const name of (await page.locator("#examples option").allTextContents()).slice(1)) {
    await page
      .getByLabel("Examples")
      .selectOption(name)
      .then(() => isClean(name));
  }
});

const markup = "<img src=x onerror=alert`1`>";
drives(
  "what a link carries stays text, and runs under limits",
  { rolls: `${markup}: "${markup}"\n1d6 [${markup}]\n500000d6`, dialect: markup },
  async (page) => {
    await shows(page, "tbody", markup);
    await shows(page, "#problems", "limit");
    await page.getByRole("button", { name: "Roll" }).click();
    await shows(page, "#history", markup);
    assert.equal(await page.locator('img[src="x"]').count(), 0);
  },
);

drives(
  "it fits a phone, is dark on request, and works by keyboard",
  { rolls: "1d4" },
  async (page) => {
    await shows(page, "tbody", "25.00%");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const theme = () => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
    assert.equal(await theme(), "dark");
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.equal(await theme(), "light");
    for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.locator("#history .die").waitFor();
  },
  { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);
