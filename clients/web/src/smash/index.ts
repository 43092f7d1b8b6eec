/** The Smash tool: while it is chosen, a live simulation of the last result stands in for it. */
import { readBreakable } from "fracture-client/breakable";
import type { Ray } from "three";
import { byId, counted } from "../dom";
import { breakModel, type Model } from "../model";
import { Recipe, type Values } from "../recipe";
import type { Viewer } from "../viewer";
import { Glb } from "../viewer/glb";
import { Layout } from "../viewer/layout";
import { Materials } from "../viewer/materials";
import { loadEngine } from "./engine";
import { Simulation, STEP_SECONDS } from "./simulation";

const NEEDED = { layout: "bodies", physics: true, bonds: true, animate: "none" };
const MOST_FRAGMENTS = 2000;
/** A slower device gets slow motion. */
const MOST_STEPS_A_FRAME = 6;

/** Leaves out what applies only to an animation. */
function breakableValues({ schemas, presets }: Recipe, values: Values): Values {
  const copy = new Recipe(schemas);
  copy.presets = presets;
  copy.replace({ ...values, ...NEEDED });
  return { ...copy.values("glb"), format: "glb" };
}

export class Smash {
  private readonly card = byId("smash");
  private source: { model: Model; values: Values; fragments: number } | null = null;
  private simulation: Simulation | null = null;
  /** Aborting it cancels the job, or frees the simulation that came of it. */
  private session = new AbortController();
  private frame = 0;

  constructor(private readonly viewer: Viewer) {
    viewer.onThrow = (ray) => this.throwBall(ray);
    byId("smash-reset").onclick = () => this.reset();
  }

  setActive(active: boolean): void {
    if (active !== this.card.hidden) return;
    this.card.hidden = !active;
    this.restart();
  }

  /** Takes what the result on the stage was made from. */
  follow(model: Model, recipe: Recipe, values: Values, fragments: number): void {
    this.source = { model, values: breakableValues(recipe, values), fragments };
    this.restart();
  }

  /** Makes the prop whole, or tries again if there is none. */
  reset(): void {
    if (!this.simulation) return this.restart();
    this.simulation.reset();
    this.show(this.simulation);
  }

  private restart(): void {
    this.session.abort();
    const { signal } = (this.session = new AbortController());
    if (this.card.hidden) return;
    this.prepare(signal).catch((error: Error) => signal.aborted || this.say(`Cannot smash. ${error.message}`));
  }

  private async prepare(signal: AbortSignal): Promise<void> {
    if (!this.source) throw new Error("There is no result yet.");
    const { model, values, fragments } = this.source;
    if (fragments < 2) throw new Error("This result has no two fragments to part.");
    if (fragments > MOST_FRAGMENTS) {
      throw new Error(`This result has ${counted(fragments, "fragment")}, and the most is ${MOST_FRAGMENTS.toLocaleString("en")}.`);
    }
    this.say("Preparing…", true);
    const [rapier, { buffer }] = await Promise.all([loadEngine(), breakModel(model, values, signal, () => undefined)]);
    const glb = new Glb(buffer);
    const materials = await Materials.load(glb);
    const breakable = await readBreakable(await materials.loader(glb).parseAsync(buffer, ""));
    const free = () => materials.dispose(breakable.surfaces.map(({ material }) => material));
    if (signal.aborted) return free();
    signal.addEventListener("abort", free);

    const simulation = (this.simulation = new Simulation(rapier, breakable, new Layout(glb)));
    signal.addEventListener("abort", () => {
      cancelAnimationFrame(this.frame);
      this.viewer.setStandIn((this.simulation = null));
      simulation.dispose();
    });
    this.show(simulation);
  }

  private throwBall(ray: Ray): void {
    if (!this.simulation) return;
    this.simulation.throwBall(ray);
    cancelAnimationFrame(this.frame);
    this.run(this.simulation, performance.now());
  }

  /** Asks for frames only while something moves. */
  private run(simulation: Simulation, simulatedUntil: number): void {
    this.show(simulation);
    if (!simulation.isMoving) return;
    this.frame = requestAnimationFrame((now) => {
      const stepMs = 1000 * STEP_SECONDS;
      let time = Math.max(simulatedUntil, now - MOST_STEPS_A_FRAME * stepMs);
      for (; time < now && simulation.isMoving; time += stepMs) simulation.step();
      this.run(simulation, time);
    });
  }

  private show(simulation: Simulation): void {
    const { pieces, isMoving } = simulation;
    this.viewer.setStandIn(simulation);
    this.say(pieces > 1 ? counted(pieces, "piece") : "Click or tap to throw a ball.", isMoving);
  }

  private say(text: string, busy = false): void {
    const status = byId("smash-status");
    status.textContent = text;
    status.ariaBusy = String(busy);
  }
}
