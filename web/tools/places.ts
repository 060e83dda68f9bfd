/** Where things are, and which programs the tools and tests run. */

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = path.dirname(path.resolve(WEB));
export const SITE = path.join(WEB, "dist");
export const FIXTURES = path.join(ROOT, "fixtures");
export const TARGET = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
/** The native program, which the page must agree with. */
export const COPPERWAVE = path.resolve(ROOT, process.env.COPPERWAVE ?? path.join(TARGET, "release", "copperwave"));

export function chromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    process.env.CHROMIUM ?? folders.flatMap((at) => names.map((name) => path.join(at, name))).find(fs.existsSync);
  if (!found) throw new Error("Chromium is not on the PATH. Install it, or name it in CHROMIUM.");
  return found;
}

/** A board's file with those of its rules. */
export function withRules(board: string): string[] {
  return ["pcb", "pro", "dru"].map((kind) => board.replace(/pcb$/, kind)).filter((file) => fs.existsSync(file));
}
