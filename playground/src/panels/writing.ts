// The editor with its bar, and the problems that the engine finds in its text.

import { byId, element, notify, prose, redraw, setValue } from "../dom";
import { Editor } from "../editor";
import { fragmentOf } from "../work/link";
import { DIALECTS, nameOf, type Sheet } from "../work/sheet";
import type { Workspace } from "../work/workspace";
import type { Problem } from "../worker/messages";

const MAX_LISTED = 20;
/** The most that a message of Discord holds. */
const LONGEST_FOR_CHAT = 2_000;

export class Writing {
  readonly editor: Editor;
  #isAnyDice = false;

  constructor(readonly workspace: Workspace) {
    const name = byId<HTMLInputElement>("name");
    const dialect = byId<HTMLSelectElement>("dialect");
    const hasRules = () => workspace.sheet.dialect === "standard" && !this.#isAnyDice;
    this.editor = new Editor(byId("editor"), (text) => workspace.edit({ text }), hasRules);
    dialect.append(...Object.entries(DIALECTS).map(([value, label]) => element("option", { value }, label)));
    dialect.onchange = () => workspace.edit({ dialect: dialect.value as Sheet["dialect"] });
    name.oninput = () => workspace.edit({ name: name.value });
    byId("keep").onclick = () => workspace.edit();
    byId("share").onclick = () => this.#copyLink();
    workspace.onChange((change) => {
      const { sheet } = workspace;
      if (change === "opened") {
        this.editor.open(sheet.text);
        this.showProblems([]);
      }
      setValue(name, sheet.name);
      setValue(dialect, sheet.dialect);
      name.placeholder = nameOf(sheet);
      document.title = `${nameOf(sheet)} – dicevm playground`;
      this.#showWhetherSaved();
    });
  }

  set isAnyDice(isAnyDice: boolean) {
    this.#isAnyDice = isAnyDice;
    byId<HTMLSelectElement>("dialect").options[0].text = isAnyDice ? "AnyDice" : DIALECTS.standard;
  }

  showProblems(all: Problem[]) {
    // Several rolls may come to the same mistake in a definition.
    const problems = [...new Map(all.map((problem) => [JSON.stringify(problem), problem])).values()];
    this.editor.underline(problems);
    const item = ({ from, severity, message }: Problem) => {
      const onclick = () => this.editor.goTo(from);
      const line = element("button", { className: "link", onclick }, `Line ${this.editor.lineAt(from)}`);
      return element(
        "li",
        { className: severity },
        line,
        severity === "warning" ? ", warning: " : ": ",
        ...prose(message),
      );
    };
    redraw(byId("problems"), problems, () => problems.slice(0, MAX_LISTED).map(item));
  }

  #showWhetherSaved() {
    const { saved, isAtRisk } = this.workspace;
    const usual = saved ? "Saved in this browser." : "Once you change this, it is saved beside your other sheets.";
    byId("saved").textContent = isAtRisk ? "Not saved: storage is full or off. Export it, or copy its link." : usual;
    byId("saved").classList.toggle("error", isAtRisk);
    byId("keep").hidden = saved !== undefined || isAtRisk;
  }

  async #copyLink() {
    const link = new URL(await fragmentOf(this.workspace.sheet), location.href).href;
    const button = byId("share");
    try {
      await navigator.clipboard.writeText(link);
    } catch {
      await this.workspace.showInAddress();
      return notify("The browser would not copy the link. It is in the address bar.");
    }
    if (link.length > LONGEST_FOR_CHAT)
      notify("This link is too long for some chats. You can export the text instead.");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), 2_000);
  }
}
