/** The user's files, kept in the browser so that they outlast the page. */
import type { Model } from "./model";

type Kept = Pick<Model, "id" | "mesh" | "sideFiles">;

const STORE = "models";
const MOST_MODELS = 10;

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
export async function keepFiles({ id, mesh, sideFiles }: Kept): Promise<void> {
  await transact((store) => {
    store.put({ id, mesh, sideFiles, used: Date.now() });
    const ids = store.index("used").getAllKeys();
    ids.onsuccess = () => ids.result.slice(0, -MOST_MODELS).forEach((old) => store.delete(old));
    return ids;
  });
}

export function keptFiles(id: string): Promise<Kept | undefined> {
  return transact((store) => store.get(id));
}
