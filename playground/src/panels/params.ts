// A control for each parameter and prompt.

import { byId, element, prose, setValue } from "../dom";
import { entryOf } from "../work/sheet";
import type { Workspace } from "../work/workspace";
import type { Outline, Param } from "../worker/messages";

const FIRST_SWEEP_STEPS = 10;

interface Control {
  row: HTMLElement;
  show(param: Param, typed: string | undefined): void;
}

export class ParamsPanel {
  #params: Param[] = [];
  /** By name and menu. A control outlives edits, so that it keeps the focus and a slider its drag. */
  #controls = new Map<string, Control>();

  constructor(readonly workspace: Workspace) {
    workspace.onChange((change) => {
      if (change === "opened") {
        this.#params = [];
        this.#controls.clear();
      }
      this.#draw();
    });
  }

  show({ params, problems }: Outline) {
    // A line that is half typed has not lost its parameters.
    const isGone = (old: Param) => params.every(({ name }) => name !== old.name);
    const hasError = problems.some(({ severity }) => severity === "error");
    const text = this.workspace.sheet.text.toLowerCase();
    const kept = this.#params.filter((old) => hasError && isGone(old) && mentions(text, old.name));
    const placeOf = ({ name }: Param) => this.#params.findIndex((old) => old.name === name) >>> 0;
    this.#params = kept.length > 0 ? [...params, ...kept].sort((one, other) => placeOf(one) - placeOf(other)) : params;
    this.#draw();
  }

  #draw() {
    const rows = this.#params.map((param) => {
      const set = (text: string) =>
        this.workspace.edit({ params: { ...this.workspace.sheet.params, [param.name]: text } });
      const key = JSON.stringify([param.name, param.menu]);
      const control = this.#controls.get(key) ?? (param.menu ? menuFor(param, set) : boxFor(param.name, set));
      this.#controls.set(key, control);
      control.show(param, entryOf(this.workspace.sheet.params, param.name));
      return control.row;
    });
    const parent = byId("controls");
    [...parent.children].filter((row) => !rows.includes(row as HTMLElement)).forEach((row) => row.remove());
    rows.forEach((row, at) => parent.children[at] !== row && parent.insertBefore(row, parent.children[at] ?? null));
    byId("params").hidden = rows.length === 0;
  }
}

/** Whether the name stands whole in the text, and not only as the start of a longer one. */
const mentions = (text: string, name: string) =>
  ["@", "{"].some((sign) =>
    text
      .split(sign + name)
      .slice(1)
      .some((rest) => !/^\w/.test(rest)),
  );

function menuFor({ name, menu = [], initial }: Param, set: (text: string) => void): Control {
  const select = element("select", { ariaLabel: name }, ...menu.map((value) => element("option", { value }, value)));
  select.onchange = () => set(select.value);
  return {
    row: element("div", { className: "param" }, element("code", {}, name), select),
    show: (_, typed = initial) => setValue(select, menu.includes(typed) ? typed : initial),
  };
}

function boxFor(name: string, set: (text: string) => void): Control {
  const box = element("input", { className: "value", ariaLabel: name, autocapitalize: "off", spellcheck: false });
  const slider = element("input", { type: "range", ariaLabel: `${name}, slider` });
  const sweep = element("input", { type: "checkbox", ariaLabel: `Sweep ${name}` });
  const fault = element("span", { className: "error" });
  /** The latest text of each kind, for the checkbox to go back to. */
  const latest = { single: "", sweep: "" };
  /** What the engine said of it last. The box may be ahead of that. */
  let shown: Param | undefined;

  box.oninput = () => set(box.value);
  slider.oninput = () => set(slider.value);
  sweep.onchange = () => {
    const first = parseInt(box.value) || 0;
    set(sweep.checked ? latest.sweep || `${first}..${first + FIRST_SWEEP_STEPS}` : latest.single || String(first));
  };
  const show = (param: Param, typed = param.initial) => {
    setValue(box, typed);
    if (param !== shown) {
      shown = param;
      sweep.checked = param.isSwept;
      if (!param.fault) latest[param.isSwept ? "sweep" : "single"] = param.typed;
      fault.replaceChildren(...prose(param.fault ?? ""));
      box.ariaInvalid = String(param.fault !== undefined);
    }
    slider.disabled = !/^\s*-?\d{1,9}\s*$/.test(typed);
    const number = Number(typed);
    if (!slider.disabled && document.activeElement !== slider) {
      Object.assign(slider, { min: Math.min(0, 2 * number), max: Math.max(20, 2 * number) }, { value: number });
    }
  };
  const parts = [element("code", {}, name), box, slider, element("label", {}, sweep, "sweep"), fault];
  return { row: element("div", { className: "param" }, ...parts), show };
}
