/** What `crates/report/src/html/mod.rs` says of a board. `docs/reports.md` explains the report's fields. */

/** A centre and a size, in micrometres. */
export type Box = [x: number, y: number, width: number, height: number];
export type Pad = [name: string, net: number | null, box: Box, layerBits: number];

export interface Artwork {
  thumbnail: string;
  svg: string;
  layers: [label: string, colour: string][];
  nets: string[];
  parts: [reference: string, box: Box][];
  pads: Pad[];
  drops: [net: number, svg: string][];
}

/** `at` is in millimetres. */
export interface Place {
  net: string | null;
  at?: [number, number] | null;
}

export interface Remark extends Place {
  text: string;
  remedy: string | null;
  guess?: string;
}

export interface Supply {
  current_a: number;
  guess: string | null;
  source: string;
  load: string;
  resistance_mohm: number;
  drop_mv: number;
  bottleneck: { text: string; current_a: number; capacity_a: number } | null;
}

export interface Net {
  name: string;
  role: string;
  length_mm: number;
  vias: number;
  supply: Supply | null;
}

export interface Measure extends Place {
  topic: string;
  subject: string;
  value: number;
  unit: string;
  reference: number | null;
}

export interface Report {
  board: string;
  verdict: "finished" | "unfinished" | "failed";
  error: string | null;
  cut_short: boolean;
  seconds: number;
  connections: number;
  length_mm: number;
  vias: number;
  lifted: number;
  remarks: Remark[];
  nets: Net[];
  measures: Measure[];
}

export interface Entry {
  report: Report;
  /** For each remark. */
  traits: [weight: string, heading: string][];
  counts: [open: number, problems: number, findings: number, compromises: number];
  art: Artwork | null;
  dropColours: string[];
}
