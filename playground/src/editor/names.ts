// Completion, and help on hover. Both read the text itself, so they work while it has mistakes and before the engine loads.

import { autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { element, prose } from "../dom";
import { STANDARD } from "../help/reference";

interface Name {
  label: string;
  /** How it is written in use. */
  usage: string;
  about: string;
}

const BUILT_IN: Name[] = Object.values(STANDARD)
  .flat()
  .flatMap(([usage, about, words = ""]) => words.match(/\w+/g)?.map((label) => ({ label, usage, about })) ?? []);

/** Each definition, with the comment that stands above it. */
function definitions(state: EditorState): Name[] {
  const all: Name[] = [];
  let comment: string[] = [];
  for (const line of state.doc.iterLines()) {
    const [, label, operands = ""] = /^\s*def\s+(\w+)\s*(\([^)]*\))?/i.exec(line) ?? [];
    if (label) all.push({ label, usage: label + operands, about: comment.join(" ") });
    if (line.startsWith("#")) comment.push(line.slice(1).trim());
    else comment = [];
  }
  return all;
}

function isInProse(state: EditorState, place: number): boolean {
  return ["comment", "string", "heading"].includes(syntaxTree(state).resolveInner(place, -1).name);
}

function completions(context: CompletionContext, hasRules: boolean) {
  const { state } = context;
  const typed = context.matchBefore(/@[\w.]*|\.{0,2}\w*/);
  if (!typed || isInProse(state, context.pos)) return null;
  const offer = (skipped: number, options: Completion[]) => ({ from: typed.from + skipped, options });
  const found = (pattern: RegExp, detail: string) => {
    const others = state.sliceDoc(0, typed.from) + " " + state.sliceDoc(typed.to);
    const labels = new Set(Array.from(others.matchAll(pattern), (match) => match[1]));
    return [...labels].map((label) => ({ label, detail }));
  };
  const fields = () => found(/[(,]\s*(?!else\b)([a-z_]\w*)\s*:/gi, "field");
  if (typed.text.startsWith("@")) return offer(1, found(/@([a-z][\w.]*)/gi, "parameter"));
  if (!hasRules) return null;
  if (/^\.(?![.\d])/.test(typed.text)) {
    const followsValue = /[a-z_)]/i.test(state.sliceDoc(typed.from - 1, typed.from));
    return followsValue ? offer(1, fields()) : null;
  }
  // One letter may be the start of dice.
  if (!context.explicit && !/^[a-z_]{2}/i.test(typed.text)) return null;
  const own = definitions(state).map((name) => ({ ...completionOf(name), detail: name.usage, boost: 1 }));
  return offer(0, [...own, ...BUILT_IN.map(completionOf), ...fields()]);
}

const completionOf = (name: Name): Completion => ({ label: name.label, info: () => helpFor(name) });

function helpFor({ usage, about }: Name): HTMLElement {
  const example = element("code", {}, usage);
  return element("div", { className: "hint" }, element("div", {}, example), ...prose(about));
}

/** `hasRules` says whether the text is in the standard dialect, which alone has these names. */
export function names(hasRules: () => boolean): Extension {
  const hover = hoverTooltip(({ state }, place) => {
    const word = state.wordAt(place);
    if (!word || !hasRules() || isInProse(state, word.to)) return null;
    const label = state.sliceDoc(word.from, word.to).toLowerCase();
    const name = [...definitions(state), ...BUILT_IN].find((known) => known.label.toLowerCase() === label);
    return name ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: helpFor(name) }) } : null;
  });
  // Nothing is selected at first, so Enter at the end of a word still starts a new line.
  const completion = autocompletion({
    override: [(context) => completions(context, hasRules())],
    selectOnOpen: false,
    icons: false,
  });
  return [hover, completion];
}
