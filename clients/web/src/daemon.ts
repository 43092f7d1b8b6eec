/** The daemon that serves the page. Its URL is relative, so the page also works under a proxy's prefix. */
import { Client, FractureError } from "fracture-client";
import { fetchWithToken } from "./token";

export const daemon = new Client({ url: ".", retries: 3, fetch: fetchWithToken });

const GATEWAY_STATUSES = [502, 503, 504];
const POLL_MS = 1500;

/** Whether the daemon, or a proxy before it, failed in a way that waiting may mend. */
export function isOutage(error: unknown): boolean {
  return error instanceof FractureError && (error.code === "connection_failed" || GATEWAY_STATUSES.includes(error.status ?? 0));
}

/** Whether the daemon has judged the files or the recipe, and found fault with them. */
export function isRefusal(error: unknown): error is FractureError {
  return error instanceof FractureError && [400, 413, 415, 422].includes(error.status ?? 0);
}

/** Calls `then` once the daemon answers again, unless `signal` aborts first. */
export function whenBack(signal: AbortSignal, then: () => void): void {
  setTimeout(() => daemon.ready({ signal }).then(then, () => signal.aborted || whenBack(signal, then)), POLL_MS);
}
