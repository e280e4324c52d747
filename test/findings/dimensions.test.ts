import { expect, test } from "vitest";
import * as z from "zod/mini";
import {
  FIELDS,
  getFixedDimensions,
  getJobKey,
  getVariableDimensions,
  isSameJob,
} from "../../src/core/findings/dimensions.ts";
import { evidenceSchema, parseEvidence } from "../../src/format/stored/evidence-document.ts";
import { createObservedRun } from "./support.ts";

function listLeafPaths({ _zod: { def } }, path = "") {
  if (def.innerType) return listLeafPaths(def.innerType, path);
  if (def.type === "array") return listLeafPaths(def.element, `${path}[]`);
  if (def.type === "object")
    return Object.entries(def.shape).flatMap(([key, field]) => listLeafPaths(field, path ? `${path}.${key}` : key));
  // A record or a union could hide fields from this walk.
  expect(["string", "number", "boolean", "enum", "literal"], path).toContain(def.type);
  return [path];
}

const listUnlistedPaths = (schema) => listLeafPaths(schema).filter((leaf) => !(leaf in FIELDS));

test("every field of the evidence has a role, and every role a field", () => {
  expect(listLeafPaths(evidenceSchema).sort()).toEqual(Object.keys(FIELDS).sort());
  expect(listUnlistedPaths(z.extend(evidenceSchema, { host: z.optional(z.object({ name: z.string() })) }))).toEqual([
    "host.name",
  ]);
});

test.each(Object.entries(FIELDS))("%s changes only the key that its role specifies", (path, { role, varies }) => {
  const { evidence } = createObservedRun({ a: "pass" });
  const changed = structuredClone(evidence);
  const segments = path.replaceAll("[]", ".0").split(".");
  const last = segments.pop();
  segments.reduce((parent, segment) => parent[segment], changed)[last] += "1";

  const hasChanged = (getKey) => JSON.stringify(getKey(changed)) !== JSON.stringify(getKey(evidence));
  const jobChanged = hasChanged(({ jobs }) => getJobKey(jobs[0]));
  expect({ base: hasChanged(getFixedDimensions) || jobChanged, context: hasChanged(getVariableDimensions) }).toEqual({
    base: role === "identity" || (role === "condition" && !varies),
    context: role === "condition" && varies,
  });
  expect(isSameJob(evidence.jobs[0], changed.jobs[0])).toBe(!jobChanged);
});

test("an evidence file with an unlisted field is not read", () => {
  const { evidence } = createObservedRun({ a: "pass" });
  expect(parseEvidence(JSON.stringify(evidence))).toEqual(evidence);
  for (const extra of [
    { host: "x" },
    { state: { ...evidence.state, host: "x" } },
    { jobs: [{ ...evidence.jobs[0], host: "x" }] },
  ])
    expect(parseEvidence(JSON.stringify({ ...evidence, ...extra }))).toBe("corrupt");
});
