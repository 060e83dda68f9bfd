/** The pads between which a wave can be watched. */

import type { Artwork, Pad } from "../viewer/entry.ts";

/** A connection of about this many micrometres shows both its cells and some obstacles. */
const TELLING_LENGTH = 22000;

export interface End {
  /** The pad's index on the board. */
  index: number;
  pad: Pad;
}

export type Connections = Map<string, End[]>;

export const distance = ({ pad: [, , one] }: End, { pad: [, , other] }: End) =>
  Math.hypot(one[0] - other[0], one[1] - other[1]);

/** By net, for those with two pads or more. */
export function connections({ nets, pads }: Artwork): Connections {
  const all: Connections = new Map(nets.map((name) => [name, []]));
  for (const [index, pad] of pads.entries()) all.get(nets[pad[1] ?? -1] ?? "")?.push({ index, pad });
  return new Map([...all].filter(([, ends]) => ends.length > 1));
}

/** The first pad, and the one that lies at the most telling distance from it. */
export function tellingEnds([from, ...others]: End[]): { from: End; to: End; miss: number } | undefined {
  if (!from) return undefined;
  const choices = others.map((to) => ({ from, to, miss: Math.abs(distance(from, to) - TELLING_LENGTH) }));
  return choices.toSorted((one, other) => one.miss - other.miss)[0];
}

/** Small nets come first, since the pads of a large one are not joined in pairs. */
export function tellingNets(all: Connections): string[] {
  const dullness = (ends: End[]) => (tellingEnds(ends)?.miss ?? 0) + ends.length * 2000;
  return [...all].toSorted(([, one], [, other]) => dullness(one) - dullness(other)).map(([name]) => name);
}
