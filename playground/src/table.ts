// The paragraphs and tables of a report.

import type { Block, Table } from "dicevm";
import { byId, element } from "./dom";

function tableOf({ columns, keys }: Table): HTMLElement {
  const className = (column: number) => (columns[column].has_words ? "words" : "");
  const headings = columns.map(({ heading }, at) => element("th", { scope: "col", className: className(at) }, heading));
  const cell = (row: number, at: number) =>
    element(at < keys ? "th" : "td", { className: className(at) }, columns[at].cells[row].text);
  const rows = columns[0].cells.map((_, row) => element("tr", {}, ...columns.map((_, at) => cell(row, at))));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  return element("div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: "Table of odds" }, table);
}

export function drawTables(blocks: Block[]) {
  const shown = (block: Block) => ("table" in block ? tableOf(block.table) : element("p", {}, ...Object.values(block)));
  byId("tables").replaceChildren(...blocks.map(shown));
}
