/** Reads the values that people type. */
import type { ParameterSchema } from "fracture-client";
import type { Value } from "./recipe";

const THOUSANDS = /^[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?$/;
const DOTTED_THOUSANDS = /^[+-]?[1-9]\d{0,2}(\.\d{3})+$/;
const DECIMAL_COMMA = /^[+-]?\d*,\d+(e[+-]?\d+)?$/i;

/** A comma marks thousands or decimals. Where it could be either, the parameter's type and range decide. */
function readNumber(text: string, { type, minimum = -Infinity, maximum = Infinity }: ParameterSchema): number {
  if (type === "integer" && DOTTED_THOUSANDS.test(text)) return Number(text.replaceAll(".", ""));
  const large = THOUSANDS.test(text) ? Number(text.replace(/[, ]/g, "")) : NaN;
  const small = Number(DECIMAL_COMMA.test(text) ? text.replace(",", ".") : text || NaN);
  if (Number.isNaN(large)) return small;
  if (Number.isNaN(small) || type === "integer") return large;
  if (large < minimum || large > maximum) return small;
  throw new Error(`The comma in ${text} could mark thousands or decimals. Write ${large} or ${small}.`);
}

/** Commas part the numbers, unless semicolons or spaces alone do: `0,5 1 2` has three. */
function readList(text: string): number[] {
  const words = text.split(/\s*;\s*|\s+/);
  const hasDecimalCommas = words.length > 1 && words.every((word) => !word.includes(",") || DECIMAL_COMMA.test(word));
  const items = hasDecimalCommas ? words : text.split(/\s*[,;]\s*|\s+/);
  const numbers = items.map((item) => readNumber(item, {}));
  if (numbers.every(Number.isFinite) && /,0\d/.test(text) && !hasDecimalCommas) {
    throw new Error(`Commas part the numbers in ${text}. Write decimals with a point, and thousands with no mark.`);
  }
  return numbers;
}

/** Throws if a comma is ambiguous. Text that is neither numbers nor JSON goes to the daemon, which says what it expects. */
export function parse(text: string, schema: ParameterSchema): Value | undefined {
  const trimmed = text.trim();
  if (!trimmed) return undefined;
  const forms: ParameterSchema[] = schema.oneOf ?? [schema];
  const scalar = forms.find(({ type }) => type === "number" || type === "integer");
  const takesList = forms.some(({ type }) => type === "array");
  const count = trimmed.split(/[\s,;]+/).length;
  if (scalar && (!takesList || count < 3)) {
    const number = readNumber(trimmed, scalar);
    if (Number.isFinite(number)) return number;
  }
  if (!takesList || (count === 1 && forms.some(({ type }) => type === "string"))) return trimmed;
  const numbers = /^[[{]/.test(trimmed) ? [NaN] : readList(trimmed);
  if (numbers.every(Number.isFinite)) return numbers;
  try {
    return JSON.parse(trimmed) ?? trimmed;
  } catch {
    return trimmed;
  }
}
