// `layout=bodies` in four engines, with the hulls as they are in the file. Each engine has its default tolerances, but
// for Godot's margin, which makes hulls with short edges bulge.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { startDaemon } from "./daemon.js";
import * as Godot from "./engines/godot.js";
import * as Jolt from "./engines/jolt.js";
import * as PhysX from "./engines/physx.js";
import * as Rapier from "./engines/rapier.js";
import { loadResult } from "./load.js";
import { NESTED_CUPS, TABLE } from "./models.js";
import { bounds, shifts } from "./motion.js";

const WEIGHTLESS = { gravity: 0, floor: null, seconds: 1 };
const SCENES = {
  "nested cups": { mesh: NESTED_CUPS, count: 4 },
  "a table": { mesh: TABLE, count: 12 },
  "extent": { box: "2,2,2", count: 30, extent: 0.8 },
  "merge_small": { box: "2,2,2", count: 30, merge_small: 0.5 },
  "concrete": { mesh: TABLE, preset: "concrete", count: 20, seed: 1 }, // Rapier misjudges a chip of some seeds.
  "levels": { mesh: NESTED_CUPS, count: 4, levels: '[{"count":4}]' },
};
const CONTROLS = ["nested cups", "extent"];

const largestShift = ({ bodies }, history) => Math.max(...shifts(bodies, bodies, history.at(-1)));

describe("layout=bodies", () => {
  let daemon;
  before(async () => {
    daemon = await startDaemon();
    await PhysX.start();
  });
  after(() => Promise.all([daemon.stop(), PhysX.stop()]));

  const cut = async (recipe) => loadResult(await daemon.fracture({ format: "glb", layout: "bodies", ...recipe }));

  for (const [engine, { simulate }] of Object.entries({ Godot, Jolt, PhysX, Rapier })) {
    const drift = async (result) => largestShift(result, await simulate(result, { ...WEIGHTLESS, hasMargin: false }));

    for (const [name, recipe] of Object.entries(SCENES)) {
      it(`rests without gravity in ${engine}: ${name}`, async () => {
        const result = await cut(recipe);
        assert.ok(result.bodies.every((body) => body.motion) && result.bodies.some((body) => body.hulls.length > 1));
        const moved = await drift(result);
        assert.ok(moved < 0.001, `a body moved by ${moved} of the model's size`);
      });
    }

    for (const name of CONTROLS) {
      it(`is needed in ${engine}, where one hull for each fragment pushes them apart: ${name}`, async () => {
        const moved = await drift(await cut({ ...SCENES[name], layout: "nodes", physics: true }));
        assert.ok(moved > 0.01, `the bodies moved by only ${moved} of the model's size`);
      });
    }

    it(`falls into a heap that settles on a floor in ${engine}`, async () => {
      const result = await cut({ mesh: TABLE, count: 20 });
      const { bodies } = result;
      const start = bounds(bodies);
      const floor = start.low[1] - 0.2;
      const history = await simulate(result, { gravity: 9.81, floor, seconds: 8 });
      const heap = bounds(bodies, history.at(-1));
      const lastSecond = Math.max(...shifts(bodies, history.at(-2), history.at(-1)));
      assert.ok(Math.abs(heap.low[1] - floor) < 0.03, `the heap starts ${heap.low[1] - floor} m above the floor`);
      assert.ok(heap.high[1] < start.high[1] - 0.3, "the table still stands");
      assert.ok(heap.diagonal < 3 * start.diagonal, `the heap is ${heap.diagonal} m wide`);
      assert.ok(lastSecond < 0.005, `a body still moves by ${lastSecond} of the model's size in a second`);
    });
  }

  for (const [name, recipe] of Object.entries(SCENES)) {
    it(`is only nudged by Godot's default margin: ${name}`, async () => {
      const result = await cut(recipe);
      const moved = largestShift(result, Godot.simulate(result, WEIGHTLESS));
      assert.ok(moved < 0.01, `a body moved by ${moved} of the model's size`);
    });
  }

  it("gives each body in Godot a visible mesh, all its shapes and its mass", async () => {
    const result = await cut({ mesh: TABLE, count: 12, anchor: "bottom" });
    const seen = Godot.run(result, WEIGHTLESS).bodies;
    assert.equal(seen.length, result.bodies.length);
    assert.equal(new Set(seen.map((body) => body.type)).size, 2);
    result.bodies.forEach(({ name, motion, hulls }, i) => {
      const { mass, ...body } = seen[i];
      assert.deepEqual(body, { name, type: motion ? "RigidBody3D" : "StaticBody3D", meshes: 1, shapes: hulls.length });
      if (motion) assert.ok(Math.abs(mass / motion.mass - 1) < 1e-5);
    });
  });
});
