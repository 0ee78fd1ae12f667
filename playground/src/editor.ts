import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Problem } from "./messages";

/** Only for colour: the engine is what reads the text. The first that fits is taken. */
const TOKENS: [RegExp, string | null][] = [
  [/^(#|\/\/ ).*/, "comment"],
  [/^"[^"]*"?/, "string"],
  [/^(@[\w.]+|[@?]\{[^}]*\}?)/, "labelName"],
  [/^\d*d(\d+|%|f\b|(?=[({@]))[a-z\d!]*/i, "typeName"],
  [/^(def|let|in|if|then|else|and|or|not|for|where|give|loop|while|do|match)\b/i, "keyword"],
  [/^\d+(\.\d+)?/, "number"],
  [/^\w+/, null],
];

function language(hasNames: boolean) {
  return StreamLanguage.define({
    token(stream) {
      if (hasNames && stream.sol() && stream.match(/^[^:([{"#]+:/)) return "heading";
      const token = TOKENS.find(([pattern]) => stream.match(pattern));
      if (!token) stream.next();
      return token?.[1] ?? null;
    },
  });
}

export class Editor {
  #view: EditorView;
  readonly #viewOf: (doc: string) => EditorView;

  constructor(
    parent: HTMLElement,
    readonly name: Problem["editor"],
    hint: string,
    onChange: (text: string) => void,
  ) {
    const extensions = [
      language(name === "rolls"),
      syntaxHighlighting(classHighlighter),
      bracketMatching(),
      history(),
      // The page has its own use for that key.
      keymap.of([{ key: "Mod-Enter", run: () => true }, ...defaultKeymap, ...historyKeymap]),
      placeholder(hint),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ];
    this.#viewOf = (doc) => new EditorView({ parent, doc, extensions });
    this.#view = this.#viewOf("");
  }

  /** Starts afresh with this text. That is no edit, so it is not reported and cannot be undone. */
  open(text: string) {
    this.#view.destroy();
    this.#view = this.#viewOf(text);
  }

  underline(problems: Problem[]) {
    const within = (place: number) => Math.min(place, this.#view.state.doc.length);
    const own = problems.filter((problem) => problem.editor === this.name);
    const diagnostics = own.map((problem) => ({ ...problem, from: within(problem.from), to: within(problem.to) }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }
}
