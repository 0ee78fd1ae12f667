// The controls that say what is asked of the odds. A control that has a say is always in sight.

import { byId, element, redraw, setValue } from "../dom";
import { entryOf } from "../work/sheet";
import type { Workspace } from "../work/workspace";
import type { Outline } from "../worker/messages";

const TEXTS = ["view", "targets", "field", "against", "best", "reach", "order", "title"] as const;
const SWITCHES = ["fractions", "choices"] as const;

/** The control that stands for each flag of the command. */
const CONTROLS = new Map([
  ["--at-least", "Chance of at least"],
  ["--at-most", "Chance of at most"],
  ["--exactly", "Chance of exactly"],
  ["--field", "Field"],
  ["--order", "Order of words"],
  ["--reach", "Goal of a sweep"],
  ["--best", "Best is"],
  ["--against", "Share of"],
]);

/** The notices of a report name flags, which this puts in the page's words. */
export const withControls = (advice: string) =>
  advice.replace(/--[a-z-]+/g, (flag) => (CONTROLS.has(flag) ? `“${CONTROLS.get(flag)}”` : flag));

export class Questions {
  #outline: Outline | undefined;
  #fields: string[] = [];

  constructor(readonly workspace: Workspace) {
    for (const id of TEXTS) byId(id).oninput = () => workspace.edit({ [id]: byId<HTMLInputElement>(id).value });
    for (const id of SWITCHES) byId(id).onchange = () => workspace.edit({ [id]: byId<HTMLInputElement>(id).checked });
    workspace.onChange((change) => {
      if (change === "opened") [this.#outline, this.#fields] = [undefined, []];
      this.#draw();
    });
  }

  show(outline: Outline | undefined, fields = this.#fields) {
    [this.#outline, this.#fields] = [outline, fields];
    this.#draw();
  }

  #draw() {
    const { sheet } = this.workspace;
    const rollNames = this.#outline?.rolls.map(({ name, text }) => name ?? text) ?? [];
    offer("field", "every field", this.#fields, sheet.field);
    offer("against", "no roll", rollNames, sheet.against);
    for (const id of TEXTS) setValue(byId<HTMLInputElement>(id), sheet[id]);
    for (const id of SWITCHES) byId<HTMLInputElement>(id).checked = sheet[id];
    byId("targets").hidden = sheet.view === "";
    byId("field-label").hidden = this.#fields.length === 0 && sheet.field === "";
    byId("choices-label").hidden = !this.#outline?.hasChoices;
    this.#drawLabels();
  }

  #drawLabels() {
    const swept = this.#outline?.params.filter(({ isSwept }) => isSwept).map(({ name }) => name) ?? [];
    const names = [...new Set([swept.length > 0 ? "mean" : "total", ...swept, ...this.#fields])];
    const given = Object.entries(this.workspace.sheet.labels).filter(([, label]) => label);
    // A label for something else is in sight as well, since it may have a say.
    const all = [...new Set([...names, ...given.map(([name]) => name)])];
    const box = (name: string) => {
      const input = element("input", { name, placeholder: name });
      input.oninput = () => this.workspace.edit({ labels: { ...this.workspace.sheet.labels, [name]: input.value } });
      return element("label", {}, `Label for ${name}`, input);
    };
    redraw(byId("labels"), all, () => all.map(box));
    for (const input of byId("labels").querySelectorAll("input")) {
      setValue(input, entryOf(this.workspace.sheet.labels, input.name) ?? "");
    }
  }
}

/** The `chosen` value stays on the list, even once the sheet has no such thing. */
function offer(id: string, nothing: string, values: string[], chosen: string) {
  const all = [...new Set(["", ...values, chosen])];
  redraw(byId(id), all, () => all.map((value) => element("option", { value }, value || nothing)));
}
