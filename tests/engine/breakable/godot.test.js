// Results of the real daemon go through the editor's import. story.gd and prop.gd hold the checks.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";
import { after, before, test } from "node:test";
import { URL } from "node:url";

import { startDaemon } from "../daemon.js";
import { createProject } from "./project.js";

const STORY = readFileSync(new URL("../../breakable/story.json", import.meta.url), "utf8");
const story = JSON.parse(STORY);
const slab = { ...story.common, box: [3, 2, 0.25], count: 30 };
const RECIPES = {
  "demo/props/wall.glb": { ...story.common, ...story.wall },
  "demo/props/barrel.glb": { ...story.common, ...story.barrel },
  "demo/props/pillar.glb": { ...story.common, ...story.pillar },
  "results/loose.glb": { ...slab, friction: 0.3, restitution: 0.2 },
  "results/doubled.glb": slab,
  "results/levels.glb": { ...slab, anchor: "bottom", levels: JSON.stringify([{ count: 4 }, { count: 3 }]) },
  "results/many.glb": { ...slab, box: [6, 4, 0.25], anchor: "bottom", count: 500 },
  "results/gap.gltf": { ...slab, format: "gltf", gap: 0.01 },
  "results/no_bonds.glb": { ...slab, bonds: false },
  "results/nodes.glb": { ...slab, layout: "nodes" },
};
const EXPORT = '[preset.0]\nname="Game"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\n'
  + 'include_filter=""\nexclude_filter=""\n[preset.0.options]\nbinary_format/architecture="x86_64"\n';

const project = createProject();
const model = (name) => readFileSync(join(env.FRACTURE_TEST_MODELS ?? "build", name));

function play(script, flags = [], cwd = project.folder) {
  return project.run([...flags, "--fixed-fps", "60", "--script", `res://tests/${script}`, "--", STORY], cwd);
}

before(async () => {
  const daemon = await startDaemon();
  try {
    for (const [path, { model: name, ...recipe }] of Object.entries(RECIPES)) {
      project.write(path, await daemon.fracture({ ...recipe, mesh: name && model(name) }));
    }
  } finally {
    await daemon.stop();
  }
  project.write("results/plain.gltf", model("barrel.gltf"));
  project.write("results/doubled.glb.import", '[remap]\nimporter="scene"\n[params]\nnodes/root_scale=2.0\n');
  project.write("export_presets.cfg", EXPORT);
  project.run(["--quiet", "--import"]);
});

after(() => project.remove());

test("the exported demo plays the story", () => {
  const pack = join(project.home, "game.pck");
  project.run(["--quiet", "--export-pack", "Game", pack]);
  assert.match(play("story.gd", ["--main-pack", pack], project.home), /^passed$/m);
});

test("a prop imports, breaks and reports as documented", () => {
  assert.match(play("prop.gd"), /^passed$/m);
});
