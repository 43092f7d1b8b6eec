/** Reads and writes what happens to each part, as the recipe's `parts`, `keep` and `only`. See docs/parts.md. */
import type { Recipe, Value, Values } from "./recipe";
import type { Part } from "./viewer";

/** A choice is one of these, or the name of a preset. */
export const WHOLE = "whole";
export const AS_RECIPE = "";

type Rule = Values & { select: string | string[] };

/** This many fit into an item of 1,000 characters. */
const NUMBERS_PER_ITEM = 120;

function isSelector(value: unknown): value is string | string[] {
  return [value].flat().every((item) => typeof item === "string");
}

function isRule(value: Value): value is Rule {
  return typeof value === "object" && !Array.isArray(value) && isSelector(value.select);
}

/** A rule that says no more than a choice does. The others are never changed. */
function isPlain(rule: Rule): boolean {
  return Object.keys(rule).length === 2 && typeof rule.preset === "string";
}

function selectorOf(items: string[]): string | string[] | undefined {
  return items.length > 1 ? items : items[0];
}

function numbered(parts: Part[]): string[] {
  const numbers = [...new Set(parts.map(({ part }) => part))].sort((a, b) => a - b);
  const items: string[] = [];
  while (numbers.length) items.push(`part:${numbers.splice(0, NUMBERS_PER_ITEM).join(",")}`);
  return items;
}

/** Each `*` but the last takes the least that it can, for good, so that no glob makes the match slow. */
function globTest(glob: string): (name: string) => boolean {
  const fold = (text: string) => text.normalize().toLowerCase();
  const [first, ...rest] = fold(glob).replace(/[$()+.[\\\]^{|}]/g, "\\$&").replaceAll("?", ".").split("*");
  const tail = rest.map((text, at) => (at === rest.length - 1 ? `.*${text}` : `(?=(.*?${text}))\\${at + 1}`));
  const pattern = new RegExp(`^${first}${tail.join("")}$`, "su");
  return (name) => pattern.test(fold(name));
}

export class PartChoices {
  constructor(
    private readonly recipe: Recipe,
    private readonly parts: Part[],
  ) {}

  /** False while a value is so malformed that a choice would overwrite it. */
  get isEditable(): boolean {
    const rules = this.recipe.get("parts") ?? [];
    return Array.isArray(rules) && rules.every(isRule) && ["keep", "only"].every((name) => isSelector(this.recipe.get(name) ?? []));
  }

  /** The items that only the daemon can resolve: points, and the names of nodes above a part's own. */
  get unresolved(): string[] {
    const items = [...this.items("keep"), ...this.items("only"), ...this.rules.flatMap(({ select }) => select)];
    return items.filter((item) => !this.select(item).length);
  }

  /** The choice in force for each part. A rule that names no preset appears as `rule 1` and so on. */
  read(): Map<Part, string> {
    const choices = new Map(this.parts.map((part) => [part, AS_RECIPE]));
    for (const [index, { select, whole, preset }] of [...this.rules.entries()].reverse()) {
      const choice = whole === true ? WHOLE : typeof preset === "string" ? preset : `rule ${index + 1}`;
      for (const part of this.select(select)) choices.set(part, choice);
    }
    for (const part of [...this.select(this.items("keep")), ...this.outsideOnly()]) choices.set(part, WHOLE);
    return choices;
  }

  write(targets: Part[], choice: string): void {
    const keep = this.without(this.items("keep"), targets);
    if (choice === WHOLE) return this.recipe.set("keep", selectorOf(this.joined(keep, targets)));
    this.recipe.set("keep", selectorOf(keep));
    const barred = this.outsideOnly().filter((part) => targets.includes(part));
    if (barred.length) this.recipe.set("only", selectorOf(this.joined(this.items("only"), barred)));
    const rules = this.rules.flatMap((rule) => {
      const select = isPlain(rule) ? selectorOf(this.without([rule.select].flat(), targets)) : rule.select;
      return select ? [{ ...rule, select }] : [];
    });
    if (choice !== AS_RECIPE) this.addRule(rules, targets, choice);
    this.recipe.set("parts", rules.length ? rules : undefined);
  }

  /** Parts share their preset's rule, as there may be only 64, unless another rule might take them first. */
  private addRule(rules: Rule[], targets: Part[], preset: string): void {
    const at = rules.findIndex((rule) => !isPlain(rule) || rule.preset === preset);
    const [shared] = at >= 0 && isPlain(rules[at]) ? rules.splice(at, 1) : [];
    const select = selectorOf(this.joined(shared ? [shared.select].flat() : [], targets)) ?? [];
    rules.splice(shared ? at : 0, 0, { select, preset });
  }

  private get rules(): Rule[] {
    return [this.recipe.get("parts") ?? []].flat().filter(isRule);
  }

  private items(parameter: string): string[] {
    const value = this.recipe.get(parameter);
    return isSelector(value) ? [value].flat() : [];
  }

  private outsideOnly(): Part[] {
    const only = new Set(this.select(this.items("only")));
    return only.size ? this.parts.filter((part) => !only.has(part)) : [];
  }

  private select(selector: string | string[]): Part[] {
    return [selector].flat().flatMap((item) => {
      const [, kind, text] = /^(?:(part|material|node):)?(.*)$/s.exec(item) ?? [];
      if (kind === "part") {
        const numbers = new Set(text.split(",").map(Number));
        return this.parts.filter(({ part }) => numbers.has(part));
      }
      const keys = (["material", "node"] as const).filter((key) => !kind || key === kind);
      const matches = globTest(text);
      return this.parts.filter((part) => keys.some((key) => part[key] !== null && matches(part[key])));
    });
  }

  /** An item that also selects other parts gives way to their numbers. */
  private without(items: string[], targets: Part[]): string[] {
    const gone = new Set(targets);
    return items.flatMap((item) => {
      const selected = this.select(item);
      const rest = selected.filter((part) => !gone.has(part));
      return rest.length === selected.length ? [item] : numbered(rest);
    });
  }

  /** Names the parts by their material if that selects just them, since a name outlasts a new export. */
  private joined(items: string[], targets: Part[]): string[] {
    const byMaterial = `material:${targets[0].material}`;
    const named = new Set(this.select(byMaterial));
    if (named.size === targets.length && targets.every((part) => named.has(part))) return [...items, byMaterial];
    const lists = items.filter((item) => item.startsWith("part:"));
    return [...items.filter((item) => !lists.includes(item)), ...numbered([...this.select(lists), ...targets])];
  }
}
