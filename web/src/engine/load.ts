/** Fetches the module. It comes packed with Brotli, which is a quarter smaller than the gzip that static hosts offer. */

import { decompress } from "brotli/decompress";
import address from "copperwave.wasm.br";
import type { Bytes } from "./protocol.ts";
import { messageOf } from "./trouble.ts";

export async function loadRouter(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return await WebAssembly.compile(decompress(new Uint8Array(await response.arrayBuffer())) as Bytes);
  } catch (error) {
    throw new Error(`The router could not be loaded. Reload the page, or try a newer browser. (${messageOf(error)})`);
  }
}
