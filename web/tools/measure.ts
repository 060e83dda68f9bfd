/**
 * Routes boards in the page and with the native program on one thread, and compares times and bytes. Linux only.
 * With `--pan`, it drags each routed board about instead.
 *
 *   npm run measure -- [--pan] BOARD.kicad_pcb...
 */

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium, type Page } from "@playwright/test";
import { filesOf, launchOptions, press, reportsIn, route, saveZip, visit } from "./drive.ts";
import { COPPERWAVE } from "./places.ts";
import { serve } from "./server.ts";

const words = process.argv.slice(2);
const boards = words.filter((word) => word !== "--pan").map((board) => path.resolve(process.env.INIT_CWD ?? "", board));
if (boards.length === 0) throw new Error("Name some boards.");
const [server, browser] = [await serve(), await chromium.launch(launchOptions())];
const system = await browser.newBrowserCDPSession();

/** Seconds of processor time so far, for each of the browser's threads whose name begins so. */
async function threadTimes(prefix: string): Promise<Map<string, number>> {
  const { processInfo } = await system.send("SystemInfo.getProcessInfo");
  const threads = processInfo.flatMap(({ id }) =>
    fs.readdirSync(`/proc/${id}/task`).map((it) => `/proc/${id}/task/${it}`),
  );
  const named = threads.filter((thread) => fs.readFileSync(`${thread}/comm`, "utf8").startsWith(prefix));
  return new Map(named.map((it) => [it, Number.parseInt(fs.readFileSync(`${it}/schedstat`, "utf8"), 10) / 1e9]));
}

async function timesDuring(prefix: string, work: () => Promise<unknown>): Promise<number[]> {
  const before = await threadTimes(prefix);
  await work();
  return [...(await threadTimes(prefix))].map(([thread, seconds]) => seconds - (before.get(thread) ?? 0));
}

/** With `--report`, since the page draws its pictures too. */
function routeNatively(board: string) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "copperwave-"));
  const command = [COPPERWAVE, "route", board, "-o", "out.kicad_pcb", "--report", ".", "--quiet", "--threads", "1"];
  const { stderr } = spawnSync("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$@"', "bash", ...command], { cwd: folder });
  const processor = `${stderr}`
    .trim()
    .split(/\s/)
    .slice(-2)
    .reduce((sum, time) => sum + Number(time), 0);
  const [bytes, html] = ["out.kicad_pcb", "report.html"].map((name) => fs.readFileSync(path.join(folder, name)));
  fs.rmSync(folder, { recursive: true });
  return { processor, wall: reportsIn(html)[0]?.seconds ?? Number.NaN, bytes };
}

const ratios = { processor: [] as number[], wall: [] as number[] };

async function compare(page: Page, board: string): Promise<string> {
  const processor = Math.max(...(await timesDuring("DedicatedWorker", () => route(page, filesOf(board)))));
  const [saved, native] = [await saveZip(page), routeNatively(board)];
  const ours = { processor, wall: reportsIn(saved["report.html"])[0]?.seconds ?? Number.NaN };
  const isSame = Object.values(saved).some((bytes) => native.bytes?.equals(bytes));
  const times = (["processor", "wall"] as const).map((kind) => {
    ratios[kind].push(ours[kind] / native[kind]);
    return `${kind} ${ours[kind].toFixed(2)} s / ${native[kind].toFixed(2)} s = ${ratios[kind].at(-1)?.toFixed(2)}`;
  });
  return [...times, isSame ? "same bytes" : "OTHER BYTES"].join(", ");
}

/** One move of the pointer for each frame. */
async function pan(page: Page, board: string): Promise<string> {
  const FRAMES = 240;
  await route(page, filesOf(board));
  for (let step = 0; step < 2; step++) await press(page, "Zoom in");
  await page.waitForTimeout(3000);
  await page.mouse.move(450, 450);
  await page.mouse.down();
  let gaps: number[] = [];
  const times = await timesDuring("", async () => {
    gaps = await page.evaluate(async (frames) => {
      const stamps: number[] = [];
      for (let frame = 0; frame <= frames; frame++) {
        stamps.push(await new Promise(requestAnimationFrame));
        const at = { clientX: 450 + 300 * Math.sin(frame / 20), clientY: 450 + 200 * Math.sin(frame / 30) };
        document
          .querySelector(".stage")
          ?.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, buttons: 1, ...at }));
      }
      return stamps.slice(1).map((stamp, index) => stamp - (stamps[index] ?? 0));
    }, FRAMES);
  });
  const share = (part: number) =>
    gaps.toSorted((one, other) => one - other)[Math.floor(part * (FRAMES - 1))]?.toFixed(0);
  const processor = ((times.reduce((sum, time) => sum + time) * 1000) / FRAMES).toFixed(1);
  return `between frames: median ${share(0.5)} ms, 95% ${share(0.95)} ms, most ${share(1)} ms; processor ${processor} ms a frame`;
}

for (const board of boards) {
  // A new page for each, so that the module starts cold.
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await visit(page, server.address);
  console.log(`${path.basename(board)}: ${await (words.includes("--pan") ? pan : compare)(page, board)}`);
  await page.close();
}
for (const [kind, all] of Object.entries(ratios).filter(([, all]) => all.length > 0)) {
  const mean = Math.exp(all.reduce((sum, ratio) => sum + Math.log(ratio), 0) / all.length);
  console.log(`${kind} time against native: geometric mean ${mean.toFixed(2)}, most ${Math.max(...all).toFixed(2)}`);
}
await browser.close();
server.close();
