// The paragraphs and tables of a report, each table under its charts.

import type { Block, Drawing, Table } from "dicevm";
import { byId, element, prose } from "../dom";
import { Charts, seriesColour } from "./charts";

/** More cells than this would hold up typing. */
const MAX_CELLS = 12_000;
/** The share of the full colour that the highest cell of a heat map has. Its text must stay easy to read. */
const STRONGEST_TINT = 50;
/** A longer heading is cut, since wrapped it could hide the rows. */
const LONGEST_WRAPPED = 32;

const charts = new Charts();

export function drawTables(blocks: Block[]) {
  const parent = byId("tables");
  const scrolled = [...parent.querySelectorAll(".scroll")].map(({ scrollTop, scrollLeft }) => [scrollLeft, scrollTop]);
  const tables = blocks.flatMap((block) => ("table" in block ? [block.table] : []));
  const nodes: Node[] = [];
  /** Those since the last table. */
  const lastTexts: string[] = [];
  let cells = 0;
  charts.begin();
  for (const [index, block] of blocks.entries()) {
    if (!("table" in block)) {
      const text = "line" in block ? block.line : block.paragraph;
      const next = blocks[index + 1];
      // A lead-in to a table gives way to the table's own title.
      if (text.endsWith(":") && next && "table" in next && next.table.drawings.length > 0) continue;
      lastTexts.push(text);
      nodes.push(element("p", { className: "line" in block ? "line" : "" }, ...prose(text)));
      continue;
    }
    const { columns, drawings } = block.table;
    const rows = Math.min(columns[0].cells.length, Math.floor((MAX_CELLS - cells) / columns.length));
    cells += rows * columns.length;
    // Those for totals are the same figures in other views, and the user picks the view.
    const drawn = drawings.filter(({ form }, at) => form !== "map" && (form !== "totals" || at === 0));
    const title = drawings[0]?.title;
    if (title && !lastTexts.includes(title)) nodes.push(element("h2", {}, title));
    lastTexts.length = 0;
    nodes.push(...drawn.flatMap((drawing, at) => charts.draw(block.table, drawing, at > 0)));
    nodes.push(tableOf(block.table, rows, tables));
    if (rows < columns[0].cells.length) {
      nodes.push(element("p", { className: "warning" }, "The rest is too much for the page. The CSV has all of it."));
      break;
    }
  }
  parent.replaceChildren(...nodes);
  charts.end();
  parent
    .querySelectorAll(".scroll")
    .forEach((box, at) => scrolled[at]?.some(Boolean) && box.scrollTo(...(scrolled[at] as [number, number])));
}

function tableOf(table: Table, rowCount: number, all: Table[]): HTMLElement {
  const { columns, keys, drawings } = table;
  const className = (column: number) => (columns[column].has_words ? "words" : "");
  const heading = (text: string, at: number) => {
    const made = element(text ? "th" : "td", { className: className(at), ...(text && { scope: "col" }) }, text);
    made.classList.toggle("wraps", at >= keys && text.length <= LONGEST_WRAPPED);
    return made;
  };
  const tintOf = drawings[0]?.form === "map" ? tints(drawings[0], all) : undefined;
  const cell = (row: number, at: number) => {
    const { text, value } = columns[at].cells[row];
    const made = element(at < keys ? "th" : "td", { className: className(at) }, text);
    if (at < keys) made.scope = "row";
    else if (tintOf && value !== null) made.style.background = tintOf(value);
    return made;
  };
  const rows = Array.from({ length: rowCount }, (_, row) =>
    element("tr", {}, ...columns.map((_, at) => cell(row, at))),
  );
  const head = element("thead", {}, element("tr", {}, ...columns.map((column, at) => heading(column.heading, at))));
  const box = { className: tintOf ? "scroll map" : "scroll", tabIndex: 0, role: "group" };
  const ariaLabel = drawings[0]?.title ?? columns.map((column) => column.heading).join(", ");
  return element("div", { ...box, ariaLabel }, element("table", {}, head, element("tbody", {}, ...rows)));
}

/** The colour for each value of a map. Heat maps of the same subject share one scale, so that they can be compared. */
function tints({ winners = [], subject }: Drawing, all: Table[]): (value: number) => string {
  const tint = (colour: string, percent: number) => `color-mix(in srgb, ${colour} ${percent}%, var(--card))`;
  if (winners.length > 0) return (index) => tint(seriesColour(index), 0.7 * STRONGEST_TINT);
  const isAlike = (other?: Drawing) => other?.form === "map" && other.subject === subject && !other.winners?.length;
  const values = all
    .filter(({ drawings }) => isAlike(drawings[0]))
    .flatMap(({ columns }) => columns.flatMap(({ cells }) => cells.flatMap(({ value }) => value ?? [])));
  const low = values.reduce((low, value) => Math.min(low, value), Infinity);
  const high = values.reduce((high, value) => Math.max(high, value), -Infinity);
  return (value) => tint("var(--series-0)", (STRONGEST_TINT * (value - low)) / (high - low || 1));
}
