/** HTTP: the token, retries, and errors as exceptions. */
import { badParameter, FractureError } from "./error.js";
import type { paths } from "./schema.js";

export interface CallOptions {
  /** Makes the call reject with the signal's reason. */
  signal?: AbortSignal;
}

interface Call extends CallOptions {
  /** What stands for the `{name}` in the route. */
  id?: string;
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string>;
  body?: string | FormData;
  retries?: number;
  /** How long after `signal` aborts an answer is still awaited. */
  graceMs?: number;
}

type Method = "get" | "post" | "delete";
type Answer<Operation> = Operation extends { responses: { 200: { content: { "application/json": infer Body } } } } ? Body : never;

const RETRIED_STATUSES = [429, 503];
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
const LOOPBACK_HOST = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost\.?)$/;

export function decode(bytes: ArrayBuffer | Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, milliseconds);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** A response whose body has arrived whole. */
export class Reply {
  constructor(readonly response: Response, readonly body: ArrayBuffer) {}

  /** The body, if it is a JSON object with that member. */
  json<Body>(member: keyof Body): Body | undefined {
    try {
      const document = JSON.parse(decode(this.body));
      return member in document ? document : undefined;
    } catch {
      return undefined;
    }
  }

  foreign(): FractureError {
    return this.failure("bad_reply", "The answer is not Fracture's. Check the server's URL.");
  }

  error(): FractureError {
    const { status, type } = this.response;
    if (type === "opaqueredirect" || status < 400) {
      return this.failure("redirected", "The server redirects, and the client follows no redirect. Use the final URL.");
    }
    const { code, detail, parameter } = this.json<FractureError>("code") ?? {};
    if (typeof code === "string" && detail) return new FractureError({ code, detail, parameter, status });
    return this.failure("http_error", `The server answered with status ${status}.`);
  }

  private failure(code: string, detail: string): FractureError {
    const start = this.body.byteLength ? ` It begins ${JSON.stringify(decode(this.body.slice(0, 100)))}.` : "";
    return new FractureError({ code, detail: detail + start, status: this.response.status || undefined });
  }
}

function baseUrl(text: string | URL): URL {
  const url = URL.canParse(text, globalThis.location?.href) ? new URL(text, globalThis.location?.href) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash || url.username || url.password) {
    throw badParameter("url", "The server's URL must look like http://HOST:PORT or https://HOST/PATH, without a query or a password.");
  }
  url.pathname = url.pathname.replace(/\/*$/, "/");
  return url;
}

/** `Retry-After` holds seconds or a date. Clients that are refused together come back apart. */
function pauseMs(response: Response, attempt: number): number {
  const asked = response.headers.get("Retry-After") ?? "";
  const askedMs = /^\d+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now() || 0;
  return Math.min(Math.max(askedMs, FIRST_PAUSE_MS * 2 ** attempt), LONGEST_PAUSE_MS) * (1 + Math.random() / 4);
}

export class Transport {
  readonly url: URL;
  // Hidden, so that logging a client or a job does not print the token.
  readonly #authorization: Record<string, string>;

  constructor(url: string | URL, token: string, private readonly retries: number, private readonly send: typeof fetch) {
    if (!/^[ -~]*$/.test(token)) throw badParameter("token", "The token must be one line of printable ASCII.");
    this.url = baseUrl(url);
    this.#authorization = token ? { Authorization: `Bearer ${token}` } : {};
  }

  async request(method: Method, route: keyof paths, call: Call = {}): Promise<Reply> {
    const url = new URL("." + route.replace(/\{\w+\}/, encodeURIComponent(call.id ?? "")), this.url);
    for (const [name, value] of Object.entries(call.query ?? {})) if (value !== undefined) url.searchParams.set(name, String(value));
    for (let attempt = 0; ; attempt++) {
      const reply = await this.exchange(method, url, call);
      if (reply.response.ok) return reply;
      if (!(RETRIED_STATUSES.includes(reply.response.status) && attempt < (call.retries ?? this.retries))) throw reply.error();
      await sleep(pauseMs(reply.response, attempt), call.signal);
    }
  }

  /** The answer has the type that the API's description gives it. One without `member` is another server's. */
  async json<M extends Method, Route extends keyof paths>(
    method: M, route: Route, member: keyof Answer<paths[Route][M]>, call?: Call,
  ): Promise<Answer<paths[Route][M]>> {
    const reply = await this.request(method, route, call);
    const document = reply.json(member);
    if (!document) throw reply.foreign();
    return document;
  }

  /** On loopback, compressing takes longer than sending. A page cannot set Accept-Encoding, but a range is sent plain. */
  download(route: keyof paths, id: string, signal?: AbortSignal): Promise<Reply> {
    return this.request("get", route, { id, signal, headers: LOOPBACK_HOST.test(this.url.hostname) ? { Range: "bytes=0-" } : {} });
  }

  private async exchange(method: Method, url: URL, { signal, body, headers, graceMs = 0 }: Call): Promise<Reply> {
    signal?.throwIfAborted();
    const patience = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const giveUp = () => (timer = setTimeout(() => patience.abort(), graceMs));
    signal?.addEventListener("abort", giveUp);
    try {
      const type: HeadersInit = typeof body === "string" ? { "Content-Type": "application/json" } : {};
      // A browser's fetch refuses to be called as a method.
      const response = await this.send.call(undefined, url, {
        method: method.toUpperCase(),
        headers: { ...this.#authorization, ...type, ...headers },
        body,
        redirect: "manual",
        signal: patience.signal,
      });
      return new Reply(response, await response.arrayBuffer());
    } catch (cause) {
      signal?.throwIfAborted();
      const origin = globalThis.location?.origin ?? url.origin;
      const cors = origin === url.origin ? "" : `, with --cors-origin ${origin}`;
      const detail = `No whole answer came from ${this.url}. Check that fractured runs there${cors}.`;
      throw new FractureError({ code: "connection_failed", detail }, { cause });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    }
  }
}
