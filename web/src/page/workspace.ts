/** One board: its picture on one side, and on the other its status and the tabs. */

import type { Opened } from "../engine/protocol.ts";
import { box, button, element, fill } from "../viewer/dom.ts";
import type { Entry } from "../viewer/entry.ts";
import { findings } from "../viewer/findings.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { WavePanel } from "../wave/panel.ts";
import { CircuitPanel } from "./circuit-panel.ts";
import type { Job } from "./job.ts";
import { Scene } from "./scene.ts";
import type { Session } from "./session.ts";
import { SettingsPanel } from "./settings-panel.ts";
import { Status } from "./status.ts";

const TABS = ["Result", "Circuit", "Settings", "Wave"] as const;
type Tab = (typeof TABS)[number];

/** It holds for one reading of a job's files. */
export class Workspace {
  readonly root: HTMLElement;
  readonly opened: Opened | undefined;
  private readonly status: Status;
  private readonly scene: Scene;
  private readonly panels: { Circuit: CircuitPanel; Settings: SettingsPanel; Wave: WavePanel } | undefined;
  private readonly result = box(
    "",
    element("p", { className: "faint" }, "What is open or worth a look will be listed here."),
  );
  private readonly panel = box("panel", this.result);
  private readonly tabs = new Map(TABS.map((tab) => [tab, button(tab, () => this.switchTo(tab))]));
  private readonly reroute = button("Reroute", () => this.job.route(this.viewer.picked));
  private tab: Tab = "Result";
  private listed: Entry | undefined;

  constructor(
    private readonly session: Session,
    readonly job: Job,
    private readonly viewer: Viewer,
  ) {
    this.opened = job.opened;
    this.status = new Status(session, job);
    this.scene = new Scene(job, viewer, session.changed);
    this.panels = job.opened && {
      Circuit: new CircuitPanel(job, viewer),
      Settings: new SettingsPanel(session, job, job.opened),
      Wave: new WavePanel(job, job.opened.art, session.reader),
    };
    viewer.forgetBoard();
    fill(viewer.corner, this.scene.controls);
    this.reroute.title = "Shift-click picks more nets";
    fill(
      viewer.pickActions,
      this.reroute,
      button("See its wave", () => this.switchTo("Wave")),
    );
    const side = element("aside", { className: "side" }, this.status.root);
    this.root = element("main", { className: this.panels ? "workspace" : "lone" }, side);
    if (!this.panels) return;
    side.append(element("nav", { className: "tabs" }, ...this.tabs.values()), this.panel);
    this.root.prepend(viewer.root, this.panels.Wave.stage.root);
  }

  render(): void {
    const { job, viewer, panels, tab } = this;
    this.status.render();
    if (!panels) return;
    this.scene.render();
    viewer.root.hidden = tab === "Wave";
    panels.Wave.stage.root.hidden = tab !== "Wave";
    this.reroute.hidden = job.state !== "ready";
    for (const [name, control] of this.tabs) control.ariaPressed = `${name === tab}`;
    if (tab === "Circuit" || tab === "Settings") panels[tab].render();
    const entry = job.result?.entry;
    if (entry && entry !== this.listed)
      fill(
        this.result,
        findings(entry, (place) => viewer.jump(place)),
      );
    this.listed = entry;
  }

  private switchTo(tab: Tab): void {
    if (!this.panels) return;
    this.tab = tab;
    this.result.hidden = tab !== "Result";
    fill(this.panel, this.result, tab !== "Result" && this.panels[tab].root);
    this.render();
    if (tab === "Wave") this.panels.Wave.enter(this.viewer.picked[0]);
    else this.panels.Wave.pause();
    this.session.changed();
    // On a narrow screen, the picture and the panel are not in view together.
    (tab === "Wave" ? this.root : this.status.root).scrollIntoView({ block: "start" });
  }
}
