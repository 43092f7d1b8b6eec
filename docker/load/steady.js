// The scenarios within the daemon's capacity: cold jobs, cache hits and an asset build.

import execution from "k6/execution";
import { Counter, Trend } from "k6/metrics";

import { checkCache, checkFragments, checkSameBytes, fingerprint, keyOf } from "./results.js";
import { fracture, get, runJob } from "./service.js";

const latency = new Trend("latency_ms");
const finished = new Counter("finished");

// Their number is prime to EDITED_EVERY, so that each asset has its turn to be edited.
const ASSETS = [
  { mesh: "frame", recipe: { count: 12, physics: true } },
  { mesh: "frame", recipe: { count: 30, animate: "explode" } },
  { mesh: "frame", recipe: { count: 200, relax: 3 } },
  { mesh: "tyre", recipe: { count: 50 } },
  { mesh: "tyre", recipe: { count: 80, pattern: "impact", center: "1,0,0" } },
  { mesh: "arch", recipe: { count: 40, stretch: "1,4,1" } },
  { mesh: "arch", recipe: { count: 100, physics: true, bonds: true } },
];
const EDITED_EVERY = 4;

/** Computes each asset once. The run's `name` is part of every key, so an earlier run's results are never hits. */
export function buildAssets(meshes, name) {
  return ASSETS.map((asset) => {
    const recipe = { ...asset.recipe, name, seed: 0 };
    const reply = fracture(meshes[asset.mesh], recipe);
    checkFragments(reply, meshes[asset.mesh], recipe);
    return { mesh: asset.mesh, recipe, fingerprint: fingerprint(reply) };
  });
}

function timed(action) {
  const start = Date.now();
  const reply = action();
  latency.add(Date.now() - start);
  return reply;
}

export function cold({ meshes, name }) {
  const turn = execution.scenario.iterationInTest;
  const recipe = { count: 50, name: `${name}_cold`, seed: turn };
  const reply = timed(() => fracture(meshes.tyre, recipe));
  checkCache(reply, "miss");
  checkFragments(reply, meshes.tyre, recipe);
  if (turn % 10 === 0) {
    const again = fracture(meshes.tyre, recipe, { "Cache-Control": "no-cache" });
    checkCache(again, "miss");
    checkSameBytes(again, fingerprint(reply));
  }
  finished.add(1);
}

export function hits({ meshes, assets }) {
  const asset = assets[execution.scenario.iterationInTest % assets.length];
  const reply = timed(() => fracture(meshes[asset.mesh], asset.recipe));
  checkCache(reply, "hit");
  checkSameBytes(reply, asset.fingerprint);
  finished.add(1);
}

/** One asset of an incremental build, through the routes for jobs. */
export function build({ meshes, assets }) {
  const turn = execution.scenario.iterationInTest;
  const asset = assets[turn % assets.length];
  const edited = turn % EDITED_EVERY === 0;
  const recipe = edited ? { ...asset.recipe, seed: turn + 1 } : asset.recipe;
  const reply = timed(() => runJob(meshes[asset.mesh], recipe));
  if (edited) {
    checkFragments(reply, meshes[asset.mesh], recipe);
    checkSameBytes(get(`/v1/results/${keyOf(reply)}`, "binary"), fingerprint(reply));
  } else {
    checkSameBytes(reply, asset.fingerprint);
  }
  finished.add(1);
}
