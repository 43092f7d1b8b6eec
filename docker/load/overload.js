// Ten times the daemon's capacity. k6 fixes a rate before the run, so it is the job that is sized to the machine.

/* global console */

import { check, fail, sleep } from "k6";
import execution from "k6/execution";
import { Counter, Gauge, Rate, Trend } from "k6/metrics";

import { checkCache, checkFragments, checkRefusal } from "./results.js";
import { fracture, fractureAtOnce, get, readMetric, runJob } from "./service.js";

/** Jobs a second that the daemon can do at most, once the job is sized. */
export const CAPACITY = 10;
export const TRIAL_JOBS = 12;
const MOST_TRIALS = 8;

const capacity = new Gauge("capacity_per_second");
const sent = new Counter("sent");
const served = new Counter("served");
const refused = new Counter("refused");
const otherOutcomes = new Rate("neither_served_nor_refused");
const refusalLatency = new Trend("refusal_ms");
const healthLatency = new Trend("healthz_ms");
const memory = new Trend("resident_mib");

/** Relaxing makes a job slow without making its result large, which would load k6 more than the daemon. */
function slowRecipe(effort) {
  const relax = Math.min(100, Math.ceil(effort / 100));
  return { relax, count: Math.ceil(effort / relax) };
}

function measureCapacity(mesh, recipe) {
  const recipes = Array.from({ length: TRIAL_JOBS }, (_, seed) => ({ ...recipe, seed }));
  const start = Date.now();
  const replies = fractureAtOnce(mesh, recipes);
  const seconds = (Date.now() - start) / 1000;
  const failure = replies.find((reply) => reply.status !== 200);
  if (failure) fail(`A job that measures capacity got the status ${failure.status}.`);
  return TRIAL_JOBS / seconds;
}

/** A recipe of which the saturated daemon does a little under CAPACITY a second. */
export function sizeJob(mesh, name) {
  let effort = 200;
  for (let trial = 0; trial < MOST_TRIALS; trial++) {
    const recipe = slowRecipe(effort);
    const rate = measureCapacity(mesh, { ...recipe, name: `${name}_trial` });
    if (rate <= CAPACITY) {
      capacity.add(rate);
      return { ...recipe, name: `${name}_overload` };
    }
    effort *= (1.15 * rate) / CAPACITY;
  }
  return fail(`No job slowed the daemon to ${CAPACITY} a second.`);
}

/** Blocking calls and jobs take turns. A job that is accepted must be served. */
export function overload({ meshes, slowJob }) {
  const recipe = { ...slowJob, seed: execution.scenario.iterationInTest };
  sent.add(1);
  const reply = (recipe.seed % 2 ? runJob : fracture)(meshes.tyre, recipe);
  const wasRefused = reply.status === 429 && reply.request.method === "POST";
  otherOutcomes.add(reply.status !== 200 && !wasRefused);
  if (wasRefused) {
    refusalLatency.add(reply.timings.duration);
    checkRefusal(reply);
    refused.add(1);
  } else if (reply.status === 200) {
    checkFragments(reply, meshes.tyre, recipe);
    served.add(1);
  } else {
    console.error(`${reply.request.method} ${reply.url}: ${reply.status} ${reply.error}`);
  }
}

export function watch() {
  const reply = get("/healthz");
  check(reply, { "/healthz answers": () => reply.status === 200 });
  healthLatency.add(reply.timings.blocked + reply.timings.duration);
  const bytes = readMetric("resident_memory_bytes");
  if (check(bytes, { "memory is reported": () => bytes > 0 })) memory.add(bytes / 2 ** 20);
  sleep(0.1);
}

export function checkRecovery({ meshes, name }) {
  check(readMetric("queue_depth"), { "the queue drains": (depth) => depth === 0 });
  const recipe = { count: 20, name: `${name}_after`, seed: 0 };
  const reply = fracture(meshes.frame, recipe);
  checkCache(reply, "miss");
  checkFragments(reply, meshes.frame, recipe);
}
