/** KiCad's file names. Paths have forward slashes. */

export const BOARD = ".kicad_pcb";
export const PROJECT = ".kicad_pro";
export const RULES = ".kicad_dru";
export const SETTINGS = "copperwave.toml";

export const endsIn = (path: string, extension: string) => path.toLowerCase().endsWith(extension);
export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
export const nameOf = (path: string) => path.slice(folderOf(path).length);
export const withoutExtension = (path: string) => path.replace(/\.[^./]*$/, "");

/** Hidden files, backups and autosaves, which a folder or a zip brings along unasked. */
export const isLeftover = (path: string) => /(^|\/)(\.[^./]|_autosave-|_saved_|__MACOSX\/)|-backups\//.test(path);

export const isOfUse = (path: string) =>
  !isLeftover(path) && (nameOf(path) === SETTINGS || [BOARD, PROJECT, RULES].some((kind) => endsIn(path, kind)));
