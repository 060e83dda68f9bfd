/** One net of the circuit's table: its role, current and width, guessed until they are stated. */

import type { NetGuess } from "../engine/protocol.ts";
import { box, button, element, say } from "../viewer/dom.ts";
import { bind, type Field } from "./field.ts";
import type { Job } from "./job.ts";

export const ROLES = ["supply", "heavy", "ground", "clock", "rf", "signal"];
const WIDENED = ["supply", "heavy", "ground"];

/** A bare number is taken in the column's unit. */
function quantity(typed: string, unit: string): string | undefined {
  const text = typed.trim().replace(",", ".");
  return /^[\d.]+$/.test(text) ? text + unit : text || undefined;
}

export class NetRow {
  readonly root: HTMLElement;
  /** Whether it is more than a plain signal of which nothing is stated. */
  isNotable = false;
  private readonly reason = element("small");
  private readonly controls: (HTMLInputElement | HTMLSelectElement)[];
  private readonly showFields: () => void;

  constructor(
    job: Job,
    public guess: NetGuess,
    jump: () => void,
  ) {
    const { name } = guess;
    const input = (what: string) => element("input", { ariaLabel: `${what} of ${name}`, autocomplete: "off" });
    const [current, width, guessed] = [input("Current"), input("Width"), new Option("", "")];
    const role = element("select", { ariaLabel: `Role of ${name}` }, guessed, ...ROLES.map((word) => new Option(word)));
    const isOurs = (entry: string) => entry.slice(0, entry.lastIndexOf("=")).trim() === name;
    const fields: Field[] = [
      {
        control: role,
        show: ({ values }) => {
          role.value = values.net?.[name]?.role ?? "";
          guessed.text = role.value ? "guess" : `${this.guess.role}?`;
          role.classList.toggle("guessed", role.value === "");
        },
        change: () => ({ key: ["net", name, "role"], value: role.value || undefined }),
      },
      {
        control: current,
        show: ({ values }) => {
          current.value = values.net?.[name]?.current ?? "";
          current.placeholder = this.guess.amps === null ? "–" : `${Number(this.guess.amps.toPrecision(2))} A`;
        },
        change: () => ({ key: ["net", name, "current"], value: quantity(current.value, "A") }),
      },
      {
        control: width,
        show: ({ values }) => {
          width.value = values.width?.findLast(isOurs)?.split("=").at(-1) ?? "";
          width.placeholder = `${WIDENED.includes(this.guess.role) ? "≥ " : ""}${this.guess.widthMm} mm`;
        },
        change: () => {
          const [typed, others] = [quantity(width.value, "mm"), job.circuit?.values.width?.filter((it) => !isOurs(it))];
          const all = [...(others ?? []), ...(typed ? [`${name}=${typed}`] : [])];
          return { key: ["width"], value: all.length > 0 ? all : undefined };
        },
      },
    ];
    const complaint = element("small", { className: "failed", role: "alert" });
    this.controls = [role, current, width];
    this.showFields = bind(job, fields, complaint);
    this.root = box("net", button(name, jump, "plain"), ...this.controls, this.reason, complaint);
  }

  show(guess: NetGuess): void {
    this.guess = guess;
    this.showFields();
    this.isNotable ||= guess.role !== "signal" || this.controls.some(({ value }) => value !== "");
    const reasons = [
      guess.roleReason && `Role: ${guess.roleReason}.`,
      guess.currentReason && `Current: ${guess.currentReason}.`,
    ];
    say(this.reason, reasons.filter(Boolean).join(" "));
  }
}
