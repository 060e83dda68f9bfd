/** Builds the site into `dist/`. */

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { bundle } from "./bundle.ts";
import { examples } from "./examples.ts";
import { ROOT, SITE, TARGET, WEB } from "./places.ts";

const WASM = "wasm32-unknown-unknown";
/** Of all that the page loads, gzipped. */
const MOST_BYTES = 2_000_000;

const run = (program: string, ...words: string[]) => execFileSync(program, words, { cwd: ROOT, stdio: "inherit" });

const libraries = execFileSync("rustc", ["--print", "target-libdir", "--target", WASM], { encoding: "utf8" }).trim();
if (!fs.existsSync(libraries)) run("rustup", "target", "add", WASM);
run("cargo", "rustc", "--locked", "-p", "copperwave-web", "--crate-type=cdylib", `--target=${WASM}`, "--profile=web");

const built = path.join(TARGET, WASM, "web", "copperwave_web.wasm");
// Some hosts would unpack a file whose name ends in `.br`.
const packed = path.join(path.dirname(built), "router.bin");
const modified = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (modified(packed) <= modified(built)) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 11, [constants.BROTLI_PARAM_LGWIN]: 23 };
  fs.writeFileSync(packed, brotliCompressSync(fs.readFileSync(built), { params }));
}

const worker = (await bundle("src/worker/main.ts")).withExtension(".js").text;
const boards = examples().map(({ name, description, files }) => ({ name, description, files }));
// Names follow the contents, so no browser pairs a script from its cache with a newer module.
const { outputFiles, withExtension } = await bundle("src/page/main.ts", {
  format: "esm",
  banner: { js: "/* With fflate (MIT), and brotli.js (MIT; its decoder Copyright 2013 Google Inc., Apache-2.0). */" },
  entryNames: "page-[hash]",
  alias: { "copperwave.wasm.br": packed },
  loader: { ".bin": "file", ".svg": "dataurl" },
  define: { WORKER_SOURCE: JSON.stringify(worker), EXAMPLES: JSON.stringify(boards) },
});
const html = fs
  .readFileSync(path.join(WEB, "index.html"), "utf8")
  .replace("%ICON%", `data:image/svg+xml;base64,${fs.readFileSync(path.join(WEB, "icon.svg"), "base64")}`)
  .replace("%STYLE%", path.basename(withExtension(".css").path))
  .replace("%SCRIPT%", path.basename(withExtension(".js").path));

fs.rmSync(SITE, { recursive: true, force: true });
fs.mkdirSync(SITE);
const files = [...outputFiles, { path: path.join(SITE, "index.html"), contents: Buffer.from(html) }];
for (const file of files) fs.writeFileSync(file.path, file.contents);
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"])
  fs.copyFileSync(path.join(ROOT, licence), path.join(SITE, licence));
fs.copyFileSync(path.join(WEB, "node_modules/fflate/LICENSE"), path.join(SITE, "LICENSE-fflate"));

const bytes = files.reduce((sum, { contents }) => sum + gzipSync(contents).length, 0);
console.log(`Built ${SITE}: ${(bytes / 1e6).toFixed(2)} MB to download`);
if (bytes > MOST_BYTES) {
  console.error(`That is over the limit of ${MOST_BYTES / 1e6} MB.`);
  process.exitCode = 1;
}
