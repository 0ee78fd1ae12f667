// Hosts that are hard on a package: Vue's proxies, workers' messages, and Cloudflare's runtime.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import * as full from "dicevm";
import * as small from "dicevm/roll";
import { DiceRoll, DiceRoller } from "dicevm/rpg-dice-roller";
import { build } from "esbuild";
import { ref } from "vue";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

for (const [name, wrap] of Object.entries({ Vue: (it) => ref(it).value, Proxy: (it) => new Proxy(it, {}) })) {
  test(`objects survive ${name}`, () => {
    for (const { compile, reply, roll, Roller } of [full, small]) {
      assert.equal(wrap(roll("2d1")).markdown, "2d1 (**1**, **1**) = `2`");
      assert.equal(wrap(reply("2d1")).rolls[0].terms.length, 1);
      assert.equal(
        wrap(compile("1d1+@a"))
          .bind({ params: { a: 2 } })
          .total(),
        3,
      );
      assert.equal(wrap(new Roller(42)).total(wrap(compile("1d20"))), 12);
    }
    assert.equal(wrap(full.compile("1d4").odds()).atLeast(3), 0.5);
    assert.equal(wrap(full.compile("1d1").simulate(10)).exactly(1).chance, 1);
    const dice = wrap(new DiceRoll("{2d1,1}kh1"));
    dice.roll();
    assert.deepEqual([dice.total, dice.maxTotal, dice.rolls[0].value, JSON.parse(dice.export()).total], [2, 2, 2, 2]);
    assert.equal(wrap(new DiceRoller()).roll("2d1").output, "2d1: [1, 1] = 2");
  });
}

test("a copy of a roll has its text, and neither a copy nor a log has the roller's state", () => {
  const roller = new full.Roller();
  const roll = roller.roll("2d1");
  assert.deepEqual(structuredClone(roll), { total: 2, source: "2d1", text: "[1, 1]" });
  assert.doesNotMatch(inspect([roll, roller], { depth: 9, showHidden: true }), /dicevm-roller/);
});

test("`require` and `import` give one copy", () => {
  assert.equal(createRequire(import.meta.url)("dicevm").DiceError, full.DiceError);
});

test("the small entry is small, and no module has a path of this machine", () => {
  assert.ok(gzipSync(readFileSync(here("../dist/roll.global.js"))).length < 600_000);
  for (const name of ["dicevm", "roll"]) {
    const wasm = readFileSync(here(`../dist/workerd/${name}.wasm`));
    for (const path of [`${homedir()}/`, here("../../.."), "/registry/"]) assert.ok(!wasm.includes(path), path);
  }
});

test("every entry rolls in a Cloudflare Worker's handler", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "dicevm-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const contents = `
    import { compile } from "dicevm";
    import { reply } from "dicevm/roll";
    import { DiceRoll } from "dicevm/rpg-dice-roller";
    export default {
      test() {
        console.log(compile("2d6").odds().mean.toFixed(), reply("3d1").rolls[0].total, new DiceRoll("4d1").total);
      },
    };`;
  await build({
    stdin: { contents, resolveDir: here("..") },
    ...{ bundle: true, format: "esm", conditions: ["workerd"], loader: { ".wasm": "copy" } },
    outfile: join(folder, "worker.js"),
    // That of this folder would lead to the sources.
    tsconfigRaw: "{}",
  });
  const modules = readdirSync(folder)
    .filter((file) => file.endsWith(".wasm"))
    .map((file) => `(name = "${file}", wasm = embed "${file}")`);
  const worker = `modules = [(name = "worker.js", esModule = embed "worker.js"), ${modules}], compatibilityDate = "2025-01-01"`;
  writeFileSync(
    join(folder, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
     const config :Workerd.Config = (services = [(name = "main", worker = (${worker}))]);`,
  );
  const workerd = here("../node_modules/.bin/workerd");
  assert.match(execFileSync(workerd, ["test", "config.capnp"], { cwd: folder, encoding: "utf8" }), /^7 3 4$/m);
});
