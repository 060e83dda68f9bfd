/** The requests of `crates/web/src/tasks.rs`, and the messages that carry them to the worker and back. */

import type { Artwork, Entry, Report } from "../viewer/entry.ts";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Parts = Record<string, Bytes | undefined>;

export interface Subject {
  path: string;
  settings: string;
}

/** The keys of `copperwave.toml` that the page has fields for. */
export interface Values {
  pour?: string;
  layers?: string[];
  "home-etch"?: boolean;
  seed?: number;
  "time-limit"?: number;
  width?: string[];
  net?: Record<string, { role?: string; current?: string } | undefined>;
}

export interface Change {
  key: string[];
  /** Without one, the key is taken out. */
  value: boolean | number | string | string[] | undefined;
}

export interface NetGuess {
  name: string;
  role: string;
  amps: number | null;
  roleReason: string | null;
  currentReason: string | null;
  widthMm: number;
}

export interface Circuit {
  settings: string;
  values: Values;
  /** The indices of those that may get tracks. */
  layers: number[];
  nets: NetGuess[];
}

export interface Opened {
  art: Artwork;
  layerNames: string[];
  lacksProject: boolean;
  circuit: Circuit;
}

export type WaveKind = "breadthFirst" | "leastCost";

/** Cells are counted row by row, and then layer by layer. Lengths are in millimetres. */
export interface Trace {
  columns: number;
  rows: number;
  origin: [number, number];
  pitch: number;
  paths: Record<WaveKind, number[]>;
}

export interface Progress {
  stage: string;
  round: number;
  left: number;
}

/** For each task, its arguments and its answer. */
export interface Tasks {
  open: [{ board: Subject }, Opened];
  edit: [{ board: Subject; change: Change }, Circuit];
  route: [{ board: Subject; picked: string[] }, Entry];
  wave: [{ board: Subject; pads: number[] }, Trace];
  report: [{ reports: Report[]; artworks: (Artwork | null)[]; failures: [path: string, why: string][] }, null];
}

export interface ToWorker {
  module: WebAssembly.Module;
  parts: Parts;
  /** See `worker/stop-signal.ts`. */
  stopSignal: string | undefined;
}

export type FromWorker = { part: string; bytes: Bytes } | { ended: true; trap?: string };
