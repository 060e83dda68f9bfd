/** The settings for the whole board, and their file. */

import { bytesOf } from "../engine/engine.ts";
import type { Circuit, Opened } from "../engine/protocol.ts";
import { download } from "../files/download.ts";
import { SETTINGS } from "../files/names.ts";
import { box, button, element, fill, say } from "../viewer/dom.ts";
import { choose } from "./choosers.ts";
import { bind, type Field } from "./field.ts";
import type { Job } from "./job.ts";
import type { Session } from "./session.ts";

function pourField(): Field {
  const control = element("select");
  const show = ({ nets, values }: Circuit) => {
    const named = (role: string) => nets.filter((net) => net.role === role).map(({ name }) => name);
    const names = new Set([...named("ground"), ...named("supply"), ...(values.pour ? [values.pour] : [])]);
    fill(control, new Option("None", ""), ...[...names].map((name) => new Option(name, name)));
    control.value = values.pour ?? "";
  };
  return { control, show, change: () => ({ key: ["pour"], value: control.value || undefined }) };
}

function layersField({ layerNames, art }: Opened): Field {
  const layers = layerNames.map((name, index) => {
    return { name, label: art.layers[index]?.[0] ?? name, input: element("input", { type: "checkbox" }) };
  });
  const control = element("fieldset", { className: "row" });
  control.append(...layers.map(({ input, label }) => element("label", {}, input, label)));
  const show = ({ layers: open }: Circuit) => {
    layers.forEach(({ input }, index) => {
      input.checked = open.includes(index);
      // To name no layer would mean all of them.
      input.disabled = input.checked && open.length === 1;
    });
  };
  const change = () => {
    const names = layers.filter(({ input }) => input.checked).map(({ name }) => name);
    return { key: ["layers"], value: names.length < layers.length ? names : undefined };
  };
  return { control, show, change };
}

function etchField(): Field {
  const control = element("input", { type: "checkbox" });
  const show = ({ values }: Circuit) => {
    control.checked = values["home-etch"] ?? false;
  };
  return { control, show, change: () => ({ key: ["home-etch"], value: control.checked || undefined }) };
}

function numberField(key: "seed" | "time-limit", placeholder: string): Field {
  const control = element("input", { type: "number", min: "0", placeholder });
  const show = ({ values }: Circuit) => {
    control.value = `${values[key] ?? ""}`;
  };
  const whole = () => Math.min(Math.round(control.valueAsNumber), Number.MAX_SAFE_INTEGER);
  return { control, show, change: () => ({ key: [key], value: control.value ? whole() : undefined }) };
}

export class SettingsPanel {
  readonly root: HTMLElement;
  private readonly text = element("pre");
  private readonly showFields: () => void;
  private shown: Circuit | undefined;

  constructor(
    session: Session,
    private readonly job: Job,
    opened: Opened,
  ) {
    const settings: [title: string, help: string, field: Field][] = [
      ["Ground pour", "Adds a pour on each outer layer that lacks one.", pourField()],
      ["Layers", "Tracks are laid only on these.", layersField(opened)],
      ["Home etching", "One side of copper, with wire links.", etchField()],
      ["Seed", "Another number gives another try.", numberField("seed", "0")],
      ["Time limit", "In seconds. Then the best so far is kept.", numberField("time-limit", "300")],
    ];
    const complaint = element("p", { className: "failed", role: "alert" });
    this.showFields = bind(
      job,
      settings.map(([, , field]) => field),
      complaint,
    );
    const rows = settings.map(([title, help, { control }]) => {
      control.ariaLabel = title;
      return box("setting", box("", element("strong", {}, title), element("small", {}, help)), control);
    });
    const file = box(
      "setting",
      box("", element("strong", {}, SETTINGS), element("small", {}, "The command line reads the same file.")),
      box(
        "row",
        button("Load", () => choose(session, "files")),
        button("Save", () => download(SETTINGS, bytesOf(job.settings))),
      ),
    );
    this.root = box("settings", ...rows, complaint, file, this.text);
  }

  render(): void {
    const { circuit, settings } = this.job;
    if (circuit && circuit !== this.shown) this.showFields();
    this.shown = circuit;
    say(this.text, settings.trim());
  }
}
