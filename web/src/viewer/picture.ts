/** The board itself: the router's SVG, with layers switched, nets lit, a voltage drop, and copper in the making. */

import { box, fill, shape } from "./dom.ts";
import type { Artwork, Box } from "./entry.ts";
import { labels } from "./labels.ts";

export interface Shown {
  layerBits: number;
  fills: boolean;
  names: boolean;
}

const MARKER_PIXELS = 26;

const parse = (text: string) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
const sheetsOf = (svg: Element) => [...svg.querySelectorAll<SVGElement>(":scope > g")];
const netOf = (path: Element) => Number(path.getAttribute("data-net") ?? -1);

/** Pictures come gzipped and in base 64. */
export async function unpack(packed: string): Promise<Element> {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return parse(await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text());
}

export function extentOf(svg: Element): Box {
  const [left = 0, top = 0, width = 1, height = 1] = (svg.getAttribute("viewBox") ?? "").split(" ").map(Number);
  return [left + width / 2, top + height / 2, width, height];
}

export class Picture {
  private readonly board = shape("g", { class: "copper" });
  private readonly drop = shape("g", { class: "drop" });
  private readonly live = shape("g", { class: "copper live" });
  private readonly names = shape("g", { class: "names" });
  private readonly marker = shape("circle", { class: "marker" });
  /** Two, so that copper in the making is drawn without the board under it. */
  private readonly planes = [shape("svg", {}, this.board, this.drop), shape("svg", {}, this.live, this.names)];
  readonly sheet = box("sheet", ...this.planes);
  private art: Artwork | undefined;
  private shown: Shown = { layerBits: -1, fills: true, names: true };

  setBoard(art: Artwork, svg: Element): void {
    this.art = art;
    fill(this.board, ...sheetsOf(svg));
    this.showLayers(this.shown);
  }

  draw(area: Box, scale: number): void {
    const [x, y, width, height] = area;
    const viewBox = `${x - width / 2} ${y - height / 2} ${width} ${height}`;
    for (const plane of this.planes) plane.setAttribute("viewBox", viewBox);
    this.marker.setAttribute("r", `${MARKER_PIXELS / scale}`);
    fill(this.names, ...(this.art && this.shown.names ? labels(this.art, this.shown.layerBits, area, scale) : []));
  }

  showLayers(shown: Shown): void {
    this.shown = shown;
    for (const group of this.sheet.querySelectorAll<SVGElement>("[data-layer]")) {
      const isOn = shown.layerBits & (1 << Number(group.dataset.layer)) && (shown.fills || !group.matches(".fill"));
      group.style.display = isOn ? "" : "none";
    }
  }

  light(nets: number[]): void {
    this.board.classList.toggle("picked", nets.length > 0);
    for (const path of this.board.querySelectorAll("[data-net]")) {
      path.classList.toggle("lit", nets.includes(netOf(path)));
    }
  }

  /** Rings a point, in micrometres. */
  mark(at: [number, number] | undefined): void {
    this.marker.remove();
    if (!at) return;
    this.marker.setAttribute("cx", `${at[0]}`);
    this.marker.setAttribute("cy", `${at[1]}`);
    this.names.after(this.marker);
  }

  /** The overlay is confined to the net's fills, which it does not have itself. */
  showDrop(net: number, overlay: Element | undefined): void {
    this.board.classList.toggle("dropped", Boolean(overlay));
    const clip = (path: Element) => {
      const id = `fill-${path.parentElement?.dataset.layer}`;
      return shape("clipPath", { id }, shape("path", { d: path.getAttribute("d") ?? "" }));
    };
    const fills = [...this.board.querySelectorAll(`.fill > [data-net="${net}"]`)];
    fill(this.drop, ...(overlay ? [...sheetsOf(overlay), ...fills.map(clip)] : []));
    this.showLayers(this.shown);
  }

  /** A frame stands in for the ratsnest of the nets in it, and for the old copper of those that are `rerouted`. */
  showFrame(frame: string | undefined, rerouted: number[]): void {
    fill(this.live, ...(frame ? sheetsOf(parse(frame)) : []));
    const laid = new Set([...this.live.querySelectorAll("[data-net]")].map(netOf));
    for (const path of this.board.querySelectorAll(".ratsnest > path")) {
      path.classList.toggle("gone", laid.has(netOf(path)));
    }
    for (const path of this.board.querySelectorAll(":is(.track, .via) > path")) {
      path.classList.toggle("gone", Boolean(frame) && rerouted.includes(netOf(path)));
    }
    this.showLayers(this.shown);
  }

  /** The net under a point of the screen, or within `reach` pixels of it. */
  netAt(x: number, y: number, reach: number): number | undefined {
    const ring = (radius: number) => [0, 1, 2, 3, 4, 5, 6, 7].map((step) => [radius, (step * Math.PI) / 4] as const);
    for (const [radius, angle] of [[0, 0] as const, ...(reach ? [...ring(reach / 2), ...ring(reach)] : [])]) {
      const hit = document.elementFromPoint(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
      if (hit && this.board.contains(hit) && netOf(hit) >= 0) return netOf(hit);
    }
    return undefined;
  }
}
