// Builds dist/. It needs Rust with the target wasm32-unknown-unknown.

import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const run = (command, words, env) =>
  execFileSync(command, words.split(" "), { stdio: ["ignore", 2, 2], env: { ...process.env, ...env } });

// A folder of its own, because the wasm may be built by another toolchain than the native code is.
const TARGET = "../../target/npm";
const cargo = (command, words, env) => run("cargo", `${command} --quiet --locked --target-dir ${TARGET} ${words}`, env);

// These names spell out a generic function's types, so `glue` can sort by them.
const NAME_FLAG = "-Csymbol-mangling-version=v0";

/** The flags that keep this machine's paths out of the messages of panics. The last one that fits a path counts. */
function pathFlags() {
  const metadata = execFileSync(
    "cargo",
    ["metadata", "--locked", "--format-version=1", "--filter-platform=wasm32-unknown-unknown"],
    { maxBuffer: 1 << 28 },
  );
  const downloaded = JSON.parse(metadata).packages.filter((crate) => crate.source);
  const folders = new Set(downloaded.map((crate) => resolve(crate.manifest_path, "../..")));
  const sysroot = execFileSync("rustc", ["--print=sysroot"], { encoding: "utf8" }).trim();
  const prefixes = [homedir(), sysroot, resolve("../.."), ...folders];
  return prefixes.map((prefix) => `--remap-path-prefix=${prefix}=.`);
}

/** Writes a module and its glue to `generated/<name>`. */
function buildWasm(name, profile, features, flags) {
  const CARGO_ENCODED_RUSTFLAGS = [NAME_FLAG, ...pathFlags(), ...flags].join("\x1f");
  const words = `--profile ${profile} -p dicevm-wasm --target wasm32-unknown-unknown ${features}`;
  cargo("build", words, { CARGO_ENCODED_RUSTFLAGS });
  cargo("run", `-p glue -- ${TARGET}/wasm32-unknown-unknown/${profile}/dicevm_wasm.wasm generated/${name}`);
  const wasm = `generated/${name}/native_bg.wasm`;
  writeFileSync(`${wasm}.gz`, gzipSync(readFileSync(wasm), { level: 9 }));
}

const SPEED_FLAGS = [
  "-Ctarget-feature=+simd128",
  // The kernels force their own inlining. Elsewhere it buys much size and little speed.
  "-Cllvm-args=-inline-threshold=25",
  "-Cllvm-args=-inlinehint-threshold=200",
  // For wasm, a SIMD loop would otherwise take one vector in each round.
  "-Cllvm-args=-force-vector-interleave=2",
];
buildWasm("dicevm", "wasm", "--features analysis", SPEED_FLAGS);
buildWasm("roll", "wasm-roll", "--no-default-features", ["--cfg=dicevm_rolls_only"]);

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/workerd", { recursive: true });
writeFileSync("dist/package.json", '{ "type": "commonjs", "sideEffects": false }\n');

/** The options for a bundle of the module `name`, which is loaded as the file `loading/<loading>.ts` says. */
function bundleOf(name, loading) {
  const places = {
    "native-glue": { path: resolve(`generated/${name}/native.js`) },
    "native-module": { path: resolve(`src/loading/${loading}.ts`) },
    "native-gzip": { path: resolve(`generated/${name}/native_bg.wasm.gz`) },
    // Among separate files, the stand-in shares the main entry.
    dicevm: loading === "file" ? { path: "./index.mjs", external: true } : { path: resolve("src/index.ts") },
    "native-file": { path: `./${name}.wasm`, external: true },
  };
  const setup = (bundler) => bundler.onResolve({ filter: /^(native-|dicevm$)/ }, ({ path }) => places[path]);
  const plugins = [{ name: "native", setup }];
  // random-js has an engine for Node, which is not used here.
  const external = ["crypto"];
  return { external, bundle: true, target: "es2022", loader: { ".gz": "base64" }, logLevel: "error", plugins };
}

// One script has each module inside it, and serves `require`, `import` and `<script>` alike. So a program that loads
// the package in two ways still has one copy of its classes.
const ENTRIES = [
  { file: "index", script: "dicevm", name: "dicevm", source: "./src/index.ts" },
  { file: "rpg-dice-roller", script: "dicevm", name: "rpgDiceRoller", source: "./src/rpg-dice-roller/index.ts" },
  { file: "roll", script: "roll", name: "dicevm", source: "./src/rolling/index.ts" },
];
for (const script of ["dicevm", "roll"]) {
  const entries = ENTRIES.filter((entry) => entry.script === script);
  const imports = entries.map(({ name, source }) => `import * as ${name} from "${source}";`).join("");
  const names = entries.map(({ name }) => `${name}: { ...${name} }`).join();
  await build({
    ...bundleOf(script, "embedded"),
    stdin: { contents: `${imports} Object.assign(EXPORTS, { ${names} });`, resolveDir: "." },
    banner: { js: "((EXPORTS) => {" },
    footer: { js: '})(typeof module === "object" && module.exports ? module.exports : globalThis);' },
    minifyWhitespace: true,
    minifySyntax: true,
    outfile: `dist/${script}.global.js`,
  });
  copyFileSync(`generated/${script}/native_bg.wasm`, `dist/workerd/${script}.wasm`);
}
for (const { file, script, name, source } of ENTRIES) {
  const path = `./${script}.global.js`;
  const exported = Object.keys(createRequire(resolve("dist/package.json"))(path)[name]);
  writeFileSync(`dist/${file}.cjs`, `module.exports = require("${path}").${name};\n`);
  writeFileSync(`dist/${file}.mjs`, `import all from "${path}";\nexport const { ${exported} } = all.${name};\n`);
  const forWorkers = {
    entryPoints: [source],
    format: "esm",

    outfile: `dist/workerd/${file}.mjs`,
  };
  await build({ ...bundleOf(script, "file"), ...forWorkers });
}

run(process.execPath, "node_modules/typescript/bin/tsc --emitDeclarationOnly");
cpSync("dist/types", "dist/types-cjs", { recursive: true });
writeFileSync("dist/types/package.json", '{ "type": "module" }\n');
