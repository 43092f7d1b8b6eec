// How the islands near a hit share its impulse, and find a way out of what is left.
import { Ray, Vector3 } from "three";

import type { Chunk } from "./chunk.js";
import type { Physics } from "./physics.js";
import { blocks, centreOf } from "./piece.js";

export interface Share<Native> {
  readonly chunk: Chunk<Native>;
  /** If it was just knocked out: what is left of the struck island. */
  readonly remains?: Chunk<Native>[];
  /** The hit's point, in the whole prop. */
  readonly point: Vector3;
  /** Its mass, counted in full at the point and not at all at the radius, and the centre of that. */
  readonly mass: number;
  readonly centre: Vector3;
}

/** How far freed pieces fan out from the hit's direction, as a tangent. */
const SPREAD = 0.3;
/** The share of its speed with which a piece flies back out of a crater. */
const REBOUND = 0.3;
/** The share of its impulse that is left to an island which only lost its support. */
const GRAZE = 0.25;
/** The longest that a piece passes through the remains. It would sink into them by its weight. */
const PASS_SECONDS = 0.25;

function shareOf<Native>(chunk: Chunk<Native>, point: Vector3, radius: number): Share<Native> {
  const centre = new Vector3();
  let mass = 0;
  for (const piece of chunk.pieces) {
    const weight = piece.mass * (1 - Math.max(0, piece.centre.distanceTo(point) - piece.radius / 2) / radius);
    if (weight <= 0) continue;
    mass += weight;
    centre.addScaledVector(piece.centre, weight);
  }
  return { chunk, point, mass, centre: centre.divideScalar(mass || 1) };
}

/** The shares of a struck island and of those that came off it. */
export function sharesOf<Native>(struck: Chunk<Native>, loose: Chunk<Native>[], point: Vector3, radius: number): Share<Native>[] {
  const beyond = loose.filter(({ pieces }) => pieces.length > 1 && centreOf(pieces).distanceTo(point) > radius);
  const remains = [struck, ...beyond];
  return [shareOf(struck, point, radius), ...loose.map((chunk) => {
    const share = shareOf(chunk, point, radius);
    return beyond.includes(chunk) ? { ...share, mass: GRAZE * share.mass } : { ...share, remains };
  })];
}

/** Adds `speed` to what is at the point, and less further out. Returns whether anything was driven through. */
export function scatter<Native>(physics: Physics<Native>, shares: Share<Native>[], direction: Vector3, speed: number): boolean {
  let through = false;
  for (const { chunk, remains, point, mass, centre } of shares) {
    if (chunk.anchored || !mass) continue;
    const heading = chunk.turnToLocal(direction);
    let impulse = mass * speed;
    if (remains) {
      const outward = centre.clone().sub(point).projectOnPlane(heading).setLength(SPREAD);
      const from = centreOf(chunk.pieces);
      const size = chunk.pieces.reduce((most, piece) => Math.max(most, piece.centre.distanceTo(from) + piece.radius), 0);
      const length = 2 * size + (impulse / chunk.mass) * PASS_SECONDS;
      const clear = (way: Vector3): boolean => !remains.some(({ pieces }) => blocks(pieces, new Ray(from, way), length));
      const ways = [1, -1].flatMap((sign) => [1, 0].map((fan) => outward.clone().multiplyScalar(fan).addScaledVector(heading, sign)));
      const way = ways.find((way) => clear(way.normalize()));
      if (way) {
        if (way.dot(heading) > 0) through = true;
        else impulse *= REBOUND;
        heading.copy(way);
        // Pieces interlock, so one with a clear way for its centre still catches on its neighbours.
        const seconds = (size * chunk.mass) / impulse;
        if (seconds < PASS_SECONDS) {
          chunk.passLeft = Math.min(PASS_SECONDS, 2 * seconds);
          physics.passThrough(chunk.rigid, remains.map(({ rigid }) => rigid));
        }
      }
    }
    physics.push(chunk.body, heading.applyQuaternion(chunk.rigid.quaternion).multiplyScalar(impulse), chunk.toWorld(centre));
  }
  return through;
}

/** Gives islands that moved at `before` what they lack of `impulse`, all alike. Fanning out and rebounding lose some of it. */
export function keepMomentum<Native>(physics: Physics<Native>, chunks: Chunk<Native>[], before: Vector3, impulse: Vector3): void {
  const motions = chunks.map(({ body }) => physics.motionOf(body));
  const lack = motions.reduce((rest, { linear }, i) => rest.addScaledVector(before.clone().sub(linear), chunks[i].mass), impulse.clone());
  lack.divideScalar(chunks.reduce((sum, { mass }) => sum + mass, 0));
  motions.forEach(({ linear, angular }, i) => physics.setVelocity(chunks[i].body, linear.add(lack), angular));
}
