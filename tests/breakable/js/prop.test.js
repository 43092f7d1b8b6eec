// Breakable in each engine, on results of the real daemon.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Breakable, readBreakable } from "fracture-client/breakable";
import { Box3, BoxGeometry, Group, Mesh, Quaternion, Raycaster, Vector3 } from "three";

import { inertiaOf } from "../../../clients/js/dist/breakable/piece.js";
import { startDaemon } from "../../engine/daemon.js";
import { standingMass, sum, triangles } from "./measure.js";
import { STORY, fracture, loadModel, parse } from "./models.js";
import { Jolt, WORLDS } from "./worlds.js";

const daemon = await startDaemon();
after(daemon.stop);

const SLAB = { box: [2, 2, 0.2], count: 60 };
const [wall, slab, levels, barrel] = await Promise.all([
  { ...SLAB, anchor: "bottom", friction: 0.3 },
  SLAB,
  { ...SLAB, count: 12, anchor: "bottom", levels: '[{"count":5}]' },
  STORY.barrel,
].map((recipe) => loadModel(daemon, recipe)));

const v = (x, y, z) => new Vector3(x, y, z);
const UP = { position: v(0, 1, 0) };
const BLOW = [v(0, 1.2, 0.1), v(0, 0, -500), 0.5];
const near = (value, expected, tolerance) => assert.ok(Math.abs(value - expected) <= tolerance, `${value} is not ${expected}`);
const showsCuts = (prop) => prop.children.some(({ material }) => material.userData.interior);

function record(prop, type) {
  const events = [];
  prop.addEventListener(type, (event) => events.push(event));
  return events;
}

test("a result that lacks something is refused with the parameter to add", async () => {
  const read = async (recipe) => readBreakable(await parse(await fracture(daemon, { box: [1, 1, 1], count: 3, ...recipe })));
  await assert.rejects(readBreakable(new Group()), /GLTFLoader/);
  await assert.rejects(read({ bonds: false }), /bonds=true/);
  await assert.rejects(read({ layout: "nodes" }), /layout=nodes.*layout=bodies/);
  await assert.rejects(readBreakable(await parse(new globalThis.TextEncoder().encode('{"asset":{"version":"2.0"}}'))), /no result of Fracture/);
});

test("the pieces' inertia adds up to the box's", () => {
  const moments = [4.04, 0, 0, 0, 4.04, 0, 0, 0, 8].map((squares) => (800 * squares) / 12);
  inertiaOf(slab.pieces).elements.forEach((value, i) => near(value, moments[i], 0.01));
});

test("cut faces are drawn only where they can be seen", async (t) => {
  const world = WORLDS.Rapier();
  t.after(world.free);
  const prop = new Breakable(wall, world.physics, UP);
  assert.equal(prop.children.length, 1);
  assert.ok(!showsCuts(prop));
  prop.castShadow = true;
  prop.hit(...BLOW);
  assert.ok(showsCuts(prop));
  assert.ok(prop.children.length <= 2 * prop.islands.length && prop.children.every((mesh) => mesh.castShadow));
  assert.ok(triangles(prop) < sum(wall.surfaces.flatMap(({ indices }) => [...indices.values()].map(({ length }) => length / 3))));
  for (const recipe of [{ gap: 0.01 }, { hole: 0.4 }, { preset: "brick", count: 12 }]) {
    assert.ok(showsCuts(new Breakable(await loadModel(daemon, { ...SLAB, ...recipe }), world.physics)), JSON.stringify(recipe));
  }
});

test("each material of a model is one mesh, and textured cut faces keep their coordinates", (t) => {
  const world = WORLDS.Rapier();
  t.after(world.free);
  const prop = new Breakable(barrel, world.physics);
  assert.ok(prop.children.length > 1);
  assert.equal(new Set(prop.children.map(({ material }) => material.name)).size, prop.children.length);
  prop.hit(prop.islands[0].position, v(0, 0, 1e4), 1);
  assert.ok(prop.children.some(({ material, geometry }) => material.map && geometry.attributes.uv));
});

test("the unbroken model is drawn until a bond breaks", (t) => {
  const world = WORLDS.Rapier();
  t.after(world.free);
  const intact = new Mesh(new BoxGeometry(...SLAB.box));
  const prop = new Breakable(wall, world.physics, { ...UP, intact });
  const seen = () => new Raycaster(v(0.8, 1.9, 1), v(0, 0, -1)).intersectObject(prop).map(({ object }) => object === intact);
  assert.deepEqual(seen(), [true]);
  prop.hit(...BLOW);
  assert.deepEqual(seen(), [false]);
  prop.reset();
  assert.deepEqual(seen(), [true]);
});

test("bad arguments are refused by name, and change nothing", (t) => {
  const world = WORLDS.Rapier();
  t.after(world.free);
  for (const options of [{ toughness: 0 }, { maxDebris: -1 }, { minSpeed: NaN }, { scale: -1 }, { tougness: 2 }, { position: [0, 1, 0] }]) {
    assert.throws(() => new Breakable(wall, world.physics, options), new RegExp(Object.keys(options)[0]));
  }
  assert.throws(() => new Breakable({ scene: {} }, world.physics), /readBreakable/);
  assert.throws(() => new Breakable(wall, UP), /physics must/);
  assert.equal(world.bodyCount(), 0);
  const prop = new Breakable(wall, world.physics);
  assert.throws(() => prop.hit(v(0, NaN, 0), v(1, 0, 0)), /point/);
  assert.throws(() => prop.hit(v(0, 0, 0), 500), /impulse/);
  assert.throws(() => prop.hit(v(0, 0, 0), v(1, 0, 0), 0), /radius/);
  assert.throws(() => world.physics.step(() => {}), /seconds/);
  prop.scale.set(1, 2, 1);
  assert.throws(() => prop.reset(), /scale/);
  assert.equal(world.bodyCount(), 1);
  prop.dispose();
  assert.throws(() => prop.hit(...BLOW), /disposed/);
});

for (const [engine, createWorld] of Object.entries(WORLDS)) {
  const inWorld = (name, body, gravity) => test(`${engine}: ${name}`, (t) => {
    const world = createWorld(gravity);
    t.after(world.free);
    body(world, world.physics);
  });

  inWorld("a hit tells what it did, and reset undoes it", (world, physics) => {
    const prop = new Breakable(wall, physics, UP);
    const [breaks, loose, whole] = [record(prop, "break"), record(prop, "loose"), triangles(prop)];
    assert.equal(prop.hit(BLOW[0], v(0, 0, -0.01), 0.5) + prop.hit(v(9, 9, 9), BLOW[1], 0.5), 0);
    const bonds = prop.hit(...BLOW);
    assert.deepEqual(breaks.map((event) => [event.bonds, event.point, event.area > 0]), [[bonds, BLOW[0], true]]);
    assert.ok(loose.length > 3);
    assert.equal(world.bodyCount(), loose.length + 1);
    near(standingMass(prop) + sum(loose.map(({ island }) => island.mass)), 800, 0.01);
    for (const { island } of loose) near(physics.motionOf(island.body).centre.distanceTo(island.position), 0, 1e-4);
    world.run(0.5);
    prop.reset();
    assert.deepEqual([world.bodyCount(), triangles(prop)], [1, whole]);
    assert.equal(prop.hit(...BLOW), bonds);
    prop.dispose();
    assert.deepEqual([world.bodyCount(), prop.children.length], [0, 0]);
  });

  inWorld("a prop that is moved, turned and scaled breaks alike", (world, physics) => {
    const plain = new Breakable(wall, physics);
    const quaternion = new Quaternion().setFromAxisAngle(v(0, 1, 0), Math.PI / 2);
    const placed = new Breakable(wall, physics, { position: v(10, 2, 0), quaternion, scale: 2 });
    near(standingMass(placed), 6400, 0.1);
    near(new Box3().setFromObject(placed).distanceToPoint(v(10, 4, 3)), 1, 1e-4);
    world.step();
    assert.deepEqual([1.9, 2.1].map((z) => world.rayHits([9, 2, z], [2, 0, 0])), [true, false]);
    const point = v(0.3, 0.2, 0.1);
    assert.equal(placed.hit(placed.localToWorld(point.clone()), v(-2000, 0, 0)), plain.hit(point, v(0, 0, -500)));
    assert.ok(plain.islands.length > 1);
    near(standingMass(placed), 8 * standingMass(plain), 0.1);
  });

  inWorld("a loose prop turns by its inertia, and its parts keep its motion", (world, physics) => {
    const prop = new Breakable(slab, physics, { position: v(0, 9, 0), toughness: 1e-9 });
    physics.push(prop.islands[0].body, v(800, 0, 0), v(0, 10, 0));
    near(physics.motionOf(prop.islands[0].body).angular.z, -1.5, 0.01);
    prop.hit(v(0, 9, 0), v(0, 0, 1e-6), 0.6);
    assert.ok(prop.islands.length > 3);
    for (const { body, position } of prop.islands) {
      near(physics.motionOf(body).linear.distanceTo(v(1 + 1.5 * (position.y - 9), -1.5 * position.x, 0)), 0, 0.02);
    }
  }, 0);

  inWorld("a ball that breaks through adds no energy", (world, physics) => {
    const prop = new Breakable(wall, physics, UP);
    const ball = world.throwBall({ radius: 0.1, mass: 60 }, [0, 1.2, 0.5], [0, 0, -20]);
    for (let step = 0; step < 9 && prop.islands.length === 1; step++) world.step();
    const parts = [{ body: ball, mass: 60 }, ...prop.islands.slice(1)];
    assert.ok(parts.length > 4 && physics.motionOf(ball).linear.z < -1);
    assert.ok(sum(parts.map(({ body, mass }) => mass * physics.motionOf(body).linear.lengthSq())) < 60 * 20 ** 2);
  }, 0);

  inWorld("props that break each other keep their momentum, and add no energy", (world, physics) => {
    for (const [scale, toughness] of [[1, 1], [0.5, 1], [0.5, 1e6]]) {
      const props = [{ position: v(0, 9, 0) }, { position: v(1.1 + scale, 9.1, 0), scale, toughness }]
        .map((options) => new Breakable(slab, physics, options));
      physics.setVelocity(props[0].islands[0].body, v(20, 0, 0), v(0, 0, 0));
      for (let step = 0; step < 9 && props[0].islands.length === 1; step++) world.step();
      assert.deepEqual(props.map(({ islands }) => islands.length > 1), [true, toughness === 1]);
      const parts = props.flatMap(({ islands }) => islands).map(({ body, mass }) => ({ mass, ...physics.motionOf(body) }));
      near(sum(parts.map(({ mass, linear }) => mass * linear.x)), 800 * 20, 80);
      assert.ok(sum(parts.map(({ mass, linear }) => mass * linear.lengthSq())) < 800 * 20 ** 2);
      for (const prop of props) prop.dispose();
    }
  }, 0);

  inWorld("a prop whose parent moves is drawn on its bodies, and follows at a reset", (world, physics) => {
    const prop = new Breakable(wall, physics, UP);
    const drawnAt = () => new Box3().setFromObject(prop).getCenter(v(0, 0, 0)).x;
    new Group().add(prop).position.x = 5;
    world.step();
    near(drawnAt(), 0, 1e-4);
    prop.reset();
    near(drawnAt(), 5, 1e-4);
  });

  inWorld("a step may take no time, and a physics that was disposed of says so", (world, physics) => {
    const prop = new Breakable(wall, physics, UP);
    prop.hit(...BLOW);
    const places = () => prop.islands.map(({ position }) => position.toArray().map((value) => value.toFixed(3)));
    const before = places();
    physics.step(0, () => {});
    assert.deepEqual(places(), before);
    physics.dispose();
    assert.throws(() => new Breakable(wall, physics), /disposed/);
    assert.throws(world.step, /disposed/);
  });

  inWorld("weight breaks nothing, and a fall does", (world, physics) => {
    const props = [1, 4].map((y) => new Breakable(slab, physics, { position: v(5 * y, y, 0), toughness: 0.1 }));
    world.throwBall({ radius: 0.1, mass: 2000 }, [5, 2.1, 0], [0, 0, 0]);
    world.run(1);
    assert.deepEqual(props.map(({ islands }) => islands.length > 1), [false, true]);
  });

  inWorld("a second hit swaps pieces for their children", (world, physics) => {
    const prop = new Breakable(levels, physics, UP);
    const swaps = record(prop, "swap");
    assert.ok(prop.hit(BLOW[0], v(0, 0, -500), 0.5) > 0);
    assert.equal(swaps.length, 0);
    prop.hit(...BLOW);
    const inPlay = prop.islands.flatMap(({ pieces }) => pieces);
    assert.ok(swaps.length > 0);
    assert.ok(swaps.every(({ piece, children }) => !inPlay.includes(piece) && children.every((child) => inPlay.includes(child))));
    near(sum(prop.islands.map(({ mass }) => mass)), 800, 0.01);
  });

  inWorld("debris goes, by the budget and then by its lifetime", (world, physics) => {
    const prop = new Breakable(wall, physics, { ...UP, debrisMassShare: 0.5, maxDebris: 2, debrisLifetime: 1 });
    const removed = record(prop, "debrisremoved");
    prop.hit(...BLOW);
    const loose = prop.islands.length - 1;
    world.run(1.1);
    assert.equal(world.bodyCount(), 3);
    world.run(5);
    assert.deepEqual([world.bodyCount(), removed.length, prop.children.length], [1, loose, 2]);
  });

  inWorld("a prop of specks can be made and broken", (world, physics) => {
    const prop = new Breakable(slab, physics, { ...UP, scale: 0.001 });
    prop.hit(UP.position, v(0, 0, 1), 1);
    world.run(0.1);
    assert.equal(world.bodyCount(), 60);
    assert.ok(prop.islands.every(({ position }) => position.distanceTo(UP.position) < 10));
  });

  inWorld("a listener may dispose of the prop", (world, physics) => {
    const prop = new Breakable(wall, physics, UP);
    prop.addEventListener("break", () => prop.dispose());
    world.throwBall({ radius: 0.1, mass: 60 }, [0, 1.2, 0.5], [0, 0, -20]);
    world.run(0.5);
    assert.equal(world.bodyCount(), 1);
  });
}

test("Jolt: the game's contact listener is still called", () => {
  let added = 0;
  const listener = Object.assign(new Jolt.ContactListenerJS(), {
    OnContactValidate: () => Jolt.ValidateResult_AcceptAllContactsForThisBodyPair,
    OnContactAdded: () => added++,
    OnContactPersisted() {},
    OnContactRemoved() {},
  });
  const world = WORLDS.Jolt(9.81, listener);
  world.throwBall({ radius: 0.1, mass: 1 }, [0, 0.1, 0], [0, 0, 0]);
  world.run(0.1);
  world.free();
  Jolt.destroy(listener);
  assert.equal(added, 1);
});

test("Jolt: all its memory is given back", () => {
  const freeAfterPlay = () => {
    const world = WORLDS.Jolt();
    const props = [levels, slab].map((model, i) => new Breakable(model, world.physics, { position: v(0, 1, -2 * i), maxDebris: 1 }));
    world.throwBall({ radius: 0.15, mass: 200 }, [0, 1.2, 0.5], [0, 0, -25]);
    world.run(1.5);
    assert.ok(props.every(({ islands }) => islands.length > 1));
    props[0].scale.setScalar(2);
    props[0].reset();
    world.free();
    return Jolt.JoltInterface.prototype.sGetFreeMemory();
  };
  freeAfterPlay();
  const free = freeAfterPlay();
  near(freeAfterPlay(), free, 64);
});
