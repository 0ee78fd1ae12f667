// The script of the manual's pages: the theme, and search.

import MiniSearch from "minisearch";
import { byId, element } from "./dom";
import { startTheme } from "./theme";

/** One section of a page. Its `id` is its address within the manual. */
interface Section {
  id: string;
  page: string;
  heading: string;
  text: string;
}

const MAX_FOUND = 12;
const EXCERPT_LENGTH = 140;

const root = document.body.dataset.root ?? "";
const box = byId<HTMLInputElement>("search");
let index: Promise<MiniSearch<Section>> | undefined;

async function load() {
  const sections: Section[] = await (await fetch(`${root}sections.json`)).json();
  const loaded = new MiniSearch<Section>({
    fields: ["page", "heading", "text"],
    storeFields: ["page", "heading", "text"],
    searchOptions: { boost: { heading: 3 }, prefix: true, fuzzy: 0.15, combineWith: "AND" },
  });
  loaded.addAll(sections);
  return loaded;
}

box.oninput = async () => {
  const found = (await (index ??= load())).search(box.value).slice(0, MAX_FOUND);
  const items = found.map(({ id, page, heading, text, terms }) => {
    const start = Math.max(0, text.toLowerCase().indexOf(terms[0]) - EXCERPT_LENGTH / 4);
    const excerpt = element("span", { className: "quiet" }, `…${text.slice(start, start + EXCERPT_LENGTH)}…`);
    const title = element("strong", {}, heading === page ? page : `${page}: ${heading}`);
    return element("li", {}, element("a", { className: "entry", href: root + id, onclick: clear }, title, excerpt));
  });
  const isFruitless = box.value.trim() !== "" && items.length === 0;
  byId("found").replaceChildren(...(isFruitless ? [element("li", {}, "No page has those words.")] : items));
};

function clear() {
  setTimeout(() => byId("found").replaceChildren());
}

startTheme();
