/** The daemon's routes. URLs are relative, so the page also works under a proxy's prefix. */
import { askForToken, storedToken } from "./token";

export type Value = string | number | boolean | Value[] | { [name: string]: Value };
export type Values = Record<string, Value>;

export interface Schema {
  type?: string;
  description?: string;
  default?: Value;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  oneOf?: Schema[];
  "x-shapes-solid"?: boolean;
  "x-patterns"?: string[];
  "x-side-file"?: boolean;
  "x-implied-by"?: Condition;
  "x-rules"?: { when: Condition[] }[];
}

export interface Condition {
  parameter: string;
  is: string;
  values?: string[];
}

export interface Preset {
  name: string;
  description: string;
  values: { parameter: string; value: Value; when?: string }[];
}

export interface Summary {
  params: Values;
  fragments: number;
  source: { triangles: number; repairs: { code: string; count: number }[] };
  warnings: { code: string; detail: string }[];
}

interface Problem {
  detail: string;
  code?: string;
  parameter?: string;
}

interface Job {
  id: string;
  status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  progress: number;
  report: Summary;
  error?: Problem;
}

export type Progress = (phase: string, share?: number) => void;

export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 250;
const MOST_RETRIES = 3;
const LOOPBACK_HOST = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost\.?)$/;

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function send(path: string, options: RequestInit): Promise<Response> {
  for (;;) {
    const token = storedToken();
    const headers = new Headers(options.headers);
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const reply = await fetch(path, { ...options, headers }).catch(() => {
      throw new Refusal({ detail: "The daemon does not answer. Check that it is running, then try again." });
    });
    if (reply.status !== 401 || (token === storedToken() && !(await askForToken()))) return reply;
  }
}

async function call(path: string, options: RequestInit = {}): Promise<Response> {
  let reply = await send(path, options);
  for (let retries = 0; reply.status === 429 && retries < MOST_RETRIES; retries++) {
    await sleep(1000 * (Number(reply.headers.get("Retry-After")) || 1));
    reply = await send(path, options);
  }
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => null);
  throw new Refusal(problem?.detail ? problem : { detail: `The server answered with status ${reply.status}.` });
}

export async function fetchParameters(): Promise<Record<string, Schema>> {
  return (await (await call("openapi.json")).json()).components.schemas.Parameters.properties;
}

export async function fetchPresets(): Promise<Preset[]> {
  return (await (await call("v1/presets")).json()).presets;
}

export async function fetchFile(path: string, name: string): Promise<File> {
  return new File([await (await call(path)).blob()], name);
}

export async function hasMesh(hash: string): Promise<boolean> {
  return (await send(`v1/meshes/${hash}`, { method: "HEAD" })).ok;
}

/** The first file is the mesh. Returns the hash that names them all. */
export async function uploadMesh(files: File[]): Promise<string> {
  const body = new FormData();
  files.forEach((file, index) => body.append(index ? "file" : "mesh", file));
  return (await (await call("v1/meshes", { method: "POST", body })).json()).sha256;
}

/** Runs a job, and cancels it in the daemon if `signal` aborts. */
export async function runJob(request: Values, signal: AbortSignal, progress: Progress) {
  signal.throwIfAborted();
  // This request is never aborted, since cancelling the job takes the id in its answer.
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  let job: Job = await (await call("v1/jobs", post)).json();
  const path = `v1/jobs/${job.id}`;
  for (let pause = FIRST_POLL_MS; job.status === "queued" || job.status === "running"; pause *= 1.5) {
    if (signal.aborted) {
      await call(path, { method: "DELETE" });
      break;
    }
    progress(job.status === "queued" ? "Waiting for a worker" : "Breaking", job.progress);
    await sleep(Math.min(pause, SLOWEST_POLL_MS));
    job = await (await call(path)).json();
  }
  signal.throwIfAborted();
  if (job.status !== "succeeded") throw new Refusal(job.error ?? { detail: "The job was cancelled in the daemon." });
  progress("Loading", 1);
  // On loopback, compressing takes longer than sending. A page cannot set Accept-Encoding, but a range is sent plain.
  const headers: HeadersInit = LOOPBACK_HOST.test(location.hostname) ? { Range: "bytes=0-" } : {};
  return { summary: job.report, bytes: await (await call(`${path}/result`, { signal, headers })).arrayBuffer() };
}
