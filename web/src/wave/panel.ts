/** Chooses a connection, and plays its two waves. */

import type { Engine } from "../engine/engine.ts";
import { messageOf } from "../engine/trouble.ts";
import type { Job } from "../page/job.ts";
import { box, button, element, fill, say } from "../viewer/dom.ts";
import type { Artwork } from "../viewer/entry.ts";
import { byName } from "../viewer/words.ts";
import { type Connections, connections, tellingEnds, tellingNets } from "./connections.ts";
import { WaveStage } from "./stage.ts";

const FILM_MS = 7000;
const MOST_TRIES = 12;
const EXPLANATIONS = [
  [
    "",
    "A wave spreads from one pad over the router's grid, and labels each cell with the cost of getting there. When it meets the other pad, falling labels lead back along the way. Grey cells are too near to other copper.",
  ],
  [
    "Breadth-first",
    " is Lee's wave of 1961. Each step costs the same, so it floods all round and finds a shortest way at right angles.",
  ],
  [
    "Least-cost",
    " is the one that routes your board. It goes on where the cost so far and the distance left are least, takes diagonals, and pays for bends and vias.",
  ],
];

export class WavePanel {
  readonly stage = new WaveStage();
  readonly root: HTMLElement;
  private readonly all: Connections;
  private readonly net = element("select", { onchange: () => this.chooseNet() });
  private readonly ends = [0, 1].map(() => element("select", { onchange: () => this.load() }));
  private readonly time = element("input", { type: "range", max: "1", step: "any", ariaLabel: "Time" });
  private readonly toggle = button("Play", () => (this.frame ? this.pause() : this.play()));
  /** The nets to try if slanted copper shuts the plain wave in on the first. None once the user has chosen. */
  private spares: string[];
  private frame = 0;
  private asked = 0;

  constructor(
    private readonly job: Job,
    private readonly art: Artwork,
    private readonly engine: Engine,
  ) {
    this.all = connections(art);
    this.net.append(...[...this.all.keys()].sort(byName).map((name) => new Option(name, name)));
    this.spares = tellingNets(this.all).slice(0, MOST_TRIES);
    this.net.value = this.spares.shift() ?? "";
    this.time.oninput = () => {
      this.pause();
      this.stage.show(this.time.valueAsNumber);
    };
    const titles = ["Net", "From", "To"];
    const choices = [this.net, ...this.ends].map((select, index) => {
      select.ariaLabel = titles[index] ?? "";
      return element("label", {}, element("small", {}, select.ariaLabel), select);
    });
    const words = EXPLANATIONS.map(([term, text]) => element("p", {}, element("strong", {}, term), text));
    this.root = box("wave-panel", box("choices", ...choices), box("row", this.toggle, this.time), ...words);
  }

  enter(net: string | undefined): void {
    if (net !== undefined && this.all.has(net)) [this.net.value, this.spares] = [net, []];
    this.chooseNet();
  }

  pause(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    say(this.toggle, "Play");
  }

  private play(): void {
    const began = performance.now() - (this.time.valueAsNumber % 1) * FILM_MS;
    const step = () => {
      const time = Math.min(1, (performance.now() - began) / FILM_MS);
      this.time.valueAsNumber = time;
      this.stage.show(time);
      if (time < 1 && this.root.isConnected) this.frame = requestAnimationFrame(step);
      else this.pause();
    };
    say(this.toggle, "Pause");
    step();
  }

  private chooseNet(): void {
    const ends = this.all.get(this.net.value) ?? [];
    const chosen = tellingEnds(ends);
    if (!chosen) {
      this.stage.tell("This board has no connection to make.");
      return;
    }
    this.ends.forEach((select, end) => {
      fill(select, ...ends.map(({ index, pad: [name] }) => new Option(name, `${index}`)));
      select.value = `${(end ? chosen.to : chosen.from).index}`;
    });
    void this.load();
  }

  private async load(): Promise<void> {
    const [asked, pads] = [++this.asked, this.ends.map(({ value }) => Number(value))];
    this.pause();
    this.stage.tell("Running both waves…");
    try {
      const { answer, parts } = await this.engine.ask("wave", { board: this.job.subject, pads }, this.job.latest);
      if (asked !== this.asked) return;
      const spare = answer.paths.breadthFirst.length === 0 ? this.spares.shift() : undefined;
      if (spare !== undefined) {
        this.net.value = spare;
        this.chooseNet();
        return;
      }
      this.spares = [];
      this.stage.load(
        answer,
        parts,
        this.art,
        pads.map((index) => this.art.pads[index]).filter((pad) => pad !== undefined),
      );
      const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
      this.time.valueAsNumber = Number(isStill);
      if (isStill) this.stage.show(1);
      else this.play();
    } catch (error) {
      if (asked === this.asked) this.stage.tell(messageOf(error));
    }
  }
}
