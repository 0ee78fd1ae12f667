// The wasm as a file, for hosts such as Cloudflare Workers that compile it themselves and forbid a script to.

import compiled from "native-file";

export function wasmModule(): BufferSource | WebAssembly.Module {
  return compiled;
}
