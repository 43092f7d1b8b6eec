/** Short names for the schemas of api/openapi.yaml. */
import type { components } from "./schema.js";

type Schemas = components["schemas"];

export type Condition = Schemas["Condition"];
export type Format = NonNullable<JobParameters["format"]>;
export type Fragment = Schemas["Fragment"];
export type Fragments = Schemas["Fragments"];
export type JobParameters = Schemas["Parameters"];
export type JobState = Schemas["Job"];
export type JobStatus = Schemas["JobStatus"];
export type MeshArrays = Schemas["MeshArrays"];
export type MeshDescription = Schemas["Mesh"];
export type ParameterSchema = Schemas["ParameterSchema"];
export type Preset = Schemas["Presets"]["presets"][number];
export type Problem = Schemas["Problem"];
export type Report = Schemas["Report"];
export type Warning = Report["warnings"][number];
