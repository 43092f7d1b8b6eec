/** Joins the model, the recipe and the stage: every change leads to a new result. */
import { FractureError } from "fracture-client";
import { Controls } from "./controls";
import { daemon } from "./daemon";
import { byId, counted, element, labelOf, press } from "./dom";
import { showFailure, showProgress, showSummary } from "./messages";
import { breakModel, SAMPLES, type Model } from "./model";
import { rounded, type Recipe, type Value, type Values } from "./recipe";
import { Stage } from "./stage";
import type { Point, Shown } from "./viewer";

/** A slider that is still moving starts no job. */
const SETTLE_MS = 90;

function isPoint(value: unknown): value is Point {
  return Array.isArray(value) && value.length === 3 && value.every((item) => typeof item === "number");
}

function tidy(point: number[]): number[] {
  return point.map((coordinate) => rounded(coordinate, 7));
}

export class Playground {
  model: Model = SAMPLES[0].model;
  private readonly controls: Controls;
  private readonly stage = new Stage((parameter) => this.recipe.isOn(parameter) || this.change(parameter, true));
  private running = new AbortController();
  private timer = 0;
  private shownModel: Model | null = null;
  private bounds: Shown["bounds"] = { min: [-1, -1, -1], max: [1, 1, 1] };

  constructor(readonly recipe: Recipe) {
    this.controls = new Controls(byId("controls"), recipe, (name, value) => this.change(name, value));
    for (const { model, values } of SAMPLES) {
      const onclick = () => this.open(model, values);
      byId("samples").append(element("button", { value: model.name, onclick }, labelOf(model.name)));
    }
    this.stage.viewer.onImpact = (point) => {
      const presetTakesIt = recipe.isOn("preset") && !recipe.get("pattern") && !recipe.get("points");
      if (!presetTakesIt && ["uniform", "curve"].includes(String(recipe.effective("pattern")))) recipe.set("pattern", "impact");
      this.change("center", tidy(point));
    };
    this.stage.viewer.onCurve = (points) => {
      recipe.set("points", points.map(tidy));
      this.change("pattern", "curve");
    };
  }

  /** Without `values` the recipe stays. */
  open(model: Model, values?: Values): void {
    this.model = model;
    if (values) this.recipe.replace(values);
    press(byId("samples"), model.files ? "" : model.name);
    byId("model-name").textContent = model.name;
    this.update();
  }

  private change(name: string, value: Value | undefined): void {
    this.recipe.set(name, value);
    if (name === "pattern") this.startPattern(value);
    this.update();
  }

  /** Gives the patterns that need a list a first one, so that choosing them shows something. */
  private startPattern(pattern: Value | undefined): void {
    const { min, max } = this.bounds;
    const along = (share: number) => min.map((low, axis) => rounded(low + share * (max[axis] - low), 4));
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
    this.controls.blame();
    this.refresh();
    showProgress("Breaking");
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.compute(signal).catch((error) => signal.aborted || this.fail(error)), SETTLE_MS);
  }

  private async compute(signal: AbortSignal): Promise<void> {
    if (!this.recipe.presets.length) await this.listPresets();
    const { model } = this;
    const values = this.recipe.values("glb");
    const began = performance.now();
    const { summary, buffer } = await breakModel(model, { ...values, format: "glb" }, signal, showProgress);
    const { bounds } = await this.stage.show(buffer, this.shownModel === model, signal);
    this.shownModel = model;
    signal.throwIfAborted();
    this.bounds = bounds;
    this.controls.diagonal = Math.hypot(...bounds.max.map((high, axis) => high - bounds.min[axis]));
    this.recipe.learn(values, summary.params);
    this.stage.smash.follow(model, this.recipe, values, summary.fragments);
    this.stage.limitOverlays((parameter) => this.recipe.isOn(parameter));
    this.refresh();
    byId("model-name").textContent = `${model.name} · ${counted(summary.source.triangles, "triangle")}`;
    showSummary(summary, (performance.now() - began) / 1000);
  }

  private fail(error: unknown): void {
    showFailure(error);
    if (error instanceof FractureError) this.controls.blame(error.parameter, error.message);
  }

  private async listPresets(): Promise<void> {
    this.recipe.presets = await daemon.presets();
    const buttons = this.recipe.schemas.preset.enum?.map((name) => {
      const onclick = () => {
        this.recipe.choosePreset(name);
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
    const { center, points } = this.recipe.values("glb");
    const curve: unknown[] = Array.isArray(points) ? points : [];
    this.stage.viewer.setMarks(isPoint(center) ? center : null, curve.filter(isPoint));
  }
}
