// A user of the packed package. It is type-checked, and never run.
import { Client, FractureError, type Fragments, type JobRequest, type paths } from "fracture-client";

const client = new Client({ url: new URL("https://example.com/fracture"), token: "secret" });
const wall = { box: [4, 2.5, 0.3], preset: "brick", layout: "bodies", levels: [{ count: 3 }] } as const satisfies JobRequest;

export async function use(mesh: File, files: FileList, center: Float32Array): Promise<unknown[]> {
  const result = await client.fracture(wall, { signal: AbortSignal.timeout(1000), onProgress: (share) => share.toFixed() });
  await client.submit({ mesh, files, center, parts: [{ select: "node:door", whole: true, density: 600 }] });
  await client.upload({ positions: center, indices: [[0, 1, 2]] });
  const area: number | undefined = result.report.bonds?.[0].area;
  const pivot: number[] | undefined = result.report.pieces?.[0].pivot;
  const { fragments }: Fragments = JSON.parse(new TextDecoder().decode(result.bytes));
  const material: string = fragments[0].groups[0].material;
  const route: keyof paths = "/v1/jobs/{id}";

  // @ts-expect-error There is no such parameter.
  await client.fracture({ mesh, cuont: 3 });
  // @ts-expect-error There is no such preset.
  await client.fracture({ mesh, preset: "cheese" });
  // @ts-expect-error A vector holds numbers.
  await client.fracture({ mesh, center: ["0", "0", "0"] });
  // @ts-expect-error A level takes only the pattern's parameters.
  await client.fracture({ mesh, levels: [{ format: "glb" }] });
  // @ts-expect-error A rule needs its selector.
  await client.fracture({ mesh, parts: [{ count: 3 }] });
  // @ts-expect-error There is no such status.
  client.jobs({ status: "sleeping" });

  return [area, pivot, material, route, new Blob([result.buffer])];
}

export const blame = (error: unknown): string | undefined => (error instanceof FractureError ? error.parameter : undefined);
