/** What is broken: a box, a sample or the user's files. */
import { FractureError, type JobStatus, type Result } from "fracture-client";
import { daemon } from "./daemon";
import { baseName } from "./files";
import type { Values } from "./recipe";

type Progress = (phase: string, share?: number) => void;

export interface Model {
  name: string;
  box?: number[];
  /** The names of a sample's files in the daemon, the mesh first. */
  served?: string[];
  mesh?: File;
  /** The user's, which a sample may have too. */
  sideFiles?: File[];
  /** Under which the browser keeps the user's files. */
  id?: string;
  stored?: Promise<string>;
}

export const SAMPLES: { model: Model; values: Values }[] = [
  {
    model: { name: "window", served: ["window.gltf"] },
    values: { preset: "glass", center: [0.2, 0.66, 0], keep: "material:Paint", anchor: "bottom" },
  },
  { model: { name: "knot", served: ["knot.obj", "knot.mtl", "knot.png"] }, values: { count: 120, interior_color: "#e8d9c0" } },
  { model: { name: "column", served: ["column.obj"] }, values: { preset: "concrete", interior_color: "#a39e94" } },
  { model: { name: "boulder", served: ["boulder.obj"] }, values: { preset: "stone", interior_color: "#9c8468" } },
  { model: { name: "wall", box: [4, 2.5, 0.3] }, values: { preset: "brick", interior_color: "#b5583c" } },
  { model: { name: "pane", box: [2, 1.4, 0.02] }, values: { preset: "glass", interior_color: "#5fb3a8" } },
  { model: { name: "beam", box: [2.4, 0.3, 0.3] }, values: { preset: "wood", interior_color: "#c8985a" } },
];

const PHASES: { [Status in JobStatus]?: string } = { queued: "Waiting for a worker", succeeded: "Loading" };

export function isSample(model: Model): boolean {
  return Boolean(model.box ?? model.served);
}

/** A new model, in which these files replace those of their names. */
export function withSideFiles(model: Model, files: File[]): Model {
  const names = new Set(files.map((file) => baseName(file.name)));
  const others = model.sideFiles?.filter((file) => !names.has(baseName(file.name))) ?? [];
  const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  return { ...model, sideFiles: [...others, ...files], id, stored: undefined };
}

/** The user's files that a request carries. The daemon refuses a box with files that no parameter names. */
export function filesFor({ box, mesh, sideFiles = [] }: Model, values: Values): File[] {
  const names = Object.values(values).map((value) => baseName(String(value)).toLowerCase());
  if (box) return sideFiles.filter((file) => names.includes(baseName(file.name).toLowerCase()));
  return mesh ? [mesh, ...sideFiles] : sideFiles;
}

/** A sample's files, but for those that the user has replaced. */
export function servedFiles({ served = [], sideFiles = [] }: Model): string[] {
  return served.filter((name, index) => !index || !sideFiles.some((file) => baseName(file.name) === name));
}

async function fetchSample(name: string): Promise<File> {
  const reply = await fetch(`playground/${name}`).catch(() => null);
  if (!reply?.ok) throw new FractureError({ code: "connection_failed", detail: `The daemon did not send ${name}.` });
  return new File([await reply.blob()], name);
}

async function store(model: Model): Promise<string> {
  const [mesh, ...served] = model.mesh ? [model.mesh] : await Promise.all(servedFiles(model).map(fetchSample));
  if (!mesh) throw new Error(`This browser does not hold ${model.name}. Open it, and it gets this recipe.`);
  return (await daemon.upload(mesh, [...served, ...(model.sideFiles ?? [])])).sha256;
}

/** Resolves to the mesh's hash. It is uploaded once, even if the change that began it is stale. */
export function upload(model: Model): Promise<string> {
  return (model.stored ??= store(model).catch((error) => {
    model.stored = undefined;
    throw error;
  }));
}

/** Uploads the mesh again if it has left the daemon's cache. */
export async function breakModel(model: Model, values: Values, signal: AbortSignal, progress: Progress): Promise<Result> {
  const onProgress = (share: number, status: JobStatus) => progress(PHASES[status] ?? "Breaking", share);
  if (model.box) return daemon.fracture({ ...values, box: model.box, files: filesFor(model, values) }, { signal, onProgress });
  const attempt = async () => {
    if (!model.stored) progress("Uploading");
    return daemon.fracture({ ...values, mesh: await upload(model) }, { signal, onProgress });
  };
  return attempt().catch((error) => {
    if (!(error instanceof FractureError) || error.code !== "mesh_not_found") throw error;
    model.stored = undefined;
    return attempt();
  });
}
