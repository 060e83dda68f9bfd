/** The ways in: a drop anywhere on the page, and the system's dialog. */

import { dropped, type Given, picked, read } from "../files/gather.ts";
import { box, element } from "../viewer/dom.ts";
import type { Session } from "./session.ts";

function open(session: Session, given: Given[] | Promise<Given[]>): void {
  void session.attempt(async () => session.take(await read(await given)));
}

/** Phones grey out extensions that they do not know, so no kind of file is ruled out. */
export function choose(session: Session, what: "files" | "folder"): void {
  const input = element("input", { type: "file", multiple: true, webkitdirectory: what === "folder" });
  input.onchange = () => open(session, picked(input.files));
  input.click();
}

export function acceptDrops(session: Session): void {
  const veil = box("veil", "Drop to open");
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  veil.ondragleave = () => veil.remove();
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    if (!veil.isConnected) document.body.append(veil);
  });
  addEventListener("drop", (event) => {
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    veil.remove();
    open(session, dropped(event.dataTransfer));
  });
}
