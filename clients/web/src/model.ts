/** What is broken: a box, a sample or the user's files. */
import { FractureError, type JobStatus, type Result } from "fracture-client";
import { daemon } from "./daemon";
import type { Values } from "./recipe";

type Progress = (phase: string, share?: number) => void;

export interface Model {
  name: string;
  box?: number[];
  /** The names of a sample's files in the daemon, the mesh first. */
  served?: string[];
  /** The mesh, then its side files. */
  files?: File[];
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
const MESH_ENDINGS = [".glb", ".gltf", ".fbx", ".obj", ".ply", ".stl"];

export function modelOfFiles(files: File[]): Model {
  const meshes = MESH_ENDINGS.flatMap((ending) => files.filter((file) => file.name.toLowerCase().endsWith(ending)));
  const mesh = meshes[0] ?? (files.length === 1 ? files[0] : undefined);
  if (!mesh) throw new Error(`None of these files is a model. Include one that ends in ${MESH_ENDINGS.join(", ")}.`);
  const sideFiles = files.filter((file) => file !== mesh && !meshes.includes(file) && !file.name.startsWith("."));
  return { name: mesh.name, files: [mesh, ...sideFiles] };
}

async function filesOfEntry(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) return [await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return files;
    for (const child of batch) files.push(...(await filesOfEntry(child)));
  }
}

/** Looks into folders, where textures often are. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length ? (await Promise.all(entries.map(filesOfEntry))).flat() : [...transfer.files];
}

async function fetchSample(name: string): Promise<File> {
  const reply = await fetch(`playground/${name}`).catch(() => null);
  if (!reply?.ok) throw new Error(`The daemon did not send ${name}. Check that it is running, then try again.`);
  return new File([await reply.blob()], name);
}

async function store(model: Model): Promise<string> {
  const [mesh, ...sideFiles] = model.files ?? (await Promise.all((model.served ?? []).map(fetchSample)));
  return (await daemon.upload(mesh, sideFiles)).sha256;
}

/** A mesh is uploaded once, even if the change that began it is stale, and again only if it has left the daemon's cache. */
export async function breakModel(model: Model, values: Values, signal: AbortSignal, progress: Progress): Promise<Result> {
  const onProgress = (share: number, status: JobStatus) => progress(PHASES[status] ?? "Breaking", share);
  if (model.box) return daemon.fracture({ ...values, box: model.box }, { signal, onProgress });
  const attempt = async () => {
    if (!model.stored) progress("Uploading");
    model.stored ??= store(model).catch((error) => {
      model.stored = undefined;
      throw error;
    });
    return daemon.fracture({ ...values, mesh: await model.stored }, { signal, onProgress });
  };
  return attempt().catch((error) => {
    if (!(error instanceof FractureError) || error.code !== "mesh_not_found") throw error;
    model.stored = undefined;
    return attempt();
  });
}
