// The one editor, which holds the definitions and the rolls of a sheet.

import { defaultKeymap, history, historyKeymap, insertNewline } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { element, prose } from "../dom";
import type { Problem } from "../worker/messages";
import { language } from "./language";
import { names } from "./names";

const HINT = "Fireball: 8d6\nAttack: 1d20 + @bonus\n\nOr paste an AnyDice program.";

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, onEdit: (text: string) => void, hasRules: () => boolean) {
    this.#extensions = [
      language,
      syntaxHighlighting(classHighlighter),
      lineNumbers(),
      bracketMatching(),
      history(),
      names(hasRules),
      keymap.of([
        // An indent that was kept would join the next roll to the definition above it.
        { key: "Enter", run: insertNewline },
        // The page rolls on this key.
        { key: "Mod-Enter", run: () => true },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      placeholder(HINT),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Sheet", tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
    ];
    this.#view = new EditorView({ parent });
  }

  /** Starts afresh with this text. That is no edit, so it is not reported and cannot be undone. */
  open(doc: string) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /** Adds a line at the end, as an edit. */
  append(line: string) {
    const { doc } = this.#view.state;
    const insert = doc.lineAt(doc.length).length > 0 ? `\n${line}` : line;
    this.#view.dispatch({ changes: { from: doc.length, insert }, selection: { anchor: doc.length + insert.length } });
    this.goTo(this.#view.state.doc.length);
  }

  goTo(place: number) {
    this.#view.dispatch({ selection: { anchor: this.#within(place) }, scrollIntoView: true });
    this.#view.focus();
  }

  lineAt = (place: number) => this.#view.state.doc.lineAt(this.#within(place)).number;

  underline(problems: Problem[]) {
    const diagnostics = problems.map((problem) => ({
      ...problem,
      from: this.#within(problem.from),
      to: this.#within(problem.to),
      renderMessage: () => element("span", {}, ...prose(problem.message)),
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  #within = (place: number) => Math.min(place, this.#view.state.doc.length);
}
