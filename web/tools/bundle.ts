/** How all scripts and styles are bundled. */

import { type BuildOptions, build } from "esbuild";
import { WEB } from "./places.ts";

export async function bundle(entry: string, options: BuildOptions = {}) {
  const target = ["chrome111", "firefox121", "safari16.4"];
  const usual = { absWorkingDir: WEB, entryPoints: [entry], bundle: true, minify: true, target, outdir: "dist" };
  const { outputFiles } = await build({ ...usual, ...options, write: false });
  const withExtension = (extension: string) => {
    const file = outputFiles.find(({ path }) => path.endsWith(extension));
    if (!file) throw new Error(`${entry} gave no ${extension}`);
    return file;
  };
  return { outputFiles, withExtension };
}
