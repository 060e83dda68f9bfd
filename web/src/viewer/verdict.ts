/** A board's verdict and main figures, in a few words. */

import type { Entry } from "./entry.ts";
import { counted } from "./words.ts";

export function verdict({ report, counts: [open, problems] }: Entry): string {
  if (report.verdict === "failed") return "Failed";
  const flaws = [open > 0 && `${counted(open, "connection")} open`, problems > 0 && counted(problems, "problem")];
  const state = flaws.filter(Boolean).join(", ") || "Finished";
  return report.cut_short ? `${state} (cut short)` : state;
}

export function figures({ report, counts: [open] }: Entry): string {
  if (report.error) return report.error;
  const made = Math.max(0, report.connections - open);
  if (made + open + report.length_mm + report.vias === 0) return "There was nothing to route.";
  const facts = [
    `${made} of ${counted(made + open, "connection")}`,
    `${report.length_mm.toFixed(0)} mm`,
    counted(report.vias, "via"),
    report.lifted > 0 && `${counted(report.lifted, "old item")} lifted`,
    `${report.seconds.toFixed(report.seconds < 10 ? 2 : 0)} s`,
  ];
  return facts.flatMap((fact) => (fact ? [fact.replaceAll(" ", "\u00a0")] : [])).join(" · ");
}
