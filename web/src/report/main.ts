/** The script of report.html. */

import "../viewer/viewer.css";
import { box, element, fill } from "../viewer/dom.ts";
import type { Entry } from "../viewer/entry.ts";
import { findings } from "../viewer/findings.ts";
import { gravity, Line, overview } from "../viewer/overview.ts";
import { figures, verdict } from "../viewer/verdict.ts";
import { Viewer } from "../viewer/viewer.ts";

const { tally, boards }: { tally: string; boards: Entry[] } = JSON.parse(
  document.getElementById("data")?.textContent ?? "",
);

const lines = boards.map((entry, index) => {
  const { board: name, verdict: state, error, cut_short } = entry.report;
  const note = error ?? (cut_short ? "cut short" : "");
  return new Line({ name, art: entry.art, state, note, entry: error ? undefined : entry }, `#${index}`);
});
lines.sort((one, other) => gravity(one.row.state) - gravity(other.row.state));

const viewer = new Viewer();
const title = element("h1");
const back = element("a", { href: "#all" }, "All boards");
const table = element("main", { className: "overview" }, overview(lines));
const side = element("aside", { className: "side" });
const workspace = element("main", { className: "workspace" }, viewer.root, side);
const brand = element("span", { className: "brand" }, "copperwave");
document.body.append(element("header", { className: "bar" }, brand, title, back), table, workspace);

function navigate(): void {
  const entry = boards[location.hash === "" && boards.length === 1 ? 0 : Number.parseInt(location.hash.slice(1), 10)];
  [table.hidden, workspace.hidden, back.hidden] = [Boolean(entry), !entry, !entry];
  title.textContent = entry?.report.board ?? tally;
  if (!entry) return;
  viewer.forgetBoard();
  viewer.root.hidden = !entry.art;
  if (entry.art) void viewer.show(entry.art, entry);
  const heading = element("h2", { className: entry.report.verdict }, verdict(entry));
  const status = box("status", heading, element("p", { className: "faint" }, figures(entry)));
  fill(
    side,
    status,
    box(
      "panel",
      findings(entry, (place) => viewer.jump(place)),
    ),
  );
}

addEventListener("hashchange", navigate);
navigate();
