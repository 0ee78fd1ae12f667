// Which panel is shown. A wide screen always shows the sheet too, and the styles see to that.

import { byId } from "../dom";

export type Tab = "write" | "odds" | "dice" | "sheets" | "examples" | "help";

const buttons = () => byId("tabs").querySelectorAll("button");

export function showTab(tab: Tab) {
  const hasChanged = byId("main").dataset.tab !== tab;
  byId("main").dataset.tab = tab;
  for (const button of buttons()) button.ariaCurrent = button.value === tab ? "true" : null;
  if (hasChanged) scrollTo(0, 0);
  // The tab belongs to this visit, and is kept only so that a phone which reloads the page returns to it.
  try {
    sessionStorage.setItem("dicevm-tab", tab);
  } catch {
    // Storage may be off.
  }
}

export function startTabs() {
  for (const button of buttons()) button.onclick = () => showTab(button.value as Tab);
  try {
    showTab(sessionStorage.getItem("dicevm-tab") === "dice" ? "dice" : "write");
  } catch {
    showTab("write");
  }
}
