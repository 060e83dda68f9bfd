/** Runs one request in a fresh instance of the module. `crates/web/src/abi.rs` is the other side. */

import type { Bytes, ToWorker } from "../engine/protocol.ts";
import { isStopWanted } from "./stop-signal.ts";

export async function run({ module, parts, stopSignal }: ToWorker, write: (part: string, bytes: Bytes) => void) {
  // Addresses arrive as signed numbers.
  const view = (at: number, length: number) => new Uint8Array(exports.memory.buffer, at >>> 0, length >>> 0);
  const text = (at: number, length: number) => new TextDecoder().decode(view(at, length).slice());
  const host = {
    milliseconds: () => performance.now(),
    is_stop_wanted: () => Number(isStopWanted(stopSignal)),
    part_length: (name: number, nameLength: number) => parts[text(name, nameLength)]?.length ?? -1,
    read_part: (name: number, nameLength: number, into: number) => {
      const part = parts[text(name, nameLength)] ?? [];
      view(into, part.length).set(part);
    },
    write_part: (name: number, nameLength: number, at: number, length: number) =>
      write(text(name, nameLength), view(at, length).slice()),
  };
  const instance = await WebAssembly.instantiate(module, { host });
  const exports = instance.exports as { memory: WebAssembly.Memory; run: () => void };
  exports.run();
}
