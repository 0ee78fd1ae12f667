// The gallery of examples, and the reference for the dialect in use.

import { byId, element, prose, redraw } from "../dom";
import { GALLERY } from "../help/gallery";
import { type Entry, REFERENCES } from "../help/reference";
import { type Dialect, DIALECTS, type Sheet } from "../work/sheet";

export function drawGallery(open: (sheet: Sheet) => void) {
  const item = ({ sheet, about }: (typeof GALLERY)[string][number]) => {
    const parts = [element("strong", {}, sheet.name), element("span", { className: "quiet" }, about)];
    return element("li", {}, element("button", { className: "entry", onclick: () => open(sheet) }, ...parts));
  };
  byId("examples").append(
    ...Object.entries(GALLERY).flatMap(([game, examples]) => [
      element("h2", {}, game),
      element("ul", { className: "list cards" }, ...examples.map(item)),
    ]),
  );
}

/** Pressing an example calls `insert` with it. */
export function drawReference(language: Dialect | "anydice", insert: (line: string) => void) {
  const { page, sections } = REFERENCES[language];
  const entry = ([example, about]: Entry) => [
    element(
      "dt",
      {},
      element("button", { className: "link", onclick: () => insert(example) }, element("code", {}, example)),
    ),
    element("dd", {}, ...prose(about)),
  ];
  const name = language === "anydice" ? "AnyDice" : DIALECTS[language];
  const lines = language === "anydice" ? "" : "Write each roll on a line, as `Name: dice`. ";
  redraw(byId("help"), language, () => [
    element(
      "p",
      {},
      element("strong", {}, `${name} notation. `),
      ...prose(`${lines}Press an example to add it to the sheet. Ctrl+Enter rolls. `),
      element("a", { href: `manual/${page}.html` }, "The manual has it in full."),
    ),
    ...Object.entries(sections).flatMap(([title, entries]) => [
      element("h2", {}, title),
      element("dl", {}, ...entries.flatMap(entry)),
    ]),
  ]);
}
