// Asks the worker for the odds of the open sheet, and shows how that is going.

import { byId, element, prose } from "../dom";
import type { Workspace } from "../work/workspace";
import { inputsOf, type Method, type Odds, type OddsReply, type OddsTask, type Outline } from "../worker/messages";
import { OddsWorker } from "../worker/odds-worker";
import { Downloads } from "./downloads";
import { withControls } from "./questions";
import { drawTables } from "./tables";

/** Work that ends within this many milliseconds is not announced. */
const QUIET_TIME = 250;

export class OddsPanel {
  readonly #worker = new OddsWorker((reply) => this.#take(reply));
  readonly #downloads: Downloads;
  #task: OddsTask | undefined;
  /** The id of the first task of the open sheet. Replies to earlier ones are of another sheet. */
  #firstId = 0;
  #outline: Outline | undefined;
  /** What is on the screen, and whether it answers the latest inputs. */
  #odds: Odds | undefined;
  #isCurrent = false;
  #announcement: number | undefined;

  /** `onNews` is given each outline of the text as it stands, and then its odds too. */
  constructor(
    readonly workspace: Workspace,
    readonly onNews: (outline: Outline, odds?: Odds) => void,
  ) {
    this.#downloads = new Downloads(workspace, () => this.#ask());
    byId("stop").onclick = () => this.#stop();
    byId("again").onclick = () => this.#ask({ method: undefined });
    byId("harder").onclick = () => this.#ask({ method: undefined, triesHarder: true });
    workspace.onChange((change) => {
      if (change === "edited") return this.#ask();
      this.#firstId = (this.#task?.id ?? 0) + 1;
      this.#odds = undefined;
      this.#downloads.cancel();
      this.draw();
      this.#ask({ method: undefined, triesHarder: false });
    });
  }

  draw() {
    const { blocks = [], notes = [], warnings = [] } = this.#odds?.tables ?? {};
    // The warnings of a sheet are underlined in it.
    const all = this.#outline?.isAnyDice ? [...warnings, ...notes] : notes;
    const item = (note: string) => element("li", { className: "warning" }, ...prose(withControls(note)));
    byId("notes").replaceChildren(...all.map(item));
    drawTables(blocks);
  }

  #ask(changes: { method?: Method; triesHarder?: boolean } = {}) {
    const { sheet } = this.workspace;
    const last = this.#task;
    const id = (last?.id ?? 0) + 1;
    const task: OddsTask = {
      triesHarder: false,
      ...last,
      kind: "odds",
      id,
      sheet,
      wantsFiles: this.#downloads.isWaiting,
    };
    // A simulation that was stopped stays as it is, until what it rolls changes.
    if (last && inputsOf(last) !== inputsOf(task)) task.method = undefined;
    Object.assign(task, changes);
    this.#isCurrent &&= last !== undefined && inputsOf(last) === inputsOf(task);
    this.#task = task;
    byId("odds").ariaBusy = "true";
    const doing = this.#outline ? "Working out the odds…" : "Loading the engine…";
    this.#announcement ??= setTimeout(() => this.#showStatus(doing, { isWorking: true }), QUIET_TIME);
    this.#worker.run(task);
  }

  #take(reply: OddsReply) {
    if (reply.kind === "progress") {
      if (!this.#isCurrent) Object.assign(byId("progress"), { max: reply.all, value: reply.done });
      return;
    }
    if (reply.id < this.#firstId) return;
    const isLatest = reply.id === this.#task?.id;
    if (reply.kind === "outline") {
      this.#outline = reply.outline;
      if (isLatest) this.onNews(reply.outline);
    } else if (reply.kind === "odds") {
      // Odds that are already stale are still drawn, so that a chart follows a slider.
      this.#odds = reply.odds;
      this.draw();
      if (isLatest) this.#finish(reply.odds);
    } else if (isLatest) {
      this.#odds = undefined;
      this.draw();
      this.#rest(reply.message, { canGoOn: this.#outline === undefined });
    }
  }

  #finish(odds: Odds) {
    this.#isCurrent = true;
    if (this.#outline) this.onNews(this.#outline, odds);
    this.#downloads.take(odds.files);
    const isSimulated = odds.method.simulated.length > 0;
    const how = isSimulated ? "Too large for exact odds, so simulated." : "Exact odds.";
    const isWorking = odds.progress !== undefined;
    this.#settle(odds.tables.blocks.length > 0 ? how : "There is nothing to show yet.", {
      isWorking,
      canGoOn: this.#task?.method !== undefined,
      canTryHarder: odds.isOverBudget && !this.#task?.triesHarder,
    });
    if (isWorking) Object.assign(byId("progress"), { max: 1, value: odds.progress });
  }

  #stop() {
    this.#worker.stop();
    if (this.#isCurrent && this.#task && this.#odds) {
      this.#task = { ...this.#task, method: this.#odds.method };
    } else {
      this.#odds = undefined;
      this.draw();
    }
    this.#rest("Stopped.", { canGoOn: true, canTryHarder: this.#odds?.isOverBudget && !this.#task?.triesHarder });
  }

  /** The work has ended with no new odds. */
  #rest(status: string, offers: Offers) {
    this.#downloads.cancel();
    this.#settle(status, offers);
  }

  #settle(status: string, offers: Offers) {
    clearTimeout(this.#announcement);
    this.#announcement = undefined;
    byId("odds").ariaBusy = "false";
    this.#showStatus(status, offers);
  }

  #showStatus(status: string, { isWorking, canGoOn, canTryHarder }: Offers) {
    if (byId("status").textContent !== status) byId("status").replaceChildren(...prose(withControls(status)));
    byId("progress").removeAttribute("value");
    byId("progress").hidden = byId("stop").hidden = !isWorking;
    byId("again").hidden = !canGoOn;
    byId("harder").hidden = !canTryHarder;
  }
}

interface Offers {
  isWorking?: boolean;
  canGoOn?: boolean;
  canTryHarder?: boolean;
}
