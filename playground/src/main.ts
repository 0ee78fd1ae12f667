// Joins the controls to the state, and the state to the workers.

import { Background } from "./background";
import { drawChart } from "./chart";
import { byId, element } from "./dom";
import { Editor } from "./editor";
import { EXAMPLES } from "./examples";
import { addToHistory } from "./history";
import type { Problem, Reply } from "./messages";
import { drawParams } from "./params";
import { decode, encode, linked, showInAddress, type State } from "./state";
import { save, savedWork } from "./storage";
import { drawTables } from "./table";

/** How many milliseconds of quiet end a burst of typing. */
const PAUSE = 120;
/** The menu shows so many characters of a piece of saved work. */
const LONGEST_TITLE = 30;

let state = linked() ?? savedWork()[0] ?? decode(Object.values(EXAMPLES)[0]);
/** The state as it was opened or last saved. */
let original = encode(state);
let latest: Extract<Reply, { kind: "tables" }> | undefined;
/** The parameters that have controls, or `undefined` if those must be drawn afresh. */
let controlled: string | undefined;
let timer: number | undefined;

const odds = new Background(take);
const errands = new Background(take);
const rolls = new Editor(byId("rolls"), "rolls", "Fireball: 8d6", (text) => change({ rolls: text }));
const rules = new Editor(byId("rules"), "rules", "def check(bonus, dc) = 1d20 + bonus >= dc", (text) =>
  change({ rules: text }),
);
const views = [...byId("view").querySelectorAll("input")];

function change(changes: Partial<State> = {}) {
  Object.assign(state, changes);
  const edited = encode(state);
  if (edited !== original) save(edited, original);
  original = edited;
  refresh();
}

function refresh() {
  byId("odds").ariaBusy = "true";
  odds.drop();
  clearTimeout(timer);
  timer = setTimeout(() => {
    showInAddress(state);
    listSavedWork();
    odds.run({ kind: "odds", state });
  }, PAUSE);
}

function open(opened: State) {
  state = opened;
  original = encode(opened);
  controlled = undefined;
  rolls.open(opened.rolls);
  rules.open(opened.rules);
  byId<HTMLDetailsElement>("rules-panel").open = state.rules !== "";
  byId<HTMLSelectElement>("dialect").value = state.dialect;
  byId<HTMLInputElement>("target").value = state.target;
  refresh();
}

/** Offers each piece of work but the one that is open, by its first line. */
function listSavedWork() {
  const option = (work: State) => {
    const title = (work.rolls.trim() || work.rules.trim() || "(empty)").split("\n")[0].slice(0, LONGEST_TITLE);
    return element("option", { value: `#${encode(work)}` }, title);
  };
  const others = savedWork().filter((work) => encode(work) !== original);
  byId("saved").replaceChildren(...others.map(option));
  byId("saved").hidden = others.length === 0;
}

function showProblems(all: Problem[]) {
  const problems = [...new Map(all.map((problem) => [JSON.stringify(problem), problem])).values()];
  [rolls, rules].forEach((editor) => editor.underline(problems));
  const item = ({ severity, message, editor }: Problem) =>
    element("li", { className: severity }, editor === "rules" ? `In the rules: ${message}` : message);
  byId("problems").replaceChildren(...problems.map(item));
}

function showOdds() {
  if (!latest) return;
  const { tables, method, isSwept, progress } = latest;
  const how = method.simulated.length > 0 ? "Too large for exact odds, so simulated." : "Exact odds.";
  byId("status").textContent = [tables.blocks.length > 0 ? how : "There is nothing to show yet.", ...tables.notes].join(
    " ",
  );
  Object.assign(byId("progress"), { hidden: progress === undefined, value: progress ?? 1 });
  byId<HTMLFieldSetElement>("view").disabled = !tables.hasAmounts;
  views.forEach((radio) => (radio.checked = radio.value === (tables.hasAmounts ? state.view : "exactly")));
  byId("target").hidden = !isSwept || !tables.hasAmounts;
  byId("field").hidden = tables.fields.length === 0;
  const option = (value: string) =>
    element("option", { value, selected: value === state.field }, value || "every field");
  byId("field").replaceChildren(...["", ...tables.fields].map(option));
  drawChart(tables.blocks);
  drawTables(tables.blocks);
}

function take(reply: Reply) {
  if (reply.kind === "checked") {
    showProblems(reply.problems);
    if (controlled !== reply.params.join()) drawParams(reply.params, state, change);
    controlled = reply.params.join();
  } else if (reply.kind === "tables") {
    latest = reply;
    byId("odds").ariaBusy = "false";
    showOdds();
  } else if (reply.kind === "rolled") {
    addToHistory(reply.rolls);
  } else if (reply.kind === "file") {
    const href = URL.createObjectURL(new Blob([reply.text], { type: reply.type }));
    element("a", { href, download: reply.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } else if (reply.kind === "failed") {
    byId("status").textContent = reply.message;
  }
}

function setTheme(isDark: boolean) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  showOdds();
}

async function copyLink() {
  showInAddress(state);
  try {
    await navigator.clipboard.writeText(location.href);
    byId("share").textContent = "Copied";
  } catch {
    byId("share").textContent = "Copy the address bar";
  }
  setTimeout(() => (byId("share").textContent = "Copy link"), 2_000);
}

const valueOf = (id: string) => byId<HTMLInputElement>(id).value;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

for (const radio of views) radio.onchange = () => change({ view: radio.value as State["view"] });
for (const kind of ["roll", "csv", "svg"] as const)
  byId(kind).onclick = () => errands.run({ kind, state, method: byId("odds").ariaBusy === "true" ? undefined : latest?.method });
byId("dialect").onchange = () => change({ dialect: valueOf("dialect") as State["dialect"] });
byId("field").onchange = () => change({ field: valueOf("field") });
byId("target").oninput = () => change({ target: valueOf("target") });
byId("share").onclick = copyLink;
byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
byId("examples").append(...Object.keys(EXAMPLES).map((name) => element("option", {}, name)));
byId("examples").onchange = () => {
  const chosen = valueOf("examples");
  if (!chosen) return;
  // The Back button then returns to the work that this replaces.
  showInAddress(state);
  history.pushState(null, "");
  open(decode(chosen.startsWith("#") ? chosen.slice(1) : EXAMPLES[chosen]));
};
prefersDark.onchange = () => setTheme(prefersDark.matches);
addEventListener(
  "keydown",
  (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && byId("roll").click(),
);
onhashchange = () => open(linked() ?? state);

setTheme(prefersDark.matches);
open(state);
