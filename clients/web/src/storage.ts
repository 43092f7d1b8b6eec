/** The user's files, kept in the browser so that they outlast the page. */
import type { Model } from "./model";

type Kept = Pick<Model, "id" | "mesh" | "sideFiles">;

/** A `File` that Firefox has stored can become unreadable while the page holds it, so its bytes are stored instead. */
interface Packed {
  name: string;
  bytes: ArrayBuffer;
}

const STORE = "models";
const MOST_MODELS = 10;

const pack = async (file: File): Promise<Packed> => ({ name: file.name, bytes: await file.arrayBuffer() });
const unpack = ({ name, bytes }: Packed): File => new File([bytes], name);

async function transact<Answer>(work: (store: IDBObjectStore) => IDBRequest<Answer>): Promise<Answer> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("fracture-playground");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "id" }).createIndex("used", "used");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  return new Promise<Answer>((resolve, reject) => {
    const transaction = database.transaction(STORE, "readwrite");
    const request = work(transaction.objectStore(STORE));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
}

/** The models that were used longest ago make room. */
export async function keepFiles({ id, mesh, sideFiles = [] }: Kept): Promise<void> {
  const packed = { mesh: mesh && (await pack(mesh)), sideFiles: await Promise.all(sideFiles.map(pack)) };
  await transact((store) => {
    store.put({ id, ...packed, used: Date.now() });
    const ids = store.index("used").getAllKeys();
    ids.onsuccess = () => ids.result.slice(0, -MOST_MODELS).forEach((old) => store.delete(old));
    return ids;
  });
}

export async function keptFiles(id: string): Promise<Kept | undefined> {
  const packed = await transact<{ mesh?: Packed; sideFiles: Packed[] } | undefined>((store) => store.get(id));
  return packed && { id, mesh: packed.mesh && unpack(packed.mesh), sideFiles: packed.sideFiles.map(unpack) };
}
