// The load test: four scenarios, one after another, against the daemon at FRACTURE_SERVER.
// The daemon needs `--workers 2 --max-queue 32`. LOAD_SECONDS is the length of each scenario.

/* global __ENV */

import { check } from "k6";
import execution from "k6/execution";

import { generateMeshes } from "./meshes.js";
import { CAPACITY, TRIAL_JOBS, checkRecovery, overload, sizeJob, watch } from "./overload.js";
import { build, buildAssets, cold, hits } from "./steady.js";
import { summarize } from "./summary.js";

const SECONDS = Number(__ENV.LOAD_SECONDS || 12);
const OVERLOAD = 10 * CAPACITY;
const STEPS = { cold, hits, build, overload, watch };

function scenario(place, settings) {
  return { executor: "constant-vus", startTime: `${place * (SECONDS + 1)}s`, duration: `${SECONDS}s`, ...settings };
}

const atLeast = (perSecond) => [`count>=${perSecond * SECONDS}`];

// A trend without samples meets every upper limit, so each has a count beside it.
const thresholds = {
  "finished{scenario:cold}": atLeast(5),
  "latency_ms{scenario:cold}": ["med<500", "p(99)<2000"],
  "finished{scenario:hits}": atLeast(25),
  "latency_ms{scenario:hits}": ["med<100", "p(99)<1000"],
  "finished{scenario:build}": atLeast(5),
  "latency_ms{scenario:build}": ["med<500", "p(99)<4000"],
  capacity_per_second: [`value<=${CAPACITY}`],
  sent: atLeast(OVERLOAD),
  served: atLeast(CAPACITY / 5),
  refused: atLeast(OVERLOAD / 2),
  neither_served_nor_refused: ["rate==0"],
  refusal_ms: ["p(99)<1000"],
  healthz_ms: ["p(95)<100", "max<1000"],
  resident_mib: ["min>0", "max<128"],
  checks: ["rate==1"],
};

export const options = {
  scenarios: {
    cold: scenario(0, { vus: 4 }),
    hits: scenario(1, { vus: 4 }),
    build: scenario(2, { vus: 4 }),
    // A tenth more than is needed, since k6 drops a request that finds no client free.
    overload: scenario(3, {
      executor: "constant-arrival-rate",
      rate: OVERLOAD + OVERLOAD / 10,
      preAllocatedVUs: 250,
      gracefulStop: "2m",
    }),
    watch: scenario(3, { vus: 1 }),
  },
  thresholds,
  batchPerHost: TRIAL_JOBS,
  setupTimeout: "3m",
  summaryTrendStats: ["min", "med", "p(95)", "p(99)", "max"],
  systemTags: ["scenario", "name", "status", "check", "group"],
};

export function setup() {
  const name = `load_${Date.now()}`;
  const meshes = generateMeshes();
  return { name, meshes, assets: buildAssets(meshes, name), slowJob: sizeJob(meshes.tyre, name) };
}

/** k6 only logs an exception, such as that of a body which does not parse. Here it also fails the run. */
export default function step(data) {
  try {
    STEPS[execution.scenario.name](data);
  } catch (error) {
    check(error, { "no exception": () => false });
    throw error;
  }
}

export function teardown(data) {
  checkRecovery(data);
}

export function handleSummary(data) {
  return { stdout: summarize(data, Object.keys(thresholds)) };
}
