// The story of ../story.json, in each engine.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Breakable } from "fracture-client/breakable";
import { Box3, Raycaster, Vector3 } from "three";

import { startDaemon } from "../../engine/daemon.js";
import { deepest, hullsOf, placeOf, standingMass } from "./measure.js";
import { STORY, loadModel } from "./models.js";
import { WORLDS } from "./worlds.js";

const daemon = await startDaemon();
const models = await Promise.all([STORY.wall, STORY.barrel, STORY.pillar].map((recipe) => loadModel(daemon, recipe))).finally(daemon.stop);

function stand(model, { physics }, x) {
  const prop = new Breakable(model, physics);
  prop.position.set(x, -new Box3().setFromObject(prop).min.y, 0);
  prop.reset();
  return prop;
}

for (const [engine, createWorld] of Object.entries(WORLDS)) {
  test(`the story in ${engine}`, async (t) => {
    const world = createWorld();
    t.after(world.free);
    const props = models.map((model, i) => stand(model, world, [0, -3, 4][i]));
    const [wall, barrel, pillar] = props;

    await t.test("the props stand still, each as one body", () => {
      const corners = () => hullsOf(props).flatMap((hull) => hull.corners);
      const before = corners();
      world.run(STORY.stand.seconds);
      assert.equal(world.bodyCount(), 3);
      assert.deepEqual(props.map(({ islands }) => islands[0].anchored), [true, false, true]);
      corners().forEach((corner, i) => assert.ok(corner.distanceTo(before[i]) < STORY.stand.most_movement));
    });

    await t.test("a ball makes a hole and goes through, and the rest stands", () => {
      const { height, speed, least_standing_share: share } = STORY.ball;
      const [from, whole] = [[0, height, 1], standingMass(wall)];
      const eye = new Raycaster(new Vector3(...from), new Vector3(0, 0, -1), 0, 2);
      const blocked = () => [world.rayHits(from, [0, 0, -2]), eye.intersectObject(wall).length > 0];
      assert.deepEqual(blocked(), [true, true]);
      const ball = world.throwBall(STORY.ball, from, [0, 0, -speed]);
      world.run(2);
      assert.deepEqual(blocked(), [false, false]);
      assert.ok(world.physics.motionOf(ball).centre.z < -1);
      assert.ok(standingMass(wall) > share * whole, `${standingMass(wall)} of ${whole} kg stand`);
      assert.equal(barrel.islands.length, 1);
      world.remove(ball);
    });

    await t.test("the pillar's top falls when its foot is knocked out", () => {
      const { height, impulse, radius, least_fall: fall } = STORY.foot;
      const top = pillar.islands[0].pieces.reduce((a, b) => (a.centre.y > b.centre.y ? a : b));
      const before = placeOf(pillar, top).y;
      assert.ok(pillar.hit({ x: 4, y: height, z: 0.2 }, { x: 0, y: 0, z: -impulse }, radius) > 0);
      world.run(4);
      assert.ok(before - placeOf(pillar, top).y > fall, `it fell by ${before - placeOf(pillar, top).y}`);
    });

    await t.test("all comes to rest in a pile", () => {
      world.run(STORY.rest.seconds - 4);
      const loose = props.flatMap((prop) => prop.islands).filter(({ anchored }) => !anchored);
      const fastest = Math.max(...loose.map(({ body }) => world.physics.motionOf(body).linear.length()));
      assert.ok(loose.length > 20);
      assert.ok(fastest < STORY.rest.most_speed, `one still moves at ${fastest} m/s`);
      const depth = deepest(props);
      assert.ok(depth < STORY.rest.most_depth, `one is ${depth} m deep`);
    });
  });
}
