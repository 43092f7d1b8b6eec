// Hits the wall in a GLB file, in each engine. Arguments: the file, and the hit as JSON. Prints a list of measures as JSON.
import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { argv, stdout } from "node:process";

import { Breakable, readBreakable } from "fracture-client/breakable";
import { Vector3 } from "three";

import { BondGraph } from "../../clients/js/dist/breakable/graph.js";
import { triangles } from "../breakable/js/measure.js";
import { parse } from "../breakable/js/models.js";
import { WORLDS } from "../breakable/js/worlds.js";

const model = await readBreakable(await parse(readFileSync(argv[2])));
const { point, impulse, radius, runs } = JSON.parse(argv[3]);
const [at, blow] = [new Vector3(...point), new Vector3(...impulse)];

/** The least seconds that the work takes which `prepare` returns. */
function least(prepare) {
  return Math.min(...Array.from({ length: runs }, () => {
    const work = prepare();
    const start = performance.now();
    work();
    return (performance.now() - start) / 1000;
  }));
}

const bondWork = least(() => {
  const graph = new BondGraph(model.pieces, model.bonds, 1);
  return () => graph.hit(graph.islands[0], at, blow.length(), radius);
});

stdout.write(JSON.stringify(Object.entries(WORLDS).map(([engine, createWorld]) => {
  const world = createWorld();
  const lift = new Vector3(0, 10, 0);
  const wall = new Breakable(model, world.physics, { position: lift });
  const intact = { draw_calls: wall.children.length, triangles: triangles(wall) };
  const wholeHit = least(() => {
    wall.reset();
    world.step();
    return () => wall.hit(lift.clone().add(at), blow, radius);
  });
  const freed = wall.islands.length - 1;
  world.free();
  return { host: `three.js, ${engine}`, freed, bond_work: bondWork, whole_hit: wholeHit, ...intact };
})));
