// The user's sheets: opening, copying, deleting, importing and exporting them.

import { byId, download, element, messageOf, notify } from "../dom";
import { MAX_BYTES } from "../work/link";
import { fileNameOf, nameOf, type Sheet, sheetFrom } from "../work/sheet";
import * as shelf from "../work/shelf";
import type { Workspace } from "../work/workspace";

const DATE = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

export function startSheets(workspace: Workspace, open: (sheet: Sheet, saved?: shelf.Saved) => void) {
  const files = byId<HTMLInputElement>("files");

  const remove = ({ key, sheet }: shelf.Saved) => {
    shelf.remove(key);
    if (key === workspace.saved?.key) workspace.forgetSaved();
    draw();
    notify(`“${nameOf(sheet)}” is deleted.`, { name: "Undo", run: () => (keep(sheet), draw()) });
    byId("notice").querySelector("button")?.focus();
  };
  const row = (saved: shelf.Saved) => {
    const { key, sheet, edited } = saved;
    const name = nameOf(sheet);
    const copy = { ...sheet, name: `${name} (copy)` };
    const action = (label: string, onclick: () => void) =>
      element("button", { className: "small", ariaLabel: `${label} ${name}`, onclick }, label);
    const opener = element(
      "button",
      { className: "entry", onclick: () => open(sheet, saved), ariaCurrent: String(key === workspace.saved?.key) },
      element("strong", {}, name),
      element("span", { className: "quiet" }, DATE.format(edited)),
    );
    return element(
      "li",
      {},
      opener,
      action("Copy", () => open(copy, keep(copy))),
      action("Delete", () => remove(saved)),
    );
  };
  // The list reads every sheet, so it is drawn only while it is in sight.
  const draw = () =>
    byId("sheets").checkVisibility() && byId("sheet-list").replaceChildren(...shelf.loadAll().map(row));
  new MutationObserver(draw).observe(byId("main"), { attributeFilter: ["data-tab"] });
  addEventListener("storage", draw);
  workspace.onChange(draw);

  byId("new").onclick = () => open(sheetFrom({ dialect: workspace.sheet.dialect }));
  byId("export-text").onclick = () =>
    download(`${fileNameOf(workspace.sheet)}.dice`, new Blob([workspace.sheet.text], { type: "text/plain" }));
  byId("export-all").onclick = () => {
    const sheets = shelf.loadAll().map(({ sheet }) => sheet);
    if (!workspace.saved || workspace.isAtRisk) sheets.unshift(workspace.sheet);
    download("dicevm-sheets.json", new Blob([JSON.stringify({ sheets }, null, 2)], { type: "application/json" }));
  };
  byId("import").onclick = () => files.click();
  files.onchange = async () => {
    const read = await Promise.allSettled([...(files.files ?? [])].map(sheetsIn));
    files.value = "";
    const sheets = read.flatMap((it) => (it.status === "fulfilled" ? it.value : []));
    const faults = read.flatMap((it) => (it.status === "rejected" ? messageOf(it.reason) : []));
    const saved = sheets.map((sheet) => shelf.findSame(sheet) ?? shelf.save(sheet));
    const count = saved.filter(Boolean).length;
    if (count < sheets.length) faults.push("Storage is full or off, so the rest were not saved.");
    if (sheets.length > 0) open(sheets[0], saved[0]);
    notify([`${count} ${count === 1 ? "sheet is" : "sheets are"} imported.`, ...faults].join(" "));
  };
}

function keep(sheet: Sheet): shelf.Saved | undefined {
  const saved = shelf.save(sheet);
  if (!saved) notify("Storage is full or off, so that sheet was not saved.");
  return saved;
}

/** The sheets of an export, or any other text as one sheet. */
async function sheetsIn(file: File): Promise<Sheet[]> {
  const isExport = /\.json$/i.test(file.name);
  if (file.size > (isExport ? 8 : 1) * MAX_BYTES) throw new Error(`${file.name} is too large.`);
  const text = await textOf(file);
  if (text.includes("\ufffd") || text.includes("\0")) throw new Error(`${file.name} is not text. Save it as UTF-8.`);
  if (!isExport) return [sheetFrom({ name: file.name.replace(/\.\w+$/, ""), text })];
  const sheets = await new Response(text).json().then(
    (data) => data?.sheets,
    () => undefined,
  );
  if (!Array.isArray(sheets)) throw new Error(`${file.name} is not an export of the playground.`);
  return sheets.map(sheetFrom);
}

/** Unlike `file.text()`, a `FileReader` follows the byte order mark of UTF-16. */
const textOf = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsText(file);
  });
