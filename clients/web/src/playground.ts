/** Joins the model, the recipe and the stage: every change leads to a new result. */
import { FractureError, type Result } from "fracture-client";
import { Controls } from "./controls";
import { daemon } from "./daemon";
import { byId, counted, element, labelOf, press } from "./dom";
import { whyIdle } from "./impact";
import { showFailure, showProgress, showSummary, toast } from "./messages";
import { breakModel, SAMPLES, type Model } from "./model";
import { Parts } from "./parts";
import { rounded, snapped, type Recipe, type Value, type Values } from "./recipe";
import { same } from "./rules";
import { Stage } from "./stage";
import type { Point, Shown } from "./viewer";

/** A slider that is still moving starts no job. */
const SETTLE_MS = 90;

function isPoint(value: unknown): value is Point {
  return Array.isArray(value) && value.length === 3 && value.every((item) => typeof item === "number");
}

export class Playground {
  model: Model = SAMPLES[0].model;
  /** Resolves when the last change has its result, or to its error. */
  outcome: Promise<unknown> = Promise.resolve();
  onChange?: () => void;
  /** The parameters that a switch of the view has set. */
  lent: string[] = [];
  private readonly controls: Controls;
  private readonly parts: Parts;
  private readonly stage = new Stage((parameter, isWanted) => this.lend(parameter, isWanted));
  private running = new AbortController();
  private timer = 0;
  /** An impact has been placed, and its result is not in yet. */
  private isStruck = false;
  private lastResult?: Result;
  private shownModel: Model | null = null;
  private bounds: Shown["bounds"] = { min: [-1, -1, -1], max: [1, 1, 1] };

  constructor(readonly recipe: Recipe) {
    this.controls = new Controls(byId("controls"), recipe, (name, value) => this.change(name, value));
    this.parts = new Parts(recipe, this.stage.viewer, () => this.update());
    for (const { model, values } of SAMPLES) {
      const onclick = () => (this.model.name === model.name ? this.update() : this.open(model, values));
      byId("samples").append(element("button", { value: model.name, onclick }, labelOf(model.name)));
    }
    this.stage.viewer.onImpact = (point) => {
      recipe.strike(this.tidy(point));
      this.isStruck = true;
      this.update();
    };
    this.stage.viewer.onCurve = (points) => {
      recipe.set("points", points.map((point) => this.tidy(point)));
      this.change("pattern", "curve");
    };
  }

  open(model: Model, values: Values, lent = this.lent.filter((name) => same(values[name], this.recipe.get(name)))): void {
    this.lent = lent;
    this.model = model;
    this.recipe.replace(values);
    press(byId("samples"), model.mesh ? "" : model.name);
    byId("model-name").textContent = model.name;
    this.update();
  }

  private change(name: string, value: Value | undefined, isLent = false): void {
    this.lent = [...this.lent.filter((other) => other !== name), ...(isLent ? [name] : [])];
    this.recipe.set(name, value);
    if (name === "pattern") this.startPattern(value);
    this.update();
  }

  private tidy(point: number[]): number[] {
    return point.map((coordinate) => snapped(coordinate, this.controls.diagonal, 5));
  }

  private lentFor(parameter: string): string | undefined {
    return this.lent.find((name) => (name === "layout" ? "physics" : name) === parameter);
  }

  /** A switch of the view takes back only a parameter that it turned on. Compound hulls need a layout other than `nodes`. */
  private lend(parameter: string, isWanted: boolean): void {
    const needsLayout = parameter === "physics" && this.recipe.effective("layout") === "nodes";
    const [name, value] = needsLayout ? ["layout", "bodies"] : [parameter, true];
    const lent = this.lentFor(parameter);
    if (isWanted && !this.recipe.isOn(parameter)) this.change(name, value, true);
    else if (!isWanted && lent) this.change(lent, undefined);
  }

  /** Gives the patterns that need a list a first one, so that choosing them shows something. */
  private startPattern(pattern: Value | undefined): void {
    const { min, max } = this.bounds;
    const along = (share: number) => this.tidy(min.map((low, axis) => low + share * (max[axis] - low)));
    const offer = (name: string, value: Value) => this.recipe.set(name, this.recipe.get(name) ?? value);
    if (pattern === "sites") offer("sites", [along(0.25), along(0.5), along(0.75)]);
    if (pattern === "planes") offer("planes", [[1, 0, 0, along(0.5)[0]], [0, 1, 0, along(0.5)[1]]]);
    if (pattern === "curve") {
      offer("points", [along(0.2), along(0.8)]);
      offer("radius", rounded(0.06 * this.controls.diagonal, 2));
      this.stage.setTool("curve");
    }
  }

  private update(): void {
    this.running.abort();
    const { signal } = (this.running = new AbortController());
    this.recipe.box = this.model.box;
    this.controls.blame();
    this.refresh();
    showProgress("Breaking");
    this.onChange?.();
    clearTimeout(this.timer);
    this.outcome = new Promise((resolve) => (this.timer = setTimeout(resolve, SETTLE_MS))).then(() => this.compute(signal)).catch((error) => {
      if (!signal.aborted) this.fail(error);
      return error;
    });
  }

  private async compute(signal: AbortSignal): Promise<void> {
    if (!this.recipe.presets.length) await this.listPresets();
    const { model } = this;
    const values = this.recipe.values("glb");
    const began = performance.now();
    const result = await breakModel(model, { ...values, format: "glb" }, signal, showProgress);
    const seconds = (performance.now() - began) / 1000;
    const { summary, buffer } = result;
    const { bounds, report } = await this.stage.show(buffer, this.shownModel?.name === model.name, signal);
    this.shownModel = model;
    signal.throwIfAborted();
    this.bounds = bounds;
    this.controls.diagonal = Math.hypot(...bounds.max.map((high, axis) => high - bounds.min[axis]));
    this.recipe.learn(values, summary.params);
    this.parts.follow(model, values, report.parts);
    this.stage.smash.follow(model, this.recipe, values, summary.fragments);
    const idle = this.isStruck && this.lastResult && whyIdle(this.lastResult, result);
    if (idle) toast(idle);
    this.lastResult = result;
    this.isStruck = false;
    this.stage.matchOverlays((parameter) => this.recipe.isOn(parameter), (parameter) => Boolean(this.lentFor(parameter)));
    this.refresh();
    byId("model-name").textContent = `${model.name} · ${counted(summary.source.triangles, "triangle")}`;
    showSummary(summary, seconds);
  }

  private fail(error: unknown): void {
    showFailure(error, () => this.update());
    if (error instanceof FractureError) this.controls.blame(error.parameter, error.message);
  }

  private async listPresets(): Promise<void> {
    this.recipe.presets = await daemon.presets();
    const buttons = this.recipe.schemas.preset.enum?.map((name) => {
      const onclick = () => {
        if (name !== this.recipe.effective("preset")) this.recipe.choosePreset(name);
        this.update();
      };
      return element("button", { value: name, title: this.describePreset(name), onclick }, labelOf(name));
    });
    byId("presets").replaceChildren(...(buttons ?? []));
  }

  private describePreset(name: string): string {
    const preset = this.recipe.presets.find((each) => each.name === name && name !== "none");
    return preset?.description ?? "Only the parameters below.";
  }

  private refresh(): void {
    const preset = String(this.recipe.effective("preset"));
    press(byId("presets"), preset);
    byId("preset-help").textContent = this.describePreset(preset);
    this.controls.refresh();
    this.parts.refresh();
    const { center, points } = this.recipe.values("glb");
    const curve: unknown[] = Array.isArray(points) ? points : [];
    this.stage.viewer.setMarks(isPoint(center) ? center : null, curve.filter(isPoint));
  }
}
