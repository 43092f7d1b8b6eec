export { Breakable, type BreakableEvents, type BreakableOptions } from "./breakable.js";
export type { BreakableIsland } from "./chunk.js";
export { type BreakableModel, readBreakable } from "./model.js";
export type { Physics } from "./physics.js";
export type { Piece } from "./piece.js";
