// Drives the built page as a user would. The browsers are found on PATH, or in CHROMIUM and FIREFOX.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { context } from "esbuild";
import { chromium, firefox } from "playwright-core";
import { fragmentOf } from "../build/commands.js";

const onPath = (...names) =>
  execFileSync("sh", ["-c", `which ${names.join(" ")} | head -1`], { encoding: "utf8" }).trim();

const TIMEOUT = Number(process.env.TIMEOUT ?? 60_000);

const LAUNCHERS = {
  chromium: (options) =>
    chromium.launch({
      ...options,
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-quic"],
    }),
  // This channel drives a stock Firefox. Playwright is pinned, since later ones need a Firefox that is newer than the ESR.
  firefox: (options) =>
    firefox.launch({
      ...options,
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? onPath("firefox", "firefox-esr"),
    }),
};

/** The first thing that `look` finds. */
async function found(look) {
  for (const start = Date.now(); Date.now() - start < TIMEOUT; await setTimeout(20)) {
    const thing = await look();
    if (thing) return thing;
  }
  assert.fail(`nothing came of ${look}`);
}

export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };

/**
 * Gives the two ways to declare a test: `test` runs in Chromium, and `mainTest` in Firefox too.
 * Each takes a name, and then what `visit` does.
 */
export function inBrowsers() {
  const browsers = {};
  after(() => Promise.all(Object.values(browsers).map(async (browser) => (await browser).close())));
  const declare =
    (...names) =>
    (title, ...rest) =>
      names.forEach((name) =>
        test(`${title} (${name})`, async () => (await (browsers[name] ??= start(name))).visit(...rest)),
      );
  return { test: declare("chromium"), mainTest: declare("chromium", "firefox") };
}

export async function start(name = "chromium") {
  const downloadsPath = mkdtempSync(join(tmpdir(), "dicevm-downloads-"));
  const browser = await LAUNCHERS[name]({ downloadsPath });
  /** Runs `drive` as a new user, who starts from a link to `sheet`. The page must neither throw nor call another site. */
  const visit = async (sheet, drive, options = {}) => {
    const user = await browser.newContext({ serviceWorkers: "block", ...options });
    const server = await context({});
    const { port } = await server.serve({ servedir: "dist", host: "127.0.0.1", port: 0 });
    const address = `http://127.0.0.1:${port}/`;
    const faults = [];
    user.setDefaultTimeout(TIMEOUT);
    user.on("weberror", (error) => faults.push(error.error()));
    user.on("request", (request) => {
      if (/^https?:/.test(request.url()) && !request.url().startsWith(address)) faults.push(request.url());
    });
    try {
      const tab = await Tab.open(user, { address, downloadsPath, browserName: name }, sheet ? fragmentOf(sheet) : "");
      await drive(Object.assign(tab, { stopServing: () => server.dispose() })).catch(async (error) => {
        throw new Error(`${error.stack}\n${faults}\nThe page shows:\n${await tab.page.locator("body").innerText()}`);
      });
      assert.deepEqual(faults, []);
    } finally {
      await user.close();
      await server.dispose();
    }
  };
  return { visit, close: () => browser.close().then(() => rmSync(downloadsPath, { recursive: true, force: true })) };
}

const showsSheet = (page) => page.locator("#saved:not(:empty)").waitFor({ state: "attached" });

class Tab {
  static async open(user, setting, rest) {
    const page = await user.newPage();
    await page.goto(setting.address + rest);
    await showsSheet(page);
    return Object.assign(new Tab(), setting, {
      page,
      setting,
      editor: page.getByRole("textbox", { name: "Sheet", exact: true }),
    });
  }

  /** Opens another tab of the same user, runs `drive` there once it has odds, and closes it. */
  async inAnother(rest, drive = async () => {}) {
    const tab = await Tab.open(this.page.context(), this.setting, rest);
    await tab.settles();
    await drive(tab);
    await tab.page.close();
    await this.page.bringToFront();
  }

  reload = () => this.page.reload().then(() => showsSheet(this.page));
  /** Waits for an element with some text. */
  shows = (selector, hasText) => this.page.locator(selector, { hasText }).first().waitFor();
  /** Waits for a row that starts with these cells, which have ` | ` between them. */
  showsRow = (cells) =>
    this.page.waitForFunction((cells) => {
      const textOf = (row) => [...row.cells].map((cell) => `${cell.textContent} | `).join("");
      return [...document.querySelectorAll("#tables tr")].some((row) => textOf(row).startsWith(`${cells} | `));
    }, cells);
  /** Waits for odds that answer the sheet as it stands. */
  settles = () => this.page.locator('#odds[aria-busy="false"]').waitFor({ state: "attached" });
  /** The same, and for the last round of any simulation. */
  ends = () => this.page.locator('#odds[aria-busy="false"] #stop[hidden]').waitFor({ state: "attached" });
  textOf = (selector) => this.page.locator(selector).textContent();
  text = async () => (await this.page.locator(".cm-line").allTextContents()).join("\n");
  control = (label) => this.page.getByLabel(label, { exact: true });
  press = (name) => this.page.getByRole("button", { name, exact: typeof name === "string" }).click();

  async write(text) {
    await this.editor.press("ControlOrMeta+a");
    if (text === "") return this.page.keyboard.press("Backspace");
    // In Firefox, Playwright's `insertText` adds a line of its own.
    if (this.browserName === "firefox") await this.page.keyboard.type(text);
    else await this.page.keyboard.insertText(text);
  }

  async copyLink() {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.locator("#share").click();
    return found(() => this.page.evaluate(() => navigator.clipboard.readText()));
  }

  /** Presses a button, and reads the file that it saves. Playwright has no event for that in Firefox. */
  async download(name) {
    const paths = () => readdirSync(this.downloadsPath).map((file) => join(this.downloadsPath, file));
    const isWhole = (path) => !/\.(part|crdownload)$/.test(path) && statSync(path, { throwIfNoEntry: false })?.size;
    const earlier = paths();
    await this.press(name);
    return readFileSync(await found(() => paths().find((path) => !earlier.includes(path) && isWhole(path))));
  }
}
