/** Rapier, which is larger than all the rest of the page, and so a file of its own. */
import type * as Module from "@dimforge/rapier3d-compat";

export type Rapier = typeof Module;

let loading: Promise<Rapier> | undefined;
let failures = 0;

async function start(): Promise<Rapier> {
  // A browser remembers that a module failed, so another attempt needs another address.
  const address = new URL(failures ? `rapier.js?attempt=${failures}` : "rapier.js", import.meta.url);
  const rapier = (await import(address.href)) as Rapier;
  await rapier.init();
  return rapier;
}

export function loadEngine(): Promise<Rapier> {
  return (loading ??= start().catch((error: Error) => {
    loading = undefined;
    failures++;
    throw new Error(`The physics engine did not load. ${error.message}`);
  }));
}
