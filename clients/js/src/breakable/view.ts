// Draws each island with one mesh for each material. The meshes of a material share their buffers, and each has a range
// of the indices, so a hit moves no vertex.
import { Box3, BufferAttribute, BufferGeometry, DynamicDrawUsage, Group, type Matrix4, Mesh, type Object3D, Sphere, Vector3 } from "three";

import type { BreakableModel, Surface } from "./model.js";

export interface Shown {
  readonly pieces: readonly { readonly id: number }[];
  /** From the model's space to the prop's. Its meshes share this object. */
  readonly matrix: Matrix4;
}

interface Batch {
  readonly surface: Surface;
  readonly index: BufferAttribute;
  readonly bounds: Map<number, Box3>;
  /** Spare meshes are kept, because disposing of one would drop the buffers of all. */
  readonly meshes: Mesh[];
}

function createBatch(surface: Surface): Batch {
  const bounds = new Map<number, Box3>();
  const point = new Vector3();
  let count = 0;
  for (const [id, indices] of surface.indices) {
    const box = new Box3();
    for (const index of indices) box.expandByPoint(point.fromBufferAttribute(surface.attributes.position, index));
    bounds.set(id, box);
    count += indices.length;
  }
  const index = new BufferAttribute(new Uint32Array(count), 1).setUsage(DynamicDrawUsage);
  return { surface, index, bounds, meshes: [] };
}

export class View {
  private readonly batches: Batch[];
  private readonly shown = new Set<Object3D>();
  private readonly intact?: Group;

  constructor(private readonly root: Object3D, model: BreakableModel, intact?: Object3D) {
    if (intact) this.intact = Object.assign(new Group().add(intact), { matrixAutoUpdate: false });
    this.batches = model.surfaces.map(createBatch);
  }

  draw(all: Iterable<Shown>, whole: boolean, showsCuts: (id: number) => boolean): void {
    const islands = [...all];
    this.shown.clear();
    this.intact?.removeFromParent();
    if (this.intact && whole) {
      this.intact.matrix = islands.pop()!.matrix;
      this.root.add(this.intact);
      this.shown.add(this.intact);
    }
    for (const batch of this.batches) {
      const { surface, index, bounds, meshes } = batch;
      const cut = surface.material.userData.interior === true;
      let [used, end] = [0, 0];
      for (const island of islands) {
        const [start, box] = [end, new Box3()];
        for (const { id } of island.pieces) {
          const indices = surface.indices.get(id);
          if (!indices || (cut && !showsCuts(id))) continue;
          index.array.set(indices, end);
          end += indices.length;
          box.union(bounds.get(id)!);
        }
        if (end === start) continue;
        const mesh = (meshes[used++] ??= this.createMesh(batch));
        mesh.matrix = island.matrix;
        mesh.geometry.setDrawRange(start, end - start);
        mesh.geometry.boundingBox = box;
        mesh.geometry.boundingSphere = box.getBoundingSphere(new Sphere());
        if (!mesh.parent) this.root.add(mesh);
        this.shown.add(mesh);
      }
      for (const mesh of meshes.slice(used)) mesh.removeFromParent();
      index.clearUpdateRanges();
      index.addUpdateRange(0, end);
      index.needsUpdate = end > 0;
    }
  }

  /** Brings the meshes to their islands' matrices, so that a ray finds them before the next frame is rendered. */
  place(): void {
    for (const object of this.shown) object.updateMatrixWorld(true);
  }

  dispose(): void {
    for (const { meshes } of this.batches) for (const mesh of meshes.splice(0)) mesh.removeFromParent().geometry.dispose();
    this.intact?.removeFromParent().clear();
    this.shown.clear();
  }

  private createMesh({ surface, index }: Batch): Mesh {
    const geometry = new BufferGeometry().setIndex(index);
    geometry.attributes = { ...surface.attributes };
    const mesh = new Mesh(geometry, surface.material);
    mesh.matrixAutoUpdate = false;
    // Meshes come and go, so these are the prop's.
    mesh.layers = this.root.layers;
    for (const name of ["castShadow", "receiveShadow"] as const) {
      Object.defineProperty(mesh, name, { get: () => this.root[name], set: (value: boolean) => (this.root[name] = value) });
    }
    return mesh;
  }
}
