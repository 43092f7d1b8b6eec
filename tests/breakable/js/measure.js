// Measures of props that do not rely on the engine under test.
import RAPIER from "@dimforge/rapier3d-compat";
import { Box3, Quaternion, Vector3 } from "three";

await RAPIER.init();

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const triangles = (prop) => sum(prop.children.map((mesh) => mesh.geometry.drawRange.count)) / 3;
export const standingMass = (prop) => sum(prop.islands.filter(({ anchored }) => anchored).map(({ mass }) => mass));

/** Where the centre of a piece is in the world. */
export const placeOf = (prop, piece) => prop.islands.find(({ pieces }) => pieces.includes(piece)).toWorld(piece.centre);

/** Every hull of these props, in the world. */
export function hullsOf(props) {
  return props.flatMap((prop) => prop.islands).flatMap((island) => island.pieces.flatMap((piece) => piece.hulls.map(({ points }) => {
    const corners = Array.from({ length: points.length / 3 }, (_, i) => island.toWorld(new Vector3().fromArray(points, 3 * i).add(piece.centre)));
    return { island, corners, box: new Box3().setFromPoints(corners) };
  })));
}

/** How far the deepest hull lies in the floor or in another island. */
export function deepest(props) {
  const hulls = hullsOf(props);
  const shape = ({ corners }) => new RAPIER.ConvexPolyhedron(Float32Array.from(corners.flatMap((corner) => corner.toArray())));
  const pose = [new Vector3(), new Quaternion()];
  let depth = Math.max(...hulls.map(({ box }) => -box.min.y));
  hulls.forEach((a, i) => {
    for (const b of hulls.slice(0, i)) {
      if (a.island === b.island || !a.box.intersectsBox(b.box)) continue;
      const distance = shape(a).contactShape(...pose, shape(b), ...pose, 0)?.distance ?? 0;
      // Rapier can overstate a depth. None is more than the overlap along an axis.
      const overlaps = ["x", "y", "z"].flatMap((axis) => [a.box.max[axis] - b.box.min[axis], b.box.max[axis] - a.box.min[axis]]);
      depth = Math.max(depth, Math.min(-distance, ...overlaps));
    }
  });
  return depth;
}
