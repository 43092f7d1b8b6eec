/** The ways to give a mesh, and the hash by which the server knows it. */
import { badParameter } from "./error.js";
import type { MeshArrays } from "./types.js";
import { toJson, type Loose } from "./values.js";

/** A file's content. */
export type Bytes = Blob | ArrayBuffer | Uint8Array;
/** A file, arrays, or the hash of a stored mesh. */
export type Mesh = Bytes | Loose<MeshArrays> | string;
export type SideFiles = Iterable<File> | Record<string, Bytes>;

export function isBytes(value: unknown): value is Bytes {
  return value instanceof Blob || value instanceof ArrayBuffer || value instanceof Uint8Array;
}

export function toBlob(bytes: Bytes): Blob {
  return new Blob([bytes as BlobPart]);
}

function readMesh(mesh: Mesh): Blob {
  if (isBytes(mesh)) return toBlob(mesh);
  if (typeof mesh === "object" && mesh?.positions) return new Blob([toJson("mesh", mesh)]);
  throw badParameter("mesh", "'mesh' must be a file's bytes, a Blob, arrays with 'positions', or a stored mesh's hash. "
    + "Read a path or fetch a URL first, and await it.");
}

function readSideFiles(files: SideFiles): [string, Blob][] {
  if (isBytes(files)) throw badParameter("files", "'files' must be a list of Files or an object, even for one file.");
  const isList = Symbol.iterator in Object(files);
  const named = isList ? Array.from(files as Iterable<File>, (file) => [file?.name, file] as const) : Object.entries(files);
  return named.map(([name, content]) => {
    if (!name || !isBytes(content)) {
      throw badParameter("files", "A side file needs a name and bytes. Give a list of Files, or an object from names to bytes.");
    }
    // A form escapes these characters, and the server hashes the name as it arrives.
    return [name.replace(/.*[/\\]/s, "").replace(/["\r\n]/g, encodeURIComponent), toBlob(content)];
  });
}

async function sha256(blob: Blob): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** What is broken: a stored mesh's hash, a file with its side files, or the side files of a box. */
export class Source {
  readonly stored: string | undefined;
  readonly file: Blob | undefined;
  readonly sideFiles: [string, Blob][];

  constructor(mesh: Mesh | undefined, files: SideFiles = []) {
    this.sideFiles = readSideFiles(files);
    if (typeof mesh === "string" && /^[0-9a-f]{64}$/.test(mesh)) this.stored = mesh;
    else if (mesh !== undefined) this.file = readMesh(mesh);
    if (this.stored && this.sideFiles.length) {
      throw badParameter("files", "A stored mesh has its side files already. Leave out 'files'.");
    }
  }

  /** The same as the library's fr_files_hash. Node 18 cannot hash, nor can a page that is neither HTTPS nor on localhost. */
  async hash(): Promise<string | undefined> {
    if (!this.file || !globalThis.crypto?.subtle) return this.stored;
    const hash = await sha256(this.file);
    if (!this.sideFiles.length) return hash;
    const entries = await Promise.all(this.sideFiles.map(async ([name, content]) => `${name}\0${await sha256(content)}\0`));
    return sha256(new Blob([`\0${hash}\0`, ...entries.sort()]));
  }

  form(): FormData {
    const form = new FormData();
    if (this.file) form.append("mesh", this.file, "mesh");
    if (this.stored) form.append("mesh", this.stored);
    for (const [name, content] of this.sideFiles) form.append("file", content, name);
    return form;
  }
}
