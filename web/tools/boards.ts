/** Boards that no fixture is like. */

import type { Files } from "./drive.ts";

type Pad = [x: number, y: number, net: string];

function board(name: string, [width, height]: [number, number], innerLayers: number, pads: Pad[]): Files {
  const inner = Array.from({ length: innerLayers }, (_, index) => `(${4 + 2 * index} "In${index + 1}.Cu" signal)`);
  const parts = pads.map(
    ([x, y, net], index) => `(footprint "pad" (layer "F.Cu") (at ${x} ${y}) (property "Reference" "TP${index + 1}")
      (pad "1" smd rect (at 0 0) (size 0.7 0.7) (layers "F.Cu") (net "${net}")))`,
  );
  const text = `(kicad_pcb (version 20260206) (generator "pcbnew")
    (layers (0 "F.Cu" signal) ${inner.join(" ")} (2 "B.Cu" signal) (25 "Edge.Cuts" user))
    (gr_rect (start 0 0) (end ${width} ${height}) (stroke (width 0.05) (type solid)) (layer "Edge.Cuts"))
    ${parts.join("\n")})`;
  return { [`${name}.kicad_pcb`]: text, [`${name}.kicad_pro`]: "{}" };
}

/** Far more nets criss-cross it than fit, so the router tries for minutes. */
export function tangle(): Files {
  const side = 30;
  const pads = Array.from({ length: side * side }, (_, index): Pad => {
    const net = ((index * 577) % (side * side)) >> 1;
    return [3 + 2 * (index % side), 3 + 2 * Math.floor(index / side), `N${net}`];
  });
  return board("tangle", [2 * side + 4, 2 * side + 4], 0, pads);
}

/** Its grid is within the router's limit, and routing it takes over 400 MB. */
export function giant(): Files {
  const widths = Array.from({ length: 20 }, (_, index) => (20 + 5 * index) / 100);
  const pads = widths.flatMap((_, net) => [5, 930].map((at): Pad => [at + 3 * net, at, `N${net}`]));
  const settings = `width = ${JSON.stringify(widths.map((width, net) => `N${net}=${width}mm`))}`;
  return { ...board("giant", [1000, 1000], 2, pads), "copperwave.toml": settings };
}
