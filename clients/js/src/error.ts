import type { Problem } from "./types.js";

/** A refusal by the server or the client, or a failure to reach the server. */
export class FractureError extends Error {
  override readonly name = "FractureError";
  /** A stable name for programs to test. */
  readonly code: string;
  /** The cause and the cure, for people. It is also the `message`. */
  readonly detail: string;
  /** The parameter at fault, if one is. */
  readonly parameter: string | undefined;
  /** The HTTP status, if the error came from the server. */
  readonly status: number | undefined;

  constructor(problem: Pick<Problem, "code" | "detail"> & Partial<Problem>, options?: { cause?: unknown }) {
    super(problem.detail, options);
    this.code = problem.code;
    this.detail = problem.detail;
    this.parameter = problem.parameter;
    this.status = problem.status;
  }
}

export function badParameter(parameter: string, detail: string): FractureError {
  return new FractureError({ code: "bad_parameter", parameter, detail });
}

/** For `catch`: an error with that code or HTTP status becomes undefined, and any other is thrown again. */
export function ignore(cause: string | number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof FractureError && (error.code === cause || error.status === cause)) return undefined;
    throw error;
  };
}
