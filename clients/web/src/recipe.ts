/** The parameters that the user has set, and which of them apply. */
import type { Preset, Schema, Value, Values } from "./api";

/** Each has no effect unless the other is on. */
const NEEDS: Record<string, string> = {
  step_noise: "steps",
  roughness_size: "roughness",
  hull_vertices: "physics",
  debris: "hinges",
  force: "animate",
  duration: "animate",
  gravity: "animate",
  floor: "animate",
  rebuild: "animate",
};

/** Choosing a preset clears the other parameters. */
const KEPT_BY_PRESETS = ["center", "seed", "interior_color", "repair", "thickness", "bonds", "physics"];

const BEYOND_FORMAT: Record<string, string[]> = { obj: ["physics", "animate"], json: ["animate"] };

export class Recipe {
  presets: Preset[] = [];
  private given: Values = {};
  /** What the daemon chose for the parameters that the last request left out. */
  private chosen: Values = {};

  constructor(readonly schemas: Record<string, Schema>) {}

  replace(values: Values): void {
    this.given = { ...values };
    this.chosen = {};
  }

  choosePreset(name: string): void {
    const kept = Object.entries(this.given).filter(([key]) => KEPT_BY_PRESETS.includes(key));
    this.replace(Object.fromEntries(kept));
    this.set("preset", name);
  }

  get(name: string): Value | undefined {
    return this.given[name];
  }

  /** A default counts as a change only where it overrides the preset. */
  set(name: string, value: Value | undefined): void {
    const isDefault = JSON.stringify(value) === JSON.stringify(this.schemas[name].default) && !this.presetEntry(name);
    if (value === undefined || isDefault) delete this.given[name];
    else this.given[name] = value;
  }

  learn(sent: Values, used: Values): void {
    this.chosen = Object.fromEntries(Object.entries(used).filter(([name]) => !(name in sent)));
  }

  /** The value in force, as far as it is known. */
  effective(name: string): Value | undefined {
    if (name in this.given) return this.given[name];
    if (name === "hinges" && this.effective("animate") === "peel") return true;
    const entry = this.presetEntry(name);
    if (entry) return this.chosen[name] ?? (name === "pattern" || name === "count" ? entry.value : this.schemas[name].default);
    return this.schemas[name].default ?? this.chosen[name];
  }

  isOn(name: string): boolean {
    const value = this.effective(name);
    return Boolean(value) && value !== "none";
  }

  applies(name: string): boolean {
    if (name === "count" && this.presetEntry(name) && !this.given.pattern) return true;
    if (["weights", "size_variation"].includes(name) && this.effective("cells") === "triangle") return false;
    const patterns = this.schemas[name]["x-patterns"];
    if (patterns && !patterns.includes(String(this.effective("pattern")))) return false;
    return !(name in NEEDS) || this.isOn(NEEDS[name]);
  }

  /** What is set, applies and fits the format. The rest is remembered for when it applies again. */
  values(format: string): Values {
    const lost = BEYOND_FORMAT[format] ?? [];
    const fits = (name: string) => !lost.includes(name) && !lost.includes(NEEDS[name]);
    const values = Object.fromEntries(Object.entries(this.given).filter(([name]) => this.applies(name) && fits(name)));
    if ("debris" in values && lost.includes("animate")) values.hinges = true;
    return values;
  }

  lostIn(format: string): string[] {
    return (BEYOND_FORMAT[format] ?? []).filter((name) => this.isOn(name));
  }

  private presetEntry(name: string) {
    return this.presets.find((preset) => preset.name === this.given.preset)?.values.find((entry) => entry.parameter === name);
  }
}

/** The spelling of a value in a form: `1,2,3` for a vector, and JSON for anything deeper. */
export function spell(value: Value): string {
  if (typeof value !== "object") return String(value);
  const isVector = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "number");
  return isVector ? value.join(",") : JSON.stringify(value);
}

/** Text that is neither numbers nor JSON goes to the daemon as it is, which then says what it expects. */
export function parse(text: string, schema: Schema): Value | undefined {
  const trimmed = text.trim();
  if (!trimmed) return undefined;
  const isText = schema.oneOf?.some((option) => option.type === "string") && !/[\s,]/.test(trimmed);
  if (schema.type === "string" || isText) return trimmed;
  const numbers = trimmed.split(/[\s,]+/).map((word) => (word ? Number(word) : NaN));
  if (numbers.every(Number.isFinite)) return numbers.length === 1 && schema.type !== "array" ? numbers[0] : numbers;
  try {
    return JSON.parse(trimmed) ?? trimmed;
  } catch {
    return trimmed;
  }
}

export function rounded(value: number, digits: number): number {
  return Number(value.toPrecision(digits));
}
