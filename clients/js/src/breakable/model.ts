// Reads a result that GLTFLoader has loaded.
import { type BufferAttribute, type Material, Mesh, type Object3D, Quaternion, Vector3 } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import type { Bond } from "./graph.js";
import type { Hull, Piece } from "./piece.js";

interface Node {
  mesh?: number;
  children?: number[];
  translation?: number[];
  extras?: { fragment?: number; parent?: number; mass: number; anchored?: boolean };
  extensions?: {
    KHR_physics_rigid_bodies?: {
      motion?: { inertiaDiagonal: number[]; inertiaOrientation?: number[] };
      collider?: { geometry: { mesh: number }; physicsMaterial?: number };
    };
  };
}

interface Report {
  params: { layout: string; pattern?: string };
  volume: number;
  source: { volume: number };
  bonds?: (Omit<Bond, "centroid"> & { centroid: number[] })[];
}

interface Document {
  nodes: Node[];
  meshes: { primitives: { attributes: { POSITION: number }; indices: number }[] }[];
  extensions?: { KHR_physics_rigid_bodies?: { physicsMaterials?: { dynamicFriction?: number; restitution?: number }[] } };
  extras?: { fracture?: Report };
}

/** The faces of one material, of all pieces, where they lie in the whole prop. */
export interface Surface {
  readonly material: Material;
  readonly attributes: Mesh["geometry"]["attributes"];
  /** By the piece's number. */
  readonly indices: Map<number, Uint32Array>;
}

/** Any number of props can share one. */
export interface BreakableModel {
  readonly pieces: readonly Piece[];
  readonly bonds: readonly Bond[];
  readonly surfaces: readonly Surface[];
  /** Whether cut faces show in the whole prop: material is missing, as with `gap` or `hole`, or bricks meet in T-junctions. */
  readonly open: boolean;
}

/** The default of KHR_physics_rigid_bodies. */
const FRICTION = 0.6;
const VOLUME_TOLERANCE = 1e-4;

const physicsOf = (node: Node) => node.extensions?.KHR_physics_rigid_bodies ?? {};

async function readHull({ parser }: GLTF, mesh: number): Promise<Hull> {
  const [{ attributes, indices }] = (parser.json as Document).meshes[mesh].primitives;
  const accessor = (index: number) => parser.getDependency("accessor", index) as Promise<BufferAttribute>;
  const [positions, triangles] = await Promise.all([accessor(attributes.POSITION), accessor(indices)]);
  const points = new Float32Array(3 * positions.count).map((_, i) => positions.getComponent(Math.floor(i / 3), i % 3));
  return { points, indices: triangles.array };
}

async function readPiece(gltf: GLTF, node: Node, id: number): Promise<{ piece: Piece; meshes: Mesh[] }> {
  const document = gltf.parser.json as Document;
  const children = (node.children ?? []).map((index) => document.nodes[index]);
  const colliders = children.flatMap((child) => physicsOf(child).collider ?? []);
  const hulls = await Promise.all(colliders.map(({ geometry }) => readHull(gltf, geometry.mesh)));
  let radius = 0;
  for (const { points } of hulls) {
    for (let i = 0; i < points.length; i += 3) radius = Math.max(radius, Math.hypot(points[i], points[i + 1], points[i + 2]));
  }
  const meshes: Mesh[] = [];
  for (const index of children.flatMap(({ mesh }) => mesh ?? [])) {
    const shown = (await gltf.parser.getDependency("mesh", index)) as Object3D;
    shown.traverse((object) => object instanceof Mesh && meshes.push(object));
  }
  const { motion } = physicsOf(node);
  const material = document.extensions?.KHR_physics_rigid_bodies?.physicsMaterials?.[colliders[0]?.physicsMaterial ?? -1];
  const { parent, mass, anchored = false } = node.extras!;
  const piece = {
    id, parent, mass, anchored, radius, hulls,
    centre: new Vector3().fromArray(node.translation ?? [0, 0, 0]),
    moments: new Vector3().fromArray(motion?.inertiaDiagonal ?? [0, 0, 0]),
    axes: new Quaternion().fromArray(motion?.inertiaOrientation ?? [0, 0, 0, 1]),
    friction: material?.dynamicFriction ?? FRICTION,
    restitution: material?.restitution ?? 0,
  };
  return { piece, meshes };
}

function mergeSurface(parts: { piece: Piece; mesh: Mesh }[]): Surface {
  const { attributes } = mergeGeometries(parts.map(({ mesh }) => mesh.geometry));
  const indices = new Map<number, Uint32Array>();
  const point = new Vector3();
  let first = 0;
  for (const { piece, mesh: { geometry } } of parts) {
    const own = Uint32Array.from(geometry.index!.array).map((index) => first + index);
    const earlier = indices.get(piece.id);
    indices.set(piece.id, earlier ? Uint32Array.from([...earlier, ...own]) : own);
    for (const end = first + geometry.attributes.position.count; first < end; first++) {
      point.fromBufferAttribute(attributes.position, first).add(piece.centre);
      attributes.position.setXYZ(first, point.x, point.y, point.z);
    }
  }
  return { material: parts[0].mesh.material as Material, attributes, indices };
}

/** Takes a result with `layout=bodies` and `bonds`. The model shares the materials of `gltf`, and changes nothing in it. */
export async function readBreakable(gltf: GLTF): Promise<BreakableModel> {
  if (!gltf?.parser) throw new TypeError("gltf must be the whole result of GLTFLoader, as in await loader.loadAsync(url).");
  const document = gltf.parser.json as Document;
  const report = document.extras?.fracture;
  if (!report) throw new Error("This file is no result of Fracture. Break it with layout=bodies and bonds=true.");
  if (report.params.layout !== "bodies") throw new Error(`This result has layout=${report.params.layout}. Ask for layout=bodies.`);
  if (!report.bonds) throw new Error("This result has no bonds. Ask for bonds=true.");

  const nodes: Node[] = [];
  for (const node of document.nodes) if (node.extras?.fragment !== undefined) nodes[node.extras.fragment] = node;
  const read = await Promise.all(nodes.map((node, id) => readPiece(gltf, node, id)));

  const groups = new Map<string, { piece: Piece; mesh: Mesh }[]>();
  for (const { piece, meshes } of read) {
    for (const mesh of meshes) {
      const key = [(mesh.material as Material).uuid, ...Object.keys(mesh.geometry.attributes).sort()].join();
      if (!groups.get(key)?.push({ piece, mesh })) groups.set(key, [{ piece, mesh }]);
    }
  }
  return {
    pieces: read.map(({ piece }) => piece),
    bonds: report.bonds.map((bond) => ({ ...bond, centroid: new Vector3().fromArray(bond.centroid) })),
    surfaces: [...groups.values()].map(mergeSurface),
    open: report.volume < report.source.volume * (1 - VOLUME_TOLERANCE) || report.params.pattern === "brick",
  };
}
