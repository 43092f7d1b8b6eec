export { Client, type ClientOptions, type JobOptions } from "./client.js";
export { FractureError } from "./error.js";
export type { Job, WaitOptions } from "./job.js";
export type { Bytes, Mesh, SideFiles } from "./mesh.js";
export type { Result } from "./result.js";
export type { components, operations, paths } from "./schema.js";
export type { CallOptions } from "./transport.js";
export type * from "./types.js";
export type { JobRequest } from "./request.js";
