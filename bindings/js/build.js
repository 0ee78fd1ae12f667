// Builds dist/. It needs Rust with the target wasm32-unknown-unknown.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const run = (command, words, env) =>
  execFileSync(command, words.split(" "), { stdio: ["ignore", 2, 2], env: { ...process.env, ...env } });

const RUSTFLAGS = [
  "-Ctarget-feature=+simd128",
  // The kernels force their own inlining. Elsewhere it buys much size and little speed.
  "-Cllvm-args=-inline-threshold=25",
  "-Cllvm-args=-inlinehint-threshold=200",
  // For wasm, a SIMD loop would otherwise take one vector in each round.
  "-Cllvm-args=-force-vector-interleave=2",
  // These names spell out a generic function's types, so `glue` can sort by them.
  "-Csymbol-mangling-version=v0",
].join(" ");

// A folder of its own, because the wasm may be built by another toolchain than the native code is.
const TARGET = "../../target/npm";
const cargo = (command, words, env) => run("cargo", `${command} --quiet --locked --target-dir ${TARGET} ${words}`, env);

cargo("build", "--profile wasm -p dicevm-wasm --target wasm32-unknown-unknown", { RUSTFLAGS });
cargo("run", `-p glue -- ${TARGET}/wasm32-unknown-unknown/wasm/dicevm_wasm.wasm generated`);
writeFileSync("generated/native_bg.wasm.gz", gzipSync(readFileSync("generated/native_bg.wasm"), { level: 9 }));

rmSync("dist", { recursive: true, force: true });
// The wasm is inside the script, so that one way of loading it, with no `await`, serves everywhere.
// It is compressed first, since a server's own compression does badly on base64.
const common = { bundle: true, target: "es2022", loader: { ".gz": "base64" }, logLevel: "error" };
const entryPoints = { index: "src/index.ts", "rpg-dice-roller": "src/rpg-dice-roller/index.ts" };
const modules = { ...common, entryPoints, outdir: "dist", external: ["dicevm"] };
// Node has a `gunzipSync` of its own, which is far quicker.
const forNode = {
  ...common,
  entryPoints: ["src/index.ts"],
  outdir: "dist/node",
  platform: "node",
  alias: { fflate: "node:zlib" },
};
for (const options of [modules, forNode]) {
  await build({ ...options, format: "esm" });
  await build({ ...options, format: "cjs", outExtension: { ".js": ".cjs" } });
}
await build({
  ...common,
  stdin: {
    contents: `import * as dicevm from "./src/index.ts"; import * as rpgDiceRoller from "./src/rpg-dice-roller/index.ts";
      Object.assign(globalThis, { dicevm, rpgDiceRoller });`,
    resolveDir: ".",
  },
  minify: true,
  outfile: "dist/dicevm.global.js",
});

run(process.execPath, "node_modules/typescript/bin/tsc --emitDeclarationOnly");
cpSync("dist/types", "dist/types-cjs", { recursive: true });
writeFileSync("dist/types-cjs/package.json", '{ "type": "commonjs" }\n');
