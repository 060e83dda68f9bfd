/** Hands files back to the user. */

import { zipSync } from "fflate";
import { bytesOf } from "../engine/engine.ts";
import type { Bytes } from "../engine/protocol.ts";
import { element } from "../viewer/dom.ts";
import type { BoardFiles } from "./boards.ts";
import { BOARD, nameOf, PROJECT, RULES, SETTINGS, withoutExtension } from "./names.ts";

/** The browser may ask where to save before it reads the file. */
const KEPT_MS = 600_000;

export function download(name: string, bytes: Bytes): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** A name that every system can unpack, and that leads out of no folder. */
const plainName = (path: string) =>
  withoutExtension(nameOf(path))
    .replace(/[<>:"\\|?*\p{Cc}]/gu, "_")
    .replace(/^\.+|\.routed$/g, "") || "board";

export const routedName = (path: string) => `${plainName(path)}.routed`;

/** A board's files share one name, so KiCad finds its rules. In a batch each board has a folder, for its settings. */
export function archive(boards: BoardFiles[], report: Bytes): Bytes {
  const members: Record<string, Bytes> = { "report.html": report };
  const taken = new Set(["report.html"]);
  for (const { path, sources, settings } of boards) {
    let name = plainName(path);
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${plainName(path)}-${number}`;
    taken.add(name.toLowerCase());
    const folder = boards.length > 1 ? `${name}/` : "";
    const stem = folder + routedName(path);
    members[stem + BOARD] = sources.board;
    if (sources.project) members[stem + PROJECT] = sources.project;
    if (sources.rules) members[stem + RULES] = sources.rules;
    if (settings.trim()) members[folder + SETTINGS] = bytesOf(settings);
  }
  return zipSync(members, { level: 3 }) as Bytes;
}
