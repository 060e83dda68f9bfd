/** A control that stands for one key of the settings. */

import type { Change, Circuit } from "../engine/protocol.ts";
import { messageOf } from "../engine/trouble.ts";
import { say } from "../viewer/dom.ts";
import type { Job } from "./job.ts";

export interface Field {
  control: HTMLInputElement | HTMLSelectElement | HTMLFieldSetElement;
  /** Shows what the settings say. */
  show: (circuit: Circuit) => void;
  change: () => Change;
}

/** Returns what refreshes them all. A refused value is put back, and `complaint` says why. */
export function bind(job: Job, fields: Field[], complaint: HTMLElement): () => void {
  const refreshers = fields.map(({ control, show, change }) => {
    // What is being typed, or is on its way to the settings, is not overwritten.
    let [isTyping, pending] = [false, 0];
    const refresh = () => job.circuit && !isTyping && pending === 0 && show(job.circuit);
    control.oninput = control.onblur = ({ type }: Event) => {
      isTyping = type === "input";
    };
    control.onchange = async () => {
      [isTyping, pending] = [false, pending + 1];
      const refusal = await job.edit(change).then(() => "", messageOf);
      say(complaint, refusal.replace(/^copperwave\.toml:\d+: /, ""));
      pending--;
      refresh();
    };
    return refresh;
  });
  return () => {
    for (const refresh of refreshers) refresh();
  };
}
