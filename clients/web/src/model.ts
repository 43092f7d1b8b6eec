/** What is broken: a box, a sample or the user's files. */
import { fetchFile, hasMesh, Refusal, runJob, uploadMesh, type Progress, type Values } from "./api";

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
  { model: { name: "knot", served: ["knot.obj", "knot.mtl", "knot.png"] }, values: { count: 120, interior_color: "#e8d9c0" } },
  { model: { name: "column", served: ["column.obj"] }, values: { preset: "concrete", interior_color: "#a39e94" } },
  { model: { name: "boulder", served: ["boulder.obj"] }, values: { preset: "stone", interior_color: "#9c8468" } },
  { model: { name: "wall", box: [4, 2.5, 0.3] }, values: { preset: "brick", interior_color: "#b5583c" } },
  { model: { name: "pane", box: [2, 1.4, 0.02] }, values: { preset: "glass", interior_color: "#5fb3a8" } },
  { model: { name: "beam", box: [2.4, 0.3, 0.3] }, values: { preset: "wood", interior_color: "#c8985a" } },
];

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

async function store(model: Model): Promise<string> {
  const files = model.files ?? (await Promise.all((model.served ?? []).map((name) => fetchFile(`playground/${name}`, name))));
  // Browsers offer hashing only on localhost and over HTTPS.
  if (files.length === 1 && isSecureContext) {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await files[0].arrayBuffer()));
    const hash = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (await hasMesh(hash)) return hash;
  }
  return uploadMesh(files);
}

/** A mesh is uploaded once, and again only if it has left the daemon's cache. */
export async function breakModel(model: Model, values: Values, signal: AbortSignal, progress: Progress) {
  if (model.box) return runJob({ ...values, box: model.box }, signal, progress);
  const attempt = async () => {
    if (!model.stored) progress("Uploading");
    model.stored ??= store(model).catch((error) => {
      model.stored = undefined;
      throw error;
    });
    return runJob({ ...values, mesh: await model.stored }, signal, progress);
  };
  return attempt().catch((error) => {
    if (!(error instanceof Refusal) || error.problem.code !== "mesh_not_found") throw error;
    model.stored = undefined;
    return attempt();
  });
}
