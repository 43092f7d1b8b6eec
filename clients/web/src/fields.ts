/** The inputs for one parameter, chosen by its schema. */
import type { ParameterSchema } from "fracture-client";
import { element, labelOf } from "./dom";
import { parse } from "./parse";
import { rounded, snapped, spell, type Value } from "./recipe";

export interface Field {
  input: HTMLElement;
  /** A slider or a colour well in front of the input. */
  aid?: HTMLElement;
  show(given: Value | undefined, effective: Value | undefined): void;
}

type Change = (value: Value | undefined) => void;

/** What a field needs of the panel around it. */
interface Panel {
  diagonal(): number;
  offers(value: Value): boolean;
  change: Change;
  /** Says why the typed text was not taken. */
  refuse(message: string): void;
}

/** Where sliders end, for parameters whose limits are far beyond everyday values. Typing goes further. */
const SLIDER_ENDS: Record<string, number> = { count: 30000, rings: 40, spokes: 120, steps: 20, clusters: 50, force: 5 };
/** The same for lengths, as shares of the model's diagonal. */
const SLIDER_SHARES: Record<string, number> = {
  radius: 1, crater: 0.3, extent: 1, hole: 0.5, gap: 0.03, roughness: 0.03, min_distance: 0.3,
};
/** Places in the model, which are shown only as finely as matters at its size. */
const COORDINATES = ["center", "floor"];
const LONGEST_SLIDER = 255;
const EXAMPLES: Record<string, string> = {
  levels: '[{"count": 5}]',
  weights: "One for each site",
  only: "material:glass*",
  keep: "part:3,4",
  exclude: "node:floor*",
  parts: '[{"select": "oak*", "preset": "wood"}]',
};

function choiceField(choices: string[], { change, offers }: Panel): Field {
  const input = element("select", {}, ...choices.map((choice) => new Option(labelOf(choice), choice)));
  input.onchange = () => change(input.value);
  return {
    input,
    show(_, effective) {
      input.value = String(effective);
      for (const option of input.options) option.disabled = !option.selected && !offers(option.value);
    },
  };
}

function switchField({ change, offers }: Panel): Field {
  const input = element("input", { type: "checkbox" });
  input.onchange = () => change(input.checked);
  return {
    input,
    show(_, effective) {
      input.checked = effective === true;
      input.disabled = !offers(!input.checked);
    },
  };
}

/** Rounds to three digits: those of `size`, or else of a vector's length. */
function brief(value: Value, size?: number): Value {
  if (Array.isArray(value)) return value.map((item) => brief(item, size ?? Math.hypot(...value.map(Number))));
  if (typeof value !== "number" || Number.isInteger(value)) return value;
  return size ? snapped(value, size, 3) : rounded(value, 3);
}

function textField(name: string, schema: ParameterSchema, panel: Panel): Field {
  const input = element("input", { type: "text", spellcheck: false, autocomplete: "off" });
  let typing = false;
  input.oninput = () => (typing = true);
  input.onblur = () => (typing = false);
  input.onchange = () => {
    let value;
    try {
      value = parse(input.value, schema);
    } catch (error) {
      return panel.refuse((error as Error).message);
    }
    typing = false;
    panel.change(value);
  };
  return {
    input,
    show(given, effective) {
      if (!typing) input.value = given === undefined ? "" : spell(given);
      const size = COORDINATES.includes(name) ? panel.diagonal() : undefined;
      input.placeholder = EXAMPLES[name] ?? (effective === undefined ? "auto" : spell(brief(effective, size)));
    },
  };
}

function withSlider(field: Field, name: string, schema: ParameterSchema, end: () => number, change: Change): Field {
  const aid = element("input", { type: "range", min: "0", max: "1", step: "0.01", ariaLabel: `${labelOf(name)} slider` });
  const start = schema.minimum ?? 0;
  const power = name === "count" ? 4 : 1;
  const valueAt = (share: number) => {
    const value = start + (end() - start) * share ** power;
    return schema.type === "integer" ? Math.round(rounded(value, 3)) : Math.min(rounded(value, 2), end());
  };
  aid.oninput = () => change(valueAt(aid.valueAsNumber));
  return {
    input: field.input,
    aid,
    show(given, effective) {
      field.show(given, effective);
      if (valueAt(aid.valueAsNumber) === effective) return;
      const share = typeof effective === "number" ? Math.max(0, effective - start) / (end() - start) : 0;
      aid.valueAsNumber = share ** (1 / power);
    },
  };
}

function withColorWell(field: Field, change: Change): Field {
  const aid = element("input", { type: "color", ariaLabel: "Pick a colour" });
  aid.oninput = () => change(aid.value);
  return {
    input: field.input,
    aid,
    show(given, effective) {
      field.show(given, effective);
      aid.value = `#${/^#?([0-9a-f]{6})$/i.exec(String(given))?.[1] ?? "808080"}`;
    },
  };
}

export function makeField(name: string, schema: ParameterSchema, panel: Panel): Field {
  if (schema.enum) return choiceField(schema.enum, panel);
  if (schema.type === "boolean") return switchField(panel);
  const { change, diagonal } = panel;
  const field = textField(name, schema, panel);
  if (name.endsWith("_color")) return withColorWell(field, change);
  if (name in SLIDER_SHARES) return withSlider(field, name, schema, () => SLIDER_SHARES[name] * diagonal(), change);
  const end = SLIDER_ENDS[name] ?? schema.maximum ?? Infinity;
  return name in SLIDER_ENDS || end <= LONGEST_SLIDER ? withSlider(field, name, schema, () => end, change) : field;
}
