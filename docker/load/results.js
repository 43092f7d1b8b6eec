// What a reply must hold.

import { check } from "k6";
import { sha256 } from "k6/crypto";
import { b64decode, b64encode } from "k6/encoding";

const GLB_MAGIC = 0x46546c67;
const JSON_START = 20;

/** k6 has no TextDecoder, and this is far quicker than a loop over the bytes. */
function decodeText(buffer) {
  return b64decode(b64encode(buffer), "std", "s");
}

/** The document of a GLB whose chunks fill the body exactly, or null. */
function readGlb({ status, body }) {
  if (status !== 200 || body.byteLength < JSON_START) return null;
  const view = new DataView(body);
  const word = (offset) => view.getUint32(offset, true);
  const jsonEnd = JSON_START + word(12);
  const whole = word(0) === GLB_MAGIC && word(8) === body.byteLength && jsonEnd + 8 <= body.byteLength;
  if (!whole || jsonEnd + 8 + word(jsonEnd) !== body.byteLength) return null;
  return JSON.parse(decodeText(body.slice(JSON_START, jsonEnd)));
}

export function keyOf(reply) {
  return (reply.headers.Etag || "").replaceAll('"', "");
}

export function fingerprint(reply) {
  return reply.status === 200 ? `${keyOf(reply)} ${sha256(reply.body, "hex")}` : null;
}

export function checkFragments(reply, mesh, recipe) {
  const document = readGlb(reply);
  if (!check(document, { "a whole GLB": Boolean })) return;
  const report = document.extras.fracture;
  const fragments = document.nodes.filter((node) => /^fragment_\d+$/.test(node.name));
  const volume = fragments.reduce((sum, node) => sum + node.extras.volume, 0);
  check(reply, {
    "the fragments asked for": () => fragments.length === recipe.count && report.fragments === recipe.count,
    "the mesh's volume": () => Math.abs(volume / mesh.volume - 1) < 1e-4,
    "this request's result": () => report.key === keyOf(reply) && report.params.seed === recipe.seed,
  });
}

export function checkSameBytes(reply, expected) {
  check(reply, { "equal bytes for an equal key": () => expected !== null && fingerprint(reply) === expected });
}

export function checkCache(reply, expected) {
  check(reply, { [`a cache ${expected}`]: () => reply.headers["X-Cache"] === expected });
}

export function checkRefusal(reply) {
  const problem = JSON.parse(typeof reply.body === "string" ? reply.body : decodeText(reply.body));
  check(reply, {
    "a refusal names the queue": () => problem.code === "queue_full",
    "a refusal says when to return": () => Number(reply.headers["Retry-After"]) > 0,
  });
}
