import { compareCodePoints } from "../../python-compat/text.ts";

/** Returns `value` with its keys sorted recursively. Subtrees that are already sorted are shared, not copied. */
export function sortKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const item = sortKeys(value[index]);
      if (item === value[index]) continue;
      copy ??= [...value];
      copy[index] = item;
    }
    return copy ?? value;
  }

  let fields = value as Record<string, unknown>;
  let previousKey = "";
  let isSorted = true;
  for (const key in value) {
    isSorted &&= previousKey <= key;
    previousKey = key;
    const item = sortKeys(fields[key]);
    if (item === fields[key]) continue;
    if (fields === value) fields = { ...fields };
    fields[key] = item;
  }
  return isSorted ? fields : Object.fromEntries(Object.entries(fields).sort(([a], [b]) => compareCodePoints(a, b)));
}
