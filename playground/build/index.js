// Builds the page and the manual into dist/, which any static host can serve. With --serve, it serves that on loopback.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { build, context } from "esbuild";
import { buildManual } from "./manual.js";

const shared = { bundle: true, minify: true, target: "es2022", outdir: "dist" };

rmSync("dist", { recursive: true, force: true });
await build({
  ...shared,
  entryPoints: {
    index: "index.html",
    main: "src/main.ts",
    style: "src/styles/page.css",
    worker: "src/worker/main.ts",
    "manual/script": "src/manual.ts",
    "manual/style": "src/styles/manual.css",
  },
  loader: { ".html": "copy", ".dice": "text", ".anydice": "text" },
});
buildManual("..", "dist/manual");

const files = readdirSync("dist", { recursive: true })
  .filter((file) => statSync(`dist/${file}`).isFile())
  .sort();
const hash = files.reduce((hash, file) => hash.update(readFileSync(`dist/${file}`)), createHash("sha256"));
const define = { FILES: JSON.stringify(files), BUILD: JSON.stringify(hash.digest("hex")) };
await build({ ...shared, entryPoints: ["src/offline.ts"], define });

if (process.argv.includes("--serve")) {
  const server = await context({});
  const { port } = await server.serve({ servedir: "dist", host: "127.0.0.1", port: Number(process.env.PORT ?? 8000) });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
}
