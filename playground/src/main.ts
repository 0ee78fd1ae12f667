// Joins the panels to the open sheet.

import { GALLERY } from "./help/gallery";
import { DicePanel } from "./panels/dice";
import { drawGallery, drawReference } from "./panels/help";
import { OddsPanel } from "./panels/odds";
import { ParamsPanel } from "./panels/params";
import { Questions } from "./panels/questions";
import { startSheets } from "./panels/sheets";
import { showTab, startTabs } from "./panels/tabs";
import { Writing } from "./panels/writing";
import { startTheme } from "./theme";
import type { Sheet } from "./work/sheet";
import type { Saved } from "./work/shelf";
import { Workspace } from "./work/workspace";

const workspace = new Workspace();
const writing = new Writing(workspace);
const params = new ParamsPanel(workspace);
const questions = new Questions(workspace);
const dice = new DicePanel(workspace);
let isAnyDice = false;

const odds = new OddsPanel(workspace, (outline, odds) => {
  writing.showProblems([...outline.problems, ...(odds?.problems ?? [])]);
  questions.show(outline, odds?.tables.fields);
  if (odds) return;
  writing.isAnyDice = isAnyDice = outline.isAnyDice;
  params.show(outline);
  dice.offer(outline.rolls);
  showReference();
});

function showReference() {
  drawReference(isAnyDice ? "anydice" : workspace.sheet.dialect, (line) => {
    showTab("write");
    writing.editor.append(line);
  });
}

async function open(sheet: Sheet, saved?: Saved) {
  await workspace.open(sheet, saved);
  showTab("write");
  // The button that was pressed is now out of sight, so the focus must go elsewhere. A phone's keyboard should open only to write.
  if (sheet.text === "" || matchMedia("(pointer: fine)").matches) writing.editor.goTo(0);
}

workspace.onChange(showReference);
startTabs();
startTheme(() => odds.draw());
startSheets(workspace, open);
drawGallery(open);
workspace.start(Object.values(GALLERY)[0][0].sheet);
// A page that is served without HTTPS has no service workers.
addEventListener("load", () => navigator.serviceWorker?.register("offline.js").catch(() => {}));
