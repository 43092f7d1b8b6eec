/** A finished fracture. */
import type { components } from "./schema.js";
import { decode, type Reply } from "./transport.js";
import type { Format, Report, Warning } from "./types.js";

const FORMATS: Record<string, Format | undefined> = {
  "model/gltf+json": "gltf",
  "model/gltf-binary": "glb",
  "application/json": "json",
  "model/obj": "obj",
  "model/vnd.usdz+zip": "usdz",
  "application/zip": "zip",
} satisfies Record<keyof components["responses"]["Result"]["content"], Format>;
const GLB_JSON_SIZE_OFFSET = 12;
const GLB_JSON_OFFSET = 20;
const REPORT_COMMENT = new TextEncoder().encode("# fracture ");
const NEWLINE = 10;

export class Result {
  /** The file, as loaders and Blobs take it. */
  readonly buffer: ArrayBuffer;
  readonly format: Format;
  /** Equal keys mean equal bytes. */
  readonly key: string;
  /** Whether the result was there already. */
  readonly cached: boolean;
  #report: Report | undefined;
  readonly #summary: Report | undefined;

  constructor(reply: Reply, cached: boolean, summary?: Report) {
    const { headers } = reply.response;
    const key = headers.get("ETag")?.match(/[0-9a-f]{64}/)?.[0];
    const format = FORMATS[headers.get("Content-Type")?.split(";")[0] ?? ""];
    if (!key || !format) throw reply.foreign();
    this.buffer = reply.body;
    this.format = format;
    this.key = key;
    this.cached = cached;
    this.#summary = summary;
  }

  /** The same memory, as `writeFile` takes it. */
  get bytes(): Uint8Array {
    return new Uint8Array(this.buffer);
  }

  /** The report inside the file, parsed on first use. */
  get report(): Report {
    return (this.#report ??= this.readReport());
  }

  /** The report, which may lack its long lists. A job's result has it without parsing the file. */
  get summary(): Report {
    return this.#summary ?? this.report;
  }

  get warnings(): Warning[] {
    return this.summary.warnings;
  }

  private readReport(): Report {
    const { bytes, format } = this;
    if (format === "json") return JSON.parse(decode(bytes)).fracture;
    if (format === "gltf") return JSON.parse(decode(bytes)).extras.fracture;
    if (format === "glb") {
      const size = new DataView(this.buffer).getUint32(GLB_JSON_SIZE_OFFSET, true);
      return JSON.parse(decode(new Uint8Array(this.buffer, GLB_JSON_OFFSET, size))).extras.fracture;
    }
    // The others have it in a comment, and the archives are not compressed.
    const start = bytes.findIndex((_, at) => REPORT_COMMENT.every((byte, index) => bytes[at + index] === byte));
    return JSON.parse(decode(bytes.subarray(start + REPORT_COMMENT.length, bytes.indexOf(NEWLINE, start))));
  }
}
