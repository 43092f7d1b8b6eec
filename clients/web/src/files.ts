/** The user's files. Each is named by its path from where it was picked or dropped. */

const MOST_FILES = 4000;
const MOST_BYTES = 2 ** 30;
export const MESH_ENDINGS = [".glb", ".gltf", ".fbx", ".obj", ".ply", ".stl"];

export function baseName(path: string): string {
  return path.replace(/.*\//s, "");
}

export function endsIn(file: File, endings: string[]): boolean {
  return endings.some((ending) => file.name.toLowerCase().endsWith(ending));
}

async function collect(entry: FileSystemEntry, files: File[]): Promise<void> {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
    if (files.push(new File([file], entry.fullPath.slice(1))) > MOST_FILES) throw new Error(`Drop at most ${MOST_FILES} files.`);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return;
    for (const child of batch) await collect(child, files);
  }
}

/** Looks into folders, where textures often are. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const files = entries.length ? [] : [...transfer.files];
  for (const entry of entries) await collect(entry, files);
  return files;
}

/** A browser refuses to read a file that has changed on disk, so the page works on copies. `folder` is cut from their names. */
export async function copiesOf(files: File[], folder = ""): Promise<File[]> {
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) throw new Error("These files hold more than 1 GiB.");
  return Promise.all(files.map(async (file) => {
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} has changed or cannot be read. Open it again.`);
    });
    return new File([bytes], file.name.slice(folder.length));
  }));
}

/** The deepest folder that holds them all, with its slash. */
export function commonFolder(files: File[]): string {
  let folder = files[0].name.replace(/[^/]*$/, "");
  while (!files.every((file) => file.name.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}
