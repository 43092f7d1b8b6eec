/** Turns the caller's values, whichever library made them, into the text that the server reads. */
import { badParameter } from "./error.js";

/** The type with any iterable, such as a typed array or a three.js vector, in place of each list of numbers. */
export type Loose<T> = T extends number[] ? Iterable<number>
  : T extends (infer Item)[] ? readonly Loose<Item>[]
  : T extends object ? { [Name in keyof T]: Loose<T[Name]> }
  : T;

/** `parameter` is the one to blame for a value that JSON would turn into null. */
export function toJson(parameter: string, value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, name, item: unknown) {
    // `item` has been through toJSON, which makes one number of a three.js colour.
    const given = this[name];
    if (typeof given === "object" && given && Symbol.iterator in given) return Array.from(given as Iterable<unknown>);
    if (typeof item === "number" && !Number.isFinite(item)) {
      throw badParameter(parameter, `'${parameter}' holds ${item}. Every number must be finite.`);
    }
    if (["bigint", "function", "symbol"].includes(typeof item)) {
      throw badParameter(parameter, `'${parameter}' cannot hold a ${typeof item}. Give numbers, text, or lists of them.`);
    }
    return item ?? undefined;
  });
}
