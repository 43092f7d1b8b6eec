// Sites, bonds and colliders of one level, each tied to its fragment's pose.
import {
  BufferAttribute,
  Group,
  LineBasicMaterial,
  LineSegments,
  Points,
  PointsMaterial,
  Vector3,
  type BufferGeometry,
  type Object3D,
} from "three";
import { buildBatches, posedGeometry } from "./batches";
import { colliderMesh, type Glb } from "./glb";
import type { Layout } from "./layout";
import type { Poses } from "./poses";

export interface OverlaySource {
  glb: Glb;
  layout: Layout;
  poses: Poses;
}

const SITE_COLOR = 0xffd24a;
const BOND_COLOR = 0x4fd8ff;
const COLLIDER_COLOR = 0x5dff9b;

/** GLSL that turns a point into a disc with a dark rim. */
export const DISC_SHADING = `
float rim = 2.0 * length(gl_PointCoord - 0.5);
diffuseColor *= vec4(vec3(1.0 - 0.95 * smoothstep(0.55, 0.8, rim)), 1.0 - smoothstep(0.85, 1.0, rim));`;

/** Material options for what is drawn over the model, in its exact colour. */
export const ON_TOP = { transparent: true, depthTest: false, depthWrite: false, toneMapped: false };

/** Lines that are solid where they are in view, and show with `hiddenOpacity` through the model. */
function seeThroughLines(geometry: BufferGeometry, poses: Poses, color: number, hiddenOpacity: number): Object3D {
  const materials = [{ depthTest: true }, { opacity: hiddenOpacity }].map(
    (options) => new LineBasicMaterial({ ...ON_TOP, color, ...options }),
  );
  const lines = new Group().add(...materials.map((material) => new LineSegments(geometry, poses.bind(material))));
  lines.renderOrder = 1;
  return lines;
}

/** Fades what would otherwise hide the model by its number. */
function thinning(count: number): number {
  return Math.min(1, Math.sqrt(500 / count));
}

/** A closed mesh has each edge once in either direction. */
function edgesOf(triangles: BufferAttribute): BufferAttribute {
  const edges: number[] = [];
  for (let i = 0; i < triangles.count; i++) {
    const [from, to] = [triangles.getX(i), triangles.getX(i % 3 === 2 ? i - 2 : i + 1)];
    if (from < to) edges.push(from, to);
  }
  return new BufferAttribute(Uint32Array.from(edges), 1);
}

function sites({ glb, layout, poses }: OverlaySource, level: number): Object3D {
  const owners = new Map<number, number>();
  layout.fragments.forEach((fragment, i) => {
    if (fragment.level === level || !owners.has(fragment.cell)) owners.set(fragment.cell, i);
  });
  const positions: number[] = [];
  const fragments: number[] = [];
  glb.report.sites.forEach((site, cell) => {
    const owner = owners.get(cell) ?? poses.still;
    const fragment = layout.fragments[owner];
    if (fragment && fragment.level !== level) return;
    const point = layout.toStage(new Vector3(...site));
    positions.push(...(fragment ? point.sub(fragment.pivot) : point).toArray());
    fragments.push(owner);
  });
  const size = 2.5 + 6.5 * thinning(fragments.length);
  const material = new PointsMaterial({ ...ON_TOP, color: SITE_COLOR, size, sizeAttenuation: false });
  const geometry = posedGeometry(Float32Array.from(positions), Float32Array.from(fragments));
  const points = new Group().add(new Points(geometry, poses.bind(material, DISC_SHADING)));
  points.renderOrder = 2;
  return points;
}

/** A result's bonds join the finest level. Coarser fragments are bonded where any of their pieces are. */
function bonds({ glb, layout, poses }: OverlaySource, level: number): Object3D {
  const pairs = new Map<string, number[]>();
  for (const { a, b } of glb.report.bonds ?? []) {
    const pair = [layout.ancestor(a, level), layout.ancestor(b, level)].sort();
    if (pair[0] !== pair[1]) pairs.set(pair.join(), pair);
  }
  const ends = Float32Array.from([...pairs.values()].flat());
  const geometry = posedGeometry(new Float32Array(ends.length * 3), ends);
  return seeThroughLines(geometry, poses, BOND_COLOR, 0.7 * thinning(pairs.size));
}

/** The hulls of the merged layout, which its report holds. */
function reportedHulls({ glb, layout }: OverlaySource): BufferGeometry {
  const positions: number[] = [];
  const fragments: number[] = [];
  const indices: number[] = [];
  glb.report.pieces?.forEach(({ hulls = [] }, fragment) => {
    for (const hull of hulls) {
      indices.push(...hull.indices.map((index) => fragments.length + index));
      positions.push(...hull.positions.map((coordinate) => coordinate * layout.scale));
      fragments.push(...Array<number>(hull.positions.length / 3).fill(fragment));
    }
  });
  return posedGeometry(Float32Array.from(positions), Float32Array.from(fragments)).setIndex(indices);
}

function colliders(source: OverlaySource, level: number): Object3D {
  const { glb, layout, poses } = source;
  const batches = glb.report.pieces
    ? [{ geometry: reportedHulls(source) }]
    : buildBatches(glb, layout, (node) => ((node.extras?.level ?? 0) === level ? colliderMesh(node) : undefined));
  const group = new Group();
  for (const { geometry } of batches) {
    if (geometry.index) geometry.setIndex(edgesOf(geometry.index));
    group.add(seeThroughLines(geometry, poses, COLLIDER_COLOR, 0.1 * thinning(layout.fragments.length)));
  }
  return group;
}

export const OVERLAYS = [
  { name: "sites", build: sites },
  { name: "bonds", build: bonds },
  { name: "colliders", build: colliders },
] as const;
