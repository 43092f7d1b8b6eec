/** What the daemon makes of a request, worked out from the rules and presets that it publishes. */
import type { Condition, ParameterSchema, Preset } from "fracture-client";
import type { Value, Values } from "./recipe";

export function same(a: Value | undefined, b: Value | undefined): boolean {
  return a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));
}

/** A request that the daemon accepts, and the values in force for it. A preset's scaled values are still unscaled. */
export interface Settled {
  sent: Values;
  whole: Values;
}

export class Rules {
  presets: Preset[] = [];
  /** Each is a list of conditions, and a request for which they all hold is refused. */
  private readonly conflicts: Condition[][];
  private readonly defaults: Values = {};

  constructor(private readonly schemas: Record<string, ParameterSchema>) {
    const rules = Object.values(schemas).flatMap((schema) => schema["x-rules"] ?? []);
    this.conflicts = rules.filter(({ code }) => code === "conflicting_parameter").map(({ when }) => when);
    for (const [name, schema] of Object.entries(schemas)) if (schema.default !== undefined) this.defaults[name] = schema.default;
  }

  /** Leaves out values until none conflicts. Among a preset's patterns that do equally well, `likely` is taken. */
  settle(wanted: Values, likely?: Value): Settled {
    const sent = { ...wanted };
    for (;;) {
      const whole = this.complete(sent, this.patternOf(sent, likely));
      const conflict = this.conflicts.find((when) => when.every((each) => this.holds(each, { sent, whole })));
      const stray = Object.keys(sent).find((name) => !this.takes(whole.pattern, name, sent));
      const loser = stray ?? (conflict && this.yielders(conflict).find((name) => name in sent));
      if (!loser) return { sent, whole };
      // What a value implies outlasts it in a format that cannot hold the value itself.
      if (!stray && conflict?.some(({ parameter }) => parameter === "format")) {
        for (const name of this.implied({ sent, whole })) if (this.schemas[name]["x-implied-by"]?.parameter === loser) sent[name] = true;
      }
      delete sent[loser];
    }
  }

  /** Whether a value other than its default would be sent. */
  admits(name: string, settled: Settled): boolean {
    const isCertain = (each: Condition) => (each.parameter === name ? each.is === "changed" : this.holds(each, settled));
    const isBarred = this.conflicts.some((when) => when.every(isCertain) && this.yielders(when)[0] === name);
    return !isBarred && this.takes(settled.whole.pattern, name, settled.sent);
  }

  /** The values of the request's preset, without those for a hit unless there is one. */
  presetValues({ preset, center, crater }: Values): Preset["values"] {
    const values = this.presets.find(({ name }) => name === preset)?.values ?? [];
    return values.filter(({ when }) => when !== "hit" || center || crater);
  }

  /** The parameters that can end a conflict by being left out, the first choice first. */
  private yielders(conflict: Condition[]): string[] {
    const names = conflict.map(({ parameter }) => parameter).filter((name) => name !== "format" && name !== "box");
    const causes = names.flatMap((name) => this.schemas[name]["x-implied-by"]?.parameter ?? []);
    return [...names, ...causes].filter((name) => !this.schemas[name]["x-needed"]);
  }

  private takes(pattern: Value, name: string, sent: Values): boolean {
    const { "x-patterns": patterns, "x-sizes": sized } = this.schemas[name] ?? {};
    if (!patterns || patterns.includes(String(pattern))) return true;
    const isFree = (other: string) => !(other in sent) && this.presetValues(sent).some(({ parameter }) => parameter === other);
    return sized?.some((other) => isFree(other) && this.takes(pattern, other, sent)) ?? false;
  }

  /** A preset has several patterns, of which the daemon uses one that takes what is given. */
  private patternOf(sent: Values, likely?: Value): Value {
    if (sent.pattern) return sent.pattern;
    const entries = this.presetValues(sent).filter(({ parameter }) => parameter === "pattern");
    const usable = entries.filter(({ most_count = Infinity }) => !(Number(sent.count) > most_count));
    const patterns: Value[] = usable.map(({ value }) => value).reverse();
    if (entries.every(({ when }) => when)) patterns.push(this.defaults.pattern);
    const merit = (pattern: Value) =>
      2 * Object.keys(sent).filter((name) => this.takes(pattern, name, sent)).length + Number(pattern === likely);
    return patterns.sort((a, b) => merit(b) - merit(a))[0];
  }

  private implied(settled: Settled): string[] {
    return Object.keys(this.schemas).filter((name) => {
      const cause = this.schemas[name]["x-implied-by"];
      return cause && !(name in settled.sent) && this.holds(cause, settled);
    });
  }

  /** Values that only some meshes get are left out, since no refusal depends on them. */
  private complete(sent: Values, pattern: Value): Values {
    const whole: Values = { ...this.defaults, ...sent, pattern };
    for (const name of this.implied({ sent, whole })) whole[name] = true;
    const overridden = ["pattern", ...Object.keys(sent).flatMap((name) => [name, this.schemas[name]?.["x-replaces"]])];
    for (const { parameter, value, when } of this.presetValues(sent)) {
      if ((when && when !== "hit") || overridden.includes(parameter) || !this.takes(pattern, parameter, sent)) continue;
      const before = whole[parameter];
      whole[parameter] = value;
      const isBroken = (conditions: Condition[]) =>
        conditions.some((each) => each.parameter === parameter) && conditions.every((each) => this.holds(each, { sent, whole }));
      if (this.conflicts.some(isBroken)) whole[parameter] = before;
    }
    return whole;
  }

  private holds({ parameter, is, values }: Condition, { sent, whole }: Settled): boolean {
    if (is === "one_of") return values?.includes(String(whole[parameter])) ?? false;
    if (is === "given" || is === "absent") return parameter in sent === (is === "given");
    return is === (same(whole[parameter], this.defaults[parameter]) ? "default" : "changed");
  }
}
