// The packed package, installed elsewhere, runs the examples of the manual.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "dicevm-"));
const run = (command, ...words) => execFileSync(command, words, { cwd: folder, encoding: "utf8" });
after(() => rmSync(folder, { recursive: true }));

writeFileSync(join(folder, "package.json"), "{}");
run(
  "npm",
  "install",
  "--silent",
  "--no-audit",
  `./${run("npm", "pack", "--silent", "--ignore-scripts", here("..")).trim()}`,
);

for (const page of ["README.md", "docs/javascript.md"]) {
  const blocks = [...readFileSync(here(`../../../${page}`), "utf8").matchAll(/```js\n(.*?)```/gs)];
  const code = blocks.map(([, block]) => block).join("\n");
  // What an example prints is in a comment after the call.
  const printed = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join("");
  const required = code.replace(/import (\{.*\}) from (".*");/g, "const $1 = require($2);");

  test(`${page}: by import, by require, and in a bundle`, () => {
    assert.ok(printed && required !== code);
    for (const [name, text] of Object.entries({ "a.mjs": code, "a.cjs": required, "a.mts": code, "a.cts": code })) {
      writeFileSync(join(folder, name), text);
    }
    for (const name of ["a.mjs", "a.cjs"]) {
      // A bundle for a browser gets other files of the package than Node does.
      run(here("../node_modules/.bin/esbuild"), name, "--bundle", "--outfile=bundle.js", "--log-level=error");
      for (const script of [name, "bundle.js"]) assert.equal(run(process.execPath, script), printed);
    }
    run(here("../node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "a.mts", "a.cts");
    writeFileSync(join(folder, "a.ts"), code);
    run(here("../node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "commonjs", "--target", "es2022", "a.ts");
  });
}
