/** Says why a placed impact has changed nothing. */
import type { Result } from "fracture-client";

const GLB_JSON_LENGTH_AT = 12;
const GLB_JSON_AT = 20;

/** What follows a GLB's JSON: the meshes and the animation, without the parameters. */
function binaryOf({ buffer }: Result): Uint8Array {
  return new Uint8Array(buffer, GLB_JSON_AT + new DataView(buffer).getUint32(GLB_JSON_LENGTH_AT, true));
}

export function whyIdle(before: Result, after: Result): string | undefined {
  const { warnings, params } = after.summary;
  const unused = warnings.find(({ code }) => code === "center_unused");
  if (unused) return unused.detail;
  const [old, bytes] = [before, after].map(binaryOf);
  if (old.length !== bytes.length || old.some((byte, i) => byte !== bytes[i])) return undefined;
  return `The impact changes nothing here with the pattern '${params.pattern}'. Try another place, or the pattern 'hit'.`;
}
