// The sheet that is open. Only an edit saves it, and only over the sheet that it was opened from.

import { messageOf, notify } from "../dom";
import { fragmentOf, sheetIn } from "./link";
import { areSame, nameOf, type Sheet, sheetFrom } from "./sheet";
import * as shelf from "./shelf";

/** Browsers refuse to change the address very often. */
const ADDRESS_DELAY = 300;

/** It was just opened, and so is another sheet, or else it was edited. */
export type Change = "opened" | "edited";

export class Workspace {
  sheet = sheetFrom({});
  /** What storage holds of it. A link or an example has nothing there until it is edited. */
  saved: shelf.Saved | undefined;
  /** Whether it has an edit that the browser would not keep. */
  isAtRisk = false;
  #listeners: ((change: Change) => void)[] = [];
  #addressTimer: number | undefined;

  onChange(listener: (change: Change) => void) {
    this.#listeners.push(listener);
  }

  /** Opens what the address holds, or else the latest work, or else the `welcome`. */
  async start(welcome: Sheet) {
    const earlier = shelf.adoptFirstFormat();
    const follow = async (fallback: () => Sheet) => {
      clearTimeout(this.#addressTimer);
      // After a reload or the Back button, storage is newer than the address.
      const own = shelf.load(history.state?.key);
      const linked = own ? undefined : await sheetIn(location.hash).catch((error) => notify(messageOf(error)));
      const sheet = own?.sheet ?? linked ?? fallback();
      this.#show(sheet, own ?? shelf.findSame(sheet));
    };
    addEventListener("popstate", () => follow(() => this.sheet));
    addEventListener("storage", ({ key }) => {
      const changed = key === this.saved?.key ? shelf.load(key) : undefined;
      if (changed && !this.isAtRisk) this.#show(changed.sheet, changed);
    });
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
    await follow(() => earlier ?? shelf.loadAll()[0]?.sheet ?? welcome);
  }

  /** Opens a sheet beside the user's work. The Back button returns to the one that was open. */
  async open(sheet: Sheet, saved = shelf.findSame(sheet)) {
    await this.showInAddress();
    history.pushState(null, "");
    this.#show(sheet, saved);
  }

  edit(changes: Partial<Sheet> = {}) {
    this.sheet = { ...this.sheet, ...changes };
    // A tab that slept may have missed an edit in another. Both versions are then kept.
    const stored = shelf.load(this.saved?.key);
    const hasDiverged = stored && this.saved && !areSame(stored.sheet, this.saved.sheet);
    if (hasDiverged) this.sheet.name = `${nameOf(this.sheet)} (copy)`;
    const saved = shelf.save(this.sheet, hasDiverged ? undefined : this.saved?.key);
    this.isAtRisk = !saved;
    this.saved = saved ?? this.saved;
    this.#tell("edited");
  }

  /** The sheet stays on the screen, as a link's would. */
  forgetSaved() {
    this.saved = undefined;
    this.#tell("edited");
  }

  async showInAddress() {
    clearTimeout(this.#addressTimer);
    const { sheet } = this;
    const fragment = await fragmentOf(sheet);
    if (sheet === this.sheet) history.replaceState(this.#historyState(), "", fragment);
  }

  #historyState = () => ({ key: this.isAtRisk ? undefined : this.saved?.key });

  #show(sheet: Sheet, saved: shelf.Saved | undefined) {
    Object.assign(this, { sheet, saved, isAtRisk: false });
    this.#tell("opened");
  }

  #tell(change: Change) {
    if (history.state?.key !== this.#historyState().key) history.replaceState(this.#historyState(), "");
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.showInAddress(), ADDRESS_DELAY);
    this.#listeners.forEach((listener) => listener(change));
  }
}
