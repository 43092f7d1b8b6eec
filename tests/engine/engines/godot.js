// Godot imports the file itself, in godot.gd. FRACTURE_TEST_GODOT names the program.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { URL, fileURLToPath } from "node:url";

import { FLOOR_HALF_SIZE, STEPS_PER_SECOND, floorCentre } from "../motion.js";

const PROGRAM = env.FRACTURE_TEST_GODOT ?? "godot";
const SCRIPT = fileURLToPath(new URL("godot.gd", import.meta.url));
const PATIENCE_MS = 120000;

// Returns what Godot made of each body, and the poses. An error or a warning in its log is a failure.
export function run(result, { gravity, floor, seconds, hasMargin = true }) {
  const project = mkdtempSync(join(tmpdir(), "fracture-godot-"));
  const slab = floor === null ? {} : { floor: floorCentre(floor), floor_half_size: FLOOR_HALF_SIZE };
  const settings = ['3d/physics_engine="Jolt Physics"', `3d/default_gravity=${gravity}`];
  if (!hasMargin) settings.push("jolt_physics_3d/collisions/collision_margin_fraction=0.0");
  try {
    writeFileSync(join(project, "project.godot"), ["[physics]", ...settings, ""].join("\n"));
    writeFileSync(join(project, "result.glb"), result.bytes);
    writeFileSync(join(project, "job.json"), JSON.stringify({ seconds, ...slab }));
    const flags = ["--headless", "--fixed-fps", `${STEPS_PER_SECOND}`, "--path", project, "--script", SCRIPT];
    const options = { encoding: "utf8", timeout: PATIENCE_MS, env: { PATH: env.PATH, HOME: project } };
    const { error, status, stderr } = spawnSync(PROGRAM, flags, options);
    assert.ok(status === 0 && !/ERROR|WARNING/.test(stderr), `Godot: ${stderr || error}`);
    return JSON.parse(readFileSync(join(project, "answer.json"), "utf8"));
  } finally {
    rmSync(project, { recursive: true });
  }
}

export const simulate = (result, world) => run(result, world).history;
