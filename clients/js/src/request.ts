/** The body of a request for a job. */
import { isBytes, toBlob, type Bytes, type Mesh, type SideFiles, type Source } from "./mesh.js";
import type { JobParameters } from "./types.js";
import { toJson, type Loose } from "./values.js";

/** What to break, and how. Give `mesh` or `box`. */
export interface JobRequest extends Loose<Omit<JobParameters, "sites" | "points">> {
  mesh?: Mesh;
  /** The mesh's buffers, materials and images, and the files that parameters name. */
  files?: SideFiles;
  /** Your own sites, as a list or a file of points. Giving them selects the pattern `sites`. */
  sites?: Loose<JobParameters["sites"]> | Bytes;
  /** The corners of the line that sites gather along, as a list or a file of points. Giving them selects `curve`. */
  points?: Loose<JobParameters["points"]> | Bytes;
}

/** Copies the parameters at once, so the caller may change them. The body is JSON, or a form if it must carry a file. */
export function prepareBody(parameters: object): (source: Source) => string | FormData {
  const fields = Object.entries(parameters)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name, isBytes(value) ? toBlob(value) : toJson(name, value)] as const);
  return (source) => {
    if (!source.file && !source.sideFiles.length && fields.every(([, value]) => typeof value === "string")) {
      const members = source.stored ? [["mesh", `"${source.stored}"`], ...fields] : fields;
      return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(",")}}`;
    }
    const form = source.form();
    for (const [name, value] of fields) form.append(name, typeof value === "string" && value[0] === '"' ? JSON.parse(value) : value);
    return form;
  };
}
