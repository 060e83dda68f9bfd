/** The legend of a voltage drop. */

import { box, element } from "./dom.ts";
import type { Supply } from "./entry.ts";

export function scale(supply: Supply, colours: string[]): HTMLElement {
  const { current_a, guess, source, load, resistance_mohm, drop_mv, bottleneck: neck } = supply;
  const bar = element("i");
  bar.style.background = `linear-gradient(to right, ${colours})`;
  const way = `${resistance_mohm} mΩ from ${source} to ${load}, at ${guess ? "a guessed " : ""}${current_a} A.`;
  const ringed = neck && ` Ringed: ${neck.current_a} A in ${neck.text}, which carries ${neck.capacity_a} A.`;
  return box("scale", box("row", "0", bar, `${drop_mv} mV`), element("small", {}, way, ringed));
}
