/** The worker: a request in, and the parts of its reply out as they come. */

import type { FromWorker, ToWorker } from "../engine/protocol.ts";
import { run } from "./instance.ts";

const tell = (message: FromWorker, ...transfer: Transferable[]) => postMessage(message, { transfer });

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    await run(data, (part, bytes) => tell({ part, bytes }, bytes.buffer));
    tell({ ended: true });
  } catch (error) {
    tell({ ended: true, trap: String(error) });
  }
});
