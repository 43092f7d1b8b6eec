/** A fracture that runs on the server while the caller does something else. */
import { FractureError } from "./error.js";
import { Result } from "./result.js";
import { sleep, type CallOptions, type Transport } from "./transport.js";
import type { JobState, JobStatus, Report } from "./types.js";

export interface WaitOptions extends CallOptions {
  /** Is called at the start, a few times a second, and at the end. `share` runs from 0 to 1. */
  onProgress?: (share: number, status: JobStatus) => void;
}

const LONGEST_HOLD_SECONDS = 20;
const PROGRESS_HOLD_SECONDS = 0.25;
/** A server may answer without holding, and must not then be asked in a tight loop. */
const SHORTEST_POLL_MS = 100;

/** The properties tell what the server last said. Only the methods ask it again. */
export class Job {
  readonly #transport: Transport;

  constructor(transport: Transport, public state: JobState) {
    this.#transport = transport;
  }

  get id(): string {
    return this.state.id;
  }

  get status(): JobStatus {
    return this.state.status;
  }

  /** From 0 to 1. */
  get progress(): number {
    return this.state.progress;
  }

  get done(): boolean {
    return this.status !== "queued" && this.status !== "running";
  }

  /** After success, the report without its long lists. */
  get report(): Report | undefined {
    return this.state.report;
  }

  /** Why the job ended without a result. */
  get error(): FractureError | undefined {
    if (this.status !== "cancelled") return this.state.error && new FractureError(this.state.error);
    return new FractureError({ code: "job_cancelled", detail: "The job was cancelled, so it has no result.", status: 409 });
  }

  refresh({ signal }: CallOptions = {}): Promise<this> {
    return this.ask("get", signal);
  }

  /** Stops the job, unless it has ended. */
  cancel({ signal }: CallOptions = {}): Promise<this> {
    return this.ask("delete", signal);
  }

  /** Resolves once the job has succeeded, or rejects with its `error`. If `signal` aborts, the job goes on. */
  async wait({ signal, onProgress }: WaitOptions = {}): Promise<this> {
    for (let asked = -Infinity; ; ) {
      signal?.throwIfAborted();
      onProgress?.(this.progress, this.status);
      if (this.done) break;
      const early = asked + SHORTEST_POLL_MS - performance.now();
      if (early > 0) await sleep(early, signal);
      asked = performance.now();
      await this.ask("get", signal, onProgress ? PROGRESS_HOLD_SECONDS : LONGEST_HOLD_SECONDS);
    }
    if (this.error) throw this.error;
    return this;
  }

  /** Waits, then downloads the result. */
  async result(options: WaitOptions = {}): Promise<Result> {
    await this.wait(options);
    const reply = await this.#transport.download("/v1/jobs/{id}/result", this.id, options.signal);
    return new Result(reply, this.state.cached, this.report);
  }

  private async ask(method: "get" | "delete", signal?: AbortSignal, wait?: number): Promise<this> {
    const state = await this.#transport.json(method, "/v1/jobs/{id}", "id", { id: this.id, query: { wait }, signal });
    // The answer to an earlier question may arrive after that which told of the end.
    if (!this.done) this.state = state;
    return this;
  }
}
