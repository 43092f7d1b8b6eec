// Requests to the daemon. A recipe is a request's parameters.

/* global __ENV */

import http from "k6/http";

const TARGET = __ENV.FRACTURE_SERVER || "http://127.0.0.1:8080";
const AUTHORIZATION = __ENV.FRACTURE_TOKEN ? { Authorization: `Bearer ${__ENV.FRACTURE_TOKEN}` } : {};

/** The arguments of `http.request`. The tag keeps k6 from making a series of each URL. */
function describe(method, path, body, tag, responseType, headers = {}) {
  return [method, TARGET + path, body, { headers: { ...AUTHORIZATION, ...headers }, responseType, tags: { name: tag } }];
}

function query(recipe) {
  // With islands kept, each site gives exactly one fragment.
  return Object.entries({ format: "glb", islands: "keep", ...recipe })
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join("&");
}

function describeFracture(mesh, recipe, headers) {
  return describe("POST", `/v1/fracture?${query(recipe)}`, mesh.text, "fracture", "binary", headers);
}

export function get(path, responseType = "text") {
  return http.request(...describe("GET", path, null, "get", responseType));
}

export function fracture(mesh, recipe, headers) {
  return http.request(...describeFracture(mesh, recipe, headers));
}

export function fractureAtOnce(mesh, recipes) {
  return http.batch(recipes.map((recipe) => describeFracture(mesh, recipe)));
}

/** Makes a job, waits for it and downloads its result. Returns that reply, or else the first that is no success. */
export function runJob(mesh, recipe) {
  const created = http.request(...describe("POST", `/v1/jobs?${query(recipe)}`, mesh.text, "submit", "text"));
  if (created.status !== 200 && created.status !== 202) return created;
  const path = `/v1/jobs/${created.json("id")}`;
  const ended = created.status === 200 ? created : get(`${path}?wait=50`);
  return ended.status === 200 ? get(`${path}/result`, "binary") : ended;
}

/** The value of a metric without labels, or NaN. */
export function readMetric(name) {
  const found = new RegExp(`^fractured_${name} (\\d+)$`, "m").exec(get("/metrics").body || "");
  return found ? Number(found[1]) : NaN;
}
