/** Finds the boards among some files, each with its project, rules and settings. */

import { textOf } from "../engine/engine.ts";
import type { Bytes } from "../engine/protocol.ts";
import { byName } from "../viewer/words.ts";
import type { Files } from "./gather.ts";
import { BOARD, endsIn, folderOf, PROJECT, RULES, SETTINGS, withoutExtension } from "./names.ts";

export type Rules = { project?: Bytes | undefined; rules?: Bytes | undefined };
export type Sources = Rules & { board: Bytes };

export interface BoardFiles {
  path: string;
  sources: Sources;
  settings: string;
}

export const pathsOf = (files: Files, extension: string) => [...files.keys()].filter((path) => endsIn(path, extension));

/** The project and the custom rules that have the name of `path`. */
export function rulesBeside(files: Files, path: string): Rules {
  const beside = (extension: string) =>
    files.get(pathsOf(files, extension).find((other) => withoutExtension(other) === withoutExtension(path)) ?? "");
  return { project: beside(PROJECT), rules: beside(RULES) };
}

/** The nearest, in its folder or above. */
function settingsFor(files: Files, path: string): string {
  const folder = folderOf(path);
  const own = files.get(folder + SETTINGS);
  return own || folder === "" ? textOf(own) : settingsFor(files, folder.slice(0, -1));
}

export function boardsIn(files: Files): BoardFiles[] {
  const isOutput = (path: string) =>
    endsIn(path, `.routed${BOARD}`) && files.has(path.replace(/\.routed(?=\.\w+$)/, ""));
  const boards = [...files].filter(([path]) => endsIn(path, BOARD) && !isOutput(path));
  return boards
    .sort(([one], [other]) => byName(one, other))
    .map(([path, board]) => ({
      path,
      sources: { board, ...rulesBeside(files, path) },
      settings: settingsFor(files, path),
    }));
}
