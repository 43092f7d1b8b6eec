/** The parameters that the user has set, and which of them apply. */
import type { Condition, ParameterSchema, Preset } from "fracture-client";

/** What the user typed. The daemon judges whether it suits the parameter. */
export type Value = string | number | boolean | Value[] | { [name: string]: Value };
export type Values = Record<string, Value>;

/** Choosing a preset clears the other parameters, but for those that shape the solid. */
const KEPT_BY_PRESETS = ["center", "seed", "interior_color", "bonds", "physics", "layout"];

/** The format that the viewer asks for, which holds everything. */
const VIEWED = "glb";

export class Recipe {
  presets: Preset[] = [];
  private given: Values = {};
  /** What the daemon chose for the parameters that the last request left out. */
  private chosen: Values = {};

  constructor(readonly schemas: Record<string, ParameterSchema>) {
    // The page takes no file for a pattern.
    schemas.pattern.enum = schemas.pattern.enum?.filter((name) => !schemas[name]?.["x-side-file"]);
  }

  replace(values: Values): void {
    this.given = { ...values };
    this.chosen = {};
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

  /** A default counts as a change only where it overrides the preset. */
  set(name: string, value: Value | undefined): void {
    const isDefault = JSON.stringify(value) === JSON.stringify(this.schemas[name].default) && !this.presetEntry(name);
    if (value === undefined || isDefault) delete this.given[name];
    else this.given[name] = value;
  }

  learn(sent: Values, used: object): void {
    this.chosen = Object.fromEntries(Object.entries(used).filter(([name]) => !(name in sent)));
  }

  /** The value in force, as far as it is known. */
  effective(name: string): Value | undefined {
    if (name in this.given) return this.given[name];
    const cause = this.schemas[name]["x-implied-by"];
    if (cause && this.holds(cause, VIEWED)) return true;
    const entry = this.presetEntry(name);
    if (entry) return this.chosen[name] ?? (name === "pattern" || name === "count" ? entry.value : this.schemas[name].default);
    return this.schemas[name].default ?? this.chosen[name];
  }

  isOn(name: string): boolean {
    const value = this.effective(name);
    return Boolean(value) && value !== "none";
  }

  applies(name: string, format = VIEWED): boolean {
    if (name === "count" && this.presetEntry(name) && !this.given.pattern) return true;
    const patterns = this.schemas[name]["x-patterns"];
    if (patterns && !patterns.includes(String(this.effective("pattern")))) return false;
    return !this.obstacles(name).some((condition) => this.holds(condition, format));
  }

  /** What is set, applies and fits the format. The rest is remembered for when it applies again. */
  values(format: string): Values {
    const values = Object.fromEntries(Object.entries(this.given).filter(([name]) => this.applies(name, format)));
    // A value may need a parameter that was implied by one that the format leaves out.
    for (const { parameter } of Object.keys(values).flatMap((name) => this.obstacles(name))) {
      const cause = this.schemas[parameter]["x-implied-by"];
      if (cause && !this.applies(cause.parameter, format)) values[parameter] = true;
    }
    return values;
  }

  lostIn(format: string): string[] {
    const isFormat = (condition: Condition) => condition.parameter === "format" && this.holds(condition, format);
    return Object.keys(this.schemas).filter((name) => this.isOn(name) && this.obstacles(name).some(isFormat));
  }

  /** The conditions, any one of which makes the daemon refuse the parameter's value, or all but its default. */
  private obstacles(name: string): Condition[] {
    const rules = this.schemas[name]["x-rules"] ?? [];
    const own = rules.filter(({ when }) => when.length === 2 && when[0].is === "changed").map(({ when }) => when[1]);
    // A format that cannot hold what the value implies cannot hold the value.
    const implied = Object.keys(this.schemas).filter((other) => {
      const cause = this.schemas[other]["x-implied-by"];
      return cause?.parameter === name && cause.values?.includes(String(this.given[name]));
    });
    return [...own, ...implied.flatMap((other) => this.obstacles(other)).filter(({ parameter }) => parameter === "format")];
  }

  /** Whether it is true of the request for that format. Other kinds of condition are left to the daemon. */
  private holds({ parameter, is, values }: Condition, format: string): boolean {
    const usual = this.schemas[parameter].default;
    const value = parameter === "format" ? format : this.applies(parameter, format) ? this.effective(parameter) : usual;
    if (is === "one_of") return values?.includes(String(value)) ?? false;
    return is === (JSON.stringify(value) === JSON.stringify(usual) ? "default" : "changed");
  }

  private presetEntry(name: string) {
    const values = this.presets.find((preset) => preset.name === this.given.preset)?.values;
    return values?.find((entry) => entry.parameter === name && (entry.when !== "hit" || "center" in this.given));
  }
}

/** The spelling of a value in a form: `1,2,3` for a vector, and JSON for anything deeper. */
export function spell(value: Value): string {
  if (typeof value !== "object") return String(value);
  const isVector = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "number");
  return isVector ? value.join(",") : JSON.stringify(value);
}

/** Text that is neither numbers nor JSON goes to the daemon as it is, which then says what it expects. */
export function parse(text: string, schema: ParameterSchema): Value | undefined {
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
