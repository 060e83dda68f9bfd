/** One wave on one layer of the grid: a pixel for each cell, and the way back over it. */

import type { Trace } from "../engine/protocol.ts";
import { box, element, shape } from "../viewer/dom.ts";

const BLOCKED = [128, 132, 140, 120];
const FRONT = [255, 170, 60, 255];
/** From the cheapest cells to the dearest. */
const [NEAR, FAR] = [
  [30, 190, 180],
  [110, 100, 240],
] as const;
/** How many ripples a wave shows when it has spread. */
const RIPPLES = 14;

export interface Spread {
  /** A cell and its cost in steps, in turn. */
  cells: Uint32Array;
  path: number[];
  dearest: number;
}

export class Ripples {
  readonly root: HTMLElement;
  private readonly canvas: HTMLCanvasElement;
  private readonly image: ImageData;
  private readonly way = shape("path", { class: "way" });
  private readonly first: number;
  private readonly sites: number;
  /** How many cells have their lasting colour, and how many any. */
  private settled = 0;
  private reached = 0;

  constructor(
    private readonly trace: Trace,
    private readonly blocked: Uint8Array,
    private readonly spread: Spread,
    layer: { index: number; label: string },
    ends: [name: string, x: number, y: number][],
  ) {
    const { columns, rows, origin, pitch } = trace;
    [this.sites, this.first] = [columns * rows, layer.index * columns * rows];
    this.canvas = element("canvas", { width: columns, height: rows });
    this.image = new ImageData(columns, rows);
    const size = Math.max(columns, rows) / 32;
    const marks = ends.flatMap(([name, x, y]) => {
      const [cx, cy] = [(x - origin[0]) / pitch + 0.5, (y - origin[1]) / pitch + 0.5];
      const text = { x: cx, y: cy - size, "font-size": size * 1.1, "stroke-width": size / 4 };
      return [shape("circle", { cx, cy, r: size / 2.5 }), shape("text", text, name)];
    });
    const overlay = shape("svg", { viewBox: `0 0 ${columns} ${rows}` }, this.way, ...marks);
    this.root = box("ripples", this.canvas, overlay, element("small", {}, layer.label));
    this.clear();
  }

  /** Shows the first `count` cells, the last `front` of them bright, and a share of the way back. */
  show(count: number, front: number, shareBack: number): void {
    if (count < this.reached) this.clear();
    const { cells, dearest } = this.spread;
    const ripple = Math.max(4, Math.round(dearest / RIPPLES));
    for (let index = Math.min(this.settled, count - front); index < count; index++) {
      const [cell = 0, steps = 0] = [cells[2 * index], cells[2 * index + 1]];
      const mix = (channel: 0 | 1 | 2) => NEAR[channel] + ((FAR[channel] - NEAR[channel]) * steps) / dearest;
      const opacity = 90 + (110 * (steps % ripple)) / ripple;
      this.paint(cell, index >= count - front ? FRONT : [mix(0), mix(1), mix(2), opacity]);
    }
    [this.settled, this.reached] = [count - front, count];
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
    this.traceBack(shareBack);
  }

  private clear(): void {
    [this.settled, this.reached] = [0, 0];
    this.image.data.fill(0);
    for (let cell = this.first; cell < this.first + this.sites; cell++)
      if (this.blocked[cell]) this.paint(cell, BLOCKED);
  }

  private isHere(cell: number | undefined): boolean {
    return cell !== undefined && cell >= this.first && cell < this.first + this.sites;
  }

  private paint(cell: number, colour: number[]): void {
    if (this.isHere(cell)) this.image.data.set(colour, 4 * (cell - this.first));
  }

  /** A via shows as a ring on both of its layers. */
  private traceBack(share: number): void {
    const { columns } = this.trace;
    const back = this.spread.path.toReversed().slice(0, Math.round(share * this.spread.path.length));
    const steps = back.map((cell, index) => {
      if (!this.isHere(cell)) return "";
      const at = `${(cell % columns) + 0.5} ${Math.floor((cell - this.first) / columns) + 0.5}`;
      const isVia = [back[index - 1], back[index + 1]].some((next) => next !== undefined && !this.isHere(next));
      const ring = isVia ? `m-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M${at}` : "";
      return `${this.isHere(back[index - 1]) ? "L" : "M"}${at}${ring}`;
    });
    this.way.setAttribute("d", steps.join(""));
  }
}
