// node manifold.js JOB ANSWER: times Manifold on the intersection of a mesh with each of a list of convex cells.

import { readFileSync, writeFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { argv } from "node:process";

import loadManifold from "manifold-3d";

const job = JSON.parse(readFileSync(argv[2], "utf8"));
const library = await loadManifold();
library.setup();

const mesh = new library.Mesh({
  numProp: 3,
  vertProperties: Float32Array.from(job.positions.flat()),
  triVerts: Uint32Array.from(job.triangles.flat()),
});

function fracture() {
  const solid = new library.Manifold(mesh);
  const pieces = job.cells.map((corners) => {
    const cell = library.Manifold.hull(corners);
    const piece = solid.intersect(cell);
    const arrays = piece.getMesh();
    piece.delete();
    cell.delete();
    return arrays;
  });
  solid.delete();
  return pieces;
}

let seconds = Infinity;
let pieces = [];
for (let run = 0; run < job.runs; run++) {
  const start = performance.now();
  pieces = fracture();
  seconds = Math.min(seconds, (performance.now() - start) / 1000);
}
const fragments = pieces.map((piece) => [Array.from(piece.vertProperties), Array.from(piece.triVerts)]);
writeFileSync(argv[3], JSON.stringify({ seconds, fragments }));
