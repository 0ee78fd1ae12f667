// A button for each roll of the sheet, and the rolls that have been made.

import { byId, element, notify, redraw } from "../dom";
import { nameOf } from "../work/sheet";
import { read, write } from "../work/storage";
import type { Workspace } from "../work/workspace";
import type { Outline, RollTask, ShownRoll } from "../worker/messages";
import { NO_ENGINE } from "../worker/odds-worker";
import { rollElement } from "./roll";
import { showTab } from "./tabs";

/** What one press of a button rolled. */
interface Throw {
  /** In milliseconds since 1970. */
  time: number;
  sheet: string;
  rolls: ShownRoll[];
}

const KEY = "dicevm-history";
const MAX_THROWS = 300;
/** The history must leave room in storage for the sheets. */
const MAX_CHARACTERS = 500_000;
const MAX_BUTTONS = 60;

const stored = () => [read(KEY) ?? []].flat() as Throw[];

export class DicePanel {
  #worker: Worker | undefined;
  /** The latest is first. */
  #history = stored();
  /** The name of the sheet for each task that the worker has yet to answer. It takes them in turn. */
  #waiting: string[] = [];

  constructor(readonly workspace: Workspace) {
    byId("roll").onclick = () => this.#roll();
    byId("clear-history").onclick = () => {
      const cleared = this.#history;
      this.#replaceHistory([]);
      notify("The history is cleared.", {
        name: "Undo",
        run: () => this.#replaceHistory([...this.#history, ...cleared]),
      });
    };
    addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && this.#roll());
    addEventListener("storage", ({ key }) => key === KEY && this.#drawHistory(stored()));
    this.#drawHistory(this.#history);
    this.offer([]);
  }

  offer(rolls: Outline["rolls"]) {
    const button = ({ name, text }: Outline["rolls"][number], index: number) => {
      const parts = [...(name ? [element("strong", {}, name)] : []), element("code", {}, text)];
      return element("button", { className: "roll", onclick: () => this.#roll(index) }, ...parts);
    };
    const all = () => element("button", { className: "roll primary", onclick: () => this.#roll() }, "Roll all");
    redraw(byId("roll-buttons"), rolls, () => [
      ...rolls.slice(0, MAX_BUTTONS).map(button),
      ...(rolls.length === 1 ? [] : [all()]),
    ]);
  }

  #roll(only?: number) {
    showTab("dice");
    const { sheet } = this.workspace;
    this.#worker ??= this.#start();
    this.#waiting.push(nameOf(sheet));
    byId("history").ariaBusy = "true";
    this.#worker.postMessage({ kind: "roll", sheet, only } satisfies RollTask);
  }

  #start(): Worker {
    const worker = new Worker("worker.js");
    worker.onerror = () => {
      this.#worker = undefined;
      this.#waiting.length = 1;
      this.#add([{ name: "Not rolled", notes: [], pieces: [], error: NO_ENGINE }]);
    };
    worker.onmessage = ({ data }: MessageEvent<ShownRoll[]>) => this.#add(data);
    return worker;
  }

  #add(rolls: ShownRoll[]) {
    const latest = { time: Date.now(), sheet: this.#waiting.shift() ?? "", rolls };
    const list = byId("history");
    list.ariaBusy = String(this.#waiting.length > 0);
    if (rolls.length === 0) return notify("There is nothing to roll yet. Write a roll such as `Attack: 1d20+5`.");
    this.#history = [latest, ...this.#history].slice(0, MAX_THROWS);
    this.#store();
    list.prepend(throwElement(latest));
    list.children[MAX_THROWS]?.remove();
    list.scrollTop = 0;
    byId("latest-roll").textContent = rolls.map(({ name, result, error }) => `${name}: ${result ?? error}`).join(". ");
  }

  #store() {
    let characters = 0;
    write(
      KEY,
      this.#history.filter((it) => (characters += JSON.stringify(it).length) <= MAX_CHARACTERS),
    );
  }

  #replaceHistory(history: Throw[]) {
    this.#drawHistory(history);
    this.#store();
  }

  #drawHistory(history: Throw[]) {
    this.#history = history;
    byId("history").replaceChildren(...history.map(throwElement));
  }
}

const CLOCK = new Intl.DateTimeFormat([], { weekday: "short", hour: "numeric", minute: "2-digit", second: "2-digit" });

function throwElement({ time, sheet, rolls }: Throw): HTMLElement {
  const when = element("div", { className: "quiet when" }, `${CLOCK.format(time)} · ${sheet}`);
  return element("li", {}, ...rolls.map(rollElement), when);
}
