/** Every test starts on the loaded page, and fails on any later request, dialog or uncaught error. */

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test as base, expect } from "@playwright/test";
import { type Files, visit } from "../tools/drive.ts";
import { COPPERWAVE } from "../tools/places.ts";
import { serve } from "../tools/server.ts";

export const test = base.extend({
  page: async ({ page, context }, use) => {
    const [server, mishaps] = [await serve(), [] as string[]];
    page.on("pageerror", (error) => mishaps.push(`${error.stack}`));
    page.on("dialog", (dialog) => mishaps.push(`a dialog: ${dialog.message()}`));
    page.on("console", (message) => /Content Security/i.test(message.text()) && mishaps.push(message.text()));
    await visit(page, server.address);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
    const loaded = server.requests.length;
    // Addresses of these kinds never leave the browser.
    context.on("request", (request) => /^(blob|data|file):/.test(request.url()) || mishaps.push(request.url()));
    await use(page);
    server.close();
    expect([...mishaps, ...server.requests.slice(loaded)]).toEqual([]);
  },
});

/** Writes files into a new folder of the test's own. */
export function folderWith(files: Files): string {
  fs.mkdirSync(test.info().outputDir, { recursive: true });
  const folder = fs.mkdtempSync(test.info().outputPath("files-"));
  for (const [name, bytes] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), bytes);
  }
  return folder;
}

export function copperwave(folder: string, ...words: string[]) {
  const run = spawnSync(COPPERWAVE, words, { cwd: folder, encoding: "utf8" });
  if (run.error) throw run.error;
  return run;
}

/** What the command line makes of the board `name` among these files. */
export function routedNatively(files: Files, name: string, ...flags: string[]): string {
  const folder = folderWith(files);
  const { status, stderr } = copperwave(folder, "route", `${name}.kicad_pcb`, "-o", "out/board.kicad_pcb", ...flags);
  expect(status, stderr).toBeLessThan(2);
  return fs.readFileSync(path.join(folder, "out/board.kicad_pcb"), "latin1");
}

/** Compared as a whole, since a listing of the differences would take minutes. */
export function expectSameBytes(ours: Buffer | undefined, theirs: string, what = "the board"): void {
  expect(ours?.toString("latin1") === theirs, `${what} has the command line's bytes`).toBe(true);
}

/** The errors and the open connections that KiCad finds. `KICAD_CLI` may name its command. */
export function kicadFinds(files: Files, board: string): { violations: unknown[]; unconnected_items: unknown[] } {
  const folder = folderWith(files);
  const [program = "", ...first] = (process.env.KICAD_CLI ?? "kicad-cli").split(" ");
  const check = ["pcb", "drc", "--format", "json", "--severity-error", "--output", "drc.json", board];
  const { status, error, stderr } = spawnSync(program, [...first, ...check], { cwd: folder, encoding: "utf8" });
  expect(status, `KiCad's check must run: ${error ?? stderr}`).toBe(0);
  return JSON.parse(fs.readFileSync(path.join(folder, "drc.json"), "utf8"));
}
