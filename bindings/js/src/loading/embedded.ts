// The wasm inside the script, so that one way of loading it, with no `await`, serves Node, bundlers and pages.
// It is compressed first, since a server's own compression does badly on base64.

import { gunzipSync } from "fflate";
import base64 from "native-gzip";

export function wasmModule(): BufferSource | WebAssembly.Module {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return gunzipSync(bytes) as BufferSource;
}
