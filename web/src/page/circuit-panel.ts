/** The guesses about the circuit, as a table to correct. */

import type { Circuit, NetGuess } from "../engine/protocol.ts";
import { box, element } from "../viewer/dom.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { byName } from "../viewer/words.ts";
import type { Job } from "./job.ts";
import { NetRow, ROLES } from "./net-row.ts";

const weightiestFirst = (one: NetGuess, other: NetGuess) =>
  ROLES.indexOf(one.role) - ROLES.indexOf(other.role) ||
  (other.amps ?? 0) - (one.amps ?? 0) ||
  byName(one.name, other.name);

export class CircuitPanel {
  readonly root: HTMLElement;
  private readonly all = element("input", { type: "checkbox", onchange: () => this.render() });
  private readonly rows: Map<string, NetRow>;
  private shown: Circuit | undefined;

  constructor(
    private readonly job: Job,
    private readonly viewer: Viewer,
  ) {
    const row = (guess: NetGuess) => new NetRow(job, guess, () => viewer.jump({ net: guess.name }));
    this.rows = new Map(job.circuit?.nets.toSorted(weightiestFirst).map((guess) => [guess.name, row(guess)]));
    this.root = box(
      "circuit",
      element("p", { className: "faint" }, "Grey values are guesses. Type over those that you know, and route again."),
      box("net heads", ...["Net", "Role", "Current", "Width"].map((title) => element("span", {}, title))),
      ...[...this.rows.values()].map(({ root }) => root),
      element("label", { className: "row" }, this.all, "Show plain signals too"),
    );
  }

  render(): void {
    const { circuit } = this.job;
    if (circuit && circuit !== this.shown) for (const net of circuit.nets) this.rows.get(net.name)?.show(net);
    this.shown = circuit;
    for (const [name, { root, isNotable }] of this.rows) {
      const isPicked = this.viewer.picked.includes(name);
      root.hidden = !isNotable && !isPicked && !this.all.checked;
      root.classList.toggle("chosen", isPicked);
    }
  }
}
