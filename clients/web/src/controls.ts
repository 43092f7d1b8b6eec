/** The panel of parameters, made from the daemon's table. */
import { element, labelOf } from "./dom";
import { makeField, type Field } from "./fields";
import type { Recipe, Value } from "./recipe";

/** A parameter that is not listed goes under Pattern if only some patterns take it, and otherwise under Other. */
const GROUPS: Record<string, string[]> = {
  Pattern: ["pattern", "seed", "center", "axis"],
  Cells: ["cells", "min_distance", "relax", "stretch", "grain", "splinters", "size_variation", "islands"],
  Shaping: ["gap", "roughness", "roughness_size", "chipping", "merge_small", "extent", "hole", "remove", "levels"],
  Parts: ["only", "keep", "exclude", "helpers", "parts"],
  "Cut faces": ["interior_color", "interior_material", "interior_finish", "interior_texture", "interior_normal", "interior_uv_scale"],
  Physics: [
    "layout", "physics", "hulls", "hull_vertices", "density", "friction", "restitution", "bonds", "strength", "anchor",
    "clusters", "hinges", "debris",
  ],
  Motion: ["animate", "force", "duration", "gravity", "floor", "rebuild"],
  Repair: ["unit", "up", "repair", "thickness", "overlaps", "hollow"],
  Other: [],
};
const SET_ELSEWHERE = ["box", "format", "preset"];

interface Control {
  row: HTMLElement;
  field: Field;
  problem: HTMLElement;
}

export class Controls {
  /** The size of the model, which the sliders of lengths follow. */
  diagonal = 1;
  private readonly controls = new Map<string, Control>();

  constructor(
    container: HTMLElement,
    private readonly recipe: Recipe,
    private readonly change: (name: string, value: Value | undefined) => void,
  ) {
    const listed = [...Object.values(GROUPS).flat(), ...SET_ELSEWHERE];
    const unlisted = Object.keys(recipe.schemas).filter((name) => !listed.includes(name));
    const ofPatterns = unlisted.filter((name) => recipe.schemas[name]["x-patterns"]);
    const groups = {
      ...GROUPS,
      Pattern: [GROUPS.Pattern[0], ...ofPatterns, ...GROUPS.Pattern.slice(1)],
      Other: unlisted.filter((name) => !ofPatterns.includes(name)),
    };
    for (const [title, names] of Object.entries(groups)) {
      const rows = names.map((name) => this.makeRow(name));
      container.append(element("details", { open: title === "Pattern" }, element("summary", {}, title), ...rows));
    }
  }

  refresh(): void {
    for (const [name, { row, field, problem }] of this.controls) {
      row.hidden = !this.recipe.applies(name) && !problem.textContent;
      row.classList.toggle("changed", this.recipe.get(name) !== undefined);
      field.show(this.recipe.get(name), this.recipe.effective(name));
    }
  }

  /** Puts a message under one parameter and clears the others'. */
  blame(culprit?: string, message = ""): void {
    for (const [name, { row, field, problem }] of this.controls) {
      problem.textContent = name === culprit ? message : "";
      problem.hidden = name !== culprit;
      field.input.setAttribute("aria-invalid", String(name === culprit));
      if (name !== culprit) continue;
      row.hidden = false;
      row.closest("details")?.setAttribute("open", "");
      row.scrollIntoView({ block: "nearest" });
    }
  }

  private makeRow(name: string): HTMLElement {
    const schema = this.recipe.schemas[name];
    const field = makeField(name, schema, {
      diagonal: () => this.diagonal,
      offers: (value) => this.recipe.offers(name, value),
      change: (value) => this.change(name, value),
      refuse: (message) => this.blame(name, message),
    });
    const problem = element("p", { id: `problem-${name}`, className: "problem", hidden: true });
    field.input.id = `parameter-${name}`;
    field.input.setAttribute("aria-errormessage", problem.id);
    field.input.setAttribute("aria-description", schema.description ?? "");
    const reset = element("button", { className: "reset", title: "Reset", ariaLabel: `Reset ${name}` }, "×");
    reset.onclick = () => this.change(name, undefined);
    const row = element(
      "div",
      { className: "control", title: `${name}: ${schema.description}` },
      element("label", { htmlFor: field.input.id }, labelOf(name)),
      element("div", { className: "field" }, ...(field.aid ? [field.aid] : []), field.input),
      reset,
      problem,
    );
    this.controls.set(name, { row, field, problem });
    return row;
  }
}
