import type { Object3D } from "three";

export type Point = [number, number, number];

export type Tool = "orbit" | "impact" | "curve" | "parts" | "smash";

/** What is drawn in place of the result, in stage space. */
export interface StandIn {
  root: Object3D;
  floor: number;
}

export interface Bounds {
  min: Point;
  max: Point;
}

export interface Display {
  /** From 0 to 1. */
  explode: number;
  colorByFragment: boolean;
  sites: boolean;
  bonds: boolean;
  colliders: boolean;
  /** From 0 for the coarsest; null for the finest. */
  level: number | null;
}

export interface FragmentExtras {
  fragment: number;
  cell: number;
  part?: number;
  level?: number;
  parent?: number;
}

export interface Part {
  part: number;
  node: string | null;
  material: string | null;
  bounds: Bounds;
}

/** A result's `extras.fracture`. */
export interface Report {
  key: string;
  engine: string;
  params: Record<string, unknown>;
  source: { sha256: string | null; triangles: number; volume: number; repairs: { code: string; count: number }[] };
  fragments: number;
  volume: number;
  warnings: { code: string; detail: string }[];
  parts: Part[];
  sites: Point[];
  bonds?: { a: number; b: number; area: number; centroid: Point; normal: Point }[];
  hinges?: { fragment: number; to: number; position: Point; axis: Point }[];
  pieces?: (FragmentExtras & { pivot: Point; hulls?: { positions: number[]; indices: number[] }[] })[];
}

export interface Shown {
  report: Report;
  /** In seconds; 0 without an animation. */
  duration: number;
  /** For each level, from the coarsest to the finest. */
  fragmentCounts: number[];
  hasColliders: boolean;
  bounds: Bounds;
}
