import { expect } from "vitest";
import { buildSuiteSource, makeProject } from "./project.ts";

/** Source of `count` cases with the ids c0, c1, …, each with its index in `vars.index`. */
export const buildCasesSource = (count) =>
  `Array.from({ length: ${count} }, (_, index) => ({ id: "c" + index, vars: { index } }))`;

const PREAMBLE = `import fs from "node:fs";
const isBroken = fs.existsSync("broken");
const logCall = (id) => fs.appendFileSync("calls.log", id + "\\n");`;

/** A project whose suite has `fields`, approved as the baseline. `fields` sees `isBroken` and `logCall(id)`. */
export async function createApprovedProject(fields) {
  const base = makeProject();
  const project = {
    ...base,
    define: (newFields) => base.write({ "suite.mjs": buildSuiteSource(newFields, PREAMBLE) }),
    breakSystem: () => base.write({ broken: "" }),
    /** The case ids logged since the last call of this function. */
    takeCalls() {
      const calls = base.exists("calls.log") ? base.read("calls.log").split("\n").slice(0, -1) : [];
      base.write({ "calls.log": "" });
      return calls;
    },
    /** The `--json full` document of `gate`. */
    async gate(...flags) {
      const result = await base.digline("gate", "--json", "full", ...flags);
      expect(result.stdout, result.stderr).not.toBe("");
      expect(result.json().exit_code).toBe(result.code);
      return result.json();
    },
    async promote(verdict) {
      const result = await base.digline("promote", "--run", verdict.run_key, "--replacing", verdict.baseline_key);
      expect(result.code, result.stderr).toBe(0);
    },
  };
  project.define(fields);
  await base.approve();
  project.takeCalls();
  return project;
}
