/** The fixtures, as the table in their README lists and describes them. */

import fs from "node:fs";
import path from "node:path";
import { FIXTURES, withRules } from "./places.ts";

export function examples() {
  const rows = fs.readFileSync(path.join(FIXTURES, "README.md"), "utf8").matchAll(/^\| `(.+?)` \| \d+ \| (.+) \|$/gm);
  return [...rows].map(([, name = "", description = ""]) => {
    const board = path.join(FIXTURES, `${name}.kicad_pcb`);
    const files = Object.fromEntries(
      withRules(board).map((file) => [path.basename(file), fs.readFileSync(file, "utf8")]),
    );
    return { name: path.basename(name), description: description.replaceAll("`", ""), files, board };
  });
}
