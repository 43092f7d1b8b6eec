// Closed meshes as OBJ text, each with the volume that its fragments must add up to.

function signedVolume(points, triangles) {
  let sum = 0;
  for (const triangle of triangles) {
    const [a, b, c] = triangle.map((index) => points[index]);
    sum += a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
  }
  return sum / 6;
}

/** A ring of radius 1 and 2 × around × across triangles. `thickness(u, v)` is its tube's radius at two angles. */
function ring(around, across, thickness) {
  const points = [];
  const triangles = [];
  const index = (i, j) => (i % around) * across + (j % across);
  for (let i = 0; i < around; i++) {
    for (let j = 0; j < across; j++) {
      const [u, v] = [(2 * Math.PI * i) / around, (2 * Math.PI * j) / across];
      const tube = thickness(u, v);
      const reach = 1 + tube * Math.cos(v);
      points.push([reach * Math.cos(u), reach * Math.sin(u), tube * Math.sin(v)].map((x) => Math.round(x * 1e5) / 1e5));
      triangles.push([index(i, j), index(i + 1, j), index(i + 1, j + 1)]);
      triangles.push([index(i, j), index(i + 1, j + 1), index(i, j + 1)]);
    }
  }
  const lines = [
    ...points.map((point) => `v ${point.join(" ")}`),
    ...triangles.map((triangle) => `f ${triangle.map((corner) => corner + 1).join(" ")}`),
  ];
  return { text: `${lines.join("\n")}\n`, volume: signedVolume(points, triangles) };
}

/** 48, 2,048 and 10,000 triangles. */
export function generateMeshes() {
  return {
    frame: ring(6, 4, () => 0.4),
    tyre: ring(64, 16, () => 0.35),
    arch: ring(125, 40, (u, v) => 0.4 + 0.08 * Math.sin(7 * u) * Math.cos(3 * v)),
  };
}
