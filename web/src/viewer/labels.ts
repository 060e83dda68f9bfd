/** The names of parts, and of the nets on pads. Only those that are in view and large enough to read are made. */

import { shape } from "./dom.ts";
import type { Artwork, Box } from "./entry.ts";

const [SMALLEST_PIXELS, LARGEST_PIXELS] = [7, 14];
/** A small part's name may overhang it up to this height, in micrometres. */
const LEAST_PART_LABEL = 700;
/** Of a letter, for a height of one. */
const LETTER_WIDTH = 0.66;

export function labels(art: Artwork, layerBits: number, area: Box, scale: number): SVGTextElement[] {
  const label = (text: string, [x, y, width, height]: Box, kind: string, least: number) => {
    const [long, short] = [Math.max(width, height), Math.min(width, height)];
    const fitting = Math.max(least, Math.min(short * 0.75, long / (text.length * LETTER_WIDTH + 0.3)));
    const isInView = Math.abs(x - area[0]) < area[2] / 2 && Math.abs(y - area[1]) < area[3] / 2;
    if (!isInView || fitting * scale < SMALLEST_PIXELS) return [];
    const size = Math.min(fitting, LARGEST_PIXELS / scale);
    const transform = `translate(${x} ${y}) rotate(${height > 1.3 * width ? -90 : 0})`;
    return [shape("text", { class: kind, transform, "font-size": size, "stroke-width": size / 4 }, text)];
  };
  const onPads = art.pads.flatMap(([, net, box, layers]) => {
    const name = net === null ? undefined : art.nets[net];
    if (!name || !(layers & layerBits) || name.startsWith("unconnected-")) return [];
    return label(name.slice(name.lastIndexOf("/") + 1), box, "net-name", 0);
  });
  return [...onPads, ...art.parts.flatMap(([reference, box]) => label(reference, box, "part-name", LEAST_PART_LABEL))];
}
