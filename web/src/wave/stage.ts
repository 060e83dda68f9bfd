/** The two waves side by side. Both reach cells at the same rate, so the one that needs fewer arrives first. */

import type { Parts, Trace, WaveKind } from "../engine/protocol.ts";
import { box, element, fill, say } from "../viewer/dom.ts";
import type { Artwork, Pad } from "../viewer/entry.ts";
import { counted } from "../viewer/words.ts";
import { Ripples, type Spread } from "./ripples.ts";

const TITLES: [WaveKind, string][] = [
  ["breadthFirst", "Breadth-first"],
  ["leastCost", "Least-cost"],
];
/** The share of the film that the longer wave spreads in. The way back takes the rest. */
const SPREADING = 0.82;
/** How long a cell counts as the front, as a share of the film. */
const FRONT_LASTS = 0.012;
/** The waves are one above the other only if that shows them so much larger. */
const STACKING_GAIN = 1.3;

interface Side {
  spread: Spread;
  layers: Ripples[];
  caption: HTMLElement;
  outcome: string;
}

function spreadOf(bytes: Parts[string], path: number[]): Spread {
  const cells = new Uint32Array(bytes?.buffer ?? new ArrayBuffer(0));
  return { cells, path, dearest: cells.reduce((most, value, index) => (index % 2 ? Math.max(most, value) : most), 1) };
}

function outcome(path: number[], { columns, rows, pitch }: Trace): string {
  if (path.length === 0) return "no way through";
  const sites = path.map((cell) => cell % (columns * rows));
  const steps = sites.slice(1).map((site, index) => {
    const last = sites[index] ?? site;
    return Math.hypot((site % columns) - (last % columns), Math.floor(site / columns) - Math.floor(last / columns));
  });
  const length = steps.reduce((sum, step) => sum + step, 0) * pitch;
  return `${length.toFixed(1)} mm, ${counted(steps.filter((step) => step === 0).length, "via")}`;
}

export class WaveStage {
  readonly root = box("waves");
  private sides: Side[] = [];

  tell(text: string): void {
    this.sides = [];
    fill(this.root, element("p", { className: "faint" }, text));
  }

  /** Shows both of two layers, and of more only those that a way runs on. */
  load(trace: Trace, parts: Parts, art: Artwork, pads: Pad[]): void {
    const spreads = TITLES.map(([kind, title]) => ({ title, spread: spreadOf(parts[kind], trace.paths[kind]) }));
    const used = spreads.flatMap(({ spread: { path, cells } }) => (path.length > 0 ? path : [cells[0] ?? 0]));
    const indices = new Set(used.map((cell) => Math.floor(cell / (trace.columns * trace.rows))));
    const layers = art.layers
      .map(([label], index) => ({ index, label }))
      .filter(({ index }) => indices.has(index) || art.layers.length === 2);
    const ends = pads.map(([name, , [x, y]]): [string, number, number] => [name, x / 1000, y / 1000]);
    this.sides = [];
    const figures = spreads.map(({ title, spread }) => {
      const ripples = layers.map((layer) => new Ripples(trace, parts.blocked ?? new Uint8Array(), spread, layer, ends));
      const caption = element("small");
      this.sides.push({ spread, layers: ripples, caption, outcome: outcome(spread.path, trace) });
      const heading = element("figcaption", {}, element("strong", {}, title), caption);
      return element("figure", {}, heading, box("layers", ...ripples.map(({ root }) => root)));
    });
    const { clientWidth: width, clientHeight: height } = this.root;
    const scale = (across: number, down: number) =>
      Math.min(width / across / trace.columns, height / down / trace.rows);
    this.root.classList.toggle("stacked", scale(layers.length, 2) > STACKING_GAIN * scale(2, layers.length));
    fill(this.root, ...figures);
  }

  /** `time` runs from 0 to 1. Cells are reached ever faster, so that a wave's radius grows steadily. */
  show(time: number): void {
    const most = Math.max(...this.sides.map(({ spread }) => spread.cells.length / 2));
    for (const { spread, layers, caption, outcome } of this.sides) {
      const total = spread.cells.length / 2;
      const reachedBy = (then: number) => Math.min(total, Math.round(most * (Math.max(0, then) / SPREADING) ** 2));
      const [count, arrival] = [reachedBy(time), SPREADING * Math.sqrt(total / most)];
      const shareBack = Math.min(1, Math.max(0, (time - arrival) / (1 - SPREADING)));
      for (const ripples of layers) ripples.show(count, count - reachedBy(time - FRONT_LASTS), shareBack);
      say(caption, counted(count, "cell") + (count === total ? ` · ${outcome}` : ""));
    }
  }
}
