// The manual as a site: a page for the README and each page that it leads to, and the sections that search reads.

import { copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { posix as path } from "node:path";
import { Marked } from "marked";
import { getHeadingList, gfmHeadingId } from "marked-gfm-heading-id";
import { fragmentOf, sheetOf } from "./commands.js";

const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Where a file of the project is on the site. A browser shows a text file only if it is named as one. */
function addressOf(file) {
  if (file === "README.md") return "index.html";
  if (file.endsWith(".md")) return file.replace(/\.md$/, ".html");
  return /\.(svg|png)$/.test(file) ? file : `${file}.txt`;
}

/** The way from a file's page up to the top of the site. */
const rootOf = (file) => "../".repeat(file.split("/").length - 1);

export function buildManual(project, site) {
  const put = (file, write) => {
    const target = path.join(site, addressOf(file));
    mkdirSync(path.dirname(target), { recursive: true });
    write(target);
  };
  // Rendering a page adds the files that it links to, and the loop then comes to those.
  const files = new Set(["README.md"]);
  const pages = [];
  for (const file of files) {
    if (file.endsWith(".md")) pages.push(render(project, file, files));
    else put(file, (target) => copyFileSync(path.join(project, file), target));
  }
  // The README's last table has the pages in the order for reading.
  const readme = readFileSync(path.join(project, "README.md"), "utf8");
  const placeOf = ({ file }) => (file === "README.md" ? 0 : readme.lastIndexOf(`](${file})`) >>> 0);
  pages.sort((one, other) => placeOf(one) - placeOf(other));
  for (const page of pages) put(page.file, (target) => writeFileSync(target, framed(page, pages)));
  writeFileSync(path.join(site, "sections.json"), JSON.stringify(pages.flatMap(({ sections }) => sections)));
}

function render(project, file, files) {
  const relink = (token) => {
    if (!["link", "image"].includes(token.type) || /^(#|[a-z]+:)/.test(token.href)) return;
    const [target, fragment] = token.href.split("#");
    const linked = path.join(path.dirname(file), target);
    if (!statSync(path.join(project, linked)).isFile()) return void (token.type = "em");
    files.add(linked);
    token.href = rootOf(file) + addressOf(linked) + (fragment ? `#${fragment}` : "");
  };
  const code = ({ text, lang }) => {
    // Each command of a transcript has its own link, and one that shows an error has none.
    const examples = lang === "console" ? text.split(/^(?=\$ )/m) : [text];
    const block = (example) => {
      const [firstLine, secondLine = ""] = example.split("\n");
      const isCommand = lang === "console" || (lang === "sh" && secondLine === "");
      const sheet = isCommand && !secondLine.startsWith("? ") && sheetOf(firstLine.replace(/^\$ /, ""), project);
      const link = sheet
        ? `<a class="try" href="${rootOf(file)}../${fragmentOf(sheet)}">Open in the playground</a>`
        : "";
      return `<pre tabindex="0"><code>${escaped(example.trimEnd())}</code></pre>${link}`;
    };
    return examples.map(block).join("\n");
  };
  const marked = new Marked(gfmHeadingId(), { walkTokens: relink, renderer: { code } });
  const markdown = readFileSync(path.join(project, file), "utf8");
  const html = marked
    .parse(markdown)
    .replaceAll("<table>", '<div class="scroll" tabindex="0"><table>')
    .replaceAll("</table>", "</table></div>");

  const headings = getHeadingList();
  const title = headings[0].raw;
  const sections = [];
  for (const token of marked.lexer(markdown)) {
    if (token.type === "heading") {
      const { id, raw } = headings[sections.length];
      sections.push({ id: `${addressOf(file)}#${id}`, page: title, heading: raw, text: "" });
    } else if (token.type !== "code") {
      sections.at(-1).text += token.raw.replace(/\]\([^)]*\)|[`*[|]|-{3,}/g, "").replace(/\s+/g, " ");
    }
  }
  return { file, title, html, sections };
}

function framed({ file, title, html }, pages) {
  const root = rootOf(file);
  const link = (page) =>
    `<li><a href="${root}${addressOf(page.file)}"${page.file === file ? ' aria-current="page"' : ""}>${escaped(page.title)}</a></li>`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'self'; img-src 'self' data:">
<title>${escaped(title)} – the dicevm manual</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${root}style.css">
<script defer src="${root}script.js"></script>
</head>
<body data-root="${root}">
<header>
<input id="search" class="grow" type="search" placeholder="Search the manual" aria-label="Search the manual">
<a href="${root}../">Playground</a>
<button id="theme" aria-label="Switch between light and dark">◐</button>
</header>
<main><ul id="found" class="list" aria-live="polite"></ul>
${html}</main>
<nav aria-label="Pages"><ul>${pages.map(link).join("")}</ul></nav>
</body>
</html>
`;
}
