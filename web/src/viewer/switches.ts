/** The switches for layers, fills and names. */

import { box, element, fill } from "./dom.ts";
import type { Artwork } from "./entry.ts";
import type { Shown } from "./picture.ts";

const checkbox = () => element("input", { type: "checkbox", checked: true });
const chip = (input: HTMLInputElement, text: string) => element("label", { className: "chip" }, input, text);

export class Switches {
  readonly root = box("switches");
  private layers: HTMLInputElement[] = [];
  private readonly fills = checkbox();
  private readonly names = checkbox();

  setLayers(layers: Artwork["layers"]): void {
    this.layers = [];
    const chips = layers.map(([label, colour]) => {
      const input = checkbox();
      input.style.setProperty("--tint", colour);
      this.layers.push(input);
      return chip(input, label);
    });
    fill(this.root, ...chips, chip(this.fills, "Fills"), chip(this.names, "Names"));
  }

  get shown(): Shown {
    const layerBits = this.layers.reduce((bits, input, index) => bits | (Number(input.checked) << index), 0);
    return { layerBits, fills: this.fills.checked, names: this.names.checked };
  }
}
