/** Undo and redo. */
import { byId } from "./dom";
import type { Model } from "./model";
import type { Values } from "./recipe";

export interface Work {
  model: Model;
  values: Values;
  /** Those of the values that a switch of the view has set. */
  lent?: string[];
}

const MOST_STEPS = 200;

export class History {
  private steps: Work[] = [];
  private at = -1;
  /** The input that is being dragged or typed in. */
  private editing: EventTarget | null = null;
  /** Whether that edit has made its step. */
  private hasStep = false;

  constructor(private readonly restore: (work: Work) => void) {
    byId("undo").onclick = () => this.move(-1);
    byId("redo").onclick = () => this.move(1);
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("input", (event) => (this.editing = event.target), true);
    const endEdit = () => {
      this.editing = null;
      this.hasStep = false;
    };
    for (const type of ["change", "focusout", "pointerdown"]) addEventListener(type, endEdit, true);
  }

  /** One drag of a slider is one step. */
  record(work: Work): void {
    const last: Work | undefined = this.steps[this.at];
    if (last?.model === work.model && JSON.stringify(last.values) === JSON.stringify(work.values)) return;
    this.steps = [...this.steps.slice(0, this.hasStep ? this.at : this.at + 1), work].slice(-MOST_STEPS);
    this.hasStep = this.editing !== null;
    this.goTo(this.steps.length - 1);
  }

  private move(by: number): void {
    if (!this.steps[this.at + by]) return;
    this.hasStep = false;
    this.goTo(this.at + by);
    this.restore(this.steps[this.at]);
  }

  private goTo(step: number): void {
    this.at = step;
    byId<HTMLButtonElement>("undo").disabled = step === 0;
    byId<HTMLButtonElement>("redo").disabled = step === this.steps.length - 1;
  }

  /** Text that is not yet entered keeps the browser's own undo. */
  private onKey(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    const isTyping = this.editing instanceof HTMLInputElement && this.editing.type === "text";
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || isTyping || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    this.move(key === "y" || event.shiftKey ? 1 : -1);
  }
}
