/** Builds the script and the style of report.html into the `report` crate. With `--check`, fails if they are stale. */

import fs from "node:fs";
import path from "node:path";
import { bundle } from "./bundle.ts";
import { ROOT } from "./places.ts";

const note = "/* Built from web/src/report by `npm run report`. Do not edit. */";
const { withExtension } = await bundle("src/report/main.ts", { banner: { js: note, css: note }, lineLimit: 120 });
for (const extension of [".js", ".css"]) {
  const [file, { text }] = [path.join(ROOT, `crates/report/src/html/page${extension}`), withExtension(extension)];
  if (!process.argv.includes("--check")) fs.writeFileSync(file, text);
  else if (fs.readFileSync(file, "utf8") !== text) throw new Error(`${file} is stale; run \`npm run report\` in web/`);
}
