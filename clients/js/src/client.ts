/** The server's routes as methods. */
import { badParameter, ignore } from "./error.js";
import { Job, type WaitOptions } from "./job.js";
import { Source, type Mesh, type SideFiles } from "./mesh.js";
import { prepareBody, type JobRequest } from "./request.js";
import { Result } from "./result.js";
import { decode, Transport, type CallOptions } from "./transport.js";
import type { JobStatus, MeshDescription, ParameterSchema, Preset } from "./types.js";

export interface ClientOptions {
  /** The server, perhaps with a path. By default FRACTURE_SERVER, or http://127.0.0.1:8080. A page may give a relative URL. */
  url?: string | URL;
  /** A bearer token. By default FRACTURE_TOKEN. */
  token?: string;
  /** How often to retry a 429 or 503. By default 6. */
  retries?: number;
  /** Sends each request, in place of the global `fetch`. */
  fetch?: typeof fetch;
}

export interface JobOptions extends CallOptions {
  /** Computes the result even if it is cached. */
  fresh?: boolean;
}

const DEFAULT_URL = "http://127.0.0.1:8080";
/** How long an aborted call still waits for its job's id, and then for the job to be cancelled. */
const GRACE_MS = 2000;

/** Leaves no job running that nobody waits for. The caller is told why the call ended, even if this fails too. */
async function abandon(job: Job, reason: unknown): Promise<never> {
  if (!job.done) await job.cancel({ signal: AbortSignal.timeout(GRACE_MS) }).catch(() => undefined);
  throw reason;
}

export class Client {
  readonly #transport: Transport;

  constructor(options: ClientOptions = {}) {
    if (typeof options === "string" || options instanceof URL) throw badParameter("url", "Give the URL as new Client({ url }).");
    const { url, token, retries = 6, fetch: send = (...request) => fetch(...request) } = options;
    const env = (globalThis as { process?: { env?: Record<string, string | undefined> } }).process?.env;
    this.#transport = new Transport(url ?? (env?.FRACTURE_SERVER || DEFAULT_URL), (token ?? env?.FRACTURE_TOKEN ?? "").trim(), retries, send);
  }

  /** The server's URL, which ends in a slash. */
  get url(): string {
    return this.#transport.url.href;
  }

  /** Breaks a `mesh` or a `box`, however long that takes. If `signal` aborts, the job is cancelled in the server. */
  async fracture(request: JobRequest, options: JobOptions & WaitOptions = {}): Promise<Result> {
    const job = await this.submit(request, options);
    return job.result(options).catch((error) => abandon(job, error));
  }

  /** Resolves as soon as the server has the job. The mesh is named by its hash, and sent only if the server lacks it. */
  async submit({ mesh, files, ...parameters }: JobRequest, { signal, fresh }: JobOptions = {}): Promise<Job> {
    const source = new Source(mesh, files);
    const body = prepareBody(parameters);
    const headers: Record<string, string> = fresh ? { "Cache-Control": "no-cache" } : {};
    const create = async (from: Source) => {
      const call = { body: body(from), headers, signal, graceMs: GRACE_MS };
      const job = new Job(this.#transport, await this.#transport.json("post", "/v1/jobs", "id", call));
      return signal?.aborted ? abandon(job, signal.reason) : job;
    };
    if (!source.file) return create(source);
    const byHash = async (hash?: string) => (hash ? create(new Source(hash)).catch(ignore("mesh_not_found")) : undefined);
    // Storing reads a mesh with the default repair, and may refuse one that suits these parameters. A full cache may drop it.
    return (await byHash(await source.hash()))
      ?? (await byHash((await this.store(source, signal).catch(ignore(422)))?.sha256))
      ?? create(source);
  }

  /** Stores a mesh unless the server has it, and describes it. The description's `sha256` can then stand for the mesh. */
  async upload(mesh: Mesh, files?: SideFiles, { signal }: CallOptions = {}): Promise<MeshDescription> {
    const source = new Source(mesh, files);
    const describe = (id: string) => this.#transport.json("get", "/v1/meshes/{sha256}", "sha256", { id, signal });
    if (source.stored) return describe(source.stored);
    const hash = await source.hash();
    return (hash && (await describe(hash).catch(ignore("mesh_not_found")))) || this.store(source, signal);
  }

  async job(id: string, { signal }: CallOptions = {}): Promise<Job> {
    return new Job(this.#transport, await this.#transport.json("get", "/v1/jobs/{id}", "id", { id, signal }));
  }

  /** The server's jobs, newest first. Pages are fetched as they are needed. */
  async *jobs({ status, pageSize, signal }: CallOptions & { status?: JobStatus; pageSize?: number } = {}): AsyncGenerator<Job> {
    let cursor: string | undefined;
    do {
      const page = await this.#transport.json("get", "/v1/jobs", "jobs", { query: { status, limit: pageSize, cursor }, signal });
      for (const state of page.jobs) yield new Job(this.#transport, state);
      cursor = page.next ?? undefined;
    } while (cursor);
  }

  /** A result from the cache. */
  async result(key: string, { signal }: CallOptions = {}): Promise<Result> {
    return new Result(await this.#transport.download("/v1/results/{key}", key, signal), true);
  }

  async presets({ signal }: CallOptions = {}): Promise<Preset[]> {
    return (await this.#transport.json("get", "/v1/presets", "presets", { signal })).presets;
  }

  /** Each parameter's JSON Schema, by name: its type, range, default and description. */
  async parameters({ signal }: CallOptions = {}): Promise<Record<string, ParameterSchema>> {
    return (await this.#transport.json("get", "/openapi.json", "components", { signal })).components.schemas.Parameters.properties;
  }

  /** Resolves if the server can take work, and otherwise rejects with the reason. It does not retry. */
  async ready({ signal }: CallOptions = {}): Promise<void> {
    await this.#transport.request("get", "/readyz", { signal, retries: 0 });
  }

  /** The server's metrics, as text for Prometheus. */
  async metrics({ signal }: CallOptions = {}): Promise<string> {
    return decode((await this.#transport.request("get", "/metrics", { signal })).body);
  }

  private store(source: Source, signal?: AbortSignal): Promise<MeshDescription> {
    return this.#transport.json("post", "/v1/meshes", "sha256", { body: source.form(), signal });
  }
}
