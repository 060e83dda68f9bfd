/** A table that sorts by any column. */

import { button, element } from "./dom.ts";
import { byName } from "./words.ts";

/** `undefined` comes last. */
export type Key = string | number | undefined;
export type Column<Item> = [title: string, key?: (item: Item) => Key];

function compare(one: Key, other: Key, sign: number): number {
  if (one === undefined || other === undefined) return Number(one === undefined) - Number(other === undefined);
  return sign * (typeof one === "number" && typeof other === "number" ? one - other : byName(`${one}`, `${other}`));
}

export function sortableTable<Item>(columns: Column<Item>[], rows: [Item, HTMLTableRowElement][]): HTMLTableElement {
  const body = element("tbody", {}, ...rows.map(([, row]) => row));
  const heads = columns.map(([title, key]) => {
    const head = element("th", { scope: "col" });
    if (!key) return head;
    const sort = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      body.append(...rows.toSorted(([one], [other]) => compare(key(one), key(other), sign)).map(([, row]) => row));
    };
    head.append(button(title, sort, "plain"));
    return head;
  });
  return element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body);
}
