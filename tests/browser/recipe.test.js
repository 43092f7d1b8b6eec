// The playground's recipe, without a browser, against the real daemon.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { env } from "node:process";
import { after, before, describe, it } from "node:test";
import { URL, fileURLToPath } from "node:url";
import { build } from "esbuild";
import { startDaemon } from "../engine/daemon.js";

const SOURCES = fileURLToPath(new URL("../../clients/web/src", import.meta.url));
const { outputFiles } = await build({
  stdin: { contents: 'export * from "./recipe"; export * from "./parse";', resolveDir: SOURCES },
  bundle: true, format: "esm", write: false,
});
const { Recipe, parse, snapped } = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);

const WALKS = Number(env.FRACTURE_TEST_WALKS ?? 24);
const STEPS = 30;
const WALL = [4, 2.5, 0.3];
const ON_WALL = [0.9, 0.4, 0.15];
/** The daemon checks a recipe before it looks for the mesh, so this tries one without breaking anything. */
const ABSENT_MESH = "0".repeat(64);
const LISTS = { points: [[-1, 0, 0], [1, 0.2, 0]], sites: [[0, 0, 0], [1, 0, 0]], planes: [[1, 0, 0, 0]], cutter: "a.obj", stencil: "a.png" };
const TYPED = {
  ...Object.fromEntries(Object.entries(LISTS).map(([name, list]) => [name, [list]])),
  count: [12, 20000], center: [ON_WALL], axis: [[0, 0, 1]], weights: [[0, 0.1]], divisions: [[2, 2, 1]], brick: [[1, 1, 1]],
  stretch: [[1, 2, 1], [1, 1, 1]], grain: ["auto", [1, 0, 0]], levels: [[{ count: 2 }]], unit: ["cm"],
};

describe("the playground's recipe", () => {
  let daemon, schemas, presets;

  const get = async (path) => (await fetch(daemon.url + path)).json();
  const post = async (values) => {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
    return fetch(`${daemon.url}v1/fracture`, request);
  };
  const recipeOf = (values, box) => {
    const recipe = Object.assign(new Recipe(JSON.parse(JSON.stringify(schemas))), { presets, box });
    recipe.replace(values);
    return recipe;
  };
  const choosePattern = (recipe, pattern) => {
    recipe.set("pattern", pattern);
    for (const [name, list] of Object.entries(LISTS)) if (schemas[name]["x-patterns"].includes(pattern)) recipe.set(name, list);
  };

  before(async () => {
    daemon = await startDaemon();
    schemas = (await get("openapi.json")).components.schemas.Parameters.properties;
    ({ presets } = await get("v1/presets"));
  });
  after(() => daemon?.stop());

  /** The parameters that take part in a rule or steer a preset. */
  function linked() {
    const inRules = Object.values(schemas).flatMap((schema) => (schema["x-rules"] ?? []).flatMap(({ when }) => when));
    const ofPatterns = Object.keys(schemas).filter((name) => schemas[name]["x-patterns"]);
    const names = new Set(["pattern", "center", "hole", ...ofPatterns, ...inRules.map(({ parameter }) => parameter)]);
    return [...names].filter((name) => name !== "box" && name !== "format");
  }

  function valuesOf(name, { enum: choices, type, default: usual }) {
    return [undefined, ...(choices ?? (type === "boolean" ? [true, false] : (TYPED[name] ?? [type === "integer" ? 5 : 0.25, usual])))];
  }

  it("is never refused for a conflict, whatever is changed and in whatever order", async () => {
    const names = linked();
    let state = 1;
    const pick = (items) => items[(state = (state * 48271) % 2147483647) % items.length];
    for (let walk = 0; walk < WALKS; walk++) {
      const preset = schemas.preset.enum[walk % schemas.preset.enum.length];
      const recipe = recipeOf(preset === "none" ? {} : { preset }, pick([undefined, undefined, WALL]));
      const path = [preset];
      for (let step = 0; step < STEPS; step++) {
        // The mesh decides among a preset's patterns.
        recipe.learn({}, { pattern: pick(recipe.schemas.pattern.enum) });
        let name;
        do name = pick(names);
        while (!recipe.applies(name));
        const value = pick(valuesOf(name, recipe.schemas[name]));
        if (name === "pattern") choosePattern(recipe, value);
        else recipe.set(name, value);
        path.push(`${name}=${JSON.stringify(value)}`);
        for (const format of new Set(["glb", pick(schemas.format.enum)])) {
          const sent = { ...recipe.values(format), format };
          if (recipe.box) assert.ok(!sent.unit && !sent.up);
          const { code, detail } = await (await post({ ...sent, mesh: ABSENT_MESH })).json();
          assert.equal(code, "mesh_not_found", `${detail}\n${path.join(" ")}\n${JSON.stringify(sent)}`);
        }
      }
    }
  });

  it("leaves out only what a later change rules out, and brings it back", () => {
    const metal = recipeOf({ preset: "metal", force: 2 });
    metal.set("hinges", false);
    assert.deepEqual(metal.values("glb"), { preset: "metal", hinges: false });
    metal.set("hinges", undefined);
    assert.deepEqual(metal.values("glb"), { preset: "metal", force: 2 });
    const glass = recipeOf({ preset: "glass", count: 90, rings: 4 });
    assert.deepEqual(glass.values("glb"), { preset: "glass", count: 90, rings: 4 });
    glass.set("spokes", 9);
    assert.deepEqual(glass.values("glb"), { preset: "glass", rings: 4, spokes: 9 });
    assert.deepEqual(recipeOf({ preset: "wood", splinters: 1, stretch: [1, 2, 1] }).values("glb"), { preset: "wood", stretch: [1, 2, 1] });
    assert.deepEqual(recipeOf({ preset: "ceramic", count: 20000, jitter: 1 }).values("glb"), { preset: "ceramic", count: 20000 });
    const peel = recipeOf({ animate: "peel", debris: 0.5, layout: "bodies" });
    assert.deepEqual(peel.values("obj"), { debris: 0.5, hinges: true });
    assert.deepEqual(peel.lostIn("obj"), ["layout", "physics", "animate"]);
  });

  it("keeps a radius for each pattern", () => {
    const recipe = recipeOf({ pattern: "impact", radius: 2 });
    choosePattern(recipe, "curve");
    assert.equal(recipe.get("radius"), undefined);
    recipe.set("radius", 0.1);
    recipe.strike(ON_WALL);
    assert.deepEqual(recipe.values("glb"), { pattern: "impact", radius: 2, center: ON_WALL });
    choosePattern(recipe, "curve");
    assert.equal(recipe.get("radius"), 0.1);
  });

  /** An impact that changes no fragment must bring the warning that the page shows. */
  async function assertImpactTells(recipe, source, point, mustChange) {
    const fragments = async () => {
      const reply = await post({ ...recipe.values("json"), ...source, format: "json" });
      const result = await reply.json();
      assert.ok(reply.ok, result.detail);
      return { shapes: JSON.stringify(result.fragments), warnings: result.fracture.warnings };
    };
    const first = await fragments();
    recipe.strike(point);
    const { shapes, warnings } = await fragments();
    const isExplained = !mustChange && warnings.some(({ code }) => code === "center_unused");
    assert.ok(shapes !== first.shapes || isExplained, JSON.stringify([recipe.values("glb"), source]));
  }

  it("breaks around an impact with every preset, on plates, bars and meshes", async () => {
    const column = await readFile(join(dirname(env.FRACTURE_TEST_DAEMON), "column.obj"));
    const { sha256 } = await (await fetch(`${daemon.url}v1/meshes`, { method: "POST", body: column })).json();
    const corner = /^v (.*)$/m.exec(column)[1].split(" ").map(Number);
    const models = [[{ box: WALL }, ON_WALL], [{ box: [2, 1.4, 0.02] }, [0.4, 0.2, 0.01]], [{ box: [2.4, 0.3, 0.3] }, [0.6, 0.05, 0.15]], [{ mesh: sha256 }, corner]];
    for (const [source, point] of models) {
      for (const preset of schemas.preset.enum) {
        await assertImpactTells(recipeOf({ preset, count: 12, roughness: 0, splinters: 0 }, source.box), source, point, true);
      }
    }
  });

  it("breaks around an impact with every pattern, or is told why not", async () => {
    // Metal's hole uses the centre even where it meets no cell, so there the page compares the results (panel.test.js).
    for (const preset of schemas.preset.enum.filter((name) => name !== "metal")) {
      for (const pattern of schemas.pattern.enum.filter((name) => !schemas[name]?.["x-side-file"])) {
        const recipe = recipeOf({ preset, count: 12, roughness: 0, splinters: 0, chipping: 0, animate: "none" }, WALL);
        choosePattern(recipe, pattern);
        await assertImpactTells(recipe, { box: WALL }, ON_WALL, false);
      }
    }
  });

  it("reads commas as they were meant", () => {
    const readings = [
      ["count", "1,000", 1000], ["count", "1.000", 1000], ["count", "1 000", 1000], ["gap", "0,02", 0.02], ["gap", "0,020", 0.02],
      ["gap", "1.000", 1], ["strength", "3,000,000", 3e6], ["friction", "1,250", 1.25], ["gravity", "9,81", 9.81], ["unit", "0,01", 0.01],
      ["unit", "cm", "cm"], ["count", "1,2,3", "1,2,3"], ["gravity", "0,-9.8,0", [0, -9.8, 0]], ["center", "1,200,300", [1, 200, 300]],
      ["center", "0,5 1 -0,25", [0.5, 1, -0.25]], ["center", "0,5; 1; 2", [0.5, 1, 2]], ["center", "1,2, 3", [1, 2, 3]],
      ["center", "[1, 2, 3]", [1, 2, 3]], ["keep", "part:3,4", "part:3,4"], ["interior_color", "123456", "123456"], ["name", "1,5", "1,5"],
    ];
    for (const [name, text, value] of readings) assert.deepEqual(parse(text, schemas[name]), value, `${name}: ${text}`);
    assert.throws(() => parse("2,400", schemas.density), /Write 2400 or 2\.4\./);
    assert.throws(() => parse("0,02,1", schemas.center), /decimals with a point/);
    assert.throws(() => parse("1,000", schemas.weights), /thousands/);
  });

  it("rounds coordinates by the model's size", () => {
    assert.deepEqual([5.96e-8, -5.96e-8, 0.30000001, 1000.1234].map((value) => String(snapped(value, 4.7, 3))), ["0", "0", "0.3", "1000.12"]);
  });
});
