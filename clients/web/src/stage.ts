/** The 3-D view with its tools, display switches and timeline. */
import { byId, press } from "./dom";
import { showCount } from "./messages";
import { Smash } from "./smash";
import { Timeline } from "./timeline";
import { Viewer, type Shown } from "./viewer";

const HINTS = {
  orbit: "",
  impact: "Click the model to place the impact.",
  curve: "Drag across the model to draw a crack.",
  parts: "Click a part to give it a material or keep it whole.",
  smash: "",
};
type Tool = keyof typeof HINTS;
const TOOL_KEYS: Record<string, Tool> = { o: "orbit", i: "impact", c: "curve", m: "parts", s: "smash", escape: "orbit" };

/** The switches that show what only a parameter puts into the result. */
const OVERLAY_PARAMETERS = { "show-bonds": "bonds", "show-colliders": "physics" };

const input = (id: string) => byId<HTMLInputElement>(id);

export class Stage {
  readonly viewer = new Viewer(byId("view"));
  readonly smash = new Smash(this.viewer);
  private readonly timeline = new Timeline((seconds) => this.viewer.setTime(seconds));
  private readonly level = byId<HTMLSelectElement>("level");
  private shown: Shown | null = null;
  private showing: Promise<unknown> = Promise.resolve();

  constructor(want: (parameter: string, isWanted: boolean) => void) {
    byId("display").oninput = () => this.applyDisplay();
    input("explode").oninput = () => this.timeline.rewind();
    this.level.oninput = () => this.describeLevel();
    byId("frame").onclick = () => this.viewer.frame();
    for (const [id, parameter] of Object.entries(OVERLAY_PARAMETERS)) {
      input(id).onchange = () => want(parameter, input(id).checked);
    }
    for (const button of byId("tools").querySelectorAll("button")) button.onclick = () => this.setTool(button.value as Tool);
    addEventListener("keydown", (event) => this.onKey(event));
    this.setTool("orbit");
  }

  setTool(tool: Tool): void {
    this.viewer.setTool(tool);
    this.smash.setActive(tool === "smash");
    press(byId("tools"), tool);
    byId("hint").textContent = HINTS[tool];
  }

  /** Results load one at a time, so that a slow old one cannot replace a newer one. */
  show(glb: ArrayBuffer, keepCamera: boolean, signal: AbortSignal): Promise<Shown> {
    const loading = this.showing.then(async () => {
      signal.throwIfAborted();
      const shown = await this.viewer.show(glb, keepCamera);
      this.shown = shown;
      this.listLevels(shown.fragmentCounts.length);
      this.describeLevel();
      this.applyDisplay();
      return shown;
    });
    this.showing = loading.catch(() => null);
    return loading;
  }

  /** Clears the switches whose parameter has been turned off, and ticks those that an undo has brought back. */
  matchOverlays(isOn: (parameter: string) => boolean, isLent: (parameter: string) => boolean): void {
    for (const [id, parameter] of Object.entries(OVERLAY_PARAMETERS)) {
      input(id).checked = isOn(parameter) && (input(id).checked || isLent(parameter));
    }
    this.applyDisplay();
  }

  private listLevels(count: number): void {
    const chosen = this.level.value;
    const coarser = Array.from({ length: count - 1 }, (_, level) => new Option(`Level ${level}`, String(level)));
    this.level.replaceChildren(new Option("Finest level", ""), ...coarser);
    this.level.value = coarser.some((option) => option.value === chosen) ? chosen : "";
    this.level.hidden = !coarser.length;
  }

  /** Only the finest level is animated. */
  private describeLevel(): void {
    const { value } = this.level;
    this.timeline.load(value ? 0 : (this.shown?.duration ?? 0));
    showCount(this.shown?.fragmentCounts.at(value ? Number(value) : -1) ?? 0);
  }

  private applyDisplay(): void {
    this.viewer.setDisplay({
      explode: input("explode").valueAsNumber,
      colorByFragment: input("show-colors").checked,
      sites: input("show-sites").checked,
      bonds: input("show-bonds").checked,
      colliders: input("show-colliders").checked,
      level: this.level.value ? Number(this.level.value) : null,
    });
  }

  private onKey(event: KeyboardEvent): void {
    const isIn = (selector: string) => event.target instanceof Element && event.target.closest(selector);
    if (isIn("input[type=text], textarea, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key in TOOL_KEYS) this.setTool(TOOL_KEYS[key]);
    else if (key === "p") this.timeline.toggle();
    else if (key === "r") this.smash.reset();
    else if (key === "f") this.viewer.frame();
    else if (isIn("input[type=range], select") || !this.viewer.steer(event)) return;
    // A focused menu would take a letter as the start of an option's name.
    if (key !== "escape") event.preventDefault();
  }
}
