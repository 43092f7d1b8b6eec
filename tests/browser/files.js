// Small files for the tests to open.
import { Buffer } from "node:buffer";

/** An OBJ of a cube from `low` to `high` on every axis. */
export function cube(low = 0, high = 1) {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => `v ${[1, 2, 4].map((bit) => (i & bit ? high : low)).join(" ")}\n`);
  const faces = ["1 3 4 2", "5 6 8 7", "1 2 6 5", "1 5 7 3", "2 4 8 6", "3 7 8 4"].map((face) => `f ${face.replace(/\d/g, "$&/1")}\n`);
  return `${corners.join("")}vt 0 0\n${faces.join("")}`;
}

export const PAINTED_CUBE = `mtllib paint.mtl\nusemtl paint\n${cube()}`;
export const PAINT = "newmtl paint\nKd 1 0 0\nmap_Kd maps/halves.png\n";
/** A PNG of 16 × 16 pixels, red on the left and blue on the right. */
export const HALVES = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAGUlEQVR42mP4z8CAFeEQ/s8wqmFUw/DVAACR6v8BNLV1nQAAAABJRU5ErkJggg==", "base64");

/** Chooses { name: text or bytes } in a file input. */
export function pick(page, files, input = "#files") {
  const chosen = Object.entries(files).map(([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) }));
  return page.setInputFiles(input, chosen);
}
