// Drives the built page as a user would. The browsers are found on PATH, or in CHROMIUM and FIREFOX.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { context } from "esbuild";
import { chromium, firefox } from "playwright-core";
import { fragmentOf } from "../build/commands.js";

const onPath = (...names) =>
  execFileSync("sh", ["-c", `which ${names.join(" ")} | head -1`], { encoding: "utf8" }).trim();

const LAUNCHERS = {
  chromium: () =>
    chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: ["--disable-quic"] }),
  // This channel drives a stock Firefox.
  firefox: () =>
    firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? onPath("firefox", "firefox-esr") }),
};
/** A stock Firefox cannot emulate these, so they are left as they are. */
const NO_EMULATION = { colorScheme: null, contrast: null, forcedColors: null, reducedMotion: null };

export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };

/** Serves the page on loopback, and starts a browser. */
export async function start(name = "chromium") {
  const server = await context({});
  const address = `http://127.0.0.1:${(await server.serve({ servedir: "dist", host: "127.0.0.1", port: 0 })).port}/`;
  const browser = await LAUNCHERS[name]();
  /** Runs `drive` as a new user, who starts from a link to `sheet`. The page must neither throw nor call another site. */
  const visit = async (sheet, drive, options = {}) => {
    const defaults = name === "firefox" ? NO_EMULATION : { serviceWorkers: "block" };
    const user = await browser.newContext({ ...defaults, ...options });
    const faults = [];
    user.setDefaultTimeout(60_000);
    user.on("weberror", (error) => faults.push(error.error()));
    user.on("request", (request) => {
      if (/^https?:/.test(request.url()) && !request.url().startsWith(address)) faults.push(request.url());
    });
    try {
      await drive(await Tab.open(user, address, sheet ? fragmentOf(sheet) : ""));
      assert.deepEqual(faults, []);
    } finally {
      await user.close();
    }
  };
  return { visit, stopServing: () => server.dispose(), close: () => Promise.all([browser.close(), server.dispose()]) };
}

class Tab {
  static async open(user, address, rest) {
    const page = await user.newPage();
    await page.goto(address + rest);
    return Object.assign(new Tab(), {
      page,
      address,
      editor: page.getByRole("textbox", { name: "Sheet", exact: true }),
    });
  }

  /** Opens another tab of the same user, runs `drive` there once it has odds, and closes it. */
  async inAnother(rest, drive = async () => {}) {
    const tab = await Tab.open(this.page.context(), this.address, rest);
    await tab.settles();
    await drive(tab);
    await tab.page.close();
    await this.page.bringToFront();
  }

  /** Waits for an element with some text. The cells of a row have nothing between them. */
  shows = (selector, hasText) => this.page.locator(selector, { hasText }).first().waitFor();
  showsRow = (pattern) => this.shows("#tables tbody tr", pattern);
  settles = () => this.page.locator('#odds[aria-busy="false"]').waitFor({ state: "attached" });
  textOf = (selector) => this.page.locator(selector).textContent();
  text = async () => (await this.page.locator(".cm-line").allTextContents()).join("\n");
  control = (label) => this.page.getByLabel(label, { exact: true });
  press = (name) => this.page.getByRole("button", { name, exact: typeof name === "string" }).click();

  async write(text) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async download(name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return readFileSync(await download.path());
  }
}
