/** Reads what was dropped or picked: files, folders and zips. */

import { unzipSync } from "fflate";
import type { Bytes } from "../engine/protocol.ts";
import { messageOf } from "../engine/trouble.ts";
import { endsIn, isLeftover, isOfUse, withoutExtension } from "./names.ts";

/** By path. */
export type Files = Map<string, Bytes>;

/** `path` is just a name for a file that was chosen by itself. */
export interface Given {
  path: string;
  file: File;
}

/** Of all that is opened at once, unpacked. */
const MOST_BYTES = 256 << 20;

export const picked = (files: FileList | null): Given[] =>
  [...(files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/** Call it while the event lasts: its items are gone afterwards. */
export async function dropped({ items }: DataTransfer): Promise<Given[]> {
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry, entry.name) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry, path: string): Promise<Given[]> {
  if (entry.isFile) {
    if (!isOfUse(path)) return [];
    return [{ path, file: await new Promise((done, fail) => (entry as FileSystemFileEntry).file(done, fail)) }];
  }
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as Given[]];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (some.length === 0) return found;
    for (const child of some.filter(({ name }) => !isLeftover(`${name}/`))) {
      found.push(...(await walk(child, `${path}/${child.name}`)));
    }
  }
}

/** Throws an error whose message is for the user. Nothing is opened then, lest a board lose its rules unnoticed. */
export async function read(given: Given[]): Promise<Files> {
  const files: Files = new Map();
  let total = 0;
  const admit = (bytes: number) => {
    total += bytes;
    if (total > MOST_BYTES)
      throw new Error(`it is too large for the browser, which takes ${MOST_BYTES >> 20} MB at once`);
    return true;
  };
  for (const { path, file } of given.filter(({ path }) => !path.includes("/") || isOfUse(path))) {
    try {
      admit(file.size);
      const bytes = new Uint8Array(await file.arrayBuffer());
      if (!endsIn(path, ".zip")) {
        files.set(path, bytes);
        continue;
      }
      const folder = given.length > 1 ? `${withoutExtension(path)}/` : "";
      const slashed = (name: string) => name.replaceAll("\\", "/");
      const members = unzipSync(bytes, {
        filter: ({ name, size, originalSize }) => isOfUse(slashed(name)) && admit(Math.max(size, originalSize)),
      });
      for (const [name, member] of Object.entries(members)) files.set(folder + slashed(name), member as Bytes);
    } catch (error) {
      throw new Error(`${path} cannot be read: ${messageOf(error)}.`);
    }
  }
  return files;
}
