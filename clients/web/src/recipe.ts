/** The parameters that the user has set, and which of them apply. */
import type { ParameterSchema, Preset } from "fracture-client";
import { Rules, same, type Settled } from "./rules";

/** What the user typed. The daemon judges whether it suits the parameter. */
export type Value = string | number | boolean | Value[] | { [name: string]: Value };
export type Values = Record<string, Value>;

/** Choosing a preset clears the other parameters, but for those that shape the solid. */
const KEPT_BY_PRESETS = ["center", "seed", "interior_color", "bonds", "physics", "layout"];

/** These mean something else in each pattern, so each keeps its own. */
const OWN_TO_PATTERN = ["radius", "jitter"];

/** The format that the viewer asks for, which holds everything. */
const VIEWED = "glb";

export class Recipe {
  /** The size of the model, if that is a box. */
  box?: number[];
  private readonly rules: Rules;
  private given: Values = {};
  /** What the daemon chose for the parameters that the last request left out. */
  private chosen: Values = {};
  /** The values that were set for the patterns that are not in force. */
  private shelved: Record<string, Values> = {};

  constructor(readonly schemas: Record<string, ParameterSchema>) {
    this.rules = new Rules(schemas);
  }

  /** All that is set, even what does not apply now. */
  all(): Values {
    return { ...this.given };
  }

  get presets(): Preset[] {
    return this.rules.presets;
  }

  set presets(presets: Preset[]) {
    this.rules.presets = presets;
  }

  replace(values: Values): void {
    this.given = { ...values };
    this.chosen = {};
    this.shelved = {};
  }

  choosePreset(name: string): void {
    const isKept = (key: string): boolean =>
      KEPT_BY_PRESETS.includes(key) || this.schemas[key]?.["x-shapes-solid"] === true;
    const kept = Object.entries(this.given).filter(([key]) => isKept(key));
    this.replace(Object.fromEntries(kept));
    this.set("preset", name);
  }

  get(name: string): Value | undefined {
    return this.given[name];
  }

  set(name: string, value: Value | undefined): void {
    const pattern = String(this.effective("pattern"));
    const schema = this.schemas[name];
    this.given = this.with(name, value);
    if (name === "pattern") this.leavePattern(pattern);
    if (value === undefined && schema["x-needed"] && schema["x-patterns"]?.includes(pattern)) this.set("pattern", undefined);
  }

  /** Places the impact. A preset breaks around it by itself, and the patterns that are only scattered give way. */
  strike(center: number[]): void {
    const presetTakesIt = this.isOn("preset") && !this.given.pattern;
    if (!presetTakesIt && ["uniform", "curve"].includes(String(this.effective("pattern")))) this.set("pattern", "impact");
    this.set("center", center);
  }

  learn(sent: Values, used: object): void {
    this.chosen = Object.fromEntries(Object.entries(used).filter(([name]) => !(name in sent)));
  }

  /** The value in force, as far as it is known. */
  effective(name: string): Value | undefined {
    const { sent, whole } = this.settle();
    if (name in sent || name === "pattern") return whole[name];
    const dependsOnMesh = this.presetValues(name).some(({ scale, when }) => scale ?? when);
    return dependsOnMesh ? (this.chosen[name] ?? this.schemas[name].default) : (whole[name] ?? this.chosen[name]);
  }

  isOn(name: string): boolean {
    const value = this.effective(name);
    return Boolean(value) && value !== "none";
  }

  applies(name: string): boolean {
    return this.rules.admits(name, this.settle());
  }

  /** Whether that value would come into force. */
  offers(name: string, value: Value): boolean {
    return same(this.settle(this.with(name, value)).whole[name], value);
  }

  /** What is set, applies and fits the format. The rest is remembered for when it applies again. */
  values(format: string): Values {
    const { sent } = this.settleIn(format);
    return Object.fromEntries(Object.entries(sent).filter(([name]) => name !== "format" && name !== "box"));
  }

  lostIn(format: string): string[] {
    const [viewed, kept] = [this.settle().whole, this.settleIn(format).whole];
    const isLost = (name: string) => this.schemas[name].default !== undefined && !same(viewed[name], kept[name]);
    return Object.keys(this.schemas).filter((name) => name !== "format" && isLost(name));
  }

  private settle(given = this.given): Settled {
    return this.rules.settle({ ...given, ...(this.box && { box: this.box }), format: VIEWED }, this.chosen.pattern);
  }

  /** Another format has no more than the view shows. */
  private settleIn(format: string): Settled {
    return this.rules.settle({ ...this.settle().sent, format }, this.chosen.pattern);
  }

  /** A default counts as a change only where it overrides the preset. */
  private with(name: string, value: Value | undefined): Values {
    const others = Object.fromEntries(Object.entries(this.given).filter(([key]) => key !== name));
    const overrides = name === "pattern" ? this.isOn("preset") : this.presetValues(name).length > 0;
    return value === undefined || (same(value, this.schemas[name].default) && !overrides) ? others : { ...this.given, [name]: value };
  }

  private leavePattern(pattern: string): void {
    const entries = Object.entries(this.given);
    this.shelved[pattern] = Object.fromEntries(entries.filter(([name]) => OWN_TO_PATTERN.includes(name)));
    this.given = Object.fromEntries(entries.filter(([name]) => !OWN_TO_PATTERN.includes(name)));
    Object.assign(this.given, this.shelved[String(this.effective("pattern"))]);
  }

  private presetValues(name: string): Preset["values"] {
    return this.rules.presetValues(this.given).filter(({ parameter }) => parameter === name);
  }
}

/** The spelling of a value in a form: `1,2,3` for a vector, and JSON for anything deeper. */
export function spell(value: Value): string {
  if (typeof value !== "object") return String(value);
  const isVector = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "number");
  return isVector ? value.join(",") : JSON.stringify(value);
}

export function rounded(value: number, digits: number): number {
  return Number(value.toPrecision(digits));
}

/** Rounds a coordinate at the last of so many digits of `size`, so that noise near zero becomes 0. */
export function snapped(value: number, size: number, digits: number): number {
  const step = 10 ** (Math.floor(Math.log10(size)) + 1 - digits);
  return rounded(Math.round(value / step) * step, 15);
}
