// Turns the pointer's events into clicks and strokes on the model.
import { Vector2 } from "three";
import type { Pick } from "./model";
import type { Tool } from "./types";

export interface GestureTarget {
  pick(event: PointerEvent): Pick | null;
  click(pick: Pick): void;
  /** A click with the smash tool, on the model or beside it. */
  aim(event: PointerEvent): void;
  /** The stroke so far; empty once it is over. */
  draw(stroke: Pick[]): void;
  finish(stroke: Pick[]): void;
}

interface Press {
  pointer: number;
  /** Where the pointer was last sampled. */
  at: Vector2;
  moved: boolean;
  stroke: Pick[];
}

/** A shorter move is neither a drag nor a further point of a stroke. */
const STEP_PIXELS = 6;
const MOST_STROKE_POINTS = 32;

/** Keeps both ends, and evenly spaced points between them. */
function thin(stroke: Pick[]): Pick[] {
  const step = Math.ceil((stroke.length - 1) / (MOST_STROKE_POINTS - 1));
  return stroke.filter((_, i) => i % step === 0 || i === stroke.length - 1);
}

export class Gestures {
  private tool: Tool = "orbit";
  private press: Press | null = null;
  private readonly target: GestureTarget;

  constructor(element: HTMLElement, target: GestureTarget) {
    this.target = target;
    element.addEventListener("pointerdown", this.begin.bind(this));
    element.addEventListener("pointermove", this.move.bind(this));
    element.addEventListener("pointerup", this.end.bind(this));
    element.addEventListener("pointercancel", this.cancel.bind(this));
  }

  setTool(tool: Tool): void {
    if (tool !== this.tool) this.cancel();
    this.tool = tool;
  }

  private cancel(): void {
    if (this.press?.stroke.length) this.target.draw([]);
    this.press = null;
  }

  private begin(event: PointerEvent): void {
    this.cancel(); // A second finger moves the camera instead.
    if (this.tool === "orbit" || !event.isPrimary || event.button !== 0) return;
    this.press = { pointer: event.pointerId, at: new Vector2(event.clientX, event.clientY), moved: false, stroke: [] };
    this.extend(this.press, event);
  }

  private move(event: PointerEvent): void {
    const { press } = this;
    const at = new Vector2(event.clientX, event.clientY);
    if (press?.pointer !== event.pointerId || press.at.distanceTo(at) < STEP_PIXELS) return;
    press.at = at;
    press.moved = true;
    this.extend(press, event);
  }

  private end(event: PointerEvent): void {
    const { press } = this;
    if (press?.pointer !== event.pointerId) return;
    this.move(event);
    this.cancel();
    if (press.stroke.length > 1) this.target.finish(thin(press.stroke));
    if (this.tool === "smash" && !press.moved) this.target.aim(event);
    const pick = this.tool === "impact" && !press.moved ? this.target.pick(event) : null;
    if (pick) this.target.click(pick);
  }

  private extend({ stroke }: Press, event: PointerEvent): void {
    const pick = this.tool === "curve" ? this.target.pick(event) : null;
    if (!pick) return;
    stroke.push(pick);
    this.target.draw(stroke);
  }
}
