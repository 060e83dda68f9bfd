/** A board's remarks, nets and figures. Each leads to its place. */

import { box, element } from "./dom.ts";
import type { Entry, Measure, Net, Place } from "./entry.ts";
import { type Key, sortableTable } from "./table.ts";

type Jump = (place: Place) => void;
type Columns<Item> = [title: string, key: (item: Item) => Key][];

/** Lists of these weights start folded. */
const MINOR = ["compromise", "slip", "note"];
const NET_COLUMNS: Columns<Net> = [
  ["Net", (net) => net.name],
  ["Role", (net) => net.role],
  ["Track (mm)", (net) => Math.round(net.length_mm)],
  ["Vias", (net) => net.vias],
  ["A", (net) => net.supply?.current_a],
  ["mΩ", (net) => net.supply?.resistance_mohm],
  ["Drop (mV)", (net) => net.supply?.drop_mv],
  ["Neck (A)", (net) => net.supply?.bottleneck?.capacity_a],
];
const MEASURE_COLUMNS: Columns<Measure> = [
  ["Topic", (measure) => measure.topic.replaceAll("_", " ")],
  ["Of", (measure) => measure.subject],
  ["Value", (measure) => measure.value],
  ["Against", (measure) => measure.reference ?? undefined],
  ["Unit", (measure) => measure.unit],
];

function fold(title: string, count: number, className: string, open: boolean, ...content: Node[]) {
  const summary = element("summary", {}, element("span", { className }, title), element("small", {}, `${count}`));
  return element("details", { open }, summary, ...content);
}

function remarkLists({ report, traits }: Entry, jump: Jump): HTMLElement[] {
  const lists = new Map<string, { weight: string; items: HTMLElement[] }>();
  report.remarks.forEach((remark, index) => {
    const [weight, heading] = traits[index] ?? ["note", "note"];
    const title = weight === "slip" ? `likely slip: ${heading}` : heading;
    const list = lists.get(title) ?? { weight, items: [] };
    const item = element(
      "button",
      { className: "remark", disabled: !(remark.at || remark.net), onclick: () => jump(remark) },
      remark.text,
      remark.guess && element("small", {}, `Rests on a guess: ${remark.guess}`),
      remark.remedy && element("small", { className: "remedy" }, remark.remedy),
    );
    list.items.push(item);
    lists.set(title, list);
  });
  return [...lists].map(([title, { weight, items }]) => {
    const isFolded = MINOR.includes(weight) && items.length > 3;
    return fold(title, items.length, `weight-${weight}`, !isFolded, ...items);
  });
}

function table<Item>(title: string, columns: Columns<Item>, items: Item[], show: (item: Item) => void) {
  const row = (item: Item): [Item, HTMLTableRowElement] => {
    const cells = columns.map(([, key]) => element("td", {}, `${key(item) ?? ""}`));
    const onkeydown = ({ key }: KeyboardEvent) => void (key === "Enter" && show(item));
    return [item, element("tr", { tabIndex: 0, onclick: () => show(item), onkeydown }, ...cells)];
  };
  return (
    items.length > 0 && fold(title, items.length, "", false, box("scroll", sortableTable(columns, items.map(row))))
  );
}

export function findings(entry: Entry, jump: Jump): HTMLElement {
  const { remarks, nets, measures, error } = entry.report;
  const worstFirst = nets.toSorted((one, other) => (other.supply?.drop_mv ?? -1) - (one.supply?.drop_mv ?? -1));
  return box(
    "findings",
    remarks.length === 0 && !error && element("p", { className: "faint" }, "There is nothing to remark on."),
    ...remarkLists(entry, jump),
    table("Nets", NET_COLUMNS, worstFirst, (net) => jump({ net: net.name })),
    table("Figures", MEASURE_COLUMNS, measures, jump),
  );
}
