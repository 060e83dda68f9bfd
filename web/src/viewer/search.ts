/** Finds a net or a part by its name. */

import { element, fill } from "./dom.ts";
import type { Artwork, Box } from "./entry.ts";
import { byName } from "./words.ts";

export interface Found {
  name: string;
  /** Only a part has one. */
  box?: Box;
}

export class Search {
  private readonly label = "Find a net or part";
  private readonly input = element("input", { type: "search", placeholder: this.label, ariaLabel: this.label });
  private readonly choices = element("datalist", { id: "findable" });
  readonly root = element("form", { role: "search" }, this.input, this.choices);
  private all: Found[] = [];

  constructor(onFound: (found: Found) => void) {
    const find = () => {
      const [typed, lower] = [this.input.value, this.input.value.trim().toLowerCase()];
      if (!lower) return;
      const tests = [(name: string) => name === lower, (name: string) => name.includes(lower)];
      const likely = tests.flatMap((test) => this.all.filter(({ name }) => test(name.toLowerCase())));
      const found = likely.find(({ name }) => name === typed) ?? likely[0];
      if (found) return onFound(found);
      this.input.setCustomValidity("No net or part has that name.");
      this.input.reportValidity();
    };
    this.input.setAttribute("list", this.choices.id);
    this.input.oninput = (event) => {
      this.input.setCustomValidity("");
      const isFromList = !(event instanceof InputEvent) || event.inputType === "insertReplacementText";
      if (isFromList) find();
    };
    this.root.onsubmit = (event) => {
      event.preventDefault();
      find();
    };
  }

  setBoard({ nets, parts }: Artwork): void {
    this.all = [...nets.map((name) => ({ name })), ...parts.map(([name, box]) => ({ name, box }))];
    this.all.sort((one, other) => byName(one.name, other.name));
    this.input.value = "";
    fill(this.choices, ...this.all.map(({ name, box }) => new Option(box ? "part" : "net", name)));
  }
}
