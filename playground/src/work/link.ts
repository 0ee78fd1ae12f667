// A sheet in the fragment of an address, which a browser sends to no server. It is JSON, deflated, in base64url.

import { sheetFromQuery } from "./first-format";
import { type Sheet, sheetFrom } from "./sheet";

/** A short link can inflate to gigabytes. */
export const MAX_BYTES = 2 << 20;

export async function fragmentOf(sheet: Sheet): Promise<string> {
  const isSet = (value: unknown) => (typeof value === "object" ? Object.keys(value ?? {}).length > 0 : value);
  const json = JSON.stringify(Object.fromEntries(Object.entries(sheet).filter(([, value]) => isSet(value))));
  const deflated = new Blob([json]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#sheet=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** A fragment such as `#notation` holds no sheet. */
export async function sheetIn(fragment: string): Promise<Sheet | undefined> {
  const query = fragment.slice(1);
  const values = new URLSearchParams(query);
  if (values.has("rolls") || values.has("rules")) return sheetFromQuery(query);
  const packed = values.get("sheet");
  if (packed === null) return undefined;
  const data = await unpacked(packed).catch(() => {
    throw new Error("This link is cut short, changed or too large, so it did not open. Ask for it again.");
  });
  return sheetFrom(data);
}

async function unpacked(packed: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new RangeError();
      output.enqueue(chunk);
    },
  });
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated.pipeThrough(bounded)).json();
}
