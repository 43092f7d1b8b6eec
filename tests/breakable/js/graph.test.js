// The bond graph and the budget of debris, without an engine.
import assert from "node:assert/strict";
import { test } from "node:test";

import { MathUtils } from "three";

import { ageDebris } from "../../../clients/js/dist/breakable/debris.js";
import { BondGraph } from "../../../clients/js/dist/breakable/graph.js";

const at = (x, y = 0) => ({ x, y, z: 0 });
const ids = (pieces) => pieces.map(({ id }) => id).sort((a, b) => a - b);
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Pieces of 1 kg, 1 m apart along x. The first is anchored, and a bond of 1,000 N lies midway between each two. */
function chain(length, toughness = 1, area = 1e-12) {
  const fragments = Array.from({ length }, (_, id) => ({ id, mass: 1, centre: at(id), anchored: id === 0 }));
  const bonds = fragments.slice(1).map(({ id }) => ({ a: id - 1, b: id, area, strength: 1000, centroid: at(id - 0.5) }));
  return new BondGraph(fragments, bonds, toughness);
}

/** A square of 2^levels fragments a side, each level joining four of the next. Its lowest row is anchored. */
function grid(levels, coarsest, random = () => 0.5, anchored = true) {
  const fragments = [];
  const side = 2 ** levels;
  const cells = new Map();
  const add = (level, x, y, parent) => {
    const size = side >> level;
    const fragment = { id: fragments.length, parent, mass: size * size, centre: at((x + 0.5) * size, (y + 0.5) * size), anchored: anchored && y === 0 };
    fragments.push(fragment);
    if (level === levels) cells.set(`${x},${y}`, fragment.id);
    else for (const k of [0, 1, 2, 3]) add(level + 1, 2 * x + (k & 1), 2 * y + (k >> 1), fragment.id);
  };
  for (let k = 0; k < 4 ** coarsest; k++) add(coarsest, k % 2 ** coarsest, k >> coarsest, undefined);
  const bonds = [...cells].flatMap(([key, a]) => [[1, 0], [0, 1]].flatMap(([dx, dy]) => {
    const [x, y] = key.split(",").map(Number);
    const b = cells.get(`${x + dx},${y + dy}`);
    return b === undefined ? [] : { a, b, area: 0.5 + random(), strength: 2000 * random(), centroid: at(x + 0.5 + dx / 2, y + 0.5 + dy / 2) };
  }));
  return { fragments, bonds, graph: new BondGraph(fragments, bonds, 1) };
}

test("a bond breaks when the force that is left at its distance exceeds its strength", () => {
  const broken = (graph, impulse) => graph.hit(graph.islands[0], at(0), impulse, 1).bonds;
  assert.equal(broken(chain(4), 1.99), 0);
  assert.equal(broken(chain(4), 2.01), 1);
  assert.equal(broken(chain(4), 1e9), 1);
  assert.equal(broken(chain(4, 3), 5.99), 0);
  assert.equal(broken(chain(4, 3), 6.01), 1);
  assert.equal(broken(chain(4, 1, Math.PI / 4), 1.01), 1, "the rim of a wide bond is at the point");
});

test("what has no path to an anchor comes off as one island", () => {
  const graph = chain(6);
  const { loose } = graph.hit(graph.islands[0], at(1.5), 10, 0.5);
  assert.deepEqual([graph.islands[0], ...loose].map(({ pieces, anchored }) => [ids(pieces), anchored]), [[[0, 1], true], [[2, 3, 4, 5], false]]);
  assert.deepEqual(graph.islands[0].pieces.map((piece) => graph.isExposed(piece)), [false, true]);
});

test("the radius grows with the root of the impulse", () => {
  assert.ok(Math.abs(chain(5).radiusFor(16) - 2) < 1e-9);
  assert.ok(Math.abs(chain(5, 4).radiusFor(16) - 1) < 1e-9);
  assert.ok(Math.abs(chain(5).impulseFor(2) - 16) < 1e-9);
  assert.equal(chain(1).radiusFor(16), 0);
});

test("each hit swaps one level, and the first on a bonded piece swaps none", () => {
  const { graph } = grid(3, 1);
  let islands = graph.islands;
  const counts = [0, 1, 2, 3].map(() => {
    islands = islands.flatMap((island) => [island, ...graph.hit(island, at(4, 4), 1e6, 100).loose]);
    return sum(islands.map(({ pieces }) => pieces.length));
  });
  assert.deepEqual(counts, [4, 16, 64, 64]);
});

test("a piece is kept by a hit that is too weak for its children", () => {
  const { graph } = grid(1, 0);
  assert.deepEqual(graph.hit(graph.islands[0], at(1, 1), 0.5, 100).swapped, []);
  assert.equal(graph.hit(graph.islands[0], at(1, 1), 2, 100).swapped.length, 1);
});

/** The rules of docs/breakable.md, worked out anew for each hit from the finest bonds. */
function plainModel({ fragments, bonds }) {
  let pieces = ids(fragments.filter(({ parent }) => parent === undefined));
  const [whole, marked] = [new Set(bonds), new Set()];
  const childrenOf = (id) => ids(fragments.filter(({ parent }) => parent === id));
  const owner = (id, among) => (id === undefined || among.includes(id) ? id : owner(fragments[id].parent, among));
  function links(among) {
    const pairs = new Map();
    for (const bond of whole) {
      const ends = [owner(bond.a, among), owner(bond.b, among)].sort();
      if (!ends.includes(undefined) && ends[0] !== ends[1]) pairs.set(`${ends}`, { ends, parts: [...(pairs.get(`${ends}`)?.parts ?? []), bond] });
    }
    return [...pairs.values()];
  }
  function islands() {
    const label = new Map(pieces.map((id) => [id, fragments[id].anchored ? -1 : id]));
    for (const { ends } of links(pieces)) {
      const [to, from] = ends.map((id) => label.get(id));
      for (const [id, value] of label) if (value === from) label.set(id, to);
    }
    return [...new Set(label.values())].map((value) => pieces.filter((id) => label.get(id) === value).sort((a, b) => a - b));
  }
  function hit(point, impulse, radius) {
    const breaks = ({ parts }) => {
      const area = sum(parts.map((bond) => bond.area));
      const offset = ["x", "y"].map((axis) => sum(parts.map((bond) => bond.centroid[axis] * bond.area)) / area - point[axis]);
      const d = Math.max(0, Math.hypot(...offset) - Math.sqrt(area / Math.PI));
      return d < radius && 1000 * impulse * (1 - d / radius) > sum(parts.map((bond) => bond.strength));
    };
    const alone = islands().filter((island) => island.length === 1).flat();
    pieces = pieces.flatMap((id) => ((marked.has(id) || alone.includes(id)) && links(childrenOf(id)).some(breaks) ? childrenOf(id) : id));
    for (const { ends, parts } of links(pieces).filter(breaks)) {
      for (const bond of parts) whole.delete(bond);
      for (const id of ends) marked.add(id);
    }
  }
  return { hit, islands };
}

test("after seeded hits the islands are those of a plain model, and no mass is lost", () => {
  let split = 0;
  for (let seed = 1; seed <= 48; seed++) {
    MathUtils.seededRandom(seed);
    const random = () => MathUtils.seededRandom();
    const made = grid(3, seed % 4, random, seed % 3 > 0);
    const plain = plainModel(made);
    let islands = made.graph.islands;
    for (let round = 0; round < 6; round++) {
      const blow = [at(8 * random(), 8 * random()), 12 * random(), 0.3 + 3 * random()];
      plain.hit(...blow);
      islands = islands.flatMap((island) => [island, ...made.graph.hit(island, ...blow).loose]);
      assert.deepEqual(islands.map(({ pieces }) => `${ids(pieces)}`).sort(), plain.islands().map(String).sort(), `seed ${seed}`);
      assert.equal(sum(islands.map(({ mass }) => mass)), 64);
      for (const { pieces, anchored } of islands) assert.equal(anchored, pieces.some((piece) => piece.anchored));
    }
    split += islands.length > 3;
  }
  assert.ok(split > 24);
});

const debrisOf = (masses, asleep) => masses.map((mass) => ({ mass, asleep, secondsAsleep: 0, size: 1 }));

test("debris fades for a second once it has slept for its lifetime", () => {
  const sizes = (asleep, lifetime) => {
    const debris = debrisOf([1], asleep);
    return Array.from({ length: 4 }, () => (ageDebris(debris, 0.5, lifetime, 10), debris[0].size));
  };
  assert.deepEqual(sizes(true, 1), [1, 0.5, 0, 0]);
  assert.deepEqual(sizes(false, 1), [1, 1, 1, 1]);
  assert.deepEqual(sizes(true, 0), [1, 1, 1, 1]);
});

test("over the budget the lightest fade, and no more", () => {
  const debris = debrisOf([3, 1, 5, 2, 4], false);
  for (let step = 0; step < 2; step++) ageDebris(debris, 0.25, 10, 3);
  assert.deepEqual(debris.map(({ size }) => size), [1, 0.5, 1, 0.5, 1]);
});
