/** A prop on a floor and the balls thrown at it. Every prop gets the same size, and a toughness that suits the ball. */
import type { RigidBody, World } from "@dimforge/rapier3d-compat";
import { Breakable, type BreakableModel } from "fracture-client/breakable";
import { RapierPhysics } from "fracture-client/rapier";
import { Group, Mesh, MeshDepthMaterial, MeshStandardMaterial, Raycaster, SphereGeometry, Vector3, type Ray } from "three";
import type { Layout } from "../viewer/layout";
import type { Rapier } from "./engine";

export const STEP_SECONDS = 1 / 60;

/** In a unit of the stage, so a prop's diagonal is twice this. Pieces of a few centimetres would not rest. */
const METRES = 2;
const GRAVITY = new Vector3(0, -9.81, 0);
const FLOOR = { reach: 100, depth: 2, friction: 0.8 };
/** `massShare` is of what can move, and `range` is the longest throw. */
const BALL = { radius: 0.14, speed: 14, massShare: 0.2, range: 5, seconds: 3, most: 8 };
/** A square hit reaches these metres, plus so many radii of the median piece. */
const REACH = { metres: 0.9, radii: 1.8 };
/** What still trembles so long after a throw is stopped. */
const MOST_SECONDS = 8;
const DEBRIS = { debrisLifetime: 0, maxDebris: 400 };

interface Ball {
  body: RigidBody;
  mesh: Mesh;
  thrownAt: number;
}

export class Simulation {
  /** In stage space, as is `floor`. */
  readonly root = new Group();
  readonly floor: number;
  private readonly world: World;
  private readonly physics: RapierPhysics;
  private readonly prop: Breakable<RigidBody>;
  private readonly ballMass: number;
  private readonly ballMesh = new Mesh(
    new SphereGeometry(BALL.radius),
    new MeshStandardMaterial({ color: 0xff6a3d, metalness: 0.4, roughness: 0.3 }),
  );
  /** The renderer's own would hold on to the textures of an earlier prop. */
  private readonly shadowMaterial = new MeshDepthMaterial();
  private balls: Ball[] = [];
  private time = 0;
  private stopsAt = 0;

  constructor(private readonly rapier: Rapier, model: BreakableModel, layout: Layout) {
    this.floor = layout.toStage(layout.bounds.min.clone()).y;
    this.world = new rapier.World(GRAVITY);
    const slab = rapier.ColliderDesc.cuboid(FLOOR.reach, FLOOR.depth, FLOOR.reach).setFriction(FLOOR.friction);
    this.world.createCollider(slab.setTranslation(0, METRES * this.floor - FLOOR.depth, 0));
    this.physics = new RapierPhysics(rapier, this.world);

    const place = { position: layout.toStage(new Vector3()).multiplyScalar(METRES), scale: METRES * layout.scale };
    const trial = new Breakable(model, this.physics, place);
    const pieces = trial.islands.flatMap((island) => island.pieces).sort((a, b) => a.radius - b.radius);
    const movable = pieces.some(({ anchored }) => !anchored) ? pieces.filter(({ anchored }) => !anchored) : pieces;
    this.ballMass = BALL.massShare * movable.reduce((sum, { mass }) => sum + mass, 0);
    const needed = trial.impulseFor(REACH.metres + REACH.radii * pieces[pieces.length >> 1].radius);
    trial.dispose();
    const toughness = needed ? (this.ballMass * BALL.speed) / needed : 1;
    this.prop = new Breakable(model, this.physics, { ...place, ...DEBRIS, toughness });
    this.prop.castShadow = this.prop.receiveShadow = this.ballMesh.castShadow = true;
    this.root.add(this.prop);
    this.reset();
  }

  get pieces(): number {
    return this.prop.islands.length;
  }

  get isMoving(): boolean {
    const isAwake = ({ anchored, body }: { anchored: boolean; body: RigidBody }) => !anchored && !body.isSleeping();
    return this.time < this.stopsAt && (this.balls.length > 0 || this.prop.islands.some(isAwake));
  }

  reset(): void {
    this.keepBalls(() => false);
    this.inMetres(() => this.prop.reset());
    // Even what could not stand waits for the first hit.
    for (const { body } of this.prop.islands) body.sleep();
    this.stopsAt = this.time;
  }

  /** Throws in an arc that ends where this ray of the stage meets the prop, or passes it. */
  throwBall({ origin, direction }: Ray): void {
    const caster = new Raycaster(origin, direction);
    this.root.updateMatrixWorld();
    const aim = caster.intersectObject(this.prop)[0]?.point ?? caster.ray.at(origin.length(), new Vector3());
    const distance = Math.min(BALL.range, METRES * aim.distanceTo(origin));
    const start = aim.multiplyScalar(METRES).clone().addScaledVector(direction, -distance);
    start.y = Math.max(start.y, METRES * this.floor + BALL.radius);
    const velocity = aim.sub(start).setLength(BALL.speed).addScaledVector(GRAVITY, -distance / BALL.speed / 2);

    const { ColliderDesc, RigidBodyDesc } = this.rapier;
    const flight = RigidBodyDesc.dynamic().setTranslation(...start.toArray()).setLinvel(...velocity.toArray());
    const body = this.world.createRigidBody(flight.setCcdEnabled(true));
    this.world.createCollider(ColliderDesc.ball(BALL.radius).setMass(this.ballMass), body);
    const mesh = this.ballMesh.clone();
    mesh.position.copy(start);
    this.root.add(mesh);
    this.balls.unshift({ body, mesh, thrownAt: this.time });
    this.keepBalls((_, index) => index < BALL.most);
    this.stopsAt = this.time + MOST_SECONDS;
  }

  step(): void {
    this.time += STEP_SECONDS;
    this.inMetres(() => this.physics.step(STEP_SECONDS, () => this.world.step()));
    for (const { body, mesh } of this.balls) mesh.position.copy(body.translation());
    this.keepBalls(({ mesh, thrownAt }) => this.time < thrownAt + BALL.seconds && mesh.position.length() < 3 * BALL.range);
  }

  dispose(): void {
    this.physics.dispose();
    this.world.free();
    for (const resource of [this.ballMesh.geometry, this.ballMesh.material, this.shadowMaterial]) resource.dispose();
  }

  /** A prop takes the scene's space for that of the physics, so it must not see the root's scale. */
  private inMetres(act: () => void): void {
    this.root.scale.setScalar(1);
    act();
    for (const mesh of this.prop.children) mesh.customDepthMaterial = this.shadowMaterial;
    this.root.scale.setScalar(1 / METRES);
  }

  private keepBalls(stays: (ball: Ball, index: number) => boolean): void {
    const kept = this.balls.filter(stays);
    for (const { body, mesh } of this.balls.filter((ball) => !kept.includes(ball))) {
      this.world.removeRigidBody(body);
      mesh.removeFromParent();
    }
    this.balls = kept;
  }
}
