/** Reads a recipe from a link, the clipboard or a file, none of which is trusted. */
import type { ParameterSchema } from "fracture-client";
import type { Values } from "./recipe";

const MOST_CHARACTERS = 1e6;
const MOST_DEPTH = 16;
/** The page has the model and the format apart from the recipe. */
export const NOT_TUNING = ["box", "format"];
/** Giving one of these selects its pattern. */
const PATTERN_OF = { sites: "sites", points: "curve", cutter: "cutter", stencil: "stencil" };

function isTooDeep(value: unknown, depth = 0): boolean {
  return depth > MOST_DEPTH || (value instanceof Object && Object.values(value).some((item) => isTooDeep(item, depth + 1)));
}

function parseObject(text: string): object {
  if (text.length > MOST_CHARACTERS) throw new Error("The recipe is longer than a million characters.");
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw new Error(`The recipe is not JSON: ${(error as Error).message}`, { cause: error });
  }
  if (!(parsed instanceof Object) || Array.isArray(parsed)) throw new Error('A recipe is a JSON object, such as {"count": 20}.');
  if (isTooDeep(parsed)) throw new Error(`The recipe is nested more than ${MOST_DEPTH} deep.`);
  return parsed;
}

/** Refuses what the panel could not show. The daemon judges the rest. */
export function readRecipe(text: string, schemas: Record<string, ParameterSchema>): Values {
  const entries = Object.entries(parseObject(text)).filter(([, value]) => value !== null);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(schemas, name)) throw new Error(`The recipe has '${name.slice(0, 60)}', which is no parameter.`);
    const choices: unknown[] | undefined = schemas[name].type === "boolean" ? [true, false] : schemas[name].enum;
    if (choices && !choices.includes(value)) throw new Error(`The recipe's '${name}' must be one of ${choices.join(", ")}.`);
  }
  return Object.fromEntries(entries);
}

export function tuningOf(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !NOT_TUNING.includes(name)));
}

/** Spells out the pattern that the daemon would infer. */
export function withPattern(values: Values): Values {
  const pattern = Object.entries(PATTERN_OF).find(([name]) => name in values)?.[1];
  return pattern ? { pattern, ...values } : values;
}
